// Package policies implements overload control: which attempts a server admits, in what order it serves them,
// and when a caller sends, waits or retries. A request is one logical operation; an attempt is one transmission of it.
//
// Each policy is a state machine. It receives the time, as a [time.Duration] since any fixed origin, and a source
// of random numbers. It reads no clock, starts no goroutine and takes no lock, so the same code runs in a simulation
// and in a real server. Policies only decide; the code that calls them acts on the decisions.
//
// A [Server] combines the policies of one task, as a [ServerConfig] selects them, and a [Caller] those of one client
// process, as a [CallerConfig] selects them. The zero value of either config enables no protection. The struct tags
// of the configs define the keys, defaults and bounds of an experiment file, and apply equally to configs built in Go.
//
// To add a policy, implement [AdmissionPolicy], [Throttle], [RetryBudget] or [LimitAlgorithm], give it a struct that
// implements [Settings], and add that to a [Registry].
package policies

// Random is a source of random numbers, such as a *rand.Rand of math/rand/v2.
type Random interface {
	// Float64 returns a number in [0, 1).
	Float64() float64
	// IntN returns a number in [0, n).
	IntN(n int) int
}
