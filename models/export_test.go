package models

import (
	"math"

	"example.com/qsim/models/metrics"
	"example.com/qsim/models/spec"
	"example.com/qsim/sim"
)

// RunAndCountLeaks simulates a Spec whose load stops long before its end, and counts the resources that are still
// allocated at the end, by name.
func RunAndCountLeaks(runSpec *spec.Spec, seed sim.Seed) (*metrics.Result, map[string]int) {
	s := newSimulator(runSpec, seed)
	s.handleEvents(math.MaxInt)
	leakCounts := map[string]int{
		"attempts":       s.attempts.Len(),
		"hedge groups":   s.hedgeGroups.Len(),
		"messages":       s.messages.Len(),
		"locations":      s.locations.Len(),
		"jobs":           s.jobs.Len(),
		"fan-outs":       s.fanOuts.Len(),
		"child requests": s.childRequests.Len(),
		"probes":         s.probes.Len(),
		"timers":         s.events.Len() - s.countPeriodicTimers(),
	}
	for _, q := range s.queues {
		leakCounts["workers"] += q.BusyWorkers()
		leakCounts["queue entries"] += q.WaitingCount()
		leakCounts["permits"] += q.ResidentCount()
	}
	for _, instance := range s.callerInstances {
		leakCounts["pool slots"] += instance.policy.InFlight() + instance.poolQueue.Len() + instance.throttleQueue.Len()
	}
	return s.recorder.Result(), leakCounts
}

// countPeriodicTimers counts the timers of the autoscalers and the probes, which continue without any load.
func (s *simulator) countPeriodicTimers() (count int) {
	for _, svc := range s.services {
		count += svc.autoscaler.pendingSamples.Len()
		if svc.autoscaler.sampleTimer != 0 {
			count++
		}
	}
	for _, t := range s.tasks {
		if t.probeTimer != 0 {
			count++
		}
	}
	return count
}
