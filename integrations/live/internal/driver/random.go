package driver

import (
	"sync"

	"example.com/qsim/policies"
	"example.com/qsim/sim"
)

// CallerRandom returns the stream of a caller's policies. It is safe for concurrent use.
func (d *Driver) CallerRandom(callerIndex int) policies.Random {
	return lockedRandom{mutex: &d.randomMutex, stream: d.callers[callerIndex].policyStream}
}

// ServiceRandom returns the stream of a service's policies. It is safe for concurrent use.
func (d *Driver) ServiceRandom(serviceIndex int) policies.Random {
	return lockedRandom{mutex: &d.randomMutex, stream: d.services[serviceIndex].streams.Policies}
}

// lockedRandom implements policies.Random by drawing from stream while it holds mutex.
type lockedRandom struct {
	mutex  *sync.Mutex
	stream *sim.Stream
}

func (r lockedRandom) Float64() float64 {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.stream.Float64()
}

func (r lockedRandom) IntN(n int) int {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.stream.IntN(n)
}
