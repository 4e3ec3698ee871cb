package experiment_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/qsim/study"
)

// traceTOML replays the arrivals in data.csv. Text appended to it is in the table client.web, from line 8.
const traceTOML = `duration = "40s"
service.api = { workers = 1000, work = "1ms" }
window.spike = { from = "10s", to = "11s" }
[client.web]
target = "api"
arrivals.kind = "trace"
arrivals.file = "data.csv"
`

// parseWithInput writes data to data.csv in a temporary directory, and parses text as a file in that directory.
func parseWithInput(t *testing.T, text, data string) (parsed *study.Experiment, dataPath string) {
	t.Helper()
	directory := t.TempDir()
	dataPath = filepath.Join(directory, "data.csv")
	require.NoError(t, os.WriteFile(dataPath, []byte(data), 0o600))
	parsed, err := study.Parse(filepath.Join(directory, "x.toml"), []byte(text))
	require.NoError(t, err)
	return parsed, dataPath
}

// runWithInput runs text with data as its input, and returns a function that estimates the mean of a metric.
func runWithInput(t *testing.T, text, data string) func(window, metric string) float64 {
	t.Helper()
	parsed, dataPath := parseWithInput(t, text, data)
	plan, err := parsed.Plan()
	require.NoError(t, err)
	require.NoError(t, os.Remove(dataPath)) // The runs must not read the file again.
	results, err := plan.Run(t.Context(), study.Options{})
	require.NoError(t, err)
	return func(window, metric string) float64 {
		estimate, err := results.Estimate(results.Points[0], window, metric)
		require.NoError(t, err)
		return estimate.Mean
	}
}

func TestTraceKeepsItsShapeAtAnyLoad(t *testing.T) {
	// The trace has 10 requests per second for 20 s, except for 110 between 10 s and 11 s.
	var data strings.Builder
	data.WriteString("time_ms\n")
	for timeMs := 0; timeMs < 20_000; timeMs += 100 {
		fmt.Fprintln(&data, timeMs)
		if timeMs/1000 == 10 {
			for i := range 10 {
				fmt.Fprintln(&data, timeMs+i*5)
			}
		}
	}
	for _, c := range []struct {
		prefix, suffix               string
		expectedTotal, expectedSpike float64
	}{
		{"", "", 300, 110},
		{"load = 2", "", 600, 220},
		{"load = 0.5", "", 150, 55},
		{"load = 0", "", 0, 0},
		{"", "rate = 45", 900, 330},
		{"", "arrivals.repeat = true", 600, 110},
		{"", "[event.e]\nat = '10s'\nfor = '1s'\nset.load = 3", 520, 330},
		{"", "[event.e]\nat = '5s'\nfor = '6s'\nset.load = 0", 140, 0},
		{"", "rate = 15\n[event.e]\nat = '11s'\nset.client.web.arrivals = 'constant'", 210 + 29*15, 110},
	} {
		estimateMean := runWithInput(t, c.prefix+"\n"+traceTOML+c.suffix, data.String())
		assert.InDelta(t, c.expectedTotal, estimateMean("all", "total.requests"), c.expectedTotal/250, "%+v", c)
		assert.InDelta(t, c.expectedSpike, estimateMean("spike", "total.requests"), c.expectedSpike/150, "%+v", c)
	}
}

func TestTraceOfRatesGivesPoissonArrivals(t *testing.T) {
	estimateMean := runWithInput(t, traceTOML, `Time,req/s
2024-03-01 09:00:00,0
2024-03-01 09:00:10,2000
2024-03-01 09:00:20,100
2024-03-01 09:00:30,0
`)
	assert.InDelta(t, 21_000, estimateMean("all", "total.requests"), 300) // 4.6 standard errors of five runs
	assert.InDelta(t, 2_000, estimateMean("spike", "total.requests"), 90)
}

func TestEmpiricalDistributionSamplesSuccessfulLatencies(t *testing.T) {
	const text = `duration = "20s"
client.web = { target = "api", rate = 500 }
service.api.workers = 1000
service.api.work = { kind = "mixture", of = [{ weight = 1, kind = "empirical", file = "data.csv", unit = "ms" }] }`
	estimateMean := runWithInput(t, text, "latency,status\n10,200\n10,200\n10,200\n90,200\n5000,504\n")
	assert.InEpsilon(t, 0.030, estimateMean("all", "total.latency_mean_s"), 0.025)
	assert.InEpsilon(t, 0.010, estimateMean("all", "total.latency_p50_s"), 0.01)
	assert.InEpsilon(t, 0.090, estimateMean("all", "total.latency_p90_s"), 0.01)
}

func TestUseStoredInputsPlansWithoutFiles(t *testing.T) {
	const data = "time_s\n0\n20\n"
	parsed, dataPath := parseWithInput(t, traceTOML+"[sweep]\nload = [1, 2]", data)
	plan, err := parsed.Plan()
	require.NoError(t, err)
	require.Len(t, plan.Inputs, 1)
	assert.Equal(t, "data.csv", plan.Inputs[0].File)
	assert.Equal(t, fmt.Sprintf("%x", sha256.Sum256([]byte(data))), plan.Inputs[0].SHA256)

	require.NoError(t, os.Remove(dataPath))
	_, err = parsed.Plan()
	require.ErrorContains(t, err, "x.toml:7: client.web.arrivals.file: ")

	parsed.UseStoredInputs(plan.Inputs)
	restored, err := parsed.Plan()
	require.NoError(t, err)
	assert.Equal(t, plan.Inputs, restored.Inputs)
	assert.InDelta(t, 2.0/40, restored.Points[0].Clients[0].RateOrUsers(1), 1e-12)
}

func TestPlanReportsInputWarningsAndErrors(t *testing.T) {
	for _, c := range []struct{ extraText, data, expected string }{
		{"", "time_s\n0\n1\n", "ends at 2s"},
		{"", "time_s\n50\n51\n", "first request after the run ends"},
		{"", "time\n0.5\n39\n", "read as seconds"},
		{
			"", "time\n0\n39\n",
			`data.csv:2: time: 0 has no unit; add a unit to the column's name, such as _ms or _s, or use unit = "ms"`,
		},
		{"", "time_s\n0\nsoon\n", `data.csv:3: time_s: "soon" is not a time`},
		{"arrivals.unit = 'weeks'", "0\n", `x.toml:8: client.web.arrivals.unit: "weeks" is not a unit`},
	} {
		parsed, _ := parseWithInput(t, traceTOML+c.extraText, c.data)
		plan, err := parsed.Plan()
		if err == nil {
			err = plan.Warnings
		}
		assert.ErrorContains(t, err, c.expected)
	}
}
