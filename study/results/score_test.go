package results_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/qsim/study/internal/studytest"
)

func TestWorstReferenceScoreFindsCollapseOfFirstVariant(t *testing.T) {
	score := studytest.MustRun(t, overloadTOML).WorstReferenceScore()
	assert.Equal(t, "baseline, load = 4", score.Point.String())
	assert.InDelta(t, 100, score.IdealGoodput, 1e-9)
	assert.InDelta(t, 0, score.Ratio(), 0.01)
}

// The utilization is 10/s × 80 ms = 0.8 at db, and about a tenth of that at api, which has 10 workers.
func TestFindBottleneckSelectsHighestUtilization(t *testing.T) {
	actual := studytest.MustRun(t, studytest.DeterministicTOML+`service.db.work = "80ms"`,
		"service.api={ workers = 10, work = '1ms', call.db = {} }")
	assert.Equal(t, "service.db.utilization", actual.FindBottleneck(actual.Points).String())
}
