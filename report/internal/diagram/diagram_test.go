package diagram

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/qsim/report/internal/reporttest"
)

func TestDrawingKeepsBoxesInBoundsAndApart(t *testing.T) {
	plan := reporttest.NewPlan(t, reporttest.DeterministicTOML+`client.batch = { target = "c", rate = 1 }
service.api.workers = 9
service.api.call = { a = { timeout = "1s" }, b = {}, c = { retry.attempts = 2 } }
service.a = { work = "1ms", workers = 2, call = { b = {}, c = {} } }
service.b = { work = "1ms", workers = 2, call.c = {} }
service.c.work = "1ms"`)
	drawing := New(plan.Points[0]).Drawing()
	assert.Len(t, drawing.Paths, 8)
	for i, a := range drawing.Boxes {
		isInBounds := a.X >= 0 && a.Y >= 0 && a.X+a.Width <= drawing.Width && a.Y+a.Height <= drawing.Height
		assert.True(t, isInBounds, "%+v", a)
		for _, b := range drawing.Boxes[:i] {
			areSideBySide := a.X >= b.X+b.Width || b.X >= a.X+a.Width
			areStacked := a.Y >= b.Y+b.Height || b.Y >= a.Y+a.Height
			assert.True(t, areSideBySide || areStacked, "%+v overlaps %+v", a, b)
		}
	}
}

func TestWrapSettingKeepsKeyWithValue(t *testing.T) {
	expected := []string{"retry: attempts 3,", "backoff 100ms,", "jitter full"}
	assert.Equal(t, expected, wrapSetting("retry: attempts 3, backoff 100ms, jitter full", 24))
}
