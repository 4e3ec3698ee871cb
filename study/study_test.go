package study_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/qsim/diag"
	"example.com/qsim/models/metrics"
	"example.com/qsim/study"
	"example.com/qsim/study/experiment"
	"example.com/qsim/study/internal/studytest"
	"example.com/qsim/study/runner"
)

func TestRunSatisfiesLittlesLaw(t *testing.T) {
	results := studytest.MustRun(t, studytest.MinimalTOML, "duration=2000s", "service.api.tasks=3", "client.web.rate=250")
	arrivalRate := studytest.EstimateMean(t, results, "service.api.attempt_rate")
	meanWait := studytest.EstimateMean(t, results, "service.api.wait_mean_s")
	assert.InEpsilon(t, arrivalRate*meanWait, studytest.EstimateMean(t, results, "service.api.queue_mean"), 1e-3)
}

func TestRunAccountsForAllWorkerTime(t *testing.T) {
	const text = studytest.DeterministicTOML + "service.db.work = '30ms'"
	const service = "service.api={workers=1, restart='0s', cold={for='120s', slowdown=2}}"
	for override, expectedRatios := range map[string]map[string]float64{
		"load=1":                      {"useful": 0.5, "abandoned": 0, "failed": 0, "blocked": 0, "cold": 0, "down": 0},
		"client.web.timeout=20ms":     {"useful": 0, "abandoned": 0.5},
		"service.api.error_rate=1":    {"useful": 0, "failed": 0.5},
		"service.api.call.db.count=1": {"useful": 0.5, "blocked": 0.3},
		"service.api={quota={rate=0, burst=0}, reject_cost='10ms'}": {"useful": 0, "rejecting": 0.1},
		"event.e={at='60s', for='1h', kill='api'}":                  {"useful": 0.25, "down": 0.5},
		// A slowdown that falls from 2 to 1 over the whole run adds 50% to the service time.
		"event.e={at='0s', kill='api'}": {"useful": 0.5, "cold": 0.25},
	} {
		results := studytest.MustRun(t, text, service, override)
		for category, expected := range expectedRatios {
			actual := studytest.EstimateMean(t, results, "service.api."+category+"_ratio")
			assert.InDelta(t, expected, actual, 0.002, "%s: %s", override, category)
		}
	}
}

func TestRunGivesVariantsTheSameArrivals(t *testing.T) {
	results := studytest.MustRun(t, studytest.MinimalTOML+`[variant]
strict.client.web = { timeout = "5ms", retry = { attempts = 4, backoff = "1ms", jitter = "full" } }
strict.service.api.queue.limit = 0
extra_client.client.another = { target = "api", rate = 80 }`)
	requests := experiment.Metric{Scope: "client.web", Column: metrics.Requests}
	expected := results.Values(results.Points[0], experiment.AllWindow, requests)
	assert.NotEqual(t, expected[0], expected[1], "replications must differ")
	for _, point := range results.Points[1:] {
		assert.Equal(t, expected, results.Values(point, experiment.AllWindow, requests), point.Variant)
	}
}

func TestRunIgnoresOrderOfTablesInFile(t *testing.T) {
	const (
		header  = "duration = '5s'\nservice.api = { work = '9ms', queue.limit = 0 }\n"
		clientA = "client.a = { target = 'api', rate = 50, arrivals = 'constant' }\n"
		clientB = "client.b = { target = 'api', rate = 50, arrivals = 'constant' }\n"
	)
	expected := studytest.EstimateMean(t, studytest.MustRun(t, header+clientA+clientB), "client.a.goodput")
	actual := studytest.EstimateMean(t, studytest.MustRun(t, header+clientB+clientA), "client.a.goodput")
	assert.InDelta(t, expected, actual, 0)
}

func TestRunLocatesMemoryLimitError(t *testing.T) {
	plan := studytest.MustPlan(t, studytest.MinimalTOML, "client.web.rate=100000")
	_, err := plan.Run(t.Context(), study.Options{MaxMemory: 2e6})
	require.ErrorAs(t, err, &diag.Diagnostics{})
	assert.Regexp(t, `^x.toml:4: service.api: has .* attempts waiting at .* set queue.limit`, err.Error())
}

func TestRunUsesObserversValuesAndDiscardsTimelines(t *testing.T) {
	const goodput = 12345
	overwriteGoodput := func(run experiment.Run) error {
		run.Windows[0].Rows[0][metrics.Goodput] = goodput
		return nil
	}
	plan := studytest.MustPlan(t, studytest.MinimalTOML)
	results, err := plan.Run(t.Context(), study.Options{Observers: []runner.Observer{overwriteGoodput}})
	require.NoError(t, err)
	assert.InDelta(t, goodput, studytest.EstimateMean(t, results, "client.web.goodput"), 0)
	assert.Nil(t, results.Replications(plan.Points[0]))
}

func TestRunShardAssignsRunsRoundRobin(t *testing.T) {
	plan := studytest.MustPlan(t, studytest.MinimalTOML, "replications=7")
	shard := runner.Shard{Index: 1, Count: 3}
	var replications []int
	recordReplication := func(run experiment.Run) error {
		replications = append(replications, run.Replication)
		return nil
	}
	require.NoError(t, plan.RunShard(t.Context(), shard, study.Options{Observers: []runner.Observer{recordReplication}}))
	assert.Equal(t, []int{2, 5}, replications)
	assert.Equal(t, 2, shard.RunCount(plan.Plan))
}
