// Package sim is the engine of a discrete-event simulation: an event queue with a virtual clock, named random
// streams, and probability distributions of durations.
//
// Simulated time is a [time.Duration] since the start of the run. The engine has no callbacks: the caller pops
// events from an [EventQueue] and handles them. Nothing in this package is safe for concurrent use except a
// [Distribution], which is immutable.
package sim
