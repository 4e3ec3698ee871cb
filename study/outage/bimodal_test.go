package outage_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/qsim/models/metrics"
	"example.com/qsim/models/spec"
	"example.com/qsim/study/experiment"
	"example.com/qsim/study/internal/studytest"
	"example.com/qsim/study/outage"
)

// newRunTotals returns the totals of a 10 s run that has requestsPerQuarter requests in each quarter,
// and the given numbers of successes.
func newRunTotals(requestsPerQuarter float64, successesByQuarter ...float64) outage.RunTotals {
	const quarter = 2500 * time.Millisecond
	result := &metrics.Result{Scopes: []metrics.Scope{{Name: metrics.Total}}}
	var windowRow metrics.Row
	windowRow[metrics.Offered] = requestsPerQuarter / quarter.Seconds()
	for i, successCount := range successesByQuarter {
		windowRow[metrics.Succeeded] += successCount
		stepRow := windowRow
		stepRow[metrics.Succeeded] = successCount
		from := time.Duration(i) * quarter
		step := metrics.Interval{From: from, To: from + quarter, Rows: []metrics.Row{stepRow}}
		result.Timeline = append(result.Timeline, step)
	}
	window := spec.Window{Name: experiment.AllWindow, To: 4 * quarter}
	result.Windows = []metrics.Interval{{Window: window, Rows: []metrics.Row{windowRow}}}
	return outage.ComputeRunTotals(result)
}

func TestClassifyReplicationsDetectsBimodalOutcomes(t *testing.T) {
	point := studytest.MustPlan(t, studytest.MinimalTOML).Points[0] // 500 requests in 10 s, within capacity
	healthy := newRunTotals(125, 125, 125, 125, 125)
	lateCollapse := newRunTotals(125, 125, 125, 125, 0)
	earlyCollapse := newRunTotals(125, 125, 0, 0, 0)
	for _, c := range []struct {
		name          string
		first, second outage.RunTotals
		expected      outage.CollapseMask
	}{
		{"both are healthy", healthy, newRunTotals(125, 110, 110, 110, 110), nil},
		{"one collapses early", earlyCollapse, healthy, outage.CollapseMask{true, false}},
		{"one collapses late", healthy, lateCollapse, outage.CollapseMask{false, true}},
		{"one recovers late", healthy, newRunTotals(125, 0, 0, 0, 125), outage.CollapseMask{false, true}},
		{"both collapse, at different times", lateCollapse, earlyCollapse, nil},
		{"one has less traffic", healthy, newRunTotals(30, 30, 30, 30, 30), nil},
	} {
		actual := outage.ClassifyReplications(point, []outage.RunTotals{c.first, c.second}, experiment.AllWindow)
		assert.Equal(t, c.expected, actual, c.name)
	}
}

func TestClassifyReplicationsIgnoresSamplingNoise(t *testing.T) {
	point := studytest.MustPlan(t, studytest.MinimalTOML, "load=0.08").Points[0]
	replications := []outage.RunTotals{newRunTotals(10, 10, 10, 10, 10), newRunTotals(10, 10, 10, 10, 3)}
	assert.Nil(t, outage.ClassifyReplications(point, replications, experiment.AllWindow))
}
