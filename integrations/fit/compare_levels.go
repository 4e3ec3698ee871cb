package fit

import (
	"context"
	"math"
	"slices"

	"example.com/qsim/models/metrics"
	"example.com/qsim/models/spec"
	"example.com/qsim/study/experiment"
	"example.com/qsim/study/runner"
)

// maxComparedUtilization excludes the load levels at which the latency does not reach a steady state within a run.
const maxComparedUtilization = 0.97

// compareWithLoadLevels sets m.goodness by simulating Poisson arrivals at each of levels that is below the capacity.
func (m *Model) compareWithLoadLevels(ctx context.Context, levels []loadLevel) error {
	levels = slices.DeleteFunc(levels, func(l loadLevel) bool { return l.rate >= maxComparedUtilization*m.capacity() })
	if len(levels) == 0 {
		return nil
	}
	point, err := m.planPoint()
	if err != nil {
		return err
	}
	scenarios := make([]scenario, len(levels))
	for i, level := range levels {
		scenarios[i], err = newSteadyScenario(point, level.rate, m.work.value.mean)
		if err != nil {
			return err
		}
	}
	simulatedRows, err := simulateScenarios(ctx, runner.NewPool(runner.Options{}), scenarios...)
	if err != nil {
		return err
	}
	m.goodness = goodnessOfFit{workload: "Poisson arrivals at each rate that is below the capacity"}
	for i, level := range levels {
		row := comparisonRow{
			label:     formatNumber(level.rate) + "/s",
			measured:  level.measuredRow(),
			simulated: simulatedRows[i][0],
		}
		m.goodness.rows = append(m.goodness.rows, row)
		for column := range metrics.ColumnCount {
			if row.measured[column] > 0 && !slices.Contains(m.goodness.columns, column) {
				m.goodness.columns = append(m.goodness.columns, column)
			}
		}
	}
	return nil
}

// newSteadyScenario derives a scenario at rate from base. It measures 20,000 requests, after a warm-up of ten service
// times or a million requests, whichever is shorter.
func newSteadyScenario(base *experiment.Point, rate, meanWork float64) (scenario, error) {
	const measuredRequestCount, maxWarmupRequestCount = 20_000, 1_000_000
	point, err := base.With(experiment.Set(clientPath+".rate", rate))
	if err != nil {
		return scenario{}, err
	}
	warmup := secondsToDuration(min(10*meanWork, maxWarmupRequestCount/rate))
	end := warmup + max(1, secondsToDuration(measuredRequestCount/rate))
	return scenario{
		point:        point,
		phases:       []spec.Phase{{System: point.System}},
		windows:      []spec.Window{{From: warmup, To: end}},
		requestCount: int(rate * end.Seconds()),
	}, nil
}

var columnsByProbability = map[float64]metrics.Column{
	0.5:  metrics.LatencyP50,
	0.9:  metrics.LatencyP90,
	0.99: metrics.LatencyP99,
}

// measuredRow returns the measured latencies of l that the simulator also reports. If there are none, it returns the
// estimated mean.
func (l loadLevel) measuredRow() metrics.Row {
	var row metrics.Row
	for column := range row {
		row[column] = math.NaN()
	}
	for _, quantile := range l.source.Quantiles {
		if column, ok := columnsByProbability[quantile.Probability]; ok {
			row[column] = quantile.Value.Seconds()
		}
	}
	hasQuantile := slices.ContainsFunc(row[:], func(value float64) bool { return value > 0 })
	if !math.IsNaN(l.source.MeanLatency) || !hasQuantile {
		row[metrics.LatencyMean] = l.latency
	}
	return row
}
