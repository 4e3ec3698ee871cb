package main

import (
	"fmt"
	"strconv"
)

// printCommandsTable prints the wall time of typical commands.
func (h *harness) printCommandsTable() {
	h.printParallelSpeedup()
	for _, resolution := range []string{"1s", "false"} {
		h.printMarginalRunCost(resolution)
	}

	smallOverrides := []string{"load=0.01", "service.api.workers=1", "check=false"}
	small := measureBestOf(11, h.newQsimCommand("run", "retry-storm", smallOverrides))[0]
	fmt.Printf("small experiment, including figures and pages: %d ms\n", small.wallTime.Milliseconds())

	for _, experiment := range []string{"retry-storm", "9k-vs-1k", "checkout"} {
		cliff := mustMeasureCommand(h.newQsimCommand("cliff", experiment, nil, "--jobs", "2")...)
		fmt.Printf("cliff %s: %.1f s\n", experiment, cliff.wallTime.Seconds())
	}
}

func (h *harness) printParallelSpeedup() {
	sweep := []string{"sweep.load={from=0.5, to=1.5, step=0.05}"}
	results := measureBestOf(3,
		h.newQsimCommand("run", "plain.toml", sweep, "--jobs", "1"),
		h.newQsimCommand("run", "plain.toml", sweep, "--jobs", "2"))
	serial, parallel := results[0], results[1]
	fmt.Printf("speedup of a sweep on two cores: %.2f\n", serial.wallTime.Seconds()/parallel.wallTime.Seconds())
}

// printMarginalRunCost prints the cost of one additional run of 10 requests, from the difference between two sweeps.
func (h *harness) printMarginalRunCost(resolution string) {
	const smallRunCount, largeRunCount, replicationCount = 1000, 5000, 5
	newSweepCommand := func(runCount int) []string {
		overrides := []string{
			"duration=1s",
			"client.web.rate=10",
			"resolution=" + resolution,
			"replications=" + strconv.Itoa(replicationCount),
			fmt.Sprintf("sweep.seed={from=1, step=1, to=%d}", runCount/replicationCount),
		}
		return h.newQsimCommand("run", "plain.toml", overrides, "--jobs", "1", "--formats", "csv")
	}
	results := measureBestOf(3, newSweepCommand(smallRunCount), newSweepCommand(largeRunCount))
	small, large := results[0], results[1]
	msPerRun := 1e3 * (large.wallTime - small.wallTime).Seconds() / (largeRunCount - smallRunCount)
	fmt.Printf("marginal cost of a small run, with resolution = %s: %.3f ms; %.0f MB for %d runs and %.0f MB for %d\n",
		resolution, msPerRun, small.peakMemoryMB, smallRunCount, large.peakMemoryMB, largeRunCount)
}
