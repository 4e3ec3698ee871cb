package models

import (
	"example.com/qsim/models/spec"
	"example.com/qsim/models/workload"
)

// groupKey identifies the tasks that a group selects in one service.
type groupKey struct {
	groupName string
	service   *service
}

// selectGroupTasks returns the members of group among the tasks of svc. The first call selects them at random.
// Later calls return the same tasks, even if the service has been resized.
func (s *simulator) selectGroupTasks(group spec.Group, svc *service) []*task {
	key := groupKey{groupName: group.Name, service: svc}
	members, isSelected := s.groupMembers[key]
	if !isSelected {
		for _, i := range workload.SelectMembers(s.seed, group, svc.settings.Path(), svc.taskCount) {
			members = append(members, svc.tasks[i])
		}
		s.groupMembers[key] = members
	}
	return members
}

func (s *simulator) applyFault(transition workload.FaultTransition) {
	fault := transition.Fault
	system := &s.runSpec.Phases[0].System
	if fault.Kind == spec.Wake {
		s.generator.WakeUsers(s.now, system.ClientIndex(fault.Target), fault.Group)
		return
	}
	svc := s.services[system.ServiceIndex(fault.Target)]
	delta := 1
	if transition.IsEnd {
		delta = -1
	}
	// A fault on the whole service is also counted there, so that it applies to the tasks that are added while it lasts.
	tasks := svc.tasks
	serviceDelta := delta
	if fault.Fraction < 1 {
		tasks = s.selectGroupTasks(fault.Group, svc)
		serviceDelta = 0
	}
	switch fault.Kind {
	case spec.Kill:
		svc.killCount += serviceDelta
		for _, t := range tasks {
			s.changeKillCount(t, delta)
		}
	case spec.Pause:
		svc.pauseCount += serviceDelta
		for _, t := range tasks {
			s.changePauseCount(t, delta)
		}
	default:
		s.flushCaches(svc, fault.Group)
	}
}

// changeKillCount crashes t when a Kill fault starts, and restarts it when the last one ends.
func (s *simulator) changeKillCount(t *task, delta int) {
	t.killCount += delta
	if delta > 0 {
		s.crashTask(t)
	} else {
		s.scheduleRestart(t)
	}
}

// changePauseCount suspends the jobs of t when a Pause fault starts, and resumes them when the last one ends.
func (s *simulator) changePauseCount(t *task, delta int) {
	t.pauseCount += delta
	t.SetPaused(t.pauseCount > 0)
	if t.pauseCount > 0 {
		s.suspendJobs(t)
	} else {
		s.resumeJobs(t)
	}
	s.dispatchToTask(t)
}

func (s *simulator) flushCaches(svc *service, group spec.Group) {
	stream := workload.GroupStream(s.seed, group, "flush")
	for _, e := range svc.endpoints {
		if e.cache != nil {
			e.cache.expireEntries(group.Fraction, stream)
		}
	}
}
