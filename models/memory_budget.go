package models

import (
	"context"
	"runtime"

	"github.com/dustin/go-humanize"
	"golang.org/x/sync/semaphore"
)

// DefaultMemoryLimit is the limit, in bytes, of a run that has no MemoryBudget.
const DefaultMemoryLimit = 4 << 30

// MemoryBudget is a memory limit that concurrent runs share. It is safe for concurrent use.
//
// A run fails only if it would exceed the limit alone, so the number of concurrent runs never changes a result.
// A run that cannot grow because of the others releases its memory, waits for a larger lease, and restarts.
type MemoryBudget struct {
	limitBytes    int64
	minLeaseBytes int64
	freeBytes     *semaphore.Weighted
}

// NewMemoryBudget returns a budget of limitBytes for at most concurrency runs at a time.
func NewMemoryBudget(limitBytes int64, concurrency int) *MemoryBudget {
	return &MemoryBudget{
		limitBytes: limitBytes,
		// The initial leases take half of the limit, so most runs never grow. The other half is for those that do.
		minLeaseBytes: limitBytes / int64(2*max(1, concurrency)),
		freeBytes:     semaphore.NewWeighted(limitBytes),
	}
}

// String formats the limit, in decimal units if it is a multiple of 1000 and otherwise in binary units.
func (b *MemoryBudget) String() string {
	if b.limitBytes%1000 == 0 {
		return humanize.Bytes(uint64(b.limitBytes))
	}
	return humanize.IBytes(uint64(b.limitBytes))
}

// lease is the part of a MemoryBudget that one run holds.
type lease struct {
	budget *MemoryBudget
	bytes  int64
}

// acquireLease waits for a lease of bytes, clamped between the minimum lease and the limit, or until ctx is done.
func (b *MemoryBudget) acquireLease(ctx context.Context, bytes int64) (*lease, error) {
	l := &lease{budget: b, bytes: min(b.limitBytes, max(b.minLeaseBytes, bytes))}
	if err := b.freeBytes.Acquire(ctx, l.bytes); err != nil {
		return nil, err
	}
	return l, nil
}

// tryGrow extends l to at least bytes, and reports whether it could.
// It never waits, because runs that waited for each other's memory would deadlock.
func (l *lease) tryGrow(bytes int64) bool {
	if bytes <= l.bytes {
		return true
	}
	isAcquired := l.budget.freeBytes.TryAcquire(bytes - l.bytes)
	if isAcquired {
		l.bytes = bytes
	}
	return isAcquired
}

// release returns l to its budget. After a large run it first collects garbage, so that the next run does not grow
// while that garbage still occupies the heap.
func (l *lease) release() {
	const minCollectedBytes = 64 << 20
	if l.bytes > max(l.budget.minLeaseBytes, minCollectedBytes) {
		runtime.GC()
	}
	l.budget.freeBytes.Release(l.bytes)
}
