// Package spec describes what is simulated: the clients and services of a system, their settings over time, and the
// faults injected into them. It holds no state of a run.
//
// The struct tags give the keys, defaults and limits of an experiment file. A Spec that is built in Go gets no
// defaults. It must pass the Validate methods here and the functions of package validate, and its policy settings
// must be zero or resolved (see [policies.ServerConfig.Resolve]).
package spec

import (
	"math"
	"slices"
	"strings"
	"time"
)

// Spec is the complete input of one run, apart from the seed.
type Spec struct {
	Duration time.Duration
	// Resolution is the length of one step of the timeline.
	Resolution time.Duration
	Windows    []Window
	// Phases are in order of time, and the first starts at 0. All have the same clients, services, routes and calls,
	// in the same order.
	Phases []Phase
	Faults []Fault
}

// StepCount returns the number of steps in the timeline. The last may be shorter than Resolution.
func (s *Spec) StepCount() int { return int((s.Duration-1)/s.Resolution) + 1 }

// CanCrash reports whether a task of service can crash, either by its crash settings or by a Kill fault.
func (s *Spec) CanCrash(service *Service) bool { return service.Crash.IsEnabled() || s.Kills(service) }

// Kills reports whether a Kill fault targets service.
func (s *Spec) Kills(service *Service) bool {
	return slices.ContainsFunc(s.Faults, func(fault Fault) bool {
		return fault.Kind == Kill && strings.EqualFold(fault.Target, service.Name)
	})
}

// Window is a time interval to measure. It includes From and excludes To.
type Window struct {
	Name     string
	From, To time.Duration
}

// Phase holds the settings that apply from At until the next phase. A client or service that is the same pointer as
// in the previous phase is not reconfigured.
type Phase struct {
	At time.Duration
	System
	// Groups lists the groups of tasks whose settings differ from those in System.
	Groups []Group
	// GroupOverrides holds the settings for each combination of Groups. If bit i of mask is set for each Groups[i] that
	// contains a task, the task takes its service's settings from GroupOverrides[mask-1].
	GroupOverrides []System
}

// Group is a random subset of tasks, cache keys or users. Within a run, one Name always selects the same members.
type Group struct {
	Name string
	// Fraction is the size of the subset, from 0 to 1.
	Fraction float64
}

// MemberCount returns Fraction of total, rounded. It is at least 1 unless Fraction or total is 0.
func (g Group) MemberCount(total int) int {
	if g.Fraction == 0 {
		return 0
	}
	rounded := int(math.Round(g.Fraction * float64(total)))
	return min(total, max(1, rounded))
}

// Fault is a disturbance that is injected into a Group from At until Until. Flush and Wake ignore Until.
type Fault struct {
	Kind FaultKind
	// Target is the name of a service, or of a client if Kind is Wake.
	Target    string
	At, Until time.Duration
	Group
}

// FaultKind selects the effect of a Fault.
type FaultKind uint8

const (
	// Kill crashes tasks. They begin to restart when the fault ends.
	Kill FaultKind = iota
	// Pause stops work from starting or progressing.
	Pause
	// Flush expires the entries of a service's caches.
	Flush
	// Wake ends the think time of a client's users, so that they send their requests at once.
	Wake
)
