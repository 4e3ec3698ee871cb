package outage_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/qsim/models/metrics"
	"example.com/qsim/study/experiment"
	"example.com/qsim/study/internal/studytest"
	"example.com/qsim/study/outage"
)

// diagnoseReplications runs the experiment, and returns the diagnosis of each replication of its first point.
func diagnoseReplications(t *testing.T, text string, overrides ...string) []*outage.Outage {
	t.Helper()
	results := studytest.MustRun(t, text, overrides...)
	point := results.Points[0]
	var outages []*outage.Outage
	for _, result := range results.Replications(point) {
		outages = append(outages, outage.Diagnose(experiment.Run{Point: point, Result: result}))
	}
	return outages
}

func TestDiagnoseReturnsNilForHealthyRun(t *testing.T) {
	assert.Nil(t, diagnoseReplications(t, studytest.RetryStormTOML, "replications=1", "load=0.5")[0])
}

func TestDiagnoseFindsIntervalOfKill(t *testing.T) {
	actual := diagnoseReplications(t, studytest.RetryStormTOML,
		"replications=1", "load=0.2", "service.api.restart=0s", "event.e={at='15s', for='30s', kill='api'}")[0]
	require.NotNil(t, actual)
	assert.Equal(t, 15*time.Second, actual.From)
	assert.Equal(t, 45*time.Second, actual.To)
	assert.True(t, actual.Recovered)
	assert.False(t, actual.Services[0].IsSaturated())
	assert.InDelta(t, 1, actual.Services[0].Row[metrics.DownRatio], 0)
}

// The utilization of auth is 0.75, so it is occasionally saturated for two consecutive steps.
func TestDiagnoseIgnoresTransientSaturation(t *testing.T) {
	outages := diagnoseReplications(t, `duration = "200s"
replications = 8
client.web = { target = "api", rate = 15, timeout = "2s" }
service.api = { workers = 500, work = "1ms", call.auth = {}, call.db = { stage = 2, timeout = "1s" } }
service.auth.work = { kind = "exponential", mean = "50ms" }
service.db = { workers = 2, work = "10ms" }
event.slow = { at = "60s", set.service.db.work = "500ms" }`)
	require.Len(t, outages, 8)
	for _, actual := range outages {
		assert.Equal(t, "db", actual.Services[0].Label)
	}
}

func TestDiagnoseMonitorsSmallCriticalClient(t *testing.T) {
	results := studytest.MustRun(t, studytest.RetryStormTOML+`
client.pay = { target = "pay", rate = 20, timeout = "1s", criticality = "critical" }
service.pay.work = "100ms"`, "replications=1")
	actual := results.FirstOutage(results.Points[0])
	require.NotNil(t, actual)
	assert.Equal(t, "pay", actual.Client)
	assert.Zero(t, actual.Total[metrics.Succeeded])
	require.Len(t, actual.Services, 1, "the requests of pay never reach api")
	assert.InDelta(t, 1, actual.Services[0].Row[metrics.AbandonedRatio], 0.01)
}
