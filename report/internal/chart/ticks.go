package chart

import (
	"math"
	"slices"

	"gonum.org/v1/plot"

	"example.com/qsim/internal/format"
)

const (
	maxCategoryTicks = 24
	tickDigits       = 4 // significant digits of a tick label
)

// addCategoryTicks labels every category, or every nth if there are more than maxCategoryTicks.
func (s *scale) addCategoryTicks() {
	stride := (len(s.Categories) + maxCategoryTicks - 1) / maxCategoryTicks
	for i := 0; i < len(s.Categories); i += stride {
		s.ticks = append(s.ticks, plot.Tick{Value: float64(i), Label: s.Categories[i]})
	}
}

// addLogTicks adds ticks at 1, 2 and 5 times each power of ten if that gives at most intervalCount intervals.
// Otherwise it adds them at every power of ten, or at every nth.
func (s *scale) addLogTicks(intervalCount int) {
	values := s.listLogTicks(1, 2, 5)
	if len(values) > intervalCount+1 {
		values = s.listLogTicks(1)
	}
	s.Low = min(s.Low, values[0])
	s.High = max(s.High, values[len(values)-1])
	stride := (len(values) + intervalCount - 2) / intervalCount
	for i := 0; i < len(values); i += stride {
		s.ticks = append(s.ticks, plot.Tick{Value: values[i], Label: s.formatLogTick(values[i])})
	}
}

// listLogTicks returns the products of multipliers and powers of ten, from just below s.Low to just above s.High.
// For times, the decades after 10 s start at 1 min, 10 min, 1 h, 10 h and so on.
func (s *scale) listLogTicks(multipliers ...float64) []float64 {
	var values []float64
	for power := math.Floor(math.Log10(s.Low)) - 1; power <= math.Ceil(math.Log10(s.High))+1; power++ {
		decade := math.Pow(10, power)
		switch {
		case s.Unit == Seconds && power >= 4:
			decade *= 0.36
		case s.Unit == Seconds && power >= 2:
			decade *= 0.6
		}
		for _, multiplier := range multipliers {
			// 50 s is too close to 1 min, and 50 min to 1 h.
			isNearNextDecade := s.Unit == Seconds && multiplier == 5 && (power == 1 || power == 3)
			if !isNearNextDecade {
				values = append(values, multiplier*decade)
			}
		}
	}
	const tolerance = 1.02 // A value that is within 2% of a tick does not add another tick.
	first := slices.IndexFunc(values, func(value float64) bool { return value > s.Low*tolerance }) - 1
	last := slices.IndexFunc(values, func(value float64) bool { return value*tolerance >= s.High })
	return values[first : max(first+1, last)+1]
}

// addLinearTicks adds evenly spaced ticks. It extends the range to a multiple of their spacing, unless the axis has
// a fixed End.
func (s *scale) addLinearTicks(intervalCount int) {
	if s.Unit == Ratio {
		intervalCount = min(intervalCount, 4)
	}
	unitSuffix, unitSize := "", 1.0
	if s.Unit == Seconds {
		unitName, unitsPerSecond := format.TimeUnit(max(s.High, -s.Low))
		unitSuffix = " " + unitName
		unitSize = 1 / unitsPerSecond
	}

	// The ticks need cover only this fraction of the range, so that noise just above a round number does not add
	// an entire step.
	const minCoverage = 0.97
	step := roundStepUp(minCoverage * (s.High - s.Low) / unitSize / float64(intervalCount))
	if s.Unit == Integer {
		step = max(1, math.Floor(step))
	}
	step *= unitSize
	if s.End == 0 {
		tolerance := (1 - minCoverage) * (s.High - s.Low)
		s.Low = min(s.Low, step*math.Floor((s.Low+tolerance)/step))
		s.High = max(s.High, step*math.Ceil((s.High-tolerance)/step))
	}

	const epsilon = 1e-9
	firstMultiple := math.Ceil(s.Low/step - epsilon)
	for i := 0; i <= 2*intervalCount && (firstMultiple+float64(i))*step <= s.High+epsilon*step; i++ {
		multiple := firstMultiple + float64(i)
		// Ticks that are many steps from 0 need more digits to have distinct labels.
		digitCount := tickDigits + int(math.Log10(max(1, math.Abs(multiple))))
		s.ticks = append(s.ticks, plot.Tick{
			Value: s.clamp(multiple * step),
			Label: s.formatTick(multiple*step/unitSize, digitCount, unitSuffix),
		})
	}
}

// roundStepUp returns the smallest product of 1, 2, 2.5 or 5 and a power of ten that is at least minStep.
func roundStepUp(minStep float64) float64 {
	step := math.Pow(10, math.Floor(math.Log10(minStep)))
	for _, factor := range []float64{2, 1.25, 2, 2} {
		if step < minStep {
			step *= factor
		}
	}
	return step
}

func (s *scale) formatTick(value float64, digitCount int, unitSuffix string) string {
	switch {
	case s.Unit == Ratio:
		return format.Number(math.Abs(100*value), digitCount) + "%"
	case value == 0:
		return "0"
	case s.Unit == RatioDifference:
		value *= 100
	}
	return format.Number(value, digitCount) + unitSuffix
}

// formatLogTick formats a tick of a logarithmic scale, on which each time has its own unit.
func (s *scale) formatLogTick(value float64) string {
	switch {
	case s.Unit != Seconds:
		return s.formatTick(value, tickDigits, "")
	case value > 3599:
		return s.formatTick(value/3600, tickDigits, " h")
	case value > 59:
		return s.formatTick(value/60, tickDigits, " min")
	}
	return format.Seconds(value, tickDigits)
}
