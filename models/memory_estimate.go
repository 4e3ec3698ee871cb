package models

import (
	"reflect"

	"example.com/qsim/internal/slab"
	"example.com/qsim/models/metrics"
	"example.com/qsim/models/spec"
	"example.com/qsim/models/workload"
)

// Memory is estimated from counts and not read from the heap, so that a run always reaches its limit at the same
// simulated time.
var (
	attemptBytes  = sizeOf[attempt]() + 16         // with its queue entry
	taskBytes     = sizeOf[task]() + 1500          // with one page of its queue
	instanceBytes = sizeOf[callerInstance]() + 100 // with its policies
	userBytes     = workload.UserBytes() + timerBytes
)

const (
	timerBytes    = 24
	cacheKeyBytes = 16
)

func sizeOf[T any]() int64 { return int64(reflect.TypeFor[T]().Size()) }

func slabBytes[T any](records *slab.Slab[T]) int64 { return int64(records.Len()) * sizeOf[T]() }

// memoryItem is the memory that the setting at path requires, regardless of what happens in the run.
type memoryItem struct {
	path  string
	bytes int64
}

// estimateFixedBytes returns the sum of the memory items of runSpec, each at its maximum over the phases,
// and the largest item.
func estimateFixedBytes(runSpec *spec.Spec) (totalBytes int64, largest memoryItem) {
	addItem := func(path string, bytes int64) {
		totalBytes += bytes
		if bytes > largest.bytes {
			largest = memoryItem{path: path, bytes: bytes}
		}
	}
	system := &runSpec.Phases[0].System
	addItem("resolution", metrics.TimelineBytes(runSpec.StepCount(), len(metrics.Scopes(system))))
	for i, client := range system.Clients {
		if client.IsClosedLoop() {
			var maxUsers float64
			for _, phase := range runSpec.Phases {
				maxUsers = max(maxUsers, phase.Clients[i].RateOrUsers(phase.Load))
			}
			addItem(client.Path()+".users", int64(maxUsers)*userBytes)
		}
		addItem(client.Path()+".instances", int64(client.Instances)*instanceBytes)
	}
	for i, service := range system.Services {
		callCount := 0
		for _, endpoint := range service.Endpoints() {
			callCount += len(endpoint.Calls)
			if endpoint.Cache != nil {
				addItem(service.Path()+".cache", int64(endpoint.Cache.KeyCount())*cacheKeyBytes)
			}
		}
		maxTasks := 0
		for _, phase := range runSpec.Phases {
			maxTasks = max(maxTasks, phase.Services[i].Tasks)
		}
		addItem(service.Path()+".tasks", estimateTaskBytes(maxTasks, callCount))
	}
	return totalBytes, largest
}

// estimateTaskBytes returns the memory of taskCount tasks of a service that has callCount calls.
func estimateTaskBytes(taskCount, callCount int) int64 {
	return int64(taskCount) * (taskBytes + int64(callCount)*instanceBytes)
}

// estimateVariableBytes returns the current memory use beyond estimateFixedBytes.
func (s *simulator) estimateVariableBytes() int64 {
	timerCount := max(0, s.events.Len()-s.generator.UserCount()) // userBytes includes one timer.
	bytes := int64(s.attempts.Len())*attemptBytes + int64(timerCount)*timerBytes +
		slabBytes(&s.hedgeGroups) + slabBytes(&s.messages) + slabBytes(&s.locations) + slabBytes(&s.jobs) +
		slabBytes(&s.fanOuts) + slabBytes(&s.childRequests) + slabBytes(&s.probes) + s.recorder.OpenWindowBytes()
	for _, svc := range s.services {
		autoscaledTaskCount := max(0, len(svc.tasks)-svc.settings.Tasks)
		bytes += estimateTaskBytes(autoscaledTaskCount, len(svc.calls))
	}
	return bytes
}
