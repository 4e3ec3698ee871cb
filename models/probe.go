package models

import (
	"example.com/qsim/internal/slab"
	"example.com/qsim/sim"
)

// probe is a liveness check in a task's queue. It stays in the queue after it times out.
type probe struct {
	taskIndex    uint32
	timeoutTimer sim.TimerID // 0 after the timeout
}

// configureProbes starts or stops the probing of t, as its settings require.
// The first probe is at a random offset within the period.
func (s *simulator) configureProbes(t *task) {
	settings := t.settings.Crash.Probe
	switch {
	case settings == nil:
		s.events.Cancel(&t.probeTimer)
		t.consecutiveProbeFailures = 0
	case t.isUp && t.probeTimer == 0:
		offset := t.service.streams.Probes.SampleResidual(sim.Constant(settings.Every))
		t.probeTimer = s.scheduleEvent(s.now+offset, eventProbeTimer, t.index)
	}
}

// sendProbe enqueues a probe at t, and schedules the next one.
func (s *simulator) sendProbe(t *task) {
	settings := t.settings.Crash.Probe
	t.probeTimer = s.scheduleEvent(s.now+settings.Every, eventProbeTimer, t.index)
	id, p := s.probes.New()
	p.taskIndex = t.index
	p.timeoutTimer = s.scheduleEvent(s.now+settings.Timeout, eventProbeTimeout, uint32(id))
	t.EnqueueProbe(s.now, id)
	s.dispatchQueue(&t.serverQueue)
}

// passProbe frees a probe that has been dequeued. It resets the count of failures unless the probe has timed out.
func (s *simulator) passProbe(t *task, id slab.ID) {
	if s.probes.At(id).timeoutTimer != 0 {
		t.consecutiveProbeFailures = 0
	}
	s.freeProbe(id)
}

// failProbe counts the timeout of p, and crashes its task at the configured number of consecutive failures.
func (s *simulator) failProbe(p *probe) {
	p.timeoutTimer = 0
	t := s.tasks[p.taskIndex]
	settings := t.settings.Crash.Probe
	if settings == nil || !t.isUp {
		return
	}
	t.consecutiveProbeFailures++
	if t.consecutiveProbeFailures >= settings.Failures {
		s.crashTask(t)
	}
}

func (s *simulator) freeProbe(id slab.ID) {
	s.events.Cancel(&s.probes.At(id).timeoutTimer)
	s.probes.Free(id)
}
