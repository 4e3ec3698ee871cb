package cliff

import (
	"math"
	"slices"

	"example.com/qsim/internal/format"
	"example.com/qsim/models/capacity"
	"example.com/qsim/models/spec"
	"example.com/qsim/study/experiment"
)

// loadScale converts and rounds the loads of one point, and makes analytic estimates at any load.
type loadScale struct {
	point *experiment.Point
	unit  LoadUnit
	// configuredLoad is the load that the settings of point give, in unit.
	configuredLoad float64
}

// newLoadScale selects the unit for the active clients of point, of which there must be at least one.
func newLoadScale(point *experiment.Point) loadScale {
	clients := point.ActiveClients()
	closedLoopCount := 0
	var totalLoad float64
	for _, client := range clients {
		totalLoad += client.RateOrUsers(point.Load)
		if client.IsClosedLoop() {
			closedLoopCount++
		}
	}
	switch closedLoopCount {
	case 0:
		return loadScale{point: point, unit: RequestsPerSecond, configuredLoad: totalLoad}
	case len(clients):
		return loadScale{point: point, unit: Users, configuredLoad: totalLoad}
	default:
		return loadScale{point: point, unit: LoadMultiplier, configuredLoad: point.Load}
	}
}

// toMultiplier returns the value of the top-level setting "load" that gives load.
func (s loadScale) toMultiplier(load float64) float64 { return s.point.Load * load / s.configuredLoad }

// roundLoad rounds load to 4 significant digits. If the unit is Users and load is below 1000, it rounds to an integer
// of at least 1.
func (s loadScale) roundLoad(load float64) float64 {
	if s.unit == Users && load < 1000 {
		return max(1, math.Round(load))
	}
	return format.RoundSignificant(load, 4)
}

// bisectLoads returns the rounded geometric mean of low and high. It returns 0 if high exceeds low by no more than the
// fraction tolerance, or if no rounded load lies between them.
func (s loadScale) bisectLoads(low, high, tolerance float64) float64 {
	middle := s.roundLoad(math.Sqrt(low * high))
	if high > low*(1+tolerance) && low < middle && middle < high {
		return middle
	}
	return 0
}

// estimateCapacity returns the analytic estimate of the steady state at load.
func (s loadScale) estimateCapacity(load float64) *capacity.Estimate {
	system := s.point.System
	system.Load = s.toMultiplier(load)
	return capacity.Compute(&system)
}

// estimateOfferedRate returns the requests per second of all clients at load.
func (s loadScale) estimateOfferedRate(load float64) float64 {
	return s.estimateCapacity(load).OfferedRates[s.point.TotalScopeIndex()]
}

// estimateSaturationLoad returns the load at which the bottleneck's utilization is 1, or configuredLoad if there is
// none. It only guides the choice of loads to simulate.
func (s loadScale) estimateSaturationLoad() float64 {
	utilization := s.estimateCapacity(s.configuredLoad).Bottleneck().Utilization()
	if utilization > 0 && !math.IsInf(utilization, 1) {
		return s.configuredLoad / utilization
	}
	return s.configuredLoad
}

// minSearchLimit returns the load that the collapse search must reach even if goodput peaks far below it.
//
// That is configuredLoad, unless there are both open-loop and closed-loop clients. A few users with short think times
// can then saturate the system at any load, so the search continues past the load at which the open-loop clients
// alone would saturate it.
func (s loadScale) minSearchLimit() float64 {
	if s.unit != LoadMultiplier {
		return s.configuredLoad
	}
	openLoopSystem := s.point.System
	openLoopSystem.Clients = slices.DeleteFunc(slices.Clone(openLoopSystem.Clients), (*spec.Client).IsClosedLoop)
	if utilization := capacity.Compute(&openLoopSystem).Bottleneck().Utilization(); utilization > 0 {
		return max(s.configuredLoad, spikeFactor*s.configuredLoad/utilization)
	}
	return s.configuredLoad
}

// nonZeroLoads removes each 0 from loads. The functions that select one load return 0 for none.
func nonZeroLoads(loads ...float64) []float64 {
	return slices.DeleteFunc(loads, func(load float64) bool { return load == 0 })
}
