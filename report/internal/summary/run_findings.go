package summary

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"example.com/qsim/internal/format"
	"example.com/qsim/models/metrics"
	"example.com/qsim/report/internal/labels"
	"example.com/qsim/study/experiment"
	"example.com/qsim/study/outage"
	"example.com/qsim/study/results"
)

// Thresholds for the ratio of goodput to ideal goodput, in the worst window of a variant.
const (
	criticalBelowRatio = 0.5
	warningBelowRatio  = 0.9
	nearIdealRatio     = 0.99
)

// variantDescriber builds the finding for one variant.
type variantDescriber struct {
	runResults *results.Results
	// points are those of the variant, in sweep order, and scores has an entry for each window of each.
	points []*experiment.Point
	scores []results.WindowScore
	worst  results.WindowScore
}

// BuildVariantFindings returns one finding for each variant of runResults, about the point and window at which it does
// worst. Each variant is compared with the baseline at the swept values and window of reference.
func BuildVariantFindings(runResults *results.Results, reference results.WindowScore) []Finding {
	var findings []Finding
	for _, variant := range runResults.Variants {
		points := runResults.VariantPoints(variant)
		scores := runResults.ScoreWindows(points)
		worst := results.FindWorstScore(scores)
		describer := variantDescriber{runResults: runResults, points: points, scores: scores, worst: worst}
		findings = append(findings, describer.buildFinding(reference))
	}
	hideLaterOutages(findings)
	return findings
}

func (d *variantDescriber) buildFinding(reference results.WindowScore) Finding {
	ratio := d.worst.Ratio()
	finding := Finding{
		Subject:  d.worst.Point.Variant,
		Severity: SeverityOK,
		Badge:    fmt.Sprintf("%.0f%% of ideal", 100*ratio),
		Sentence: d.describeGoodput(),
	}

	backlogWarning := d.describeBacklog()
	if backlogWarning != nil && ratio >= warningBelowRatio { // The ratio alone would look healthy.
		finding.Badge = "backlog"
	}
	warnings := slices.Concat(d.describeBimodality(), backlogWarning, d.describeWorstClient())
	switch {
	case ratio < criticalBelowRatio:
		finding.Severity = SeverityCritical
	case ratio < warningBelowRatio || len(warnings) > 0:
		finding.Severity = SeverityWarning
	}

	finding.Details = slices.Concat(warnings, d.describeFailures(), d.describeDifference(reference))
	if first := d.runResults.FirstOutage(d.worst.Point); first != nil {
		interval := DescribeOutageInterval(d.worst.Point, first)
		finding.Outage = append([]string{interval}, DescribeOutage(first.Outage)...)
		finding.Breakdowns = buildBreakdownBars(first.Outage)
	}
	return finding
}

func (d *variantDescriber) describeGoodput() string {
	served := fmt.Sprintf("serves %s/s of an ideal %s/s",
		labels.FormatRate(d.worst.Goodput), labels.FormatRate(d.worst.IdealGoodput))
	switch {
	case len(d.scores) == 1:
		return served + "."
	case d.worst.Ratio() >= nearIdealRatio:
		return "serves close to the ideal goodput throughout."
	}
	return served + " at its worst," + d.formatLocation(d.worst) + "."
}

// describeBimodality returns a warning if some replications collapsed and others did not. It is about the first such
// point, in the window with the most collapses.
func (d *variantDescriber) describeBimodality() []string {
	getMask := func(score results.WindowScore) outage.CollapseMask {
		return d.runResults.CollapseMask(score.Point, score.Window)
	}
	bimodal := slices.DeleteFunc(slices.Clone(d.scores), func(score results.WindowScore) bool {
		return getMask(score) == nil
	})
	if len(bimodal) == 0 {
		return nil
	}
	selected := slices.MaxFunc(bimodal, func(a, b results.WindowScore) int {
		return cmp.Or(
			cmp.Compare(b.PointIndex, a.PointIndex),
			cmp.Compare(getMask(a).CollapsedCount(), getMask(b).CollapsedCount()))
	})
	mask := getMask(selected)
	formatModeGoodput := func(collapsed bool) string {
		estimate := newEstimator(d.runResults, newTotalKey(selected), mask, collapsed)
		return labels.FormatRate(estimate(metrics.Goodput).Mean)
	}
	warning := fmt.Sprintf("Replications are bimodal%s: %s to %s/s, and the others served %s/s. "+
		"Their mean describes neither.",
		d.formatLocation(selected), labels.FormatCollapseCount(mask), formatModeGoodput(true), formatModeGoodput(false))

	pointCount := len(slices.CompactFunc(bimodal, func(a, b results.WindowScore) bool { return a.Point == b.Point }))
	if pointCount > 1 {
		warning += " They are also bimodal at " + format.Plural(pointCount-1, "other point") + "."
	}
	return []string{warning}
}

// describeBacklog returns a warning about the first point that ends with a backlog, if there is one.
func (d *variantDescriber) describeBacklog() []string {
	for _, score := range d.scores {
		estimate := newEstimator(d.runResults, newTotalKey(score), nil, false)
		if score.Window == experiment.AllWindow && estimate.hasBacklog() {
			warning := fmt.Sprintf("A backlog grows%s: %s requests are unfinished at the end, and p99 latency is %s.",
				d.formatLocation(score),
				format.Decimal(estimate(metrics.Unfinished).Mean, 0),
				format.Seconds(estimate(metrics.LatencyP99).Mean, 3))
			return []string{warning}
		}
	}
	return nil
}

// describeWorstClient returns a warning about the client with the lowest success ratio, if that is far below both the
// total's and the worst score. The total can hide the failures of a small client.
func (d *variantDescriber) describeWorstClient() (warnings []string) {
	const minGap = 0.1
	lowestRatio := min(warningBelowRatio, d.worst.Ratio()-minGap)
	for _, score := range d.scores {
		totalRatio := d.getTotalMean(score, metrics.SuccessRatio)
		for _, client := range score.Point.Clients {
			metric := experiment.Metric{Scope: client.Path(), Column: metrics.SuccessRatio}
			clientRatio := d.runResults.EstimateMetric(score.Point, score.Window, metric).Mean
			if clientRatio < lowestRatio && clientRatio < totalRatio-minGap {
				lowestRatio = clientRatio
				warnings = []string{fmt.Sprintf("%s has a lower success ratio than the total: %.0f%%%s.",
					client.Name, 100*clientRatio, d.formatLocation(score))}
			}
		}
	}
	return warnings
}

// describeFailures reports what near-ideal goodput can hide: load above capacity, and degraded responses.
func (d *variantDescriber) describeFailures() (sentences []string) {
	getFailedRatio := func(score results.WindowScore) float64 {
		return 1 - d.getTotalMean(score, metrics.SuccessRatio)
	}
	getDegradedRatio := func(score results.WindowScore) float64 {
		return d.getTotalMean(score, metrics.Degraded) / d.getTotalMean(score, metrics.Succeeded)
	}
	if d.worst.Ratio() >= warningBelowRatio {
		sentences = d.describeMaximum(getFailedRatio, "of its requests still fail")
	}
	return append(sentences, d.describeMaximum(getDegradedRatio, "of its successful responses are degraded")...)
}

// describeMaximum returns a sentence with the maximum of getRatio as a percentage, then predicate, then its location.
// It returns none if the maximum is below minReportedRatio.
func (d *variantDescriber) describeMaximum(getRatio func(results.WindowScore) float64, predicate string) []string {
	highest := slices.MaxFunc(d.scores, func(a, b results.WindowScore) int {
		return cmp.Compare(getRatio(a), getRatio(b))
	})
	if ratio := getRatio(highest); ratio >= minReportedRatio {
		return []string{labels.FormatPercent(ratio) + " " + predicate + d.formatLocation(highest) + "."}
	}
	return nil
}

// describeDifference compares the goodput of the variant with the baseline's, at the swept values and window of
// reference. It returns no sentence if there is nothing to compare.
func (d *variantDescriber) describeDifference(reference results.WindowScore) []string {
	point := d.points[reference.PointIndex]
	if !d.runResults.HasBaselineComparison() || point.Variant == experiment.Baseline {
		return nil
	}
	difference := d.runResults.EstimateDifference(point, reference.Window, labels.TotalMetric(metrics.Goodput))
	if math.IsNaN(difference.Mean) {
		return nil
	}
	condition := "With the same traffic"
	if reference.Point.NominalLoad(reference.Window).Size != point.NominalLoad(reference.Window).Size {
		condition = "With a different load"
	}
	return []string{condition + d.formatLocation(reference) + ", " + describeGoodputDifference(difference) + "."}
}

func describeGoodputDifference(difference results.Estimate) string {
	magnitude := results.Estimate{Mean: math.Abs(difference.Mean), HalfWidth: difference.HalfWidth}
	rate := labels.FormatEstimate(magnitude, metrics.Goodput)
	switch {
	case labels.IsExactlyZero(difference):
		return "its goodput equals the baseline's"
	case labels.IsInconclusive(difference):
		signedRate := labels.FormatDifference(difference, metrics.Goodput)
		signedRate = strings.TrimSuffix(signedRate, " "+labels.NotSignificantMark)
		return "its goodput does not differ significantly from the baseline's (" + signedRate + " requests/s)"
	case difference.Mean < 0:
		return "it serves " + rate + " requests/s fewer than the baseline"
	}
	return "it serves " + rate + " requests/s more than the baseline"
}

// formatLocation returns the swept values and window of score, as in " at load = 2, in window late".
// It omits the values if there is no sweep, and the window if the experiment defines none.
func (d *variantDescriber) formatLocation(score results.WindowScore) string {
	var parts []string
	if settings := labels.SweptSettings(d.runResults.Plan, score.Point); len(settings) > 0 {
		parts = append(parts, " at "+strings.Join(settings, ", "))
	}
	if len(score.Point.Windows()) > 1 {
		parts = append(parts, " in window "+score.Window)
	}
	return strings.Join(parts, ",")
}

// getTotalMean returns the mean of column over all clients, at the point and window of score.
func (d *variantDescriber) getTotalMean(score results.WindowScore, column metrics.Column) float64 {
	return d.runResults.EstimateTotal(score.Point, score.Window, column).Mean
}

// newTotalKey returns the key of the total at the point and window of score.
func newTotalKey(score results.WindowScore) rowKey {
	return rowKey{point: score.Point, window: score.Window, scope: metrics.Scope{Name: metrics.Total}}
}
