package workload

import (
	"time"

	"example.com/qsim/sim"
)

// Sampler draws durations from a distribution, using a stream of its own. Distribution may change between samples.
type Sampler struct {
	Distribution sim.Distribution
	Stream       *sim.Stream
}

// Sample draws the next duration.
func (s Sampler) Sample() time.Duration { return s.Stream.Sample(s.Distribution) }

// sampleResidual draws the remaining part of a duration that is in progress at a random instant.
func (s Sampler) sampleResidual() time.Duration { return s.Stream.SampleResidual(s.Distribution) }
