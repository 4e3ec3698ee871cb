package policies

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

// The expected limits are calculated from the algorithms of Netflix's concurrency-limits.
func TestLimitAlgorithmsMatchNetflix(t *testing.T) {
	withLatency := func(latency, noLoadLatency float64) WindowStats {
		return WindowStats{LatencyNs: latency, NoLoadLatencyNs: noLoadLatency, MaxInFlight: 100}
	}
	for _, c := range []struct {
		algorithm       LimitAlgorithm
		limit, expected float64
		stats           WindowStats
	}{
		{aimdLimit{}, 100, 90, WindowStats{Dropped: true}},
		{aimdLimit{}, 90, 90, WindowStats{MaxInFlight: 44}},
		{aimdLimit{}, 90, 91, WindowStats{MaxInFlight: 45}},
		{vegasLimit{}, 100, 112, withLatency(10, 10)},
		{vegasLimit{}, 100, 102, withLatency(10.3, 10)},
		{vegasLimit{}, 100, 100, withLatency(11, 10)},
		{vegasLimit{}, 100, 98, withLatency(20, 10)},
		{vegasLimit{}, 100, 98, WindowStats{Dropped: true}},
		{vegasLimit{}, 201, 201, withLatency(10, 10)},
		{gradientLimit{}, 100, 90.87, withLatency(30, 10.0666)},
		{gradientLimit{}, 100, 100.8, withLatency(10, 10)},
		{gradientLimit{}, 201, 201, withLatency(10, 10)},
	} {
		assert.InDelta(t, c.expected, c.algorithm.NextLimit(c.limit, c.stats), 0.005, "%#v", c)
	}
}

func TestFollyCoDelUsesPreviousInterval(t *testing.T) {
	codel := follyCoDel{CoDelConfig: *defaultCoDel}
	var dropTimesMs []int
	for _, c := range []struct{ nowMs, delayMs int }{
		{1, 20}, {2, 20}, {3, 11}, {4, 10}, {5, 1}, {6, 20}, {103, 20}, {104, 20},
	} {
		if codel.shouldDrop(time.Duration(c.nowMs)*time.Millisecond, time.Duration(c.delayMs)*time.Millisecond, 0) {
			dropTimesMs = append(dropTimesMs, c.nowMs)
		}
	}
	assert.Equal(t, []int{3, 6}, dropTimesMs)
}
