package sim

import (
	"math/bits"
	"time"
)

// Event is the payload of a scheduled event. The queue does not interpret either field.
type Event struct {
	// Kind selects the caller's handler.
	Kind uint8
	// TargetID identifies the entity that the event applies to.
	TargetID uint32
}

// Priority orders events that are scheduled for the same time. It ranges from 0 (first) to 3 (last).
type Priority uint8

// TimerID is the handle of a pending event. It is valid until that event is popped or canceled, and may then be
// reused. The zero TimerID refers to no event.
type TimerID uint32

const (
	priorityBits = 2
	// With 12-bit digits, a wheel's slot bitmap has 64 words, so a single word can mark which of them are nonzero.
	digitBits     = 12
	slotsPerWheel = 1 << digitBits
	wheelCount    = (64 + digitBits - 1) / digitBits
)

// EventQueue is a future-event list with a virtual clock. It pops events in order of time, then of priority, then
// of insertion. The zero EventQueue is empty, and its time is 0.
//
// It is a hierarchical timing wheel (Varghese and Lauck, 1987). An event's key is its time followed by its
// priority, read as digits in base 4096. The event is stored on the wheel of the highest digit in which its key
// differs from the clock's key, in the slot for that digit. The first occupied slot of the lowest occupied wheel
// therefore contains the next event. If that slot contains several events, the clock advances to the start of the
// slot and they cascade to the lower wheels. An event cascades once or twice at any time scale, Schedule and Cancel
// take constant time, and there are no parameters to tune.
type EventQueue struct {
	// clockKey is the current time as a key. Its time is never later than that of a pending event.
	clockKey uint64
	// entries is indexed by TimerID, so entry 0 is unused. No pointer to an entry outlives a method call, so the
	// slice may be reallocated, unlike the pages of a slab.
	entries      []entry
	freeHead     TimerID // head of the list of unused entries, linked by entry.next
	pendingCount int

	// A three-level bitmap of the occupied slots. Each bit says whether a word of the next level is nonzero.
	wheelBitmap uint64
	wordBitmaps [wheelCount]uint64
	slotBitmaps [wheelCount * slotsPerWheel / 64]uint64
	slots       [wheelCount * slotsPerWheel]slot
}

// entry is a node of a slot's doubly linked list.
type entry struct {
	key        uint64
	next, prev TimerID
	event      Event
}

// slot is a list of entries in insertion order. It is empty if tail is 0, and head is then stale.
type slot struct{ head, tail TimerID }

// Now returns the time of the most recently popped event.
func (q *EventQueue) Now() time.Duration { return time.Duration(q.clockKey >> priorityBits) }

// Len returns the number of pending events.
func (q *EventQueue) Len() int { return q.pendingCount }

// Schedule adds event at the absolute time at, which must be less than 4 × [MaxDuration], and returns its handle.
// It panics if at is before Now.
func (q *EventQueue) Schedule(at time.Duration, priority Priority, event Event) TimerID {
	if at < q.Now() {
		panic("sim: Schedule called with a time before Now")
	}
	if q.freeHead == 0 {
		q.growEntries()
	}
	id := q.freeHead
	e := &q.entries[id]
	q.freeHead = e.next
	e.key = uint64(at)<<priorityBits | uint64(priority)
	e.event = event
	q.pendingCount++
	q.linkEntry(id, e)
	return id
}

// growEntries appends an unused entry and makes it the free list, which must be empty.
func (q *EventQueue) growEntries() {
	if len(q.entries) == 0 {
		q.entries = append(q.entries, entry{}) // TimerID 0 is reserved.
	}
	q.freeHead = TimerID(len(q.entries))
	q.entries = append(q.entries, entry{})
}

// ScheduledTime returns the time of the event that id refers to, which must be pending.
func (q *EventQueue) ScheduledTime(id TimerID) time.Duration {
	return time.Duration(q.entries[id].key >> priorityBits)
}

// Cancel removes the pending event that *id refers to, and sets *id to 0. It does nothing if *id is already 0.
func (q *EventQueue) Cancel(id *TimerID) {
	if *id != 0 {
		q.removeEntry(*id)
		*id = 0
	}
}

// Pop removes the next event, advances the clock to its time, and returns it. The queue must not be empty.
func (q *EventQueue) Pop() Event {
	for {
		wheelIndex := lowestSetBit(q.wheelBitmap)
		wordIndex := wheelIndex*64 + lowestSetBit(q.wordBitmaps[wheelIndex])
		slotIndex := wordIndex*64 + lowestSetBit(q.slotBitmaps[wordIndex])
		s := q.slots[slotIndex]
		e := &q.entries[s.head]
		switch {
		case s.head == s.tail:
			q.clearSlot(slotIndex)
		case wheelIndex == 0: // All entries of this slot have the same key, so the head is next.
			q.slots[slotIndex].head = e.next
		default:
			q.clearSlot(slotIndex)
			lowerDigitsMask := uint64(1)<<(wheelIndex*digitBits%64) - 1
			q.clockKey = e.key &^ lowerDigitsMask
			q.cascadeSlot(s.head)
			continue
		}
		q.clockKey = e.key
		e.next = q.freeHead
		q.freeHead = s.head
		q.pendingCount--
		return e.event
	}
}

// cascadeSlot moves the list of entries that starts at id to the slots that the advanced clock assigns them.
func (q *EventQueue) cascadeSlot(id TimerID) {
	for id != 0 {
		e := &q.entries[id]
		next := e.next
		q.linkEntry(id, e)
		id = next
	}
}

// findSlot returns the index in q.slots at which an event with key belongs, given the current clock.
func (q *EventQueue) findSlot(key uint64) uint {
	wheelIndex := uint(bits.Len64((key^q.clockKey)|1)-1) / digitBits
	return wheelIndex*slotsPerWheel + uint(key>>(wheelIndex*digitBits%64))%slotsPerWheel
}

// linkEntry appends e, which is q.entries[id], to its slot.
func (q *EventQueue) linkEntry(id TimerID, e *entry) {
	slotIndex := q.findSlot(e.key)
	s := &q.slots[slotIndex]
	oldTail := s.tail
	e.prev = oldTail
	e.next = 0
	s.tail = id
	if oldTail != 0 {
		q.entries[oldTail].next = id
		return
	}
	s.head = id
	q.slotBitmaps[slotIndex/64] |= 1 << (slotIndex % 64)
	q.wordBitmaps[slotIndex/slotsPerWheel] |= 1 << (slotIndex / 64 % 64)
	q.wheelBitmap |= 1 << (slotIndex / slotsPerWheel % 64)
}

// removeEntry moves the entry id from its slot to the free list.
func (q *EventQueue) removeEntry(id TimerID) {
	e := &q.entries[id]
	slotIndex := q.findSlot(e.key)
	s := &q.slots[slotIndex]
	switch {
	case s.head == s.tail:
		q.clearSlot(slotIndex)
	case id == s.head:
		s.head = e.next
	case id == s.tail:
		s.tail = e.prev
		q.entries[e.prev].next = 0
	default:
		prev, next := e.prev, e.next
		q.entries[prev].next = next
		q.entries[next].prev = prev
	}
	e.next = q.freeHead
	q.freeHead = id
	q.pendingCount--
}

// clearSlot marks a slot as empty, in the slot itself and at each level of the bitmap.
func (q *EventQueue) clearSlot(slotIndex uint) {
	q.slots[slotIndex].tail = 0
	slotBitmap, wordBitmap := &q.slotBitmaps[slotIndex/64], &q.wordBitmaps[slotIndex/slotsPerWheel]
	*slotBitmap &^= 1 << (slotIndex % 64)
	*wordBitmap &^= oneIfZero(*slotBitmap) << (slotIndex / 64 % 64)
	q.wheelBitmap &^= oneIfZero(*wordBitmap) << (slotIndex / slotsPerWheel % 64)
}

// lowestSetBit returns the index of the lowest set bit of word, which must not be 0.
// Setting bit 63 lets the compiler omit its test for zero.
func lowestSetBit(word uint64) uint { return uint(bits.TrailingZeros64(word | 1<<63)) }

// oneIfZero returns 1 if word is 0, and otherwise 0. It compiles without a branch, which the processor would
// mispredict about half the time.
func oneIfZero(word uint64) uint64 {
	if word == 0 {
		return 1
	}
	return 0
}
