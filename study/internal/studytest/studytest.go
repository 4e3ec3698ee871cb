// Package studytest has the experiments and helpers that the tests of study and its subpackages share.
//
// Each helper takes the text of an experiment file, which it names x.toml, and overrides of the form PATH=VALUE.
package studytest

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/qsim/study"
	"example.com/qsim/study/experiment"
)

// MinimalTOML is an M/M/1 queue at a utilization of 0.5. Text appended to it starts on line 6.
const MinimalTOML = `duration = "10s"
replications = 2
client.web = { target = "api", rate = 50 }
service.api = { work = { kind = "exponential", mean = "10ms" } }

`

// DeterministicTOML sends a request every 100 ms to one worker that has no queue. If the work takes w,
// one request in ⌈w ÷ 100 ms⌉ finds the worker idle. Text appended to it starts on line 5.
const DeterministicTOML = `duration = "120s"
replications = 1
client.web = { target = "api", rate = 10, arrivals = "constant" }
service.api = { work = "50ms", queue.limit = 0 }
`

// RetryStormTOML is the retry-storm experiment at a twentieth of its scale, with a capacity of 500 requests per second.
const RetryStormTOML = `duration = "60s"
replications = 3
client.web = { target = "api", rate = 450, timeout = "1s", ` +
	`retry = { attempts = 3, backoff = "100ms", jitter = "full" } }
service.api = { workers = 5, work = { kind = "exponential", mean = "10ms" }, queue.limit = 1000 }
`

// Parse parses text and applies overrides. It fails the test if text is not valid TOML.
func Parse(t testing.TB, text string, overrides ...string) *study.Experiment {
	t.Helper()
	parsed, err := study.Parse("x.toml", []byte(text))
	require.NoError(t, err)
	for _, override := range overrides {
		path, value, _ := strings.Cut(override, "=")
		parsed.Set(path, value)
	}
	return parsed
}

// MustPlan plans the experiment, and fails the test if it is invalid.
func MustPlan(t testing.TB, text string, overrides ...string) *study.Plan {
	t.Helper()
	plan, err := Parse(t, text, overrides...).Plan()
	require.NoError(t, err)
	return plan
}

// MustRun plans and runs the experiment, and fails the test on any error.
func MustRun(t testing.TB, text string, overrides ...string) *study.Results {
	t.Helper()
	results, err := MustPlan(t, text, overrides...).Run(t.Context(), study.Options{})
	require.NoError(t, err)
	return results
}

// EstimateMean returns the mean of metric at the first point of results, over the whole run.
func EstimateMean(t testing.TB, results *study.Results, metric string) float64 {
	t.Helper()
	estimate, err := results.Estimate(results.Points[0], experiment.AllWindow, metric)
	require.NoError(t, err)
	return estimate.Mean
}
