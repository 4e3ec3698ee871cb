package spec

import (
	"cmp"
	"math"
	"time"

	"example.com/qsim/diag"
	"example.com/qsim/policies"
)

// The limits on one client, after [System.Load] is applied.
const (
	// MaxRate is in requests per second.
	MaxRate = 1e9
	// MaxUsers is the largest closed loop.
	MaxUsers = 20_000_000
)

// Caller holds the settings that a Client and a Call have in common.
type Caller struct {
	// Route names one of the target's routes. If it is empty, attempts go to the service's own endpoint.
	Route string `key:"route"`
	// SLO is the latency objective for the column slo_ratio. Zero means none.
	SLO time.Duration `key:"slo" is:"positive"`
	policies.CallerConfig
}

// Client is a source of requests. An open loop has a Rate or an arrival trace, and sends requests regardless of the
// outcomes of earlier ones. A closed loop has Users, each of which waits for its outcome and then for Think.
type Client struct {
	Name   string `is:"name"`
	Target string `key:"target" is:"required" example:"\"SERVICE\""`
	// Rate is in requests per second.
	Rate     *float64      `key:"rate"`
	Arrivals Arrivals      `key:"arrivals"`
	Users    *int          `key:"users"`
	Think    *Distribution `key:"think"`
	// Instances is the number of processes that share the load. Each has its own policy state.
	Instances int `key:"instances" is:"positive" default:"1" max:"1e6"`
	Caller
}

// Validate reports a client that has no target, or that is not exactly one of an open loop and a closed loop.
func (c *Client) Validate(report diag.Reporter) {
	if c.Target == "" {
		report("target", "is empty", "name a service")
	}
	switch {
	case c.Rate != nil && c.Users != nil:
		report("users", "cannot be combined with rate",
			"keep rate for an open loop, or users and think for a closed loop (rate = false removes rate)")
	case c.Think != nil && c.Users == nil:
		report("users", "is missing, but think requires it", "replace rate with users, or remove think")
	case c.Users != nil && c.Think == nil:
		report("think", "is missing, but users requires it", `add think = "1s"`)
	case c.Rate == nil && c.Users == nil && c.Arrivals.Kind != TraceArrivals:
		report("rate", "is missing", "add rate = 100, or users and think")
	}
}

// Path returns the path of the client's table, such as client.web. It is also the name of its scope.
func (c *Client) Path() string { return "client." + c.Name }

// IsClosedLoop reports whether the client has Users.
func (c *Client) IsClosedLoop() bool { return c.Users != nil }

// InstanceCount returns Instances, or 1 if it is unset.
func (c *Client) InstanceCount() int { return max(1, c.Instances) }

// RateOrUsers returns the requests per second of an open loop, or the rounded number of users of a closed loop,
// after multiplication by load.
func (c *Client) RateOrUsers(load float64) float64 {
	switch {
	case c.IsClosedLoop():
		return math.Round(float64(*c.Users) * load)
	case c.Rate == nil:
		return c.Arrivals.Trace.MeanRate() * load
	default:
		return *c.Rate * load
	}
}

// Arrivals is the arrival process of an open loop.
type Arrivals struct {
	Kind      ArrivalKind `key:"kind" is:"required,short"`
	BurstSize int         `key:"size" kinds:"bursty" is:"required,positive" max:"1e7" example:"10"`

	File  string `key:"file" kinds:"trace" is:"required" example:"\"requests.csv\""`
	Unit  string `key:"unit" kinds:"trace"`
	Match string `key:"match" kinds:"trace"`
	// Repeat restarts the trace each time that it ends.
	Repeat bool `key:"repeat" kinds:"trace"`
	// Trace is the content of File. This package opens no file, so the code that decodes the table must set it.
	Trace *ArrivalTrace
}

// ArrivalKind selects an arrival process.
type ArrivalKind uint8

const (
	// PoissonArrivals are independent of each other.
	PoissonArrivals ArrivalKind = iota
	// ConstantArrivals are evenly spaced, and the first is at time 0.
	ConstantArrivals
	// BurstyArrivals come in batches of BurstSize. The batches are a Poisson process.
	BurstyArrivals
	// TraceArrivals follow Trace. If the client has a Rate, the trace is scaled to that mean.
	TraceArrivals
)

// Choices returns the name of each ArrivalKind in an experiment file.
func (ArrivalKind) Choices() []string { return []string{"poisson", "constant", "bursty", "trace"} }

// Call describes the requests that a service sends to another service after its own work on an attempt.
type Call struct {
	Name string `is:"name"`
	// Target is the name of the called service. If it is empty, Name is used.
	Target string `key:"target"`
	// Stage orders the calls. Those of one stage run in parallel, and the lowest stage runs first.
	Stage int `key:"stage" is:"positive" default:"1"`
	// Count is the number of parallel requests.
	Count int `key:"count" default:"1" max:"1e5"`
	// Optional makes a failure of the call degrade the calling attempt instead of failing it.
	Optional bool `key:"optional"`
	// InheritDeadline limits the call to the remaining time of the calling attempt.
	InheritDeadline bool `key:"inherit_deadline"`
	// PassFailure fails the calling attempt with the call's outcome and retry-after hint, instead of with an error.
	PassFailure bool `key:"pass_failure"`
	Caller
}

func (c *Call) targetName() string { return cmp.Or(c.Target, c.Name) }
