package live

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"example.com/qsim/internal/format"
)

// The host is overloaded if a run exceeds these limits, which are well inside the tolerances of the comparison.
const (
	// lateThreshold is the delay beyond which an arrival, or the end of a handler's work, is late.
	lateThreshold = 20 * time.Millisecond
	// maxLateRatio is the fraction of late requests that would move a p99.
	maxLateRatio        = 0.01
	maxWorkOverrunRatio = 0.025
)

// A run is aborted if it exceeds these limits.
const (
	maxScheduleLag = time.Second
	// maxOpenCount limits the open requests and attempts, each of which has a goroutine.
	maxOpenCount = 50_000
)

// hostOverloadError is the error of an aborted run. Its text names the limit that was exceeded.
type hostOverloadError string

func (e hostOverloadError) Error() string { return string(e) }

// schedulingLag measures how far the host deviated from the schedule of a run.
type schedulingLag struct {
	// lateRatio is the fraction of arrivals that were late, plus the fraction of sleeps that ended late.
	// They are added because one stall of the host delays both.
	lateRatio float64
	// workOverrunRatio is the relative excess of the elapsed work over the sampled work, at the worst service.
	workOverrunRatio float64
	// firstFailure is the first error that the experiment does not model, such as running out of file descriptors.
	firstFailure string
}

// describe returns the evidence that the host was overloaded, or "" if it was not.
func (l schedulingLag) describe() string {
	switch {
	case l.firstFailure != "":
		return l.firstFailure
	case l.lateRatio > maxLateRatio:
		return fmt.Sprintf("%s%% of requests were sent or served over %s late",
			format.Number(100*l.lateRatio, 2), format.Seconds(lateThreshold.Seconds(), 2))
	case l.workOverrunRatio > maxWorkOverrunRatio:
		return fmt.Sprintf("handlers took %s%% longer than their sampled work", format.Number(100*l.workOverrunRatio, 2))
	}
	return ""
}

// hostMonitor collects the schedulingLag of a run. Its methods are safe for concurrent use.
type hostMonitor struct {
	openCount                      atomic.Int64 // requests at callers, plus attempts at tasks
	arrivalCount, lateArrivalCount atomic.Int64
	sleepers                       []*compensatedSleeper // one for each service; set before the run starts

	mutex        sync.Mutex
	firstFailure string
}

// recordArrival counts a request that was sent lag after its scheduled time.
func (m *hostMonitor) recordArrival(lag time.Duration) {
	m.arrivalCount.Add(1)
	if lag > lateThreshold {
		m.lateArrivalCount.Add(1)
	}
}

// recordFailure keeps message if it is the first.
func (m *hostMonitor) recordFailure(message string) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.firstFailure == "" {
		m.firstFailure = strings.TrimSpace(message)
	}
}

// Write records a line of an HTTP server's error log as a failure. The server logs each connection that it
// fails to accept.
func (m *hostMonitor) Write(line []byte) (int, error) {
	m.recordFailure(string(line))
	return len(line), nil
}

// checkAbortLimits returns a hostOverloadError if scheduleLag exceeds maxScheduleLag, or openCount maxOpenCount.
func (m *hostMonitor) checkAbortLimits(scheduleLag time.Duration) error {
	switch {
	case scheduleLag > maxScheduleLag:
		return hostOverloadError("the load fell " + format.Seconds(scheduleLag.Seconds(), 2) + " behind its schedule")
	case m.openCount.Load() > maxOpenCount:
		return hostOverloadError("over " + format.Plural(maxOpenCount, "request") + " and attempts were open at once")
	}
	return nil
}

func (m *hostMonitor) summarizeLag() schedulingLag {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	lag := schedulingLag{firstFailure: m.firstFailure}
	var sleepCount, lateSleepCount int
	for _, sleeper := range m.sleepers {
		stats := sleeper.readStats()
		sleepCount += stats.sleepCount
		lateSleepCount += stats.lateCount
		if stats.requestedTime > 0 {
			overrun := stats.elapsedTime - stats.oversleep - stats.requestedTime
			lag.workOverrunRatio = max(lag.workOverrunRatio, float64(overrun)/float64(stats.requestedTime))
		}
	}
	lateArrivalRatio := float64(m.lateArrivalCount.Load()) / float64(max(1, m.arrivalCount.Load()))
	lateSleepRatio := float64(lateSleepCount) / float64(max(1, sleepCount))
	lag.lateRatio = lateArrivalRatio + lateSleepRatio
	return lag
}
