package chart

import (
	"math"
	"slices"
)

// An axis can be logarithmic only if the ratio of its highest value to its lowest reaches these thresholds.
const (
	minVerticalLogRatio   = 50 // beyond this, a linear scale hides the low values
	minHorizontalLogRatio = 16
)

// Range is the extent of a scale.
type Range struct {
	Low, High float64
	IsLog     bool
}

// MinMax returns the lowest and the highest finite value in series, including their bands. A band that is not
// negative lowers the minimum to no less than half the lowest Y, because a band that reached 0 would rule out a
// logarithmic scale. If there is no finite value, it returns +Inf and −Inf.
func MinMax(series []Series) []float64 {
	minY, minBand := math.Inf(1), math.Inf(1)
	maxValue := math.Inf(-1)
	for _, s := range series {
		for i, y := range s.Y {
			if !isFinite(y) {
				continue
			}
			minY = min(minY, y)
			maxValue = max(maxValue, y)
			if s.Low != nil && isFinite(s.Low[i]) && isFinite(s.High[i]) {
				minBand = min(minBand, s.Low[i])
				maxValue = max(maxValue, s.High[i])
			}
		}
	}
	if minBand >= 0 {
		minBand = max(minBand, minY/2)
	}
	return []float64{min(minY, minBand), maxValue}
}

// VerticalRange returns the range that shows values on a vertical axis. A linear range always includes 0.
func (a Axis) VerticalRange(values []float64) Range {
	r := a.boundValues(values)
	r.IsLog = a.AllowLog && r.Low > 0 && r.High > minVerticalLogRatio*r.Low
	if !r.IsLog {
		r.Low = min(r.Low, 0)
		r.High = max(r.High, 0)
	}
	if a.Unit == Ratio || r.High == r.Low {
		r.High = max(r.High, 1)
	}
	return r
}

// HorizontalRange returns the range that shows values on a horizontal axis. The range is logarithmic if that spaces the
// values more evenly. A linear range includes 0 unless the lowest value is at least half the highest.
func (a Axis) HorizontalRange(values []float64) Range {
	switch {
	case a.Categories != nil:
		return Range{Low: -0.5, High: float64(len(a.Categories)) - 0.5}
	case a.End > 0:
		return Range{Low: a.Start, High: a.End}
	}
	r := a.boundValues(values)
	if a.AllowLog && r.Low > 0 && r.High >= minHorizontalLogRatio*r.Low && isLogSpaced(values, r) {
		r.IsLog = true
		return r
	}
	if r.Low < r.High/2 || r.Low == r.High {
		r.Low = min(r.Low, 0)
	}
	if r.Low == r.High {
		r.High = 1
	}
	return r
}

// isLogSpaced reports whether the median of the distinct values is nearer, by ratio, to the geometric mean of the
// ends of r than to their arithmetic mean.
func isLogSpaced(values []float64, r Range) bool {
	distinct := slices.Compact(slices.Sorted(slices.Values(values)))
	median := distinct[(len(distinct)-1)/2]
	return median*median < math.Sqrt(r.Low*r.High)*(r.Low+r.High)/2
}

// boundValues returns the smallest range that contains the finite elements of values and a.IncludeValues.
func (a Axis) boundValues(values []float64) Range {
	values = slices.DeleteFunc(slices.Concat(values, a.IncludeValues), func(v float64) bool { return !isFinite(v) })
	if len(values) == 0 {
		return Range{}
	}
	return Range{Low: slices.Min(values), High: slices.Max(values)}
}

func isFinite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }
