package workload

import (
	"cmp"
	"slices"
	"time"

	"example.com/qsim/models/spec"
	"example.com/qsim/sim"
)

// Schedule holds the phases and the fault transitions of a run that have not yet been applied.
type Schedule struct {
	phases      []spec.Phase
	transitions []FaultTransition
}

// FaultTransition is the start or the end of a fault. Only Kill and Pause faults have an end.
type FaultTransition struct {
	At    time.Duration
	Fault *spec.Fault
	IsEnd bool
}

// NewSchedule returns the schedule of runSpec.
func NewSchedule(runSpec *spec.Spec) Schedule {
	// Within an instant the starts precede the ends, so that one fault can follow another without a gap.
	var transitions []FaultTransition
	for i, fault := range runSpec.Faults {
		transitions = append(transitions, FaultTransition{At: fault.At, Fault: &runSpec.Faults[i]})
	}
	for i, fault := range runSpec.Faults {
		if fault.Kind == spec.Kill || fault.Kind == spec.Pause {
			transitions = append(transitions, FaultTransition{At: fault.Until, Fault: &runSpec.Faults[i], IsEnd: true})
		}
	}
	slices.SortStableFunc(transitions, func(a, b FaultTransition) int { return cmp.Compare(a.At, b.At) })
	return Schedule{phases: runSpec.Phases, transitions: transitions}
}

// TakeDuePhases removes and returns the phases that start at or before now, in order.
func (s *Schedule) TakeDuePhases(now time.Duration) []spec.Phase {
	return takeWhile(&s.phases, func(phase *spec.Phase) bool { return phase.At <= now })
}

// TakeDueFaults removes and returns the fault transitions at or before now, in order.
func (s *Schedule) TakeDueFaults(now time.Duration) []FaultTransition {
	return takeWhile(&s.transitions, func(transition *FaultTransition) bool { return transition.At <= now })
}

// takeWhile removes and returns the longest prefix of *items whose elements all satisfy isDue.
func takeWhile[T any](items *[]T, isDue func(*T) bool) []T {
	count := 0
	for count < len(*items) && isDue(&(*items)[count]) {
		count++
	}
	prefix := (*items)[:count]
	*items = (*items)[count:]
	return prefix
}

// NextTime returns the time of the next phase or fault transition, or limit if that is earlier or there is none.
func (s *Schedule) NextTime(limit time.Duration) time.Duration {
	next := limit
	if len(s.phases) > 0 {
		next = min(next, s.phases[0].At)
	}
	if len(s.transitions) > 0 {
		next = min(next, s.transitions[0].At)
	}
	return next
}

// GroupStream returns a new stream for the random choices that group makes for purpose.
func GroupStream(seed sim.Seed, group spec.Group, purpose string) *sim.Stream {
	return seed.Stream("event."+group.Name, purpose)
}

// SelectMembers returns the indexes, from 0 to total-1, of the members of group, in random order.
// The result depends only on the arguments.
func SelectMembers(seed sim.Seed, group spec.Group, purpose string, total int) []int {
	return GroupStream(seed, group, purpose).Perm(total)[:group.MemberCount(total)]
}
