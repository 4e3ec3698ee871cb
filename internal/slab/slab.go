// Package slab is an allocator of small records that are addressed by integer ID. A simulation reuses their
// memory, and links them by ID so that the garbage collector has no pointers to trace.
package slab

// ID identifies a record in a [Slab]. The zero ID refers to no record.
type ID uint32

const pageSize = 512

// Slab allocates records of type T. It grows one page at a time and never moves a record, so a pointer to a record
// is valid until its ID is freed. The zero Slab is empty and ready to use.
type Slab[T any] struct {
	pages   []*[pageSize]T
	freeIDs []ID
	maxID   ID // the highest ID allocated so far
}

// New allocates a record. The record may contain stale data, so the caller must overwrite it.
func (s *Slab[T]) New() (id ID, record *T) {
	if last := len(s.freeIDs) - 1; last >= 0 {
		id = s.freeIDs[last]
		s.freeIDs = s.freeIDs[:last]
	} else {
		s.maxID++
		id = s.maxID
		if int(id/pageSize) == len(s.pages) {
			s.pages = append(s.pages, new([pageSize]T))
		}
	}
	return id, &s.pages[id/pageSize][id%pageSize]
}

// At returns the record that id refers to. id must have been returned by New.
func (s *Slab[T]) At(id ID) *T { return &s.pages[id/pageSize][id%pageSize] }

// Free makes id available to New. It does not clear the record, or detect a double free.
func (s *Slab[T]) Free(id ID) { s.freeIDs = append(s.freeIDs, id) }

// Len returns the number of allocated records.
func (s *Slab[T]) Len() int { return int(s.maxID) - len(s.freeIDs) }

// Reset returns an empty Slab that reuses the first page of s. s must not be used afterward.
func (s *Slab[T]) Reset() Slab[T] {
	// Copying to a new slice lets the garbage collector reclaim the other pages.
	return Slab[T]{pages: append([]*[pageSize]T(nil), s.pages[:min(1, len(s.pages))]...)}
}
