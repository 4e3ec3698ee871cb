package main

import (
	"fmt"
	"strings"
)

// scenario is plain.toml with overrides, each in the form that --set takes.
type scenario struct {
	name      string
	overrides []string
}

// newScenario expands each $ in overrides to service.api.
func newScenario(name string, overrides ...string) scenario {
	s := scenario{name: name}
	for _, override := range overrides {
		s.overrides = append(s.overrides, strings.ReplaceAll(override, "$", "service.api"))
	}
	return s
}

// printAttemptCosts prints the CPU time per attempt of each scenario, and its ratio to that of the first scenario
// and to that of storm.toml.
func (h *harness) printAttemptCosts(scenarios []scenario) {
	commands := [][]string{h.newQsimCommand("run", "storm.toml", nil)}
	for _, s := range scenarios {
		commands = append(commands, h.newQsimCommand("run", "plain.toml", s.overrides))
	}
	results := measureBestOf(5, commands...)
	costsNs := make([]float64, len(results))
	for i, result := range results {
		costsNs[i] = float64(result.cpuTime) / countAttempts(commands[i])
	}
	stormCostNs, firstCostNs := costsNs[0], costsNs[1]
	fmt.Printf("%-21s %11s %8s %8s %9s\n", "", "per attempt", "÷ first", "÷ storm", "memory")
	for i, s := range scenarios {
		costNs := costsNs[i+1]
		fmt.Printf("%-22s %7.0f ns %8.2f %8.2f %6.0f MB\n",
			s.name, costNs, costNs/firstCostNs, costNs/stormCostNs, results[i+1].peakMemoryMB)
	}
}

// countAttempts returns the number of attempts at all services in the run of qsimCommand, which has finished.
func countAttempts(qsimCommand []string) float64 {
	requestCount := sumSummaryColumn(qsimCommand, "client", "requests")
	durationSeconds := requestCount / sumSummaryColumn(qsimCommand, "client", "offered")
	return durationSeconds * sumSummaryColumn(qsimCommand, "service", "attempt_rate")
}
