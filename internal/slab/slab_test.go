package slab

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNewKeepsRecordsAtFixedAddresses(t *testing.T) {
	const recordCount = 3 * pageSize
	var s Slab[ID]
	records := map[ID]*ID{}
	for range recordCount {
		id, record := s.New()
		require.NotZero(t, id)
		*record = id
		records[id] = record
	}
	assert.Len(t, records, recordCount, "IDs must be distinct")
	assert.Equal(t, recordCount, s.Len())
	for id, record := range records {
		require.Same(t, record, s.At(id))
		require.Equal(t, id, *record)
	}
}

func TestNewReusesFreedID(t *testing.T) {
	var s Slab[int]
	freedID, _ := s.New()
	s.New()
	s.Free(freedID)
	assert.Equal(t, 1, s.Len())

	actualID, _ := s.New()
	assert.Equal(t, freedID, actualID)
	assert.Equal(t, 2, s.Len())
}

func TestResetKeepsOnlyFirstPage(t *testing.T) {
	var s Slab[int]
	assert.Empty(t, s.Reset().pages)

	_, expectedRecord := s.New()
	for range 2 * pageSize {
		s.New()
	}
	s = s.Reset()
	assert.Zero(t, s.Len())
	assert.Len(t, s.pages, 1)
	_, actualRecord := s.New()
	assert.Same(t, expectedRecord, actualRecord)
}
