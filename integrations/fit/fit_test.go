package fit

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/qsim/diag"
	"example.com/qsim/internal/measurement"
	"example.com/qsim/study/experiment"
)

var (
	fourSteps     = loadProfile{stepLoads: []float64{0.3, 0.6, 0.9, 1.3}, stepCapacity: 1000}
	twoLongSteps  = loadProfile{stepLoads: []float64{0.3, 1.3}, stepCapacity: 2500, isPoisson: true}
	belowCapacity = loadProfile{stepLoads: []float64{0.75}, stepCapacity: 4000, isPoisson: true}
	aboveCapacity = loadProfile{stepLoads: []float64{1.25}, stepCapacity: 2000}
	risingUsers   = loadProfile{stepLoads: []float64{0.3, 1, 2, 4}, stepCapacity: 1000, isClosedLoop: true}
	constantUsers = loadProfile{stepLoads: []float64{3}, stepCapacity: 3000, isClosedLoop: true}
)

// fitFiles fits the given contents, which it names file0, file1 and so on.
func fitFiles(t *testing.T, contents ...[]byte) (*Model, error) {
	t.Helper()
	var reader measurement.Reader
	for i, content := range contents {
		if err := reader.AddFile(fmt.Sprint("file", i), bytes.NewReader(content)); err != nil {
			return nil, err
		}
	}
	data, err := reader.Data()
	if err != nil {
		return nil, err
	}
	return Fit(t.Context(), data)
}

func mustFitFiles(t *testing.T, contents ...[]byte) *Model {
	t.Helper()
	model, err := fitFiles(t, contents...)
	require.NoError(t, err)
	return model
}

// requireValidExperiment checks that model prints an experiment with no error or warning, and returns its point.
func requireValidExperiment(t *testing.T, model *Model) *experiment.Point {
	t.Helper()
	parsed, err := experiment.Parse("fitted.toml", []byte(model.TOML()))
	require.NoError(t, err)
	plan, err := parsed.Plan()
	require.NoError(t, err, model.TOML())
	assert.Empty(t, plan.Warnings)
	return plan.Points[0]
}

func TestFitIdentifiesWorkersAndCapacity(t *testing.T) {
	for name, c := range map[string]struct {
		server       referenceServer
		profile      loadProfile
		expectedText string
	}{
		"steps": {
			referenceServer{workerCount: 4, meanWork: 0.04}, fourSteps, `"exponential"`},
		"one worker": {
			referenceServer{workerCount: 1, meanWork: 0.002, workKind: "lognormal"}, fourSteps, `"lognormal"`},
		"many workers": {
			referenceServer{workerCount: 50, meanWork: 0.1, workKind: "constant"}, fourSteps, `work = "100ms"`},
		"below capacity": {
			referenceServer{workerCount: 8, meanWork: 0.05, workKind: "lognormal"}, belowCapacity, "Match: good"},
		"above capacity": {
			referenceServer{workerCount: 6, meanWork: 0.03, workKind: "constant"}, aboveCapacity, "Match: good"},
		"rising users": {
			referenceServer{workerCount: 10, meanWork: 0.2, workKind: "bimodal"}, risingUsers, `"empirical"`},
		"constant users": {
			referenceServer{workerCount: 5, meanWork: 0.05}, constantUsers, "closed loop"},
		"network delay": {
			referenceServer{workerCount: 3, meanWork: 0.02, roundTrip: 0.06}, fourSteps, `network = "`},
		"timeouts": {
			referenceServer{workerCount: 4, meanWork: 0.04, timeout: 0.8}, fourSteps, "timeout = \"800ms\"\n"},
		"short queue": {
			referenceServer{workerCount: 4, meanWork: 0.04, maxInFlight: 14}, fourSteps, "queue.limit = 10\n"},
		"no queue": {
			referenceServer{workerCount: 8, meanWork: 0.08, maxInFlight: 8}, fourSteps, "queue.limit = 0\n"},
		"LIFO": {
			referenceServer{workerCount: 8, meanWork: 0.04, workKind: "lognormal", order: orderLIFO},
			twoLongSteps, `"lifo"`},
		"processor sharing": {
			referenceServer{workerCount: 8, meanWork: 0.04, workKind: "lognormal", order: orderProcessorSharing},
			risingUsers, "Capacity:"},
	} {
		t.Run(name, func(t *testing.T) {
			model := mustFitFiles(t, c.server.runLoadTest(c.profile, 1))
			assert.True(t, model.isCapacityIdentified)
			assert.Equal(t, c.server.workerCount, model.workerCount.value)
			assert.InDelta(t, c.server.roundTrip, model.roundTrip.value, 0.1*c.server.meanWork)
			printedCapacity := requireValidExperiment(t, model).Capacity().Bottleneck().Capacity
			assert.InEpsilon(t, c.server.capacity(), printedCapacity, 0.07)
			assert.Contains(t, model.TOML(), c.expectedText)
		})
	}
}

func TestFitGuessesWorkersWithoutSaturation(t *testing.T) {
	for name, c := range map[string]struct {
		server  referenceServer
		profile loadProfile
	}{
		"light load": {
			referenceServer{workerCount: 40, meanWork: 0.1},
			loadProfile{stepLoads: []float64{0.25}, stepCapacity: 6000, isPoisson: true}},
		"constant load": {
			referenceServer{workerCount: 20, meanWork: 0.1, workKind: "constant", roundTrip: 0.08},
			loadProfile{stepLoads: []float64{0.75}, stepCapacity: 3000}},
		"few users": {
			referenceServer{workerCount: 8, meanWork: 0.05},
			loadProfile{stepLoads: []float64{0.6}, stepCapacity: 3000, isClosedLoop: true}},
		"one stall": {
			referenceServer{workerCount: 400, meanWork: 0.1, stallDuration: 0.3},
			loadProfile{stepLoads: []float64{0.025}, stepCapacity: 100_000}},
	} {
		t.Run(name, func(t *testing.T) {
			model := mustFitFiles(t, c.server.runLoadTest(c.profile, 1))
			requireValidExperiment(t, model)
			assert.False(t, model.isCapacityIdentified)
			assert.Regexp(t, `workers = \d+ # guess`, model.TOML())
			assert.Contains(t, model.workerCount.howToMeasure, "load-test at")
			assert.InEpsilon(t, c.server.meanWork+c.server.roundTrip, model.work.value.mean, 0.07)
		})
	}
}

func TestFitMergesFilesAndRejectsDuplicates(t *testing.T) {
	server := referenceServer{workerCount: 6, meanWork: 0.03, workKind: "constant"}
	lightTest := server.runLoadTest(loadProfile{stepLoads: []float64{0.4}, stepCapacity: 1000}, 1)
	heavyTest := server.runLoadTest(aboveCapacity, 2)
	model := mustFitFiles(t, heavyTest, lightTest)
	assert.Equal(t, 6, model.workerCount.value)
	assert.InEpsilon(t, 200, model.capacity(), 0.01)

	_, err := fitFiles(t, lightTest, lightTest)
	assert.ErrorContains(t, err, "two copies of one test")
}

// The simulation of an alternative order must use the settings that are printed if that order is adopted.
func TestServiceOverridesMatchPrintedExperiment(t *testing.T) {
	server := referenceServer{workerCount: 4, meanWork: 0.04, maxInFlight: 14}
	model := mustFitFiles(t, server.runLoadTest(fourSteps, 1))
	fifoPoint := requireValidExperiment(t, model)
	for _, order := range []serviceOrder{orderLIFO, orderProcessorSharing} {
		actual, err := fifoPoint.With(model.listServiceOverrides(order)...)
		require.NoError(t, err)
		model.order = order
		assert.Equal(t, requireValidExperiment(t, model).Services, actual.Services)
		assert.NotEqual(t, fifoPoint.Services, actual.Services)
	}
}

// computeMMcLatency returns the mean latency of an M/M/c queue, by the Erlang B recursion.
func computeMMcLatency(workerCount int, meanWork, rate float64) float64 {
	offeredLoad := rate * meanWork
	erlangB := 1.0
	for n := 1.0; n <= float64(workerCount); n++ {
		erlangB = offeredLoad * erlangB / (n + offeredLoad*erlangB)
	}
	erlangC := erlangB / (1 - offeredLoad/float64(workerCount)*(1-erlangB))
	return meanWork + erlangC*meanWork/(float64(workerCount)-offeredLoad)
}

// generateDailyCSV returns a dashboard's export for one day of an M/M/c queue, whose load rises to peakUtilization.
func generateDailyCSV(workerCount int, meanWork, peakUtilization float64) []byte {
	const rowCount, intervalSeconds = 288, 300
	content := []byte("Time,req/s,Mean latency (ms)\n")
	for i := range rowCount {
		fractionOfPeak := 0.6 - 0.4*math.Cos(2*math.Pi*float64(i)/rowCount)
		rate := float64(workerCount) / meanWork * peakUtilization * fractionOfPeak
		noise := 1 + 0.04*math.Sin(float64(i*i))
		latencyMs := 1000 * computeMMcLatency(workerCount, meanWork, rate) * noise
		content = fmt.Appendf(content, "%d,%.2f,%.3f\n", 1_700_000_000+intervalSeconds*i, rate, latencyMs)
	}
	return content
}

func TestFitIdentifiesCapacityFromMonitoringOnlyNearSaturation(t *testing.T) {
	const meanWork = 0.02
	for _, workerCount := range []int{2, 12, 100} {
		model := mustFitFiles(t, generateDailyCSV(workerCount, meanWork, 0.99))
		requireValidExperiment(t, model)
		assert.True(t, model.isCapacityIdentified, model.TOML())
		assert.InEpsilon(t, float64(workerCount)/meanWork, model.capacity(), 0.07)
		assert.InEpsilon(t, workerCount, model.workerCount.value, 0.1)

		model = mustFitFiles(t, generateDailyCSV(workerCount, meanWork, 0.6))
		requireValidExperiment(t, model)
		assert.False(t, model.isCapacityIdentified, model.TOML())
		assert.InEpsilon(t, meanWork, model.work.value.mean, 0.1)
	}
}

func TestFitMarksGuessesForSparseData(t *testing.T) {
	const histogram = "x_seconds_bucket{le=\"1\"} 9\nx_seconds_bucket{le=\"+Inf\"} 9\n"
	for content, expectedGuesses := range map[string][]string{
		"latency_ms\n10\n12\n30\n":                   {"rate", "work", "workers"},
		"time_s\n0\n0.5\n0.7\n":                      {"work", "workers"},
		"time_s,latency_ms\n0,5\n":                   {"rate", "work", "workers"},
		"Time,p99\n0,850 ms\n15,1.2 s\n":             {"rate", "work", "workers"},
		"rate,p50_ms,p99_ms\n100,10,50\n200,10,51\n": {"workers"},
		histogram: {"rate", "work", "workers"},
	} {
		model := mustFitFiles(t, []byte(content))
		requireValidExperiment(t, model)
		for _, key := range []string{"rate", "work", "workers"} {
			_, afterKey, _ := strings.Cut(model.TOML(), "\n"+key+" = ")
			value, _, _ := strings.Cut(afterKey, "\n")
			assert.Equal(t, slices.Contains(expectedGuesses, key), strings.HasSuffix(value, "# guess"), "%s of %q", key, content)
		}
	}
}

// FuzzFit checks that any content yields either a valid experiment or a diagnostic that names the file.
func FuzzFit(f *testing.F) {
	f.Add([]byte("time_s,latency_ms,status\n0,5,200\n0.001,9,200\n0.002,1,503\n0.5,900,0\n"))
	f.Add([]byte("rate,mean_ms\n10,5\n50,6\n90,40\n95,400\n"))
	f.Add([]byte("x_bucket{le=\"1\"} 9\nx_bucket{le=\"+Inf\"} 10\nx_sum 7\n"))
	f.Fuzz(func(t *testing.T, content []byte) {
		model, err := fitFiles(t, content)
		if err == nil {
			requireValidExperiment(t, model)
			return
		}
		var diagnostics diag.Diagnostics
		require.ErrorAs(t, err, &diagnostics)
		assert.Equal(t, "file0", diagnostics[0].File, "%v", err)
	})
}
