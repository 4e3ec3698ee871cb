package models

import (
	"container/heap"
	"time"

	"example.com/qsim/internal/slab"
	"example.com/qsim/sim"
)

// processorSharing divides a task's cores equally among its computing jobs. All of them progress at the same speed,
// so it keeps one virtual time, and a min-heap of the virtual times at which they finish.
type processorSharing struct {
	virtualTimeNs float64 // the work that each job has received since the heap was last empty
	updatedAt     time.Duration
	entries       []cpuEntry
	timer         sim.TimerID // for the job that finishes first
}

type cpuEntry struct {
	finishTimeNs float64 // in virtual time
	jobID        slab.ID
	job          *job
}

func (p *processorSharing) Len() int { return len(p.entries) }

func (p *processorSharing) Less(i, j int) bool {
	return p.entries[i].finishTimeNs < p.entries[j].finishTimeNs
}

func (p *processorSharing) Swap(i, j int) {
	p.entries[i], p.entries[j] = p.entries[j], p.entries[i]
	p.entries[i].job.heapIndex = uint32(i)
	p.entries[j].job.heapIndex = uint32(j)
}

// Push is unused, because passing an entry as an interface would allocate. startComputing appends and calls heap.Fix.
func (*processorSharing) Push(any) {}

// Pop removes the last entry. It returns nil to avoid an allocation.
func (p *processorSharing) Pop() any {
	p.entries = p.entries[:len(p.entries)-1]
	return nil
}

// remainingWorkNs returns the work left for entries[index] as of updatedAt.
func (p *processorSharing) remainingWorkNs(index uint32) float64 {
	return max(0, p.entries[index].finishTimeNs-p.virtualTimeNs)
}

// coresPerJob returns the speed of each job on t.cpu, from 0 to 1.
func (t *task) coresPerJob() float64 { return min(1, t.settings.Cores/float64(len(t.cpu.entries))) }

// advanceVirtualTime brings t.cpu up to now. It must precede every change to the number of entries.
func (t *task) advanceVirtualTime(now time.Duration) {
	cpu := &t.cpu
	if len(cpu.entries) == 0 {
		cpu.virtualTimeNs = 0
	} else {
		cpu.virtualTimeNs += float64(float64(now-cpu.updatedAt) * t.coresPerJob())
	}
	cpu.updatedAt = now
}

// scheduleSharedWorkDone resets t.cpu.timer after a change to the entries.
func (s *simulator) scheduleSharedWorkDone(t *task) {
	cpu := &t.cpu
	s.events.Cancel(&cpu.timer)
	if len(cpu.entries) > 0 {
		delay := sim.DurationFromNanos(cpu.remainingWorkNs(0) / t.coresPerJob())
		cpu.timer = s.scheduleEvent(s.now+delay, eventSharedWorkDone, t.index)
	}
}

// startComputing runs work for a job, on a core of its own or on the shared cores. finishWork follows.
func (s *simulator) startComputing(t *task, jobID slab.ID, j *job, work time.Duration) {
	j.isComputing = true
	t.computingCount++
	if !t.sharesCores {
		j.timer = s.scheduleEvent(s.now+work, eventWorkDone, uint32(jobID))
		return
	}
	cpu := &t.cpu
	t.advanceVirtualTime(s.now)
	j.heapIndex = uint32(len(cpu.entries))
	cpu.entries = append(cpu.entries, cpuEntry{finishTimeNs: cpu.virtualTimeNs + float64(work), jobID: jobID, job: j})
	heap.Fix(cpu, int(j.heapIndex))
	s.scheduleSharedWorkDone(t)
	s.updateStalled(t)
}

// stopComputing takes a job off its core and sets j.remainingWork, unless suspendJobs has already done so.
func (s *simulator) stopComputing(t *task, j *job) {
	switch {
	case t.isSuspended:
	case t.sharesCores:
		t.advanceVirtualTime(s.now)
		j.remainingWork = sim.DurationFromNanos(t.cpu.remainingWorkNs(j.heapIndex))
		heap.Remove(&t.cpu, int(j.heapIndex))
		s.scheduleSharedWorkDone(t)
	default:
		j.remainingWork = s.events.ScheduledTime(j.timer) - s.now
		s.events.Cancel(&j.timer)
	}
}

// finishSharedWork ends the work of the job at the top of the heap.
func (s *simulator) finishSharedWork(t *task) {
	first := t.cpu.entries[0]
	t.cpu.timer = 0
	s.stopComputing(t, first.job)
	s.finishWork(first.jobID, first.job)
}

// suspendJobs stops all computing on t, for a pause or for a change of its cores.
func (s *simulator) suspendJobs(t *task) {
	for _, jobID := range t.jobIDs {
		if j := s.jobs.At(jobID); j.isComputing {
			s.stopComputing(t, j)
		}
	}
	t.isSuspended = true
	s.updateStalled(t)
}

// resumeJobs continues the jobs of a suspended task under its current settings.
func (s *simulator) resumeJobs(t *task) {
	t.isSuspended = false
	t.computingCount = 0
	maxJobCount := max(t.settings.Workers, len(t.jobIDs))
	t.sharesCores = t.settings.Cores > 0 && t.settings.Cores < float64(maxJobCount)
	for _, jobID := range t.jobIDs {
		j := s.jobs.At(jobID)
		if j.isComputing {
			s.startComputing(t, jobID, j, j.remainingWork)
		} else if j.isPausedBetweenStages {
			j.isPausedBetweenStages = false
			j.timer = s.scheduleEvent(s.now, eventStageStart, uint32(jobID))
		}
	}
	s.updateStalled(t)
}

// updateStalled updates the contribution of t to the gauge of busy workers that are not on a core.
// It skips the common case, in which t neither had nor has any.
func (s *simulator) updateStalled(t *task) {
	if t.computingCount == len(t.jobIDs) && t.stalledWorkers == 0 && !t.sharesCores && !t.isSuspended {
		return
	}
	busyCores := float64(t.computingCount)
	if t.isSuspended {
		busyCores = 0
	} else if t.sharesCores {
		busyCores = min(busyCores, t.settings.Cores)
	}
	stalledWorkers := float64(len(t.jobIDs)) - busyCores
	t.service.stats.Stalled.Add(s.now, stalledWorkers-t.stalledWorkers)
	t.stalledWorkers = stalledWorkers
}
