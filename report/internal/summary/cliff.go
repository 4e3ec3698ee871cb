package summary

import (
	"fmt"
	"math"
	"slices"

	"example.com/qsim/internal/config"
	"example.com/qsim/internal/format"
	"example.com/qsim/models/metrics"
	"example.com/qsim/report/internal/labels"
	"example.com/qsim/study/cliff"
)

var behaviorSeverities = map[cliff.Behavior]Severity{
	cliff.Graceful:  SeverityOK,
	cliff.Degrades:  SeverityWarning,
	cliff.Backlogs:  SeverityCritical,
	cliff.Collapses: SeverityCritical,
}

// BuildCliffFindings returns one finding for each variant of cliffs.
func BuildCliffFindings(cliffs *cliff.Results) []Finding {
	var findings []Finding
	for _, result := range cliffs.Cliffs {
		finding := Finding{
			Subject:               result.Point.Variant,
			Severity:              behaviorSeverities[result.Behavior],
			Badge:                 result.Behavior.String(),
			Sentence:              DescribeCliff(result, cliffs.Event),
			SentenceIncludesBadge: true,
			Details:               slices.Concat(describeHeadroom(result), ListCliffNotes(result)),
		}
		if result.Outage != nil {
			finding.Outage = DescribeOutage(result.Outage)
			finding.Breakdowns = buildBreakdownBars(result.Outage)
		}
		findings = append(findings, finding)
	}
	hideLaterOutages(findings)
	return findings
}

// DescribeCliff returns the verdict of result, as the rest of a sentence that starts with the name of its variant.
// event is the name of the trigger, or "" for a load spike.
func DescribeCliff(result *cliff.Cliff, event string) string {
	scopePrefix := ""
	if result.Scope != metrics.Total {
		scopePrefix = "(for " + labels.FormatScope(result.Scope) + ") "
	}
	if result.Behavior == cliff.Collapses && result.Collapse.Low == 0 {
		lowestLoad := labels.FormatLoad(result.Unit, result.Collapse.Value)
		return scopePrefix + "collapses at every load tried, down to " + lowestLoad + "."
	}
	return scopePrefix + describeRisingLoad(result) + describeRecovery(result, event) + "."
}

// describeRisingLoad says what happens to goodput as load rises.
func describeRisingLoad(result *cliff.Cliff) string {
	peakGoodput := formatGoodput(result.PeakGoodput)
	highestLoad := result.Rising[len(result.Rising)-1].Load
	switch {
	case result.Behavior == cliff.Collapses:
		return "collapses at " + labels.FormatLoad(result.Unit, result.Collapse.Value)
	case result.Behavior == cliff.Backlogs:
		return fmt.Sprintf("backlogs: goodput holds at %s only because callers wait %s",
			peakGoodput, labels.DescribeWaitLimit(result))
	case result.Behavior == cliff.Degrades:
		goodput, load := findLowestGoodputAfterPeak(result)
		return fmt.Sprintf("degrades: goodput peaks at %s, and falls to %s at %s",
			peakGoodput, formatGoodput(goodput), labels.FormatLoad(result.Unit, load))
	case result.PeakLoad == highestLoad:
		return fmt.Sprintf("is graceful as far as it was tried: goodput is %s, and still rising, at %s",
			peakGoodput, labels.FormatLoad(result.Unit, highestLoad))
	}
	return fmt.Sprintf("is graceful: goodput holds near its peak of %s up to %s",
		peakGoodput, labels.FormatLoad(result.Unit, highestLoad))
}

func findLowestGoodputAfterPeak(result *cliff.Cliff) (goodput, load float64) {
	goodput = math.Inf(1)
	load = result.Rising[len(result.Rising)-1].Load
	for _, trial := range result.Rising {
		if trial.Load > result.PeakLoad && trial.MedianGoodput() < goodput {
			goodput = trial.MedianGoodput()
			load = trial.Load
		}
	}
	return goodput, load
}

// describeRecovery returns a clause, starting with a semicolon, about the recovery load. It is "" if none was found.
func describeRecovery(result *cliff.Cliff, event string) string {
	recovery := result.Recovery
	if recovery == nil {
		return ""
	}
	prefix := "; once down, it "
	if event != "" {
		prefix = "; after " + event + ", it "
	}
	recoveryLoad := labels.FormatLoad(result.Unit, recovery.Value)
	switch {
	case recovery.Value == 0:
		return prefix + "stays down even at " + labels.FormatLoad(result.Unit, recovery.High)
	case result.HasHysteresis():
		return prefix + "recovers only under " + recoveryLoad
	}
	for _, trial := range result.Falling {
		isWellBelowRecovery := trial.Load < 0.8*recovery.Value
		isMajorityCollapsed := len(trial.Collapsed) > len(trial.Healthy)+len(trial.Draining)
		if isWellBelowRecovery && isMajorityCollapsed {
			trialLoad := labels.FormatLoad(result.Unit, trial.Load)
			return prefix + "recovers at " + recoveryLoad + ", though it stayed down at " + trialLoad
		}
	}
	return prefix + "recovers at any load up to " + recoveryLoad
}

// ListCliffNotes returns a sentence if the horizon of result was extended, and one for each scope that collapses
// at a clearly lower load than the scope of the verdict.
func ListCliffNotes(result *cliff.Cliff) (sentences []string) {
	if result.Horizon > result.Point.Duration {
		note := fmt.Sprintf("The horizon is %s, because duration (%s) is too short for the timeouts.",
			config.FormatDuration(result.Horizon), config.FormatDuration(result.Point.Duration))
		sentences = append(sentences, note)
	}
	if result.Collapse == nil {
		return sentences
	}
	for _, other := range result.Scopes {
		if other != result.ScopeResult && other.Collapse != nil && other.Collapse.High < result.Collapse.Low {
			sentences = append(sentences, fmt.Sprintf("%s collapses at a lower load, %s.",
				labels.FormatScope(other.Scope), labels.FormatLoad(result.Unit, other.Collapse.Value)))
		}
	}
	return sentences
}

// describeHeadroom compares the configured load with the collapse and recovery loads.
// It returns no sentence if result has no collapse load.
func describeHeadroom(result *cliff.Cliff) []string {
	if result.Collapse == nil {
		return nil
	}
	subject := "The configured load of " + labels.FormatLoad(result.Unit, result.ConfiguredLoad)
	if result.ConfiguredLoad >= result.Collapse.Value {
		return []string{subject + " is already past the cliff."}
	}
	headroom := result.Collapse.Value/result.ConfiguredLoad - 1
	sentence := subject + " can rise " + labels.FormatPercent(headroom) + " before the cliff"
	if result.HasHysteresis() && result.ConfiguredLoad > result.Recovery.Value {
		sentence += ", but exceeds the recovery load"
	}
	return []string{sentence + "."}
}

// BuildCliffTable returns the verdict, peak goodput, collapse load and recovery load of each variant.
func BuildCliffTable(cliffs *cliff.Results) Table {
	table := Table{
		Title:           "Loads",
		TextColumnCount: 3,
		Header:          []string{"variant", "verdict", "scope", "peak goodput", "collapses at", "recovers under"},
	}
	for _, result := range cliffs.Cliffs {
		table.Rows = append(table.Rows, []string{
			result.Point.Variant, result.Behavior.String(), result.Scope, formatGoodput(result.PeakGoodput),
			formatThreshold(result.Unit, result.Collapse), formatThreshold(result.Unit, result.Recovery),
		})
	}
	return table
}

// DescribeCliffMethod says how the loads in the table of BuildCliffTable were found.
func DescribeCliffMethod(cliffs *cliff.Results) string {
	runCount := 0
	for _, result := range cliffs.Cliffs {
		runCount += result.RunCount
	}
	return fmt.Sprintf("Based on %s, with a horizon of %s. "+
		"A run has collapsed if its goodput in the last quarter is below half of its load, "+
		"or half of the peak goodput if that is lower. "+
		"Each threshold is the load at which half of the replications change outcome; "+
		"in parentheses are the nearest loads at which all had the same outcome.",
		format.Plural(runCount, "run"), config.FormatDuration(cliffs.Cliffs[0].Horizon))
}

func formatGoodput(goodput float64) string {
	return labels.FormatLoad(cliff.RequestsPerSecond, goodput)
}

func formatThreshold(unit cliff.LoadUnit, threshold *cliff.Threshold) string {
	if threshold == nil {
		return "–"
	}
	return fmt.Sprintf("%s (%s–%s)",
		labels.FormatLoad(unit, threshold.Value), format.Number(threshold.Low, 3), format.Number(threshold.High, 3))
}
