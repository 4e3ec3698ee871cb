package figures

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/qsim/models/metrics"
	"example.com/qsim/report/internal/chart"
	"example.com/qsim/report/internal/reporttest"
	"example.com/qsim/study/experiment"
)

// drawFigures runs the experiment in source and returns its figures by name. Later pages are named NAME-2, NAME-3
// and so on.
func drawFigures(t *testing.T, source string) map[string]*chart.Figure {
	t.Helper()
	plan := reporttest.NewPlan(t, source)
	figures, _ := ForRun(plan)
	observeRun := func(run experiment.Run) {
		for _, f := range figures {
			if f.Observe != nil {
				f.Observe(run)
			}
		}
	}
	planResults := reporttest.RunPlan(t, plan, observeRun).Results

	charts := map[string]*chart.Figure{}
	for _, f := range figures {
		name := f.Name
		for page := 2; charts[name] != nil; page++ {
			name = fmt.Sprintf("%s-%d", f.Name, page)
		}
		charts[name] = f.Draw(planResults)
	}
	return charts
}

func listRowLabels(f *chart.Figure) []string {
	var rowLabels []string
	for _, r := range f.Rows {
		rowLabels = append(rowLabels, r.Axis.Label)
	}
	return rowLabels
}

func TestSweepIdealReflectsCapacityAndEventsOfEachCurve(t *testing.T) {
	f := drawFigures(t, reporttest.DeterministicTOML+`sweep.client.web.rate = [20, 80]
variant.double.service.api.workers = 2
variant.same.service.api.queue.limit = 9
event.spike = { at = "2s", set.load = 2 }
window.spike.from = "2s"`)["sweep"]
	spikePanel := f.Rows[0].Panels[1]
	assert.Equal(t, []float64{40, 160}, spikePanel[0].X)
	assert.Equal(t, []float64{40, 100}, spikePanel[0].Y)
	assert.Equal(t, "ideal for double", spikePanel[1].Name)
	assert.Equal(t, []float64{40, 160}, spikePanel[1].Y)
	assert.Equal(t, "baseline", spikePanel[2].Name)
}

// The analytic estimate makes api the bottleneck, but api retries each of db's errors four times.
func TestSweepPlotsMeasuredBottleneck(t *testing.T) {
	f := drawFigures(t, reporttest.DeterministicTOML+`sweep.load = [0.5, 1]
service.api.workers = 20
service.api.cores = 1
service.api.call.db.retry.attempts = 5
service.db = { work = "4ms", error_rate = 1 }`)["sweep"]
	assert.Contains(t, listRowLabels(f), "Busy workers: db")
}

func TestPagesAreNumberedAndShareScales(t *testing.T) {
	source := reporttest.DeterministicTOML + "resolution = \"1s\"\n"
	for i := range MaxPages * maxColumns {
		source += fmt.Sprintf("variant.v%d.load = %g\n", i, 1+float64(i)/50)
	}
	charts := drawFigures(t, source)
	firstPage, lastPage := charts["time"], charts["time-12"]
	assert.Equal(t, "x (12 of 12)", lastPage.Title)
	assert.Contains(t, firstPage.Subtitle, "limited to 12 pages")
	assert.Contains(t, charts["goodput"].Subtitle, "the first 48 of 49")
	assert.InDelta(t, 96, firstPage.Rows[0].Axis.VerticalRange(nil).High, 1e-9,
		"the last variant drawn is v46, which offers 96 requests per second")
}

func TestTimeFigurePlotsTasksUpOnlyIfItVaries(t *testing.T) {
	assert.NotContains(t, listRowLabels(drawFigures(t, reporttest.DeterministicTOML)["time"]), "Tasks up")

	f := drawFigures(t, reporttest.DeterministicTOML+`service.api.workers = 5
service.api.tasks = 2
service.api.restart = "1s"
service.api.call.db = {}
service.db = { work = "1ms", tasks = 400, restart = "1s" }
event.a = { at = "1s", kill = "api", share = 0.5 }
event.b = { at = "1s", kill = "db", share = 0.25 }`)["time"]
	tasksPanel := f.Rows[len(f.Rows)-1].Panels[0]
	assert.InDelta(t, 0.5, slices.Min(tasksPanel[0].Y), 1e-9)
	assert.InDelta(t, 0.75, slices.Min(tasksPanel[1].Y), 1e-9)
}

func TestTimeFigureHeadingHasOneLinePerSweptSetting(t *testing.T) {
	f := drawFigures(t, reporttest.DeterministicTOML+`event.e = { at = "1s", set.load = 2 }
sweep.service.api.queue = { limit = [1], order = ["fifo", "lifo"] }`)["time"]
	assert.Equal(t, "service.api.queue.limit = 1\nservice.api.queue.order = lifo", f.Columns[1].Heading)
}

func TestTimeFigureDownsamplesSparseIntervalsUnlessResolutionIsSet(t *testing.T) {
	withResolution := drawFigures(t, reporttest.DeterministicTOML+`resolution = "20ms"`)["time"]
	assert.Len(t, withResolution.Rows[0].Panels[0][0].Y, 200)

	downsampled := drawFigures(t, reporttest.DeterministicTOML)["time"]
	assert.InDeltaSlice(t, slices.Repeat([]float64{50}, 40), downsampled.Rows[0].Panels[0][0].Y, 1e-9)
	assert.Contains(t, downsampled.Subtitle, "100 ms")
}

func TestTimeFigureSeparatesCollapsedReplications(t *testing.T) {
	// At 45 requests per second, a healthy replication stays healthy, and retries keep a collapsed one collapsed.
	source := reporttest.NearCapacityTOML + "replications = 12\nevent.calm = { at = '30s', set.load = 0.5 }"
	planResults := reporttest.RunPlan(t, reporttest.NewPlan(t, source))
	queueMean := experiment.Metric{Scope: "service.api", Column: metrics.QueueMean}
	collapsedCount := 0
	for _, queueLength := range planResults.Values(planResults.Points[0], "late", queueMean) {
		if queueLength > 100 { // twice as many requests as can be served within the timeout
			collapsedCount++
		}
	}
	require.True(t, collapsedCount > 0 && collapsedCount < 12, "the replications must be bimodal")

	f := drawFigures(t, source)["time"]
	expectedNote := fmt.Sprintf("%d of 12 collapsed", collapsedCount)
	assert.Contains(t, strings.Join(reporttest.SVGTexts(t, f), "\n"), expectedNote)
	for _, s := range f.Rows[0].Panels[0] {
		if s.Name == "goodput" {
			finalGoodput := s.Y[len(s.Y)-1]
			assert.Equal(t, s.Role == chart.Collapsed, finalGoodput < 10, "no line may average both outcomes")
		}
	}
}

func TestCustomFiguresReplaceDefaultsAndGroupMetricsByUnit(t *testing.T) {
	charts := drawFigures(t, reporttest.DeterministicTOML+`variant.half.load = 0.5
window.end.from = "3s"
sweep.service.api.workers = [1, 2]
figure.time = { y = "total.goodput", window = "end" }
[figure."/up"]
x = "service.api.workers"
y = ["service.api.utilization", "total.success_ratio", "total.goodput"]
title = "Custom"`)
	require.Len(t, charts, 4, slices.Collect(maps.Keys(charts)))
	timePanel := charts["time"].Rows[0].Panels[0]
	assert.Len(t, timePanel, 4, "all points must share one panel")
	assert.GreaterOrEqual(t, timePanel[0].X[0], 3.0)

	f := charts["/up"]
	assert.Equal(t, "Custom", f.Title)
	assert.Equal(t, []string{"Fraction", "Goodput (per second)"}, listRowLabels(f))
	assert.Equal(t, "half", f.Columns[1].Heading)
	assert.InDeltaSlice(t, []float64{0.25, 0.125}, f.Rows[0].Panels[1][0].Y, 1e-9)
}

func TestCliffFigureFollowsMajorityOutcome(t *testing.T) {
	cliffs := reporttest.NewCliffs(t)
	f := ForCliffs(cliffs.Plan)[0].Draw(cliffs)
	assert.Subset(t, reporttest.SVGTexts(t, f), []string{reporttest.MarkupText, "100/s", "30/s"})
	risingLine, risingDots := f.Rows[0].Panels[0][1], f.Rows[0].Panels[0][3]
	assert.Equal(t, []float64{0, 99, 100, 150}, risingLine.X)
	assert.Equal(t, []float64{0, 99, 1, 1}, risingLine.Y, "the line must follow the majority of the runs")
	assert.Equal(t, chart.Samples, risingDots.Role)
	assert.Equal(t, []float64{99, 98, 0, 2}, risingDots.Y)
}
