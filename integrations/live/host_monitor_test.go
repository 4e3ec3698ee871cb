package live

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSchedulingLagDescribesExceededLimit(t *testing.T) {
	sleeper := &compensatedSleeper{stats: sleepStats{requestedTime: 100, elapsedTime: 102}}
	monitor := &hostMonitor{sleepers: []*compensatedSleeper{sleeper}}
	for range 99 {
		monitor.recordArrival(lateThreshold)
	}
	monitor.recordArrival(lateThreshold + 1)
	assert.Empty(t, monitor.summarizeLag().describe())

	sleeper.stats.elapsedTime = 110
	assert.Equal(t, "handlers took 10% longer than their sampled work", monitor.summarizeLag().describe())

	sleeper.stats.sleepCount = 100
	sleeper.stats.lateCount = 1
	assert.Equal(t, "2% of requests were sent or served over 20 ms late", monitor.summarizeLag().describe())
}
