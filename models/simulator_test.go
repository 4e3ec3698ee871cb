package models

import (
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/qsim/models/internal/spectest"
	"example.com/qsim/sim"
)

// newTestSimulator returns a simulator of the system in text, whose timeline is one step of one year.
func newTestSimulator(t *testing.T, text string) *simulator {
	t.Helper()
	const year = 365 * 24 * time.Hour
	return newSimulator(spectest.NewSpec(t, year, text), sim.Seed{})
}

// measureHeapBytes collects garbage, and returns the size of the live heap.
func measureHeapBytes() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

func TestSimulatorAllocatesNothingInSteadyState(t *testing.T) {
	s := newTestSimulator(t, `
[client.web]
target = "api"
rate = 15000
timeout = "250ms"
retry = { attempts = 3, backoff = "100ms", jitter = "full" }
[service.api]
workers = 100
work = { kind = "lognormal", p50 = "9ms", p99 = "40ms" }
queue.limit = 5000`)
	s.handleEvents(2_000_000)
	assert.Zero(t, testing.AllocsPerRun(10, func() { s.handleEvents(100_000) }))
}

func TestSimulatorUsesUnder100BytesPerWaitingAttempt(t *testing.T) {
	s := newTestSimulator(t, `
client.web = { target = "api", rate = 100000, timeout = "1h" }
service.api.work = "1h"`)
	initialBytes := measureHeapBytes()
	s.handleEvents(1_000_000)
	bytesPerAttempt := (measureHeapBytes() - initialBytes) / s.services[0].stats.Waiting.Level()
	t.Logf("%.0f bytes per attempt", bytesPerAttempt)
	assert.Less(t, bytesPerAttempt, 100.0)
}

func TestSimulatorCancelsTimersOfFinishedRequests(t *testing.T) {
	s := newTestSimulator(t, `
client.web = { target = "api", rate = 100000, timeout = "1h" }
service.api = { workers = 1000, work = "1ms" }`)
	s.handleEvents(1_000_000)
	assert.Less(t, s.events.Len(), 400) // About 100 requests are in flight, each with two timers.
}
