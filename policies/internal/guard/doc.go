// Package guard runs the state machines of package policies on the wall clock. It is the protocol-independent part
// of httpguard and grpcguard: it adds locks, timers and contexts, and leaves every decision to the policies.
//
// A server adapter calls [Server.Acquire] for each attempt, and [Permit.Release] when its handler returns.
// A client adapter implements [Exchange] and calls [Do] for each request. Both are safe for concurrent use.
//
// A time of type time.Duration, such as now, deadline or timeoutAt, is an offset from the creation of the guard.
// [policies.Never] means that there is no such time.
package guard
