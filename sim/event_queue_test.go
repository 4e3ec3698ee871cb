package sim_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/qsim/sim"
)

// pendingEvent is an element of the sorted list that serves as the reference implementation.
type pendingEvent struct {
	at       time.Duration
	priority sim.Priority
	targetID uint32
	timer    sim.TimerID
}

func comparePendingEvents(a, b pendingEvent) int {
	return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.priority, b.priority))
}

func TestEventQueueMatchesSortedList(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		var queue sim.EventQueue
		var expected []pendingEvent
		for targetID := range uint32(2000) {
			operation := random.IntN(10)
			switch {
			case len(expected) == 0 || operation < 5:
				// The delays cover every time scale, and produce many ties.
				delayBits := random.IntN(int(seed%50) + 1)
				event := pendingEvent{
					at:       queue.Now() + time.Duration(random.Int64N(1<<delayBits)),
					priority: sim.Priority(random.IntN(4)),
					targetID: targetID,
				}
				event.timer = queue.Schedule(event.at, event.priority, sim.Event{TargetID: targetID})
				expected = append(expected, event)
			case operation < 6:
				i := random.IntN(len(expected))
				require.Equal(t, expected[i].at, queue.ScheduledTime(expected[i].timer))
				queue.Cancel(&expected[i].timer)
				expected = slices.Delete(expected, i, i+1)
			default:
				slices.SortStableFunc(expected, comparePendingEvents)
				require.Equal(t, expected[0].targetID, queue.Pop().TargetID, "seed %d", seed)
				require.Equal(t, expected[0].at, queue.Now())
				expected = expected[1:]
			}
			require.Equal(t, len(expected), queue.Len())
		}
	}
}

func BenchmarkEventQueue(b *testing.B) {
	for _, pendingCount := range []int{10, 10_000, 1_000_000} {
		for _, meanDelay := range []time.Duration{time.Microsecond, time.Second, time.Hour} {
			b.Run(fmt.Sprintf("pending=%d/mean=%v", pendingCount, meanDelay), func(b *testing.B) {
				var queue sim.EventQueue
				stream := sim.Seed{}.Stream("", "")
				delay := sim.Exponential(meanDelay)
				for b.Loop() {
					if queue.Now() > sim.MaxDuration {
						queue = sim.EventQueue{}
					}
					for queue.Len() < pendingCount {
						queue.Schedule(queue.Now()+stream.Sample(delay), 0, sim.Event{})
					}
					queue.Pop()
				}
			})
		}
	}
}
