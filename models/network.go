package models

import (
	"time"

	"example.com/qsim/internal/slab"
)

// message is an attempt or its response, in transit between a caller and a service.
type message struct {
	attemptID     slab.ID
	remainingTime time.Duration // of an attempt
	response      response
}

// sendMessage schedules an event of arrivalKind for m, after one network delay of svc.
func (s *simulator) sendMessage(svc *service, arrivalKind eventKind, m message) {
	messageID, stored := s.messages.New()
	*stored = m
	s.scheduleEvent(s.now+svc.network.TakeDelay(), arrivalKind, uint32(messageID))
}

func (s *simulator) receiveAttemptMessage(messageID slab.ID) {
	m := *s.messages.At(messageID)
	s.messages.Free(messageID)
	a := s.attempts.At(m.attemptID)
	s.receiveAttempt(s.instanceOf(a).caller, m.attemptID, a, m.remainingTime)
}

func (s *simulator) receiveResponseMessage(messageID slab.ID) {
	m := *s.messages.At(messageID)
	s.messages.Free(messageID)
	a := s.attempts.At(m.attemptID)
	if a.isAbandoned {
		s.freeAbandoned(m.attemptID, a)
	} else {
		s.finishAttempt(s.instanceOf(a), m.attemptID, a, m.response)
	}
}
