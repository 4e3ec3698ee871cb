package policies

import (
	"fmt"
	"time"

	"example.com/qsim/diag"
)

// LimitAlgorithm adapts a concurrency limit. The built-in ones are those of Netflix's concurrency-limits.
// Calls to one algorithm are never concurrent.
//
// The limiter that calls it collects the samples and estimates the no-load latency. It also doubles a step that
// repeats in one direction, and keeps the limit between LimitConfig.Min and LimitConfig.Max.
type LimitAlgorithm interface {
	// NextLimit returns the limit for the next sample window, given the limit and the statistics of the last one.
	// A window lasts about one round trip.
	NextLimit(limit float64, stats WindowStats) float64
}

// WindowStats summarizes the attempts of one sample window.
type WindowStats struct {
	// LatencyNs is the mean latency, and NoLoadLatencyNs an estimate of it with no queueing.
	// Either can be zero if Dropped is true.
	LatencyNs, NoLoadLatencyNs float64
	// MaxInFlight is the highest number of attempts in flight.
	MaxInFlight int
	// Dropped is true if over a tenth of the attempts were dropped, or if queueing took LatencyNs over
	// LimitConfig.MaxLatency.
	Dropped bool
}

// IsAppLimited reports whether under half of limit was in use, so that the window cannot justify a higher limit.
func (s WindowStats) IsAppLimited(limit float64) bool { return float64(2*s.MaxInFlight) < limit }

// LimitKind is the name under which a [LimitAlgorithm] is registered.
type LimitKind string

// LimitConfig limits the number of attempts in flight, to a fixed number or to one that adapts.
type LimitConfig struct {
	// Kind may be empty in Go. It then means the kind of Settings, or Fixed if Settings is nil.
	Kind LimitKind `key:"kind" is:"required" zero:"fixed"`
	// Limit is the limit of the kind Fixed.
	Limit int `key:"limit" kinds:"fixed" is:"required,positive,short" max:"1e9" example:"100"`
	// Min and Max bound an adaptive limit. A Max of zero means no bound.
	Min int `key:"min" except:"fixed" is:"positive" default:"1" max:"1e9"`
	Max int `key:"max" except:"fixed" is:"positive" max:"1e9"`
	// Initial is the first value of an adaptive limit. Zero means 20, clamped to the bounds.
	Initial int `key:"initial" except:"fixed" is:"positive" max:"1e9"`
	// MaxLatency is the mean latency above which an adaptive limit decreases, if queueing is the cause.
	// Zero means a quarter of the attempts' remaining time, and at most 5s.
	MaxLatency time.Duration `key:"max_latency" except:"fixed" is:"positive"`
	// Settings configures the algorithm. Resolving a config sets it for a built-in Kind.
	Settings Settings[LimitAlgorithm] `is:"extension"`
}

// Validate reports bounds that contradict each other.
func (c *LimitConfig) Validate(report diag.Reporter) {
	switch {
	case c.Max > 0 && c.Max < c.Min:
		reportMaxBelowMin(report, c.Min, c.Max)
	case c.Initial > 0 && c.Initial < c.Min:
		report("initial", fmt.Sprintf("initial (%d) is less than min (%d)", c.Initial, c.Min), "raise it, or remove it")
	case c.Max > 0 && c.Initial > c.Max:
		report("initial", fmt.Sprintf("initial (%d) is more than max (%d)", c.Initial, c.Max), "lower it, or remove it")
	}
}

func reportMaxBelowMin(report diag.Reporter, minimum, maximum int) {
	message := fmt.Sprintf("max (%d) is less than min (%d)", maximum, minimum)
	report("max", message, fmt.Sprintf("set max to at least %d", minimum))
}

// IsAdaptive reports whether the limit of a resolved config changes with the load.
func (c *LimitConfig) IsAdaptive() bool { return c.Kind != Fixed }

// describe adds the traits of the limiter to those of its algorithm.
func (c *LimitConfig) describe() EnabledPolicy {
	traits := c.Settings.Traits().union(Traits{Stateful: true, UsesDeadline: c.IsAdaptive()})
	return EnabledPolicy{Key: "concurrency", Kind: string(c.Kind), Traits: traits}
}
