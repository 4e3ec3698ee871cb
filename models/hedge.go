package models

import (
	"slices"
	"time"

	"example.com/qsim/internal/slab"
	"example.com/qsim/policies"
	"example.com/qsim/sim"
)

// hedgeGroup is the state of an attempt whose caller hedges. That attempt, the parent, stays at the caller and holds
// the timeout. Hedged attempts go to the service instead: one at once, and another after each hedge delay.
type hedgeGroup struct {
	inFlight   []hedgedAttempt // the members that have not ended
	sentCount  int
	hedgeTimer sim.TimerID
}

type hedgedAttempt struct {
	id   slab.ID
	task *task // nil until pickTask chooses among several
}

func (s *simulator) hedgeGroupOf(parent *attempt) *hedgeGroup {
	return s.hedgeGroups.At(parent.locationID)
}

// startHedgeGroup makes an attempt the parent of a new group, and sends the first member.
func (s *simulator) startHedgeGroup(from *callerInstance, parentID slab.ID, parent *attempt, timeoutAt time.Duration) {
	var group *hedgeGroup
	parent.locationID, group = s.hedgeGroups.New()
	*group = hedgeGroup{inFlight: group.inFlight[:0]} // Reuse the array of a freed group.
	parent.state = stateHedged
	parent.sendTime = s.now
	s.scheduleTimeout(timeoutAt, parentID, parent)
	s.sendHedgedAttempt(from, parentID, parent, group)
}

// hedgeAttempt sends another member after a hedge delay, if the caller's policies allow it.
func (s *simulator) hedgeAttempt(parentID slab.ID, parent *attempt) {
	from := s.instanceOf(parent)
	group := s.hedgeGroupOf(parent)
	group.hedgeTimer = 0
	isAllowed := from.policy.AllowHedge(s.now)
	if isAllowed {
		from.stats.RecordHedges(1)
		s.sendHedgedAttempt(from, parentID, parent, group)
	}
}

func (s *simulator) sendHedgedAttempt(from *callerInstance, parentID slab.ID, parent *attempt, group *hedgeGroup) {
	group.sentCount++
	if delay := from.policy.HedgeDelay(group.sentCount); delay != policies.Never {
		group.hedgeTimer = s.scheduleEvent(s.now+delay, eventHedgeTimer, uint32(parentID))
	}
	id, a := s.attempts.New()
	*a = attempt{
		ownerID:       uint32(parentID),
		instanceIndex: parent.instanceIndex,
		criticality:   parent.criticality,
		isHedged:      true,
	}
	group.inFlight = append(group.inFlight, hedgedAttempt{id: id})
	s.deliverAttempt(from, id, a, s.timeoutAt(parent))
}

// pickTaskForHedge asks the balancer for an available task that has no other member of a's group, if there is one.
func (s *simulator) pickTaskForHedge(svc *service, id slab.ID, a *attempt) *task {
	tasks := svc.available.tasks
	members := s.hedgeGroupOf(s.attempts.At(slab.ID(a.ownerID))).inFlight
	hasMember := func(i int) bool {
		return slices.ContainsFunc(members, func(member hedgedAttempt) bool { return member.task == tasks[i] })
	}
	t := tasks[svc.balancer.PickExcluding(len(tasks), hasMember)]
	memberIndex := slices.IndexFunc(members, func(member hedgedAttempt) bool { return member.id == id })
	members[memberIndex].task = t
	return t
}

// finishHedgedAttempt frees a member that has ended. If it is the first success or the last failure of its group,
// it closes the group and returns the parent. Otherwise it returns 0 and nil.
func (s *simulator) finishHedgedAttempt(
	from *callerInstance, id slab.ID, a *attempt, outcome policies.Outcome,
) (parentID slab.ID, parent *attempt) {
	parentID = slab.ID(a.ownerID)
	parent = s.attempts.At(parentID)
	group := s.hedgeGroupOf(parent)
	group.inFlight = slices.DeleteFunc(group.inFlight, func(member hedgedAttempt) bool { return member.id == id })
	if outcome == policies.Succeeded {
		from.policy.ObserveWinnerRTT(s.now - a.sendTime)
	}
	s.attempts.Free(id)
	if outcome != policies.Succeeded && len(group.inFlight) > 0 {
		return 0, nil
	}
	hedge := from.settings.Hedge // A later phase may have removed it.
	s.closeHedgeGroup(parent, hedge != nil && hedge.Cancel)
	return parentID, parent
}

// closeHedgeGroup frees the group of parent and abandons its members in flight.
// If shouldCancel is true, it also sends a cancellation after each one.
func (s *simulator) closeHedgeGroup(parent *attempt, shouldCancel bool) {
	group := s.hedgeGroupOf(parent)
	svc := s.instanceOf(parent).target.service
	s.events.Cancel(&group.hedgeTimer)
	for _, member := range group.inFlight {
		a := s.attempts.At(member.id)
		if a.state == stateDropped {
			s.attempts.Free(member.id)
			continue
		}
		if shouldCancel {
			a.timer = s.scheduleEvent(s.now+svc.network.TakeDelay(), eventCancelArrival, uint32(member.id))
		}
		s.abandonAttempt(member.id, a)
	}
	s.hedgeGroups.Free(parent.locationID)
	parent.locationID = 0
}

// cancelHedgedAttempt removes a from its queue or aborts its job. It has no effect if a is on the network.
func (s *simulator) cancelHedgedAttempt(id slab.ID, a *attempt) {
	a.timer = 0
	if a.locationID == 0 {
		return
	}
	location := *s.locations.At(a.locationID)
	if location.jobID != 0 {
		j := s.jobs.At(location.jobID)
		t := s.tasks[j.taskIndex]
		s.abortJob(t, location.jobID, j)
		s.freeAbandoned(id, a)
		s.dispatchToTask(t)
		return
	}
	q := s.queues[location.queueIndex]
	wasQueued := q.Remove(s.now, location.handle, id)
	if wasQueued {
		q.service.stats.Waiting.Add(s.now, -1)
		s.freeAbandoned(id, a)
	}
}
