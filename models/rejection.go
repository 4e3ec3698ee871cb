package models

import (
	"example.com/qsim/internal/slab"
	"example.com/qsim/policies"
)

// rejectAttempt counts a rejection or an expiry. It responds at once, or after a worker has spent RejectCost.
func (s *simulator) rejectAttempt(q *serverQueue, id slab.ID, decision policies.Decision) (isPending bool) {
	if decision == policies.Expire {
		q.service.stats.RecordExpiry()
	} else {
		q.service.stats.RecordRejection()
	}
	if q.settings.RejectCost == 0 {
		return s.sendRejection(q, id)
	}
	s.freeLocation(s.attempts.At(id))
	q.EnqueueBypass(id)
	return true
}

// finishRejectionJob frees a worker that has spent RejectCost, and sends the rejection.
func (s *simulator) finishRejectionJob(t *task, jobID slab.ID, j *job) {
	id := j.attemptID
	s.abortJob(t, jobID, j)
	s.sendRejection(t.inboundQueue(), id)
	s.dispatchToTask(t)
}

// sendRejection responds with a rejection. If the service rejects silently, the caller waits until it times out.
func (s *simulator) sendRejection(q *serverQueue, id slab.ID) (isPending bool) {
	if a := s.attempts.At(id); q.settings.RejectSilently && !a.isAbandoned {
		s.freeLocation(a)
		a.state = stateDropped
		return true
	}
	return s.sendResponse(q.service, q, id, response{outcome: policies.Rejected, retryAfter: q.settings.RetryAfter})
}
