package policies_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/qsim/policies"
)

// recordDropTimes keeps the queue delay above the target from one time to another, and then drains the queue.
// It returns the times of the drops in milliseconds.
func recordDropTimes(server testServer, from, to time.Duration) (dropTimesMs []float64) {
	const initialDelay, dequeueInterval = 10 * ms, 10 * time.Microsecond
	for range (to-from)/dequeueInterval + 100 {
		server.admitItem(from, 0)
	}
	for now := from; now < to; now += dequeueInterval {
		if _, dropped := server.serveNext(initialDelay + now); dropped != nil {
			dropTimesMs = append(dropTimesMs, now.Seconds()*1000)
		}
	}
	for server.WaitingCount() > 0 {
		server.serveNext(initialDelay + to)
	}
	return dropTimesMs
}

func TestRFCCoDelDropsAtIncreasingRate(t *testing.T) {
	server := newBusyServer(policies.QueueConfig{CoDel: &policies.CoDelConfig{}})
	for _, c := range []struct {
		from, to time.Duration
		expected []float64
	}{
		{0, 400 * ms, []float64{100, 200, 270.71, 328.45, 378.45}},
		{900 * ms, 1060 * ms, []float64{1000, 1050}},
		{5000 * ms, 5210 * ms, []float64{5100, 5200}},
	} {
		actual := recordDropTimes(server, c.from, c.to)
		require.Len(t, actual, len(c.expected))
		assert.InDeltaSlice(t, c.expected, actual, 0.011)
	}
}

func TestFacebookCoDelShortensTimeoutsInStandingQueue(t *testing.T) {
	server := newBusyServer(policies.QueueConfig{CoDel: &policies.CoDelConfig{Kind: policies.Facebook}})
	assertTimesOut := func(item int, timeoutAt time.Duration) {
		require.Equal(t, timeoutAt, server.NextQueueTimeout())
		attempt, decision := server.Dequeue(timeoutAt)
		assert.Equal(t, item, attempt.Item)
		assert.Equal(t, policies.Reject, decision)
	}
	server.admitItem(0, 0)
	server.admitItem(90*ms, 90)
	assertTimesOut(0, 100*ms)
	server.admitItem(101*ms, 101)
	assertTimesOut(101, 106*ms)
	assertTimesOut(90, 190*ms)
	server.admitItem(time.Hour, 1)
	assertTimesOut(1, time.Hour+100*ms) // An idle period does not count as congestion.
}
