package main

import (
	"fmt"
	"log"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
)

// peer is another simulator, with its own models of both workloads. It prints each result as NAME=VALUE.
type peer struct {
	name string
	// requirements names the software without which setupCommand fails.
	requirements string
	setupCommand []string
	// The command that runs a workload is program, then the name of the workload, then extraArgs.
	program, extraArgs []string
}

func (p peer) command(workload string) []string {
	return slices.Concat(p.program, []string{workload}, p.extraArgs)
}

// listPeers returns every peer. The first is the floor.
func (h *harness) listPeers() []peer {
	floorPath := filepath.Join(h.tempDirectory, "floor")
	akitaPath := filepath.Join(h.tempDirectory, "akita")
	ns3Path := filepath.Join(h.tempDirectory, "ns3")
	newNS3Peer := func(name, scheduler string) peer {
		return peer{
			name:         name,
			requirements: "g++ and Debian's libns3-dev",
			setupCommand: []string{"g++", "-std=c++17", "-O3", "-DNDEBUG", "peers/ns3.cc", "-lns3-core", "-o", ns3Path},
			program:      []string{ns3Path},
			extraArgs:    []string{scheduler},
		}
	}
	return []peer{
		{
			name:         "floor",
			requirements: "Go",
			setupCommand: []string{"go", "build", "-o", floorPath, "./floor"},
			program:      []string{floorPath},
			extraArgs:    []string{"1"},
		},
		newNS3Peer("ns-3, priority queue", "PriorityQueue"),
		newNS3Peer("ns-3, map", "Map"),
		{
			name:         "Akita",
			requirements: "Go",
			setupCommand: []string{"go", "build", "-o", akitaPath, "./peers/akita"},
			program:      []string{akitaPath},
		},
		{
			name:         "SimPy, callbacks",
			requirements: "python3 with simpy",
			setupCommand: []string{"python3", "-c", "import simpy"},
			program:      []string{"python3", "peers/simpy_callbacks.py"},
		},
	}
}

// setUpPeers returns the peers whose setupCommand succeeds, and prints the requirements of the others.
func (h *harness) setUpPeers() (available []peer) {
	for _, p := range h.listPeers() {
		if _, err := measureCommand(p.setupCommand...); err != nil {
			fmt.Printf("Skipped %s, which requires %s.\n", p.name, p.requirements)
			continue
		}
		available = append(available, p)
	}
	return available
}

// printPeersTable prints the CPU time of qsim and of each peer on both workloads.
func (h *harness) printPeersTable() {
	const floorIndex = 1 // qsim is at index 0.
	peers := h.setUpPeers()
	var resultsByWorkload [][]measurement
	for _, workload := range []string{"storm", "mm1"} {
		qsimCommand := h.newQsimCommand("run", workload+".toml", nil)
		mustMeasureCommand(qsimCommand...)
		commands := [][]string{qsimCommand}
		for _, p := range peers {
			commands = append(commands, p.command(workload))
			checkAgreement(workload, qsimCommand, p)
		}
		resultsByWorkload = append(resultsByWorkload, measureBestOf(11, commands...))
	}
	fmt.Printf("All simulators agree on both workloads.\n\n%-22s %19s %19s\n", "CPU time, and ÷ floor", "storm", "mm1")
	for i, p := range append([]peer{{name: "qsim"}}, peers...) {
		fmt.Printf("%-22s", p.name)
		for _, results := range resultsByWorkload {
			cpuTime := results[i].cpuTime
			fmt.Printf(" %9d ms %6.2f", cpuTime.Milliseconds(), cpuTime.Seconds()/results[floorIndex].cpuTime.Seconds())
		}
		fmt.Println()
	}
	fmt.Printf("%-22s %19.1f %19.1f  quoted, not run here\n", "Cimba 3.0, tuned", 3.0, 1.7)
}

// checkAgreement runs workload on p, and panics if a result differs from that of qsimCommand, which has already run.
// Each relative tolerance is about five standard deviations of the difference between two seeds.
func checkAgreement(workload string, qsimCommand []string, p peer) {
	const stormDurationSeconds, meanServiceTimeSeconds = 60, 0.010
	output := mustMeasureCommand(p.command(workload)...).output
	checkResult := func(name string, expected, tolerance float64) {
		actual := parseResult(output, name)
		agrees := math.Abs(actual/expected-1) <= tolerance // NaN does not agree.
		if !agrees {
			log.Panicf("%s reports %s=%v on %s, but qsim reports %v", p.name, name, actual, workload, expected)
		}
	}
	if workload == "mm1" {
		checkResult("mean", sumSummaryColumn(qsimCommand, "client", "latency_mean_s")/meanServiceTimeSeconds, 0.15)
		return
	}
	checkResult("attempts", stormDurationSeconds*sumSummaryColumn(qsimCommand, "client", "attempt_rate"), 0.01)
	checkResult("ok", sumSummaryColumn(qsimCommand, "client", "succeeded"), 0.03)
}

// parseResult returns the number that follows "name=" in output, or NaN if there is none.
func parseResult(output, name string) float64 {
	match := regexp.MustCompile(`\b` + name + `=([\d.]+)`).FindStringSubmatch(output)
	if match == nil {
		return math.NaN()
	}
	value, _ := strconv.ParseFloat(match[1], 64) // The pattern matches only numbers.
	return value
}
