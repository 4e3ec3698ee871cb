package policies

import "time"

// BalancerKind selects how attempts are distributed over the tasks that are up.
type BalancerKind uint8

const (
	// RoundRobin picks the tasks in rotation.
	RoundRobin BalancerKind = iota
	// RandomTask picks a task uniformly at random.
	RandomTask
	// LeastRequest draws two tasks with replacement, and picks the one with fewer outstanding attempts, as Envoy does.
	LeastRequest
)

// Choices lists the word for each BalancerKind in an experiment file.
func (BalancerKind) Choices() []string { return []string{"round_robin", "random", "least_request"} }

// minSlowStartWeight is the weight of a task that has just started, as in Envoy.
const minSlowStartWeight = 0.1

// Balancer picks a task for each attempt. Its exported fields may change between picks.
type Balancer struct {
	Kind   BalancerKind
	Random Random
	// Load returns the number of outstanding attempts of a task. Only LeastRequest calls it.
	Load func(taskIndex int) int
	// SlowStart is the time over which the weight of a new task rises linearly to 1. Zero disables slow start.
	SlowStart time.Duration
	// Age returns the uptime of a task. It is called only if SlowStart is positive.
	Age func(taskIndex int) time.Duration

	nextIndex int // for RoundRobin
}

// Pick returns the index of one of taskCount tasks. It applies slow start by rejection sampling.
func (b *Balancer) Pick(taskCount int) int {
	for {
		index := b.pickCandidate(taskCount)
		if b.SlowStart == 0 || taskCount == 1 {
			return index
		}
		age := b.Age(index)
		if age >= b.SlowStart || b.Random.Float64() < max(minSlowStartWeight, float64(age)/float64(b.SlowStart)) {
			return index
		}
	}
}

// PickExcluding is Pick, but skips the tasks for which isExcluded returns true, unless that is all of them.
func (b *Balancer) PickExcluding(taskCount int, isExcluded func(taskIndex int) bool) int {
	first := b.Pick(taskCount)
	for offset := range taskCount {
		if index := (first + offset) % taskCount; !isExcluded(index) {
			return index
		}
	}
	return first
}

func (b *Balancer) pickCandidate(taskCount int) int {
	if b.Kind != RoundRobin {
		return b.drawCandidate(taskCount)
	}
	if b.nextIndex >= taskCount {
		b.nextIndex = 0
	}
	b.nextIndex++
	return b.nextIndex - 1
}

func (b *Balancer) drawCandidate(taskCount int) int {
	first := b.Random.IntN(taskCount)
	if b.Kind == LeastRequest {
		if second := b.Random.IntN(taskCount); b.Load(second) < b.Load(first) {
			return second
		}
	}
	return first
}
