package workload_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/qsim/models/internal/spectest"
	"example.com/qsim/models/spec"
	"example.com/qsim/models/workload"
	"example.com/qsim/sim"
)

const ms = time.Millisecond

// newGenerator returns a Generator of the clients in text, configured at time 0.
func newGenerator(t *testing.T, text string) (*workload.Generator, *sim.EventQueue, []*spec.Client) {
	t.Helper()
	clients := spectest.DecodeSystem(t, text+"\nservice.api.work = \"1ms\"").Clients
	queue := &sim.EventQueue{}
	generator := workload.NewGenerator(clients, sim.Seed{}, workload.Events{Queue: queue})
	for i, client := range clients {
		generator.ConfigureClient(0, i, client, 1)
	}
	return generator, queue, clients
}

func TestOpenLoopScalesRemainingGapWhenRateChanges(t *testing.T) {
	generator, queue, clients := newGenerator(t, `client.web = { target = "api", rate = 10, arrivals = "constant" }`)
	var arrivalTimes []time.Duration
	takeArrivals := func(count int) {
		for range count {
			event := queue.Pop()
			arrivalTimes = append(arrivalTimes, queue.Now())
			generator.HandleArrival(queue.Now(), event.TargetID)
		}
	}
	takeArrivals(2)
	generator.ConfigureClient(150*ms, 0, clients[0], 2) // Half of a gap remains, and a gap is 50 ms from here on.
	takeArrivals(2)
	assert.Equal(t, []time.Duration{0, 100 * ms, 175 * ms, 225 * ms}, arrivalTimes)
}

func TestClosedLoopAssignsUsersToInstancesOfTheirClient(t *testing.T) {
	generator, queue, _ := newGenerator(t, `
		client.idle = { target = "api", rate = 0, instances = 3 }
		client.web = { target = "api", users = 4, think = "1s", instances = 2 }`)
	var instanceIndexes []int
	for queue.Len() > 0 {
		instanceIndexes = append(instanceIndexes, generator.HandleThinkDone(queue.Pop().TargetID))
	}
	assert.ElementsMatch(t, []int{3, 3, 4, 4}, instanceIndexes)
}

func TestClosedLoopStopsDisabledUserWhenItsRequestEnds(t *testing.T) {
	generator, queue, clients := newGenerator(t, `client.web = { target = "api", users = 2, think = "1s" }`)
	userIndex := queue.Pop().TargetID
	generator.HandleThinkDone(userIndex)
	now := queue.Now()

	generator.ConfigureClient(now, 0, clients[0], 0)
	require.Zero(t, queue.Len(), "the thinking user stops at once")
	generator.StartThinking(now, 0, userIndex)
	require.Zero(t, queue.Len(), "the other user stops when its request ends")
	generator.ConfigureClient(now, 0, clients[0], 1)
	assert.Equal(t, 2, queue.Len())
}
