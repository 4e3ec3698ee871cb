package deque

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestDequeMatchesSlice(t *testing.T) {
	const start = Position(math.MaxUint32 - 8*pageSize + 1) // Positions wrap around during the test.
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		d := Deque[int]{front: start, back: start}
		var expected []int
		for i := range 5000 {
			// The deque alternately grows and shrinks, for 1000 operations at a time.
			popBias := i / 1000 % 2 * 3
			operation := random.IntN(10) + popBias
			switch {
			case len(expected) == 0 || operation < 7:
				position := d.Push(i)
				require.Equal(t, i, *d.At(position))
				expected = append(expected, i)
			case operation%2 == 0:
				require.Equal(t, expected[0], d.PopFront(), "seed %d", seed)
				expected = expected[1:]
			default:
				require.Equal(t, expected[len(expected)-1], d.PopBack(), "seed %d", seed)
				expected = expected[:len(expected)-1]
			}
			require.Equal(t, len(expected), d.Len())
		}
	}
}
