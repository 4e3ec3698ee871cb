package results

import (
	"cmp"
	"math"
	"slices"

	"example.com/qsim/models/capacity"
	"example.com/qsim/models/metrics"
	"example.com/qsim/study/experiment"
)

// FindBottleneck returns the worker or CPU utilization metric, of any service, that has the highest mean over points.
// A near tie goes to the service with the higher analytic utilization at the last point, and then to workers.
func (r *Results) FindBottleneck(points []*experiment.Point) experiment.Metric {
	const tieTolerance = 0.01
	services := slices.Clone(points[len(points)-1].Capacity().Services)
	slices.SortStableFunc(services, func(a, b capacity.ServiceLoad) int {
		return cmp.Compare(b.Utilization(), a.Utilization())
	})
	var bottleneck experiment.Metric
	maxUtilization := math.Inf(-1)
	for _, service := range services {
		for _, column := range []metrics.Column{metrics.Utilization, metrics.CPUUtilization} {
			metric := experiment.Metric{Scope: service.Path(), Column: column}
			if utilization := r.averageOverPoints(points, metric); utilization > maxUtilization+tieTolerance {
				bottleneck = metric
				maxUtilization = utilization
			}
		}
	}
	return bottleneck
}

// averageOverPoints returns the mean of metric over the whole run and over points. A point with no data counts as 0.
func (r *Results) averageOverPoints(points []*experiment.Point, metric experiment.Metric) float64 {
	average := 0.0
	for _, point := range points {
		if mean := r.EstimateMetric(point, experiment.AllWindow, metric).Mean; !math.IsNaN(mean) {
			average += mean / float64(len(points))
		}
	}
	return average
}
