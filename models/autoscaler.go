package models

import (
	"time"

	"example.com/qsim/internal/deque"
	"example.com/qsim/policies"
	"example.com/qsim/sim"
)

// autoscaler samples a service's gauges periodically, and passes each sample to the policy after the configured lag.
type autoscaler struct {
	policy         policies.Autoscaler
	sampleTimer    sim.TimerID
	lastIntegrals  gaugeIntegrals
	pendingSamples deque.Deque[autoscalerSample] // each has an eventAutoscalerResize
}

// gaugeIntegrals holds the integrals of a service's gauges from time 0 to at.
type gaugeIntegrals struct {
	at                                              time.Duration
	waiting, busy, stalled, workers, cores, tasksUp float64
}

// autoscalerSample holds the means over one period.
type autoscalerSample struct{ tasksUp, signal float64 }

func (svc *service) readIntegrals(now time.Duration) gaugeIntegrals {
	return gaugeIntegrals{
		at:      now,
		waiting: svc.stats.Waiting.Integral(now),
		busy:    svc.stats.Busy.Integral(now),
		stalled: svc.stats.Stalled.Integral(now),
		workers: svc.stats.Workers.Integral(now),
		cores:   svc.stats.Cores.Integral(now),
		tasksUp: svc.stats.TasksUp.Integral(now),
	}
}

// configureAutoscaler starts or stops the sampling of svc, as its settings require.
func (s *simulator) configureAutoscaler(svc *service) {
	if svc.settings.Autoscale == nil {
		s.events.Cancel(&svc.autoscaler.sampleTimer)
	} else if svc.autoscaler.sampleTimer == 0 {
		s.startSamplePeriod(svc)
	}
}

func (s *simulator) startSamplePeriod(svc *service) {
	svc.autoscaler.lastIntegrals = svc.readIntegrals(s.now)
	svc.autoscaler.sampleTimer = s.scheduleEvent(s.now+svc.settings.Autoscale.Every, eventAutoscalerSample, svc.index)
}

// sampleAutoscaler ends a period, schedules the use of its sample, and starts the next period.
func (s *simulator) sampleAutoscaler(svc *service) {
	config := svc.settings.Autoscale
	start := svc.autoscaler.lastIntegrals
	end := svc.readIntegrals(s.now)
	busy := end.busy - start.busy
	workers := end.workers - start.workers
	sample := autoscalerSample{tasksUp: (end.tasksUp - start.tasksUp) / float64(end.at-start.at)}
	switch config.Signal {
	case policies.Utilization:
		sample.signal = busy / workers
	case policies.CPU:
		stalled := end.stalled - start.stalled
		sample.signal = (busy - stalled) / (end.cores - start.cores)
	case policies.QueueDelay:
		waitingPerWorker := (end.waiting - start.waiting) / workers
		sample.signal = waitingPerWorker * svc.meanServiceTimeSeconds(s.now)
	}
	svc.autoscaler.pendingSamples.Push(sample)
	s.scheduleEvent(s.now+config.Lag, eventAutoscalerResize, svc.index)
	s.startSamplePeriod(svc)
}

// meanServiceTimeSeconds returns the mean over the tasks that have served an attempt, or 0 if none has.
func (svc *service) meanServiceTimeSeconds(now time.Duration) float64 {
	var sumSeconds, taskCount float64
	for _, t := range svc.tasks[:svc.taskCount] {
		if serviceTime := t.inboundQueue().MeanServiceTime(now); serviceTime > 0 {
			sumSeconds += serviceTime.Seconds()
			taskCount++
		}
	}
	return sumSeconds / max(1, taskCount)
}

// applyAutoscalerSample resizes svc by its oldest pending sample, unless autoscaling has been turned off since.
func (s *simulator) applyAutoscalerSample(svc *service) {
	sample := svc.autoscaler.pendingSamples.PopFront()
	if config := svc.settings.Autoscale; config != nil {
		taskCount := svc.autoscaler.policy.DesiredReplicas(s.now, *config, svc.taskCount, sample.tasksUp, sample.signal)
		s.resizeService(svc, taskCount)
	}
}
