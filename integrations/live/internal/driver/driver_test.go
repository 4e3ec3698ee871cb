package driver_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/qsim/integrations/live/internal/driver"
	"example.com/qsim/models/metrics"
	"example.com/qsim/models/spec"
	"example.com/qsim/policies"
	"example.com/qsim/sim"
)

// Ten evenly spaced requests in one second each hold one of two workers for 20 ms.
func TestDriverMeasuresRequestsOnItsClock(t *testing.T) {
	service := &spec.Service{Name: "api", Tasks: 1}
	service.Workers = 2
	service.Work = &spec.Distribution{Value: 20 * time.Millisecond}
	arrivals := spec.Arrivals{Kind: spec.ConstantArrivals}
	client := &spec.Client{Name: "web", Target: "api", Rate: new(10.0), Arrivals: arrivals}
	system := spec.System{Load: 1, Clients: []*spec.Client{client}, Services: []*spec.Service{service}}
	runSpec := &spec.Spec{Duration: time.Second, Resolution: time.Second, Phases: []spec.Phase{{System: system}}}

	var now time.Duration
	d := driver.New(runSpec, sim.Seed{}, func() time.Duration { return now })
	var result *metrics.Result
	for eventTime := d.NextEventTime(); result == nil; {
		now = eventTime
		event := d.TakeEvent()
		result = event.Result
		if result == nil {
			eventTime = d.NextEventTime() // The driver's time cannot advance until the next event is known.
		}
		if event.Request != nil {
			d.RecordRequestStart(0)
			taskIndex := d.RouteAttempt(0, func(int) bool { return false })
			attempt := d.RecordArrival(0, taskIndex, 0)
			work := attempt.StartWork(false)
			now += work
			outcome := attempt.RecordCompletion(policies.Succeeded, true, policies.Never)
			d.RecordRequestEnd(0, outcome, false, work)
		}
	}

	rows := result.Timeline[0].Rows
	clientRow := rows[0]
	serviceRow := rows[2]
	assert.InDelta(t, 10, clientRow[metrics.Goodput], 1e-12)
	assert.InDelta(t, 0.020, clientRow[metrics.LatencyP99], 1e-12)
	assert.InDelta(t, 10*0.020/2, serviceRow[metrics.Utilization], 1e-12)
	assert.InDelta(t, 10*0.020/2, serviceRow[metrics.UsefulRatio], 1e-12)
	assert.InDelta(t, 1, serviceRow[metrics.TasksUp], 1e-12)
}
