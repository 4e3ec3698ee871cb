package spec

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/qsim/diag"
	"example.com/qsim/policies"
)

// Service is a fleet of identical tasks behind a load balancer.
type Service struct {
	Name  string `is:"name"`
	Tasks int    `key:"tasks" is:"positive" default:"1" max:"1e6"`
	Endpoint
	Routes []*Route `key:"route"`
	// Cores is the number of attempts that a task can compute at full speed. Zero means one core per worker.
	Cores float64 `key:"cores" is:"positive" min:"0.001" max:"1e9"`
	// Network is the one-way network delay.
	Network   Distribution          `key:"network"`
	Balancer  policies.BalancerKind `key:"balancer"`
	SlowStart time.Duration         `key:"slow_start"`

	policies.ServiceTable[Distribution]

	// RejectCost is the worker time that a rejection consumes.
	RejectCost time.Duration `key:"reject_cost"`
	// RetryAfter is the hint that a rejection carries.
	RetryAfter time.Duration `key:"retry_after"`
	// RejectSilently drops a rejected attempt without a response.
	RejectSilently bool `key:"reject_silently"`
	// Cancel aborts an attempt in service when its deadline passes.
	Cancel bool `key:"cancel"`

	Crash Crash `key:"crash"`
	// Restart is the time that a task takes to start.
	Restart   *Distribution             `key:"restart"`
	Cold      *ColdStart                `key:"cold"`
	Autoscale *policies.AutoscaleConfig `key:"autoscale"`
}

// Validate reports a service that has no work, or that can start tasks but has no restart time.
func (s *Service) Validate(report diag.Reporter) {
	lacksWork := func(route *Route) bool { return route.Work == nil }
	if s.Work == nil && (len(s.Routes) == 0 || slices.ContainsFunc(s.Routes, lacksWork)) {
		report("work", "is missing", `add work = "10ms"`)
	}
	if s.Crash.IsEnabled() {
		s.RequireRestart("a task can crash", report)
	} else if s.Autoscale != nil {
		s.RequireRestart("autoscale can add a task", report)
	}
}

// RequireRestart reports the key restart if it is missing. reason is a clause that says why a task may have to start.
func (s *Service) RequireRestart(reason string, report diag.Reporter) {
	if s.Restart == nil {
		report("restart", "is missing, but "+reason, `add restart = "30s", the time that a task takes to start`)
	}
}

// Path returns the path of the service's table, such as service.api. It is also the name of its scope.
func (s *Service) Path() string { return "service." + s.Name }

// Endpoints returns the service's own endpoint, followed by those of its routes.
func (s *Service) Endpoints() []*Endpoint {
	endpoints := []*Endpoint{&s.Endpoint}
	for _, route := range s.Routes {
		endpoints = append(endpoints, &route.Endpoint)
	}
	return endpoints
}

// EndpointIndex returns the index in Endpoints of the named route, ignoring letter case.
// It returns 0 if routeName is empty, and -1 if there is no such route.
func (s *Service) EndpointIndex(routeName string) int {
	routeIndex := slices.IndexFunc(s.Routes, func(route *Route) bool { return strings.EqualFold(route.Name, routeName) })
	if routeIndex < 0 && routeName != "" {
		return -1
	}
	return routeIndex + 1
}

// EndpointPath returns the path of the table of Endpoints()[index], such as service.api.route.search.
func (s *Service) EndpointPath(index int) string {
	if index == 0 {
		return s.Path()
	}
	return s.Path() + ".route." + s.Routes[index-1].Name
}

// WorkOf returns the work of endpoint, or else that of the service. It is nil if neither has any.
func (s *Service) WorkOf(endpoint *Endpoint) *Distribution { return cmp.Or(endpoint.Work, s.Work) }

// ErrorRateOf returns the error rate of endpoint, or else that of the service, or else 0.
func (s *Service) ErrorRateOf(endpoint *Endpoint) float64 {
	if rate := cmp.Or(endpoint.ErrorRate, s.ErrorRate); rate != nil {
		return *rate
	}
	return 0
}

// DegradedWork returns the work of a degraded attempt, or nil if it is the same as that of other attempts.
func (s *Service) DegradedWork() *Distribution {
	if s.Degrade == nil {
		return nil
	}
	return s.Degrade.Work
}

// HasCalls reports whether the service or any of its routes calls another service.
func (s *Service) HasCalls() bool {
	return slices.ContainsFunc(s.Endpoints(), func(endpoint *Endpoint) bool { return len(endpoint.Calls) > 0 })
}

// HasCache reports whether the service or any of its routes has a cache.
func (s *Service) HasCache() bool {
	return slices.ContainsFunc(s.Endpoints(), func(endpoint *Endpoint) bool { return endpoint.Cache != nil })
}

// Endpoint describes how a service processes an attempt.
type Endpoint struct {
	// Work is the compute time of an attempt, excluding its calls.
	Work *Distribution `key:"work"`
	// ErrorRate is the probability that an attempt fails after its work.
	ErrorRate *float64 `key:"error_rate" max:"1"`
	Cache     *Cache   `key:"cache"`
	Calls     []*Call  `key:"call"`
}

// Route is a named Endpoint that shares the workers and the queue of its service.
// If it has no Work or no ErrorRate, it inherits the service's.
type Route struct {
	Name string `is:"name"`
	Endpoint
}

// MaxCacheKeys is the largest number of keys in a Cache.
const MaxCacheKeys = 50_000_000

// Cache lets an Endpoint skip its calls when the requested key has a fresh entry.
type Cache struct {
	// Keys is the number of distinct keys. It is 0 if HitRatio is set.
	Keys int `key:"keys" is:"positive" max:"5e7"`
	// HitRatio is the steady-state hit ratio, from which ResolvedKeys is derived.
	HitRatio float64       `key:"hit_ratio" is:"positive" max:"1"`
	TTL      time.Duration `key:"ttl" is:"positive" default:"60s"`
	// Skew is the exponent of Zipf's law. At 0, all keys are equally popular.
	Skew float64 `key:"skew" max:"10"`
	// ServeStale responds from an expired entry when the calls fail.
	ServeStale bool `key:"serve_stale"`

	// ResolvedKeys is the number of keys that yields HitRatio. capacity.ResolveCacheKeys sets it.
	ResolvedKeys int
}

// Validate reports a cache that has both or neither of Keys and HitRatio.
func (c *Cache) Validate(report diag.Reporter) {
	switch {
	case c.Keys > 0 && c.HitRatio > 0:
		report("hit_ratio", fmt.Sprintf("cannot be combined with keys (%d)", c.Keys),
			"keep one of them (keys = false removes keys)")
	case c.Keys == 0 && c.HitRatio == 0:
		report("keys", "is missing", "add keys = 10000, or hit_ratio = 0.9")
	}
}

// KeyCount returns Keys, or else ResolvedKeys. It is 0 if the cache has a HitRatio that is not yet resolved.
func (c *Cache) KeyCount() int { return cmp.Or(c.Keys, c.ResolvedKeys) }

// Crash holds the conditions under which load crashes a task. The zero value has none.
type Crash struct {
	// MaxInFlight is the largest number of attempts, queued or in service, that fit in a task's memory.
	MaxInFlight int                       `key:"max_in_flight" is:"positive"`
	Probe       *Probe                    `key:"probe"`
	Backoff     *policies.CrashLoopConfig `key:"backoff"`
}

// IsEnabled reports whether MaxInFlight or Probe is set.
func (c Crash) IsEnabled() bool { return c.MaxInFlight > 0 || c.Probe != nil }

// Probe is a liveness check that waits in the same queue as the attempts.
type Probe struct {
	Every   time.Duration `key:"every" is:"required,positive" example:"\"10s\""`
	Timeout time.Duration `key:"timeout" is:"required,positive" example:"\"1s\""`
	// Failures is the number of consecutive timeouts that crashes the task.
	Failures int `key:"failures" is:"required,positive" example:"3"`
}

// ColdStart multiplies the work on a task that has just started. The factor falls linearly from Slowdown to 1
// over Duration.
type ColdStart struct {
	Duration time.Duration `key:"for" is:"required" example:"\"20s\""`
	Slowdown float64       `key:"slowdown" is:"required" min:"1" example:"2"`
}
