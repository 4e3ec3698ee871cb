package fit

import (
	"context"
	"fmt"
	"slices"
	"time"

	"example.com/qsim/internal/measurement"
	"example.com/qsim/models/metrics"
	"example.com/qsim/models/spec"
	"example.com/qsim/study/experiment"
	"example.com/qsim/study/runner"
)

// compareWithLoadTest sets m.goodness by simulating test. It then tries each of alternativeOrders, and adopts one
// that reduces the error by over 40%.
func (m *Model) compareWithLoadTest(ctx context.Context, test *loadTest, alternativeOrders ...serviceOrder) error {
	fifoPoint, err := m.planPoint()
	if err != nil {
		return err
	}
	replayer := newReplayer(test, !m.timeout.isGuess())
	m.goodness, err = replayer.replayArrivals(ctx, fifoPoint)
	if err != nil {
		return err
	}
	for _, order := range alternativeOrders {
		point, err := fifoPoint.With(m.listServiceOverrides(order)...)
		if err != nil {
			return err
		}
		goodness, err := replayer.replayArrivals(ctx, point)
		if err != nil {
			return err
		}
		if goodness.meanLogError() < 0.6*m.goodness.meanLogError() {
			m.order = order
			m.goodness = goodness
		}
	}
	return nil
}

// listServiceOverrides returns the overrides that change the FIFO service of m to the one that it prints for order.
func (m *Model) listServiceOverrides(order serviceOrder) []experiment.Override {
	var overrides []experiment.Override
	for _, setting := range m.listServiceSettings(order) {
		overrides = append(overrides, experiment.Override{Path: servicePath + "." + setting.Key, Value: setting.Value})
	}
	return overrides
}

// replayer simulates points under the load of one test.
type replayer struct {
	pool *runner.Pool
	test *loadTest
	// measuredRows has one entry for each of windows.
	windows      []spec.Window
	measuredRows []comparisonRow
	// triesClosedLoop is false if the test has rejections or a measured timeout.
	triesClosedLoop bool
}

func newReplayer(test *loadTest, hasTimeout bool) *replayer {
	windows, measuredRows := test.measureWindows()
	return &replayer{
		pool:            runner.NewPool(runner.Options{}),
		test:            test,
		windows:         windows,
		measuredRows:    measuredRows,
		triesClosedLoop: len(test.rejections) == 0 && !hasTimeout,
	}
}

// replayArrivals simulates point with the measured arrival times. In a closed-loop test those times depend on the
// service's responses, so if the match is poor, it also simulates a closed loop and returns the better match.
func (r *replayer) replayArrivals(ctx context.Context, point *experiment.Point) (goodnessOfFit, error) {
	const acceptableLogError = 0.1
	openLoop, err := r.simulatePhases(ctx, point, r.test.buildOpenLoopPhases(point.System), "the measured arrival times")
	if err != nil || !r.triesClosedLoop || openLoop.meanLogError() < acceptableLogError {
		return openLoop, err
	}
	closedLoop, err := r.simulatePhases(ctx, point, r.test.buildClosedLoopPhases(point.System),
		"a closed loop that has the measured number of requests in flight")
	if err != nil || closedLoop.meanLogError() < openLoop.meanLogError() {
		return closedLoop, err
	}
	return openLoop, nil
}

// simulatePhases compares a simulation of phases with the test. The workload describes the load in phases.
func (r *replayer) simulatePhases(
	ctx context.Context, point *experiment.Point, phases []spec.Phase, workload string,
) (goodnessOfFit, error) {
	replay := scenario{point: point, phases: phases, windows: r.windows, requestCount: len(r.test.requests)}
	simulatedRows, err := simulateScenarios(ctx, r.pool, replay)
	if err != nil {
		return goodnessOfFit{}, err
	}
	rows := slices.Clone(r.measuredRows)
	for i := range rows {
		rows[i].simulated = simulatedRows[0][i]
	}
	columns := []metrics.Column{metrics.Goodput, metrics.LatencyP50, metrics.LatencyP99}
	return goodnessOfFit{workload: workload, columns: columns, rows: rows}, nil
}

// measureWindows divides t into up to six equal windows, of at least 200 requests on average. It measures each as the
// simulator does, counting a request in the window in which it ends.
func (t *loadTest) measureWindows() ([]spec.Window, []comparisonRow) {
	windowCount := max(1, min(6, len(t.requests)/200))
	windowDuration := secondsToDuration(t.duration)/time.Duration(windowCount) + 1
	sentCounts := make([]float64, windowCount)
	successLatencies := make([][]float64, windowCount)
	for _, request := range t.requests {
		sentCounts[request.Start/windowDuration]++
		if request.Outcome == measurement.Succeeded {
			index := request.End() / windowDuration
			successLatencies[index] = append(successLatencies[index], request.Latency.Seconds())
		}
	}
	windows := make([]spec.Window, windowCount)
	rows := make([]comparisonRow, windowCount)
	for i := range windowCount {
		windows[i] = spec.Window{From: time.Duration(i) * windowDuration, To: time.Duration(i+1) * windowDuration}
		offeredRate := sentCounts[i] / windowDuration.Seconds()
		latencies := subsample(successLatencies[i])
		row := &rows[i]
		row.label = fmt.Sprintf("to %s s, %s/s", formatNumber(windows[i].To.Seconds()), formatNumber(offeredRate))
		row.measured[metrics.Goodput] = float64(len(successLatencies[i])) / windowDuration.Seconds()
		row.measured[metrics.LatencyP50] = latencies.median()
		row.measured[metrics.LatencyP99] = latencies.quantile(0.99)
	}
	return windows, rows
}

// buildOpenLoopPhases returns one phase, in which the client of system sends each request at its measured time.
func (t *loadTest) buildOpenLoopPhases(system spec.System) []spec.Phase {
	times := make([]time.Duration, 0, len(t.requests)+1)
	for _, request := range t.requests {
		times = append(times, request.Start)
	}
	traceEnd := secondsToDuration(t.duration) + time.Second
	client := *system.Clients[0]
	client.Rate = nil
	client.Arrivals = spec.Arrivals{Kind: spec.TraceArrivals, Trace: &spec.ArrivalTrace{Times: append(times, traceEnd)}}
	system.Clients = []*spec.Client{&client}
	return []spec.Phase{{System: system}}
}

// buildClosedLoopPhases returns one phase per interval, in which the client of system has as many users as the peak
// concurrency of that interval. Little's law gives their think time.
func (t *loadTest) buildClosedLoopPhases(system spec.System) []spec.Phase {
	phases := make([]spec.Phase, len(t.intervals))
	for i, current := range t.intervals {
		thinkingCount := float64(current.maxConcurrency) - current.meanConcurrency
		thinkTime := max(t.noLoadLatency/1000, thinkingCount/max(current.throughput(), 1/current.duration))
		client := *system.Clients[0]
		client.Rate = nil
		client.Users = new(current.maxConcurrency)
		client.Think = &spec.Distribution{Kind: spec.Exponential, Mean: secondsToDuration(thinkTime) + 1}
		phases[i] = spec.Phase{At: secondsToDuration(current.start), System: system}
		phases[i].Clients = []*spec.Client{&client}
	}
	return phases
}
