package main

import (
	"bytes"
	"encoding/csv"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// newQsimCommand returns the arguments that run a subcommand of qsim on experiment, with a --set for each override.
// The last argument is a new output directory.
func (h *harness) newQsimCommand(subcommand, experiment string, overrides []string, flags ...string) []string {
	args := append([]string{h.qsimPath, subcommand, experiment, "--quiet"}, flags...)
	for _, override := range overrides {
		args = append(args, "--set", override)
	}
	outputDirectory, err := os.MkdirTemp(h.tempDirectory, "out-")
	if err != nil {
		log.Panic(err)
	}
	return append(args, "--out", outputDirectory)
}

// sumSummaryColumn sums column over the scopes of scopeKind, "client" or "service", in the summary.csv that
// qsimCommand has written. It excludes the scopes of downstream calls.
func sumSummaryColumn(qsimCommand []string, scopeKind, column string) (sum float64) {
	outputDirectory := qsimCommand[len(qsimCommand)-1]
	content, err := os.ReadFile(filepath.Join(outputDirectory, "summary.csv"))
	if err != nil {
		log.Panic(err)
	}
	rows, err := csv.NewReader(bytes.NewReader(content)).ReadAll()
	if err != nil {
		log.Panic(err)
	}
	scopeIndex := slices.Index(rows[0], "scope")
	columnIndex := slices.Index(rows[0], column)
	for _, row := range rows[1:] {
		scope := row[scopeIndex]
		if strings.HasPrefix(scope, scopeKind+".") && !strings.Contains(scope, ".call.") {
			value, _ := strconv.ParseFloat(row[columnIndex], 64) // An empty cell counts as 0.
			sum += value
		}
	}
	return sum
}
