package policies

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"time"

	"example.com/qsim/internal/deque"
)

// A queue has two sub-queues for each criticality, indexed in the order that they are served. Only Priority uses
// more than the first two. Only Facebook's CoDel uses the odd ones, for attempts that have the short queue timeout,
// so that every sub-queue times out from its front.
const (
	subqueueCount   = 2 * int(criticalityCount)
	blockedSubqueue = subqueueCount // an extra one, for attempts that wait for space in a full queue
)

// queue holds the waiting attempts of a Server.
type queue[T comparable] struct {
	order              Order
	whenFull           WhenFull
	nonEmptyMask       uint8 // bit i is set if sub-queue i has an entry; blockedSubqueue has no bit
	limit              int
	congestionInterval time.Duration
	timeouts           *facebookCoDel // nil if attempts have no queue timeout

	length        int // excluding blocked attempts and probes
	nonEmptySince time.Duration
	subqueues     [subqueueCount + 1]subqueue[T]
	probes        deque.Deque[Attempt[T]] // separate, so that no limit counts or evicts them
}

// QueueHandle locates an attempt in a Server's queue, as of its admission.
type QueueHandle struct {
	subqueueIndex uint8
	position      deque.Position
}

func (q *queue[T]) configure(config QueueConfig, dropper codel) {
	timeouts, _ := dropper.(*facebookCoDel)
	needsRebuild := (q.order == Priority) != (config.Order == Priority) || q.timeouts != timeouts
	q.order = config.Order
	q.whenFull = config.WhenFull
	q.timeouts = timeouts
	q.limit = math.MaxInt
	if config.Limit != nil {
		q.limit = *config.Limit
	}
	q.congestionInterval = cmp.Or(config.CoDel, defaultCoDel).Interval
	if needsRebuild {
		q.rebuildSubqueues()
	}
}

// rebuildSubqueues redistributes the queued attempts, in order of arrival, after the rule of push has changed.
func (q *queue[T]) rebuildSubqueues() {
	var attempts []Attempt[T]
	for q.length > 0 {
		attempts = append(attempts, q.pop(q.firstSubqueue(), popOldest))
	}
	slices.SortStableFunc(attempts, func(a, b Attempt[T]) int { return cmp.Compare(a.ArrivalTime, b.ArrivalTime) })
	nonEmptySince := q.nonEmptySince
	for _, attempt := range attempts {
		q.push(nonEmptySince, attempt)
	}
}

func (q *queue[T]) blockedCount() int { return q.subqueues[blockedSubqueue].len() }

func (q *queue[T]) isEmpty() bool {
	return q.length+q.probes.Len()+q.subqueues[blockedSubqueue].entries.Len() == 0
}

// isCongested reports whether the queue has been non-empty for longer than congestionInterval.
func (q *queue[T]) isCongested(now time.Duration) bool {
	return q.length > 0 && now-q.nonEmptySince > q.congestionInterval
}

// firstSubqueue and lastSubqueue return the lowest and the highest index of a sub-queue that has an entry.
func (q *queue[T]) firstSubqueue() int { return bits.TrailingZeros8(q.nonEmptyMask) }
func (q *queue[T]) lastSubqueue() int  { return bits.Len8(q.nonEmptyMask) - 1 }

func (q *queue[T]) front(index int) *Attempt[T] { return q.subqueues[index].entries.Front() }

func (q *queue[T]) push(now time.Duration, attempt Attempt[T]) QueueHandle {
	index := 0
	if q.order == Priority {
		index = 2 * attempt.Criticality.Rank()
	}
	if q.length == 0 {
		q.nonEmptySince = now
	} else if q.timeouts != nil && q.isCongested(now) {
		index++
	}
	q.length++
	q.nonEmptyMask |= 1 << index
	return QueueHandle{subqueueIndex: uint8(index), position: q.subqueues[index].entries.Push(attempt)}
}

func (q *queue[T]) pop(index int, end popEnd) Attempt[T] {
	attempt := q.subqueues[index].pop(end)
	q.recordRemoval(index)
	return attempt
}

func (q *queue[T]) recordRemoval(index int) {
	q.length--
	if q.subqueues[index].entries.Len() == 0 {
		q.nonEmptyMask &^= 1 << index
	}
}

// offer queues attempt, or applies whenFull if the queue is at its limit.
func (q *queue[T]) offer(attempt Attempt[T]) (admission Admission[T]) {
	switch {
	case q.length < q.limit:
	case q.whenFull == Block:
		position := q.subqueues[blockedSubqueue].entries.Push(attempt)
		handle := QueueHandle{subqueueIndex: uint8(blockedSubqueue), position: position}
		return Admission[T]{Decision: Blocked, Handle: handle}
	case q.whenFull == RejectNewest || q.length == 0:
		return Admission[T]{Decision: Reject}
	default:
		admission.Evicted, admission.EvictedAs = q.evictFor(attempt)
		if admission.EvictedAs == None {
			return Admission[T]{Decision: Reject}
		}
	}
	admission.Decision = Queued
	admission.Handle = q.push(attempt.ArrivalTime, attempt)
	return admission
}

// evictFor removes one attempt to make space for arrival, starting at the lowest criticality.
// The decision is None if no attempt may be evicted.
func (q *queue[T]) evictFor(arrival Attempt[T]) (evicted T, decision Decision) {
	for rank := q.lastSubqueue() / 2; rank >= 0; rank-- {
		index := bits.TrailingZeros8(q.nonEmptyMask & (0b11 << (2 * rank)))
		switch {
		case index >= subqueueCount: // Both sub-queues of this rank are empty.
		case q.whenFull == EvictExpired && q.front(index).Deadline <= arrival.ArrivalTime:
			return q.pop(index, popOldest).Item, Expire
		case q.whenFull == DropOldest && (q.order != Priority || rank >= arrival.Criticality.Rank()):
			return q.pop(index, popOldest).Item, Reject
		}
	}
	return evicted, None
}

// popNext removes the next entry in the queue's order, with the decision Start, ProbePassed or Expire.
// The queue must not be empty.
func (q *queue[T]) popNext(now time.Duration) (Attempt[T], Decision) {
	index, end := q.firstSubqueue(), popOldest
	isAdaptiveLIFO := q.order == AdaptiveLIFO && q.isCongested(now)
	if isAdaptiveLIFO && q.front(index).Deadline <= now {
		return q.pop(index, popOldest), Expire
	}
	if isAdaptiveLIFO || q.order == LIFO {
		index = q.lastSubqueue()
		end = popNewest
	}
	switch {
	case q.probes.Len() > 0 && q.isProbeNext(index, end):
		if end == popNewest {
			return q.probes.PopBack(), ProbePassed
		}
		return q.probes.PopFront(), ProbePassed
	case q.length == 0: // With a limit of 0, every waiting attempt is blocked.
		return q.subqueues[blockedSubqueue].pop(popOldest), Start
	}
	return q.pop(index, end), Start
}

// isProbeNext reports whether a probe precedes the attempt at the given end of sub-queue index.
func (q *queue[T]) isProbeNext(index int, end popEnd) bool {
	switch {
	case q.length == 0:
		return true
	case end == popNewest:
		return q.probes.Back().ArrivalTime >= q.subqueues[index].entries.Back().ArrivalTime
	case index/2 > Critical.Rank(): // Under Priority a probe is critical.
		return true
	}
	return q.probes.Front().ArrivalTime < q.front(index).ArrivalTime
}

// nextTimeout returns the time of the earliest queue timeout, or Never, and the index of its sub-queue.
func (q *queue[T]) nextTimeout() (earliest time.Duration, index int) {
	earliest = Never
	for mask := q.nonEmptyMask; mask != 0 && q.timeouts != nil; mask &= mask - 1 {
		i := bits.TrailingZeros8(mask)
		if timeoutAt := q.front(i).ArrivalTime + q.timeouts.queueTimeout(i%2 == 1); timeoutAt < earliest {
			earliest = timeoutAt
			index = i
		}
	}
	return earliest, index
}

// admitBlocked moves blocked attempts into the queue while it has space.
func (q *queue[T]) admitBlocked(now time.Duration) {
	for q.subqueues[blockedSubqueue].entries.Len() > 0 && q.length < q.limit {
		q.push(now, q.subqueues[blockedSubqueue].pop(popOldest))
	}
}

// locate returns the current handle of item. It searches linearly if handle is stale,
// which it is after admitBlocked or rebuildSubqueues has moved the item.
func (q *queue[T]) locate(handle QueueHandle, item T) (current QueueHandle, found bool) {
	if q.subqueues[handle.subqueueIndex].hasItemAt(handle.position, item) {
		return handle, true
	}
	for index := range subqueueCount {
		for position := range q.subqueues[index].entries.Positions() {
			if q.subqueues[index].hasItemAt(position, item) {
				return QueueHandle{subqueueIndex: uint8(index), position: position}, true
			}
		}
	}
	return handle, false
}

func (q *queue[T]) remove(handle QueueHandle, item T) bool {
	current, found := q.locate(handle, item)
	if !found {
		return false
	}
	index := int(current.subqueueIndex)
	q.subqueues[index].removeAt(current.position)
	if index != blockedSubqueue {
		q.recordRemoval(index)
	}
	return true
}

func (q *queue[T]) removeIfBlocked(handle QueueHandle, item T) bool {
	blocked := &q.subqueues[blockedSubqueue]
	if int(handle.subqueueIndex) != blockedSubqueue || !blocked.hasItemAt(handle.position, item) {
		return false
	}
	blocked.removeAt(handle.position)
	return true
}
