// Package deque is a double-ended queue that grows one page at a time. A ring buffer that doubles its capacity
// would need up to three times the memory of an unbounded queue while it copied the elements.
package deque

import "iter"

const pageSize = 64

// Position identifies an element while it is in its [Deque]. Positions increase from front to back and wrap around.
type Position uint32

// Deque is a sequence with constant-time access at both ends and by [Position]. The zero Deque is empty.
type Deque[T any] struct {
	front, back         Position // back is one past the last element
	frontPage, backPage *[pageSize]T
	// The page table is behind a pointer because a fleet has many short queues, and simulation speed depends on
	// the size of this struct.
	*pageTable[T]
}

type pageTable[T any] struct {
	ring      []*[pageSize]T // indexed by page number modulo its length, which is a power of two
	freePages []*[pageSize]T
}

// Len returns the number of elements.
func (d *Deque[T]) Len() int { return int(d.back - d.front) }

// Contains reports whether p is between the front and the back. PopBack lets Push reuse a position, so it
// identifies a removed element reliably only if PopFront removed it.
func (d *Deque[T]) Contains(p Position) bool { return p-d.front < d.back-d.front }

// At returns the element at p, which d must contain.
func (d *Deque[T]) At(p Position) *T { return &(*d.findPage(p))[p%pageSize] }

// Front returns the oldest element. d must not be empty.
func (d *Deque[T]) Front() *T { return &d.frontPage[d.front%pageSize] }

// Back returns the newest element. d must not be empty.
func (d *Deque[T]) Back() *T { return &d.backPage[(d.back-1)%pageSize] }

// Push adds value at the back and returns its position.
func (d *Deque[T]) Push(value T) Position {
	p := d.back
	if p%pageSize == 0 {
		d.attachPage()
	}
	d.backPage[p%pageSize] = value
	d.back++
	return p
}

// PopFront removes and returns the oldest element. d must not be empty.
func (d *Deque[T]) PopFront() (value T) {
	slot := d.Front()
	value, *slot = *slot, value // The swap zeroes the slot, so that it retains no pointers.
	d.front++
	if d.front%pageSize == 0 {
		d.detachPage(d.front - 1)
	}
	return value
}

// PopBack removes and returns the newest element. d must not be empty.
func (d *Deque[T]) PopBack() (value T) {
	slot := d.Back()
	value, *slot = *slot, value // The swap zeroes the slot, so that it retains no pointers.
	d.back--
	if d.back%pageSize == 0 {
		d.detachPage(d.back)
	}
	return value
}

// Positions yields the position of each element, from the newest to the oldest.
func (d *Deque[T]) Positions() iter.Seq[Position] {
	return func(yield func(Position) bool) {
		for p := d.back; p != d.front; p-- {
			if !yield(p - 1) {
				return
			}
		}
	}
}

// findPage returns the entry of the ring that points to the page containing p.
func (t *pageTable[T]) findPage(p Position) **[pageSize]T {
	return &t.ring[int(p/pageSize)&(len(t.ring)-1)]
}

// attachPage adds the page that starts at d.back. It doubles the ring if the ring is full.
func (d *Deque[T]) attachPage() {
	if d.pageTable == nil {
		d.pageTable = &pageTable[T]{ring: make([]*[pageSize]T, 1)}
	} else if *d.findPage(d.back) != nil {
		oldTable := *d.pageTable
		d.ring = make([]*[pageSize]T, 2*len(oldTable.ring))
		for p := d.front - d.front%pageSize; p != d.back; p += pageSize {
			*d.findPage(p) = *oldTable.findPage(p)
		}
	}
	if last := len(d.freePages) - 1; last >= 0 {
		*d.findPage(d.back) = d.freePages[last]
		d.freePages = d.freePages[:last]
	} else {
		*d.findPage(d.back) = new([pageSize]T)
	}
	d.frontPage = *d.findPage(d.front)
	d.backPage = *d.findPage(d.back)
}

// detachPage moves the page containing p, which must have no elements, to the free list.
func (d *Deque[T]) detachPage(p Position) {
	d.freePages = append(d.freePages, *d.findPage(p))
	*d.findPage(p) = nil
	d.frontPage = *d.findPage(d.front)
	d.backPage = *d.findPage(d.back - 1)
}
