package main

import "math/bits"

const (
	slotCount = 1 << 15 // The wheel spans 0.54 s, which exceeds every delay in the storm.
	slotShift = 14      // Each slot spans 2^14 ns, or 16 µs.
)

type event struct {
	timeNs int64
	// next is the index of the next event in the same slot, or in the free list.
	next    uint16
	kind    uint8
	payload uint16
}

// timingWheel is a calendar queue: a ring of short sorted lists, with a bitmap of the lists that are not empty.
type timingWheel struct {
	events      [indexMask + 1]event // Index 0 terminates a list.
	heads       [slotCount]uint16
	occupied    [slotCount / 64]uint64
	freeHead    uint16
	currentSlot uint
}

// push inserts an event after all those whose time is not later than timeNs.
func (w *timingWheel) push(timeNs int64, kind uint8, payload uint16) {
	index, slot := w.freeHead, uint(timeNs>>slotShift)%slotCount
	w.freeHead = w.events[index&indexMask].next
	link := &w.heads[slot]
	for *link != 0 && w.events[*link&indexMask].timeNs <= timeNs {
		link = &w.events[*link&indexMask].next
	}
	w.events[index&indexMask] = event{timeNs: timeNs, next: *link, kind: kind, payload: payload}
	*link = index
	w.occupied[slot/64] |= 1 << (slot % 64)
}

// pop removes and returns the earliest event. The wheel must not be empty.
func (w *timingWheel) pop() event {
	wordIndex := w.currentSlot / 64 % (slotCount / 64)
	remainingBits := w.occupied[wordIndex] >> (w.currentSlot % 64) << (w.currentSlot % 64)
	for remainingBits == 0 {
		wordIndex = (wordIndex + 1) % (slotCount / 64)
		remainingBits = w.occupied[wordIndex]
	}
	w.currentSlot = wordIndex*64 + uint(bits.TrailingZeros64(remainingBits))
	index := w.heads[w.currentSlot%slotCount]
	earliest := w.events[index&indexMask]
	w.heads[w.currentSlot%slotCount] = earliest.next
	if earliest.next == 0 {
		w.occupied[wordIndex] &^= 1 << (w.currentSlot % 64)
	}
	w.events[index&indexMask].next = w.freeHead
	w.freeHead = index
	return earliest
}
