package experiment_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/qsim/diag"
	"example.com/qsim/policies"
	"example.com/qsim/study/experiment"
	"example.com/qsim/study/internal/studytest"
)

func derivePoint(t *testing.T, extraText string, overrides ...experiment.Override) *experiment.Point {
	t.Helper()
	derived, err := studytest.MustPlan(t, studytest.MinimalTOML+extraText).Points[0].With(overrides...)
	require.NoError(t, err)
	return derived
}

func TestWithSetsTypedValuesExactly(t *testing.T) {
	load := math.Nextafter(0.3, 1)
	const timeout = 3000*24*time.Hour + time.Nanosecond // more nanoseconds than a float64 can count
	point := derivePoint(t, "",
		experiment.Set("load", load),
		experiment.Set("client.web.timeout", timeout),
		experiment.Set("service.api.workers", 7),
		experiment.Set("service.api.queue.order", "lifo"),
		experiment.Set("service.api.cancel", true),
		experiment.Set("title", `"42"`),
	)
	assert.InDelta(t, load, point.Load, 0)
	assert.Equal(t, timeout, point.Clients[0].Timeout)
	assert.Equal(t, 7, point.Services[0].Workers)
	assert.Equal(t, policies.LIFO, point.Services[0].Queue.Order)
	assert.True(t, point.Services[0].Cancel)
	assert.Equal(t, `"42"`, point.Title)
}

func TestWithKeepsVariantAndSweptValuesAndLeavesOriginalUnchanged(t *testing.T) {
	plan := studytest.MustPlan(t, studytest.MinimalTOML+"sweep.load = [1, 1.5]\nvariant.v.service.api.workers = 2")
	original := plan.Points[3]
	derived, err := original.With(experiment.Set("service.api.tasks", 3))
	require.NoError(t, err)
	assert.Equal(t, "v, load = 1.5", derived.String())
	assert.InDelta(t, 1.5, derived.Load, 0)
	// Each worker serves 100 requests per second.
	assert.InDelta(t, 3*2*100, derived.Capacity().Services[0].Capacity, 1e-9)
	assert.InDelta(t, 1*2*100, original.Capacity().Services[0].Capacity, 1e-9)
}

func TestWithRemovesTablesAndSettings(t *testing.T) {
	const text = `warmup = "1s"
window.late.from = "5s"
event.a = { at = "1s", set.load = 2 }
event.b = { at = "2s", for = "3s", pause = "api" }`
	point := derivePoint(t, text, experiment.Remove("warmup"), experiment.Remove("window"), experiment.Remove("event.a"))
	assert.Zero(t, point.Warmup)
	assert.Equal(t, []string{experiment.AllWindow}, point.WindowNames())
	assert.Equal(t, []experiment.Event{{Name: "b", At: 2 * time.Second, Until: 5 * time.Second}}, point.Events)
}

func TestWithAppliesOverridesInOrder(t *testing.T) {
	const text = `event.e = { at = "1s", for = "1s", ramp = "1s", set.load = 2 }`
	recreated := derivePoint(t, text,
		experiment.Remove("event"),
		experiment.Set("event.e.pause", "api"), // before the key that identifies a new event
		experiment.Set("event.e.at", 4*time.Second),
	)
	assert.Equal(t, []experiment.Event{{Name: "e", At: 4 * time.Second, Until: policies.Never}}, recreated.Events)
	assert.Empty(t, derivePoint(t, text, experiment.Set("event.e.at", time.Second), experiment.Remove("event")).Events)
	assert.Equal(t, 3, derivePoint(t, "", experiment.Set("seed", 2), experiment.Set("seed", 3)).Seed)
}

func TestWithReportsInvalidOverride(t *testing.T) {
	point := studytest.MustPlan(t, studytest.MinimalTOML).Points[0]
	for override, expected := range map[experiment.Override]string{
		experiment.Set("load", -1):                 `override: load: -1 is too small`,
		experiment.Set("warmup", time.Minute):      `is not less than duration (10s) (in baseline)`,
		experiment.Set("service.apy.workers", 2):   `there is no service named "apy"`,
		experiment.Set("service..workers", 2):      `"service..workers" is not a valid path`,
		experiment.Set("sweep.load", 2):            `cannot change the table sweep`,
		experiment.Remove("event.missing"):         `there is no event named "missing"`,
		experiment.Remove("duration"):              `duration: `,
		{Path: "service.api.work", Value: "{ a ="}: `override: service.api.work: `,
	} {
		_, err := point.With(override)
		require.ErrorAs(t, err, &diag.Diagnostics{}, override.String())
		assert.ErrorContains(t, err, expected)
	}
}

func TestCheckWithDerivesTargetsAndReferences(t *testing.T) {
	check := studytest.MustPlan(t, studytest.MinimalTOML+`variant.a.seed = 2
variant.b.seed = 3
check.c = { metric = "total.goodput", relative_to.variant = "baseline", min = 1 }`).Checks[0]
	assert.Len(t, check.Points(), 3)

	derived, err := check.ForVariant("b").With(experiment.Set("load", 2))
	require.NoError(t, err)
	require.Len(t, derived.Targets, 1)
	target := derived.Targets[0]
	assert.Equal(t, []*experiment.Point{target.Point, target.ReferencePoint}, derived.Points())
	assert.Equal(t, []int{3, 1}, []int{target.Point.Seed, target.ReferencePoint.Seed})
	assert.Equal(t, []float64{2, 2}, []float64{target.Point.Load, target.ReferencePoint.Load})
	assert.Len(t, check.Targets, 3, "the original must not change")
}

func TestWithExtendsShorthandThatReplacedTable(t *testing.T) {
	point := derivePoint(t, "", experiment.Set("client.web.throttle", "pace"),
		experiment.Set("client.web.throttle.target", 50*time.Millisecond))
	point, err := point.With(experiment.Set("client.web.throttle", "adaptive"), experiment.Set("client.web.throttle.k", 3))
	require.NoError(t, err)
	assert.Equal(t, policies.Adaptive, point.Clients[0].Throttle.Kind)
	assert.InDelta(t, 3, point.Clients[0].Throttle.K, 0)
}
