package summary

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"example.com/qsim/report/internal/labels"
	"example.com/qsim/study/agreement"
	"example.com/qsim/study/experiment"
	"example.com/qsim/study/results"
)

// DescribeLiveMethod says how the live runs of plan are made. loadGenerator is the name of the external program
// that sends the load, or "" if qsim does.
func DescribeLiveMethod(plan *experiment.Plan, protocol, loadGenerator string) string {
	setup := "Live " + protocol + " servers on loopback"
	if loadGenerator != "" {
		setup += ", with load from " + loadGenerator
	}
	return setup + ". " + labels.ReplicationNote(plan, "simulated and live runs use the same seeds.")
}

// BuildLiveTable returns a row for each point, window and client of live, with the simulated and live value of each
// compared column, their gap, and the worst of their verdicts.
func BuildLiveTable(live *agreement.LiveResults) Table {
	keyHeader := append(pointHeader(live.Axes), "window", "client", "verdict")
	table := Table{
		TextColumnCount: len(keyHeader),
		Header:          append(keyHeader, "goodput/s", "gap", "p50", "gap", "p99", "gap"),
	}
	compareAgreement := func(a, b agreement.Comparison) int { return cmp.Compare(a.Status, b.Status) }
	for comparisons := range slices.Chunk(live.Comparisons, len(agreement.ComparedColumns)) {
		worst := slices.MaxFunc(comparisons, compareAgreement)
		row := []string{worst.Point.Variant}
		for _, value := range worst.Point.Values {
			row = append(row, labels.FormatValue(value))
		}
		row = append(row, worst.Window, labels.FormatScope(worst.Scope), worst.Status.String())
		for _, comparison := range comparisons {
			simulatedCell := labels.FormatMean(results.Estimate{Mean: comparison.Simulated}, comparison.Column)
			liveCell := labels.FormatMean(results.Estimate{Mean: comparison.Live}, comparison.Column)
			row = append(row, simulatedCell+" → "+liveCell, formatGap(comparison.RelativeError))
		}
		table.Rows = append(table.Rows, row)
	}
	return table
}

func formatGap(gap float64) string {
	if math.IsNaN(gap) || math.IsInf(gap, 0) {
		return labels.NoData
	}
	return fmt.Sprintf("%+.1f%%", 100*gap)
}
