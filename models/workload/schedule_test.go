package workload_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/qsim/models/spec"
	"example.com/qsim/models/workload"
)

func TestScheduleOrdersFaultStartsBeforeEnds(t *testing.T) {
	faults := []spec.Fault{
		{Kind: spec.Kill, At: 0, Until: time.Second},
		{Kind: spec.Flush, At: time.Second, Until: 2 * time.Second},
	}
	schedule := workload.NewSchedule(&spec.Spec{Faults: faults})
	assert.Equal(t, []workload.FaultTransition{{At: 0, Fault: &faults[0]}}, schedule.TakeDueFaults(0))
	assert.Equal(t, time.Second, schedule.NextTime(time.Hour))

	expected := []workload.FaultTransition{
		{At: time.Second, Fault: &faults[1]},
		{At: time.Second, Fault: &faults[0], IsEnd: true},
	}
	assert.Equal(t, expected, schedule.TakeDueFaults(time.Second))
	assert.Equal(t, time.Hour, schedule.NextTime(time.Hour), "a flush has no end")
}
