package sim

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
)

// Seed identifies one replication of an experiment. All random streams of that replication derive from it.
type Seed struct {
	Experiment  int
	Replication int
}

// Stream is a deterministic sequence of pseudorandom numbers. Create one with [Seed.Stream].
type Stream struct {
	source    rand.PCG   // called directly on the hot path, which avoids an interface call
	generator *rand.Rand // wraps source, for IntN and Perm
}

// Stream returns the random stream that entity uses for purpose. The sequence depends only on s, entity and
// purpose, so creating or using another stream never changes it.
func (s Seed) Stream(entity, purpose string) *Stream {
	digest := sha256.Sum256(fmt.Appendf(nil, "%d %d %q %q", s.Experiment, s.Replication, entity, purpose))
	stream := &Stream{}
	stream.source.Seed(binary.LittleEndian.Uint64(digest[:]), binary.LittleEndian.Uint64(digest[8:]))
	stream.generator = rand.New(&stream.source)
	return stream
}

// Float64 returns a uniformly distributed number in [0, 1).
func (s *Stream) Float64() float64 { return toUnitInterval(s.source.Uint64()) }

// IntN returns a uniformly distributed integer in [0, n). It panics if n ≤ 0.
func (s *Stream) IntN(n int) int { return s.generator.IntN(n) }

// Perm returns a random permutation of the integers in [0, n).
func (s *Stream) Perm(n int) []int { return s.generator.Perm(n) }

// toUnitInterval maps the high 53 bits of randomBits to [0, 1).
func toUnitInterval(randomBits uint64) float64 {
	return float64(float64(int64(randomBits>>11)) * 0x1p-53)
}
