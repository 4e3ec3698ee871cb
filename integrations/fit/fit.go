// Package fit builds an experiment from measurements, for the command qsim fit.
//
// Latency under load is work plus queueing delay, so the main task is to separate the two, and to report where the
// data cannot. There are three estimators:
//
//   - For timestamped requests, a maximum-likelihood search assumes one FIFO queue (fifo.go).
//   - For the same data, the throughput during saturation gives the capacity in any service order (saturation.go).
//   - For monitoring data, latency against rate is fitted to a queueing formula (curve.go).
//
// The fitted experiment is then simulated under the measured load, to report how well it matches the data.
//
// Throughout the package, a float64 time is in seconds, and a rate is in requests per second.
package fit

import (
	"context"
	"slices"

	"example.com/qsim/internal/measurement"
)

// Fit estimates a model from data, which must have at least one source, and may modify its requests.
// It uses timestamped requests if there are any, and otherwise monitoring data, or latencies or times alone.
// If the data is unusable, the error is [diag.Diagnostics].
func Fit(ctx context.Context, data *measurement.Data) (*Model, error) {
	m := &Model{
		Warnings: data.Warnings,
		rate:     estimate[float64]{evidence: "the data has no rate", howToMeasure: useProductionRate},
		timeout: estimate[float64]{
			evidence:     "the data shows no consistent timeout",
			howToMeasure: "use the timeout and the retry settings of your clients",
		},
	}
	if !slices.ContainsFunc(data.Sources, hasTimestampedRequests) {
		m.sources = data.Sources
		return m, m.fitAggregates(ctx, data.Samples)
	}
	for _, source := range data.Sources {
		if hasTimestampedRequests(source) {
			m.sources = append(m.sources, source)
		} else {
			m.addWarning(source.Name, "was ignored, because another file has timestamped requests, which give a better fit",
				"fit it separately to compare the results")
		}
	}
	return m, m.fitRequests(ctx)
}

func hasTimestampedRequests(source measurement.Source) bool {
	return source.HasTimes && source.HasLatency && len(source.Requests) > 0
}
