package workload

import (
	"time"

	"example.com/qsim/models/spec"
	"example.com/qsim/sim"
)

// Network draws the one-way delays between a service and its callers. It draws each delay one message in advance,
// so that the accounting can determine whether a response will arrive before its caller's timeout.
type Network struct {
	delay     Sampler
	hasDelay  bool
	nextDelay time.Duration
}

// NewNetwork returns a Network that draws from stream. Call Configure before any other method.
func NewNetwork(stream *sim.Stream) Network { return Network{delay: Sampler{Stream: stream}} }

// Configure sets the distribution of the delay, and redraws the next delay.
func (n *Network) Configure(delay *spec.Distribution) {
	n.delay.Distribution = delay.Build()
	n.hasDelay = n.delay.Distribution.Mean() > 0
	n.nextDelay = n.delay.Sample()
}

// HasDelay reports whether the mean delay is positive.
func (n *Network) HasDelay() bool { return n.hasDelay }

// PeekDelay returns the value that the next call of TakeDelay will return.
func (n *Network) PeekDelay() time.Duration { return n.nextDelay }

// TakeDelay returns the delay of one message.
func (n *Network) TakeDelay() time.Duration {
	delay := n.nextDelay
	n.nextDelay = n.delay.Sample()
	return delay
}
