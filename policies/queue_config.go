package policies

import "time"

// QueueConfig describes how attempts wait for a worker. The zero value is an unbounded FIFO queue.
type QueueConfig struct {
	Order Order `key:"order"`
	// Limit is the maximum number of queued attempts. Zero allows no queueing; nil means no limit.
	Limit *int `key:"limit"`
	// MaxDelay limits the estimated time to drain the queue: its length divided by the dequeue rate.
	// Zero means no limit.
	MaxDelay time.Duration `key:"max_delay" is:"positive"`
	WhenFull WhenFull      `key:"when_full"`
	// DropExpired rejects an attempt whose deadline has passed, both on arrival and on dequeue.
	DropExpired bool `key:"drop_expired"`
	// MinBudget likewise rejects an attempt with at most this much time remaining. It implies DropExpired.
	MinBudget *time.Duration `key:"min_budget"`
	CoDel     *CoDelConfig   `key:"codel"`
}

// IsBounded reports whether the queue can be full.
func (c QueueConfig) IsBounded() bool { return c.Limit != nil || c.MaxDelay > 0 }

// DropsExpired reports whether the queue rejects every attempt whose deadline has passed.
func (c QueueConfig) DropsExpired() bool { return c.DropExpired || c.MinBudget != nil }

// Traits describes the queue's policies.
func (c QueueConfig) Traits() Traits {
	rejectsWhenFull := c.IsBounded() && c.WhenFull != Block
	evicts := rejectsWhenFull && c.WhenFull != RejectNewest
	return Traits{
		Stateful:         c.CoDel != nil || c.MaxDelay > 0,
		RejectsOnArrival: rejectsWhenFull || c.DropsExpired(),
		RejectsQueued:    evicts || c.DropsExpired() || c.CoDel != nil || c.Order == AdaptiveLIFO,
		UsesDeadline:     c.DropsExpired() || c.WhenFull == EvictExpired || c.Order == AdaptiveLIFO,
	}
}

// Order is a queue discipline: it selects the attempt to serve next.
type Order uint8

const (
	// FIFO serves the oldest attempt.
	FIFO Order = iota
	// LIFO serves the newest attempt.
	LIFO
	// AdaptiveLIFO is FIFO until the queue has been non-empty for CoDel's Interval, or for 100ms without CoDel.
	// It then serves the newest attempt, and drops the oldest ones as they expire.
	AdaptiveLIFO
	// Priority serves the oldest attempt of the highest criticality.
	Priority
)

// Choices lists the word for each Order in an experiment file.
func (Order) Choices() []string { return []string{"fifo", "lifo", "adaptive_lifo", "priority"} }

// WhenFull selects what happens when an attempt arrives at a full queue.
type WhenFull uint8

const (
	// RejectNewest rejects the arrival.
	RejectNewest WhenFull = iota
	// EvictExpired evicts the oldest attempt if its deadline has passed, and otherwise rejects the arrival.
	EvictExpired
	// DropOldest rejects the oldest attempt, whatever its remaining time. Under Priority it rejects the oldest
	// attempt of the lowest criticality, or the arrival if its criticality is lower still.
	DropOldest
	// Block makes the arrival wait outside the queue, in FIFO order, until there is space or it times out.
	Block
)

// Choices lists the word for each WhenFull in an experiment file.
func (WhenFull) Choices() []string {
	return []string{"reject", "evict_expired", "drop_oldest", "block"}
}
