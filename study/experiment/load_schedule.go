package experiment

import (
	"math"
	"slices"
	"time"

	"example.com/qsim/models/capacity"
	"example.com/qsim/models/spec"
)

// NominalLoad is the configured load and the goodput that it could yield, assuming that every task is up.
type NominalLoad struct {
	// Size is the sum of the clients' rates, in requests per second, or of their users.
	Size float64
	// IdealGoodput is the analytic maximum of successful requests per second.
	IdealGoodput float64
}

// LoadSchedule is the nominal load of a point over time, as its events change it.
type LoadSchedule struct{ phases []loadPhase }

type loadPhase struct {
	from, to time.Duration
	NominalLoad
}

// NominalLoad returns the mean nominal load over the named window, or NaNs if p has no such window.
func (p *Point) NominalLoad(window string) NominalLoad {
	return p.LoadSchedule().Average(p.Window(window))
}

// LoadSchedule returns the nominal load of p from the start of a run to its end.
func (p *Point) LoadSchedule() LoadSchedule {
	return p.loadSchedule.getOrCompute(p.computeLoadSchedule)
}

func (p *Point) computeLoadSchedule() LoadSchedule {
	const rampStepCount = 20 // A figure shows no finer steps.
	phases := []spec.Phase{{System: p.System}}
	if slices.ContainsFunc(p.eventTables, func(event *eventTable) bool { return event.Set != nil }) {
		planner := &planner{environment: p.environment}
		runSpec, _ := planner.buildSpec(p, rampStepCount)
		phases = runSpec.Phases
	}
	var schedule LoadSchedule
	for i, phase := range phases {
		if i > 0 {
			schedule.phases[i-1].to = phase.At
			p.environment.resolveCacheKeys(&phase.System)
		}
		load := NominalLoad{IdealGoodput: capacity.Compute(&phase.System).MaxGoodput}
		for _, client := range phase.Clients {
			load.Size += client.RateOrUsers(phase.Load)
		}
		schedule.phases = append(schedule.phases, loadPhase{from: phase.At, to: p.Duration, NominalLoad: load})
	}
	return schedule
}

// Average returns the time-weighted mean of the nominal load over window, or NaNs if window is empty.
func (s LoadSchedule) Average(window spec.Window) NominalLoad {
	if window.To <= window.From {
		return NominalLoad{Size: math.NaN(), IdealGoodput: math.NaN()}
	}
	var mean NominalLoad
	for _, phase := range s.phases {
		overlap := min(window.To, phase.to) - max(window.From, phase.from)
		if weight := float64(overlap) / float64(window.To-window.From); weight > 0 {
			mean.Size += float64(weight * phase.Size)
			mean.IdealGoodput += float64(weight * phase.IdealGoodput)
		}
	}
	return mean
}
