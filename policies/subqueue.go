package policies

import "example.com/qsim/internal/deque"

// subqueue holds attempts in order of arrival. Removing one from the middle leaves a tombstone,
// so that the positions of the others stay valid.
type subqueue[T comparable] struct {
	entries        deque.Deque[Attempt[T]] // Neither end is ever a tombstone.
	tombstoneCount int
}

// tombstoneMarker is the Criticality of a tombstone. No attempt has it.
const tombstoneMarker = criticalityCount

func (a *Attempt[T]) isTombstone() bool { return a.Criticality == tombstoneMarker }

// popEnd selects an end of a subqueue.
type popEnd uint8

const (
	popOldest popEnd = iota
	popNewest
)

func (s *subqueue[T]) len() int { return s.entries.Len() - s.tombstoneCount }

func (s *subqueue[T]) pop(end popEnd) (attempt Attempt[T]) {
	if end == popNewest {
		attempt = s.entries.PopBack()
	} else {
		attempt = s.entries.PopFront()
	}
	if s.tombstoneCount > 0 {
		s.trimTombstones()
	}
	return attempt
}

func (s *subqueue[T]) hasItemAt(position deque.Position, item T) bool {
	if !s.entries.Contains(position) {
		return false
	}
	entry := s.entries.At(position)
	return !entry.isTombstone() && entry.Item == item
}

func (s *subqueue[T]) removeAt(position deque.Position) {
	*s.entries.At(position) = Attempt[T]{Criticality: tombstoneMarker}
	s.tombstoneCount++
	s.trimTombstones()
}

func (s *subqueue[T]) trimTombstones() {
	for s.tombstoneCount > 0 && s.entries.Front().isTombstone() {
		s.entries.PopFront()
		s.tombstoneCount--
	}
	for s.tombstoneCount > 0 && s.entries.Back().isTombstone() {
		s.entries.PopBack()
		s.tombstoneCount--
	}
}
