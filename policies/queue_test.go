package policies_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/qsim/policies"
)

func TestQueueDequeuesInConfiguredOrder(t *testing.T) {
	criticalities := []policies.Criticality{policies.BestEffort, policies.Default, policies.Critical, policies.Default}
	for _, c := range []struct {
		order    policies.Order
		now      time.Duration
		expected []int
	}{
		{policies.FIFO, time.Second, []int{0, 1, 2, 3}},
		{policies.LIFO, 0, []int{3, 2, 1, 0}},
		{policies.Priority, 0, []int{2, 1, 3, 0}},
		{policies.AdaptiveLIFO, 100 * ms, []int{0, 1, 2, 3}},
		{policies.AdaptiveLIFO, 101 * ms, []int{3, 2, 1, 0}},
	} {
		server := newBusyServer(policies.QueueConfig{Order: c.order})
		for item, criticality := range criticalities {
			server.Admit(0, item, policies.Arrival{Deadline: policies.Never, Criticality: criticality})
		}
		for _, expected := range c.expected {
			actual, _ := server.serveNext(c.now)
			assert.Equal(t, expected, actual, "%+v", c)
		}
	}
}

func TestDropOldestEvictsLowestCriticality(t *testing.T) {
	server := newBusyServer(policies.QueueConfig{Order: policies.Priority, Limit: new(2), WhenFull: policies.DropOldest})
	admit := func(item int, criticality policies.Criticality) policies.Admission[int] {
		return server.Admit(0, item, policies.Arrival{Deadline: policies.Never, Criticality: criticality})
	}
	admit(1, policies.Critical)
	admit(2, policies.Default)
	assert.Equal(t, policies.Reject, admit(3, policies.BestEffort).Decision)
	assert.Equal(t, 2, admit(4, policies.Critical).Evicted)
	assert.Equal(t, 1, admit(5, policies.Critical).Evicted)
}
