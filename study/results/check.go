package results

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"example.com/qsim/internal/format"
	"example.com/qsim/models/metrics"
	"example.com/qsim/study/experiment"
)

// Status is the outcome of a check.
type Status uint8

const (
	// Passed means that the assertion holds at every point of the check.
	Passed Status = iota
	// Failed means that the assertion is false, or that a value has no data.
	Failed
	// Skipped means that overrides or the selection of variants removed something that the check needs.
	Skipped
)

// String returns "pass", "FAIL" or "skip".
func (s Status) String() string {
	return [...]string{Passed: "pass", Failed: "FAIL", Skipped: "skip"}[s]
}

// CheckResult is the outcome of one check.
type CheckResult struct {
	CheckName string
	Status    Status
	// Detail gives the value and location of the worst observation, or the reason for skipping the check.
	Detail string
}

// EvaluateChecks sets r.CheckResults. All runs of the plan must have been added.
func (r *Results) EvaluateChecks() {
	r.CheckResults = nil
	for _, check := range r.Checks {
		r.CheckResults = append(r.CheckResults, r.EvaluateCheck(check))
	}
}

// EvaluateCheck evaluates check, which need not be one of the plan's. The runs of its Points must have been added.
func (r *Results) EvaluateCheck(check *experiment.Check) CheckResult {
	result := CheckResult{CheckName: check.Name}
	if check.SkipReason != "" {
		result.Status = Skipped
		result.Detail = check.SkipReason
		return result
	}
	var observations []observation
	for _, target := range check.Targets {
		observations = append(observations, r.observeTarget(check, target)...)
	}
	var passed bool
	if i := slices.IndexFunc(observations, observation.isMissing); i >= 0 {
		result.Detail = describeSubject(check) + " has no data " + observations[i].describeLocation(check)
	} else if check.Kind == experiment.Monotonic {
		passed, result.Detail = evaluateMonotonic(check, observations)
	} else {
		passed, result.Detail = evaluateBounds(check, observations)
	}
	if !passed {
		result.Status = Failed
	}
	return result
}

// LacksRequests reports whether check has no data at some point where a replication had no request in its window.
// Such a check fails for lack of load, and not because of how the system behaved.
func (r *Results) LacksRequests(check *experiment.Check) bool {
	requests := experiment.Metric{Scope: metrics.Total, Column: metrics.Requests}
	return slices.ContainsFunc(check.Targets, func(target experiment.CheckTarget) bool {
		return slices.ContainsFunc(r.observeTarget(check, target), observation.isMissing) &&
			slices.Contains(r.Values(target.Point, check.Window, requests), 0)
	})
}

// observation is one value that a check tests.
type observation struct {
	point       *experiment.Point
	replication int // from 1, or 0 for the mean over replications
	value       float64
}

func (o observation) isMissing() bool { return math.IsNaN(o.value) }

// describeLocation returns the point, window and replication of o, in parentheses.
func (o observation) describeLocation(check *experiment.Check) string {
	location := o.point.String() + ", window " + check.Window
	if o.replication > 0 {
		location += ", replication " + strconv.Itoa(o.replication)
	}
	return "(" + location + ")"
}

// observeTarget returns the observations of check at target: one per replication, or only their mean.
func (r *Results) observeTarget(check *experiment.Check, target experiment.CheckTarget) []observation {
	readValues := func(point *experiment.Point, window string, metric experiment.Metric) []float64 {
		values := r.Values(point, window, metric)
		if check.EachReplication {
			return values
		}
		// One missing value makes the mean NaN, because the mean of the others would be biased toward passing.
		return []float64{computeMean(values)}
	}
	values := readValues(target.Point, check.Window, check.Metric)
	if reference := check.RelativeTo; reference != nil {
		divisors := readValues(target.ReferencePoint, reference.Window, reference.Metric)
		for i := range values {
			if i < len(divisors) {
				values[i] /= divisors[i]
			} else {
				values[i] = math.NaN()
			}
		}
	}
	observations := make([]observation, len(values))
	for i, value := range values {
		observations[i] = observation{point: target.Point, value: value}
		if check.EachReplication {
			observations[i].replication = i + 1
		}
	}
	return observations
}

// describeSubject names the value that check tests, as in "total.goodput ÷ that of baseline".
func describeSubject(check *experiment.Check) string {
	reference := check.RelativeTo
	if reference == nil {
		return check.Metric.String()
	}
	divisor := "that"
	if reference.Metric != check.Metric {
		divisor = reference.Metric.String()
	}
	if reference.Variant != "" {
		divisor += " of " + reference.Variant
	}
	if reference.Window != check.Window {
		divisor += " in window " + reference.Window
	}
	return check.Metric.String() + " ÷ " + divisor
}

// maxBoundDigits is the number of significant digits to which a value is compared with a bound, and printed.
const maxBoundDigits = 12

// evaluateBounds tests observations, none of which is missing, and describes the one with the least margin.
func evaluateBounds(check *experiment.Check, observations []observation) (passed bool, detail string) {
	worst := slices.MinFunc(observations, func(a, b observation) int {
		return cmp.Compare(computeMargin(check, a.value), computeMargin(check, b.value))
	})
	margin := computeMargin(check, worst.value)
	minText := format.Number(check.Min, maxBoundDigits)
	maxText := format.Number(check.Max, maxBoundDigits)
	var comparison string
	switch {
	case margin < 0 && worst.value < check.Min:
		comparison = "under the minimum of " + minText
	case margin < 0:
		comparison = "over the maximum of " + maxText
	case math.IsInf(check.Max, 1):
		comparison = "at least " + minText
	case math.IsInf(check.Min, -1):
		comparison = "at most " + maxText
	default:
		comparison = "within " + minText + " to " + maxText
	}
	// Add digits until a value that is near a bound does not print as that bound.
	digits := 4
	printsAs := func(bound float64) bool { return format.Number(bound, digits) == format.Number(worst.value, digits) }
	for digits < maxBoundDigits && margin != 0 && (printsAs(check.Min) || printsAs(check.Max)) {
		digits++
	}
	detail = fmt.Sprintf("%s = %s, %s %s",
		describeSubject(check), format.Number(worst.value, digits), comparison, worst.describeLocation(check))
	return margin >= 0, detail
}

// computeMargin returns the distance from value to the nearer bound of check. It is negative outside the bounds,
// and zero if the distance is within rounding error.
func computeMargin(check *experiment.Check, value float64) float64 {
	const relativeTolerance = 1e-12
	value = min(value, math.MaxFloat64) // An infinite quotient would give Inf - Inf.
	if margin := min(value-check.Min, check.Max-value); math.Abs(margin) > relativeTolerance*math.Abs(value) {
		return margin
	}
	return 0
}

// evaluateMonotonic tests observations, none of which is missing, and describes the largest decrease from a peak.
// It sorts observations along the check's axis.
func evaluateMonotonic(check *experiment.Check, observations []observation) (passed bool, detail string) {
	slices.SortStableFunc(observations, func(a, b observation) int {
		return a.point.Values[check.AxisIndex].Compare(b.point.Values[check.AxisIndex])
	})
	peakByCurve := map[string]float64{}
	var worst observation
	var worstDecrease, worstPeak float64
	for _, current := range observations {
		curve := current.curveKey(check.AxisIndex)
		peak := max(peakByCurve[curve], current.value)
		peakByCurve[curve] = peak
		if decrease := 1 - current.value/peak; decrease > worstDecrease {
			worst = current
			worstDecrease = decrease
			worstPeak = peak
		}
	}
	if worstDecrease == 0 {
		return true, fmt.Sprintf("%s never falls as %s rises", describeSubject(check), check.Over)
	}
	detail = fmt.Sprintf("%s falls %s%% from its peak of %s, with a tolerance of %s%% %s",
		describeSubject(check), format.Number(100*worstDecrease, 3), format.Number(worstPeak, 4),
		format.Number(100*check.Tolerance, 6), worst.describeLocation(check))
	return worst.value >= worstPeak*(1-check.Tolerance), detail
}

// curveKey is equal for observations that differ only in their value on the axis at axisIndex.
func (o observation) curveKey(axisIndex int) string {
	parts := []string{o.point.Variant, strconv.Itoa(o.replication)}
	for i, value := range o.point.Values {
		if i != axisIndex {
			parts = append(parts, value.Cell)
		}
	}
	return strings.Join(parts, "\n")
}
