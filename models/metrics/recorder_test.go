package metrics_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/qsim/models/internal/spectest"
	"example.com/qsim/models/metrics"
	"example.com/qsim/models/spec"
	"example.com/qsim/policies"
)

const ms = time.Millisecond

const oneClientTOML = `
client.web = { target = "api", rate = 1 }
service.api.work = "1ms"`

func TestRecorderAddsEachEventToEveryOpenInterval(t *testing.T) {
	runSpec := spectest.NewSpec(t, 2*time.Second, oneClientTOML)
	runSpec.Resolution = time.Second
	runSpec.Windows = []spec.Window{{Name: "middle", From: 500 * ms, To: 1500 * ms}}
	var caller metrics.CallerStats
	recorder := metrics.NewRecorder(runSpec, []*metrics.CallerStats{&caller}, []*metrics.ServiceStats{{}})

	// The boundaries are 500 ms apart, and the four intervals between them have 1, 2, 4 and 8 requests.
	for i := range 4 {
		now := time.Duration(i) * 500 * ms
		require.Equal(t, now+500*ms, recorder.CloseIntervals(now))
		for range 1 << i {
			caller.RecordRequestStart()
		}
	}
	recorder.CloseIntervals(runSpec.Duration)

	result := recorder.Result()
	require.Len(t, result.Timeline, 2)
	assert.InDelta(t, 1+2, result.Timeline[0].Rows[0][metrics.Requests], 0)
	assert.InDelta(t, 4+8, result.Timeline[1].Rows[0][metrics.Requests], 0)
	assert.InDelta(t, 2+4, result.Windows[0].Rows[0][metrics.Requests], 0)
	assert.InDelta(t, 1+2+4, result.Windows[0].Rows[0][metrics.Unfinished], 0)
}

func TestServiceStatsClassifiesWorkerTime(t *testing.T) {
	runSpec := spectest.NewSpec(t, time.Second, oneClientTOML)
	var stats metrics.ServiceStats
	recorder := metrics.NewRecorder(runSpec, []*metrics.CallerStats{{}}, []*metrics.ServiceStats{&stats})
	recorder.CloseIntervals(0)

	// One worker is busy for the whole second, with consecutive jobs.
	stats.Workers.Set(0, 1)
	stats.Busy.Set(0, 1)
	startedAt := func(startTime time.Duration) metrics.JobTiming {
		return metrics.JobTiming{StartTime: startTime, WorkEndTime: policies.Never}
	}
	coldJob := metrics.JobTiming{WorkEndTime: policies.Never, ColdFraction: 0.25}
	stats.RecordCompletion(400*ms, coldJob, true, metrics.DeliveryInTime)
	stats.RecordCompletion(500*ms, startedAt(400*ms), true, metrics.DeliveryLate)
	stats.RecordCompletion(750*ms, startedAt(500*ms), true, metrics.DeliveryAbandoned)
	stats.RecordCompletion(950*ms, startedAt(750*ms), false, metrics.DeliveryLate)
	stats.RecordAborted(1000*ms, startedAt(950*ms), metrics.TimeRejecting)
	recorder.CloseIntervals(time.Second)

	const serviceScopeIndex = 2
	row := recorder.Result().Timeline[0].Rows[serviceScopeIndex]
	for column, expected := range map[metrics.Column]float64{
		metrics.Throughput:     4,
		metrics.Goodput:        2,
		metrics.UsefulRatio:    0.3,
		metrics.ColdRatio:      0.1,
		metrics.AbandonedRatio: 0.1 + 0.25,
		metrics.FailedRatio:    0.2,
		metrics.RejectingRatio: 0.05,
		metrics.WastedRatio:    0.6,
	} {
		assert.InDelta(t, expected, row[column], 1e-12, column.String())
	}
	assert.True(t, math.IsNaN(row[metrics.Requests]), "a caller's column is empty for a service")
}
