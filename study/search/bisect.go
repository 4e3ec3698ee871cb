package search

import (
	"context"
	"math"
	"slices"
	"strconv"

	"example.com/qsim/internal/format"
	"example.com/qsim/study/experiment"
	"example.com/qsim/study/results"
	"example.com/qsim/study/runner"
)

const (
	// scanStepCount is the number of equal steps in which the range is scanned before any bisection.
	scanStepCount = 16
	// Bisection stops when the two sides of a boundary differ by boundaryTolerance of the lower one or, for a value
	// that is not an integer, by one part in maxRangeDivisions of the range.
	boundaryTolerance = 0.005
	maxRangeDivisions = 1e6
)

// findSegments fills r.Segments. It evaluates the scan values in increasing order, and bisects wherever the outcome
// differs from that of the last segment.
func (r *Result) findSegments(ctx context.Context, pool *runner.Pool, plan *experiment.Plan) error {
	outcomesByValue := map[float64]Segment{}
	// pending is a stack of the values that are in no segment yet, with the lowest on top.
	pending := listScanValues(r.Search)
	slices.Reverse(pending)
	for len(pending) > 0 {
		value := pending[len(pending)-1]
		outcome, isEvaluated := outcomesByValue[value]
		if !isEvaluated {
			var err error
			outcome, err = r.evaluateAt(ctx, pool, plan, value)
			if err != nil {
				return err
			}
			outcomesByValue[value] = outcome
		}

		if len(r.Segments) == 0 {
			r.Segments = append(r.Segments, outcome)
		} else if last := &r.Segments[len(r.Segments)-1]; last.hasSameOutcome(outcome) {
			last.To = outcome.To
		} else if middle, ok := bisectInterval(r.Search, last.To.Number, value); ok {
			pending = append(pending, middle)
			continue
		} else {
			r.Segments = append(r.Segments, outcome)
		}
		pending = pending[:len(pending)-1]
	}
	return nil
}

func (s Segment) hasSameOutcome(other Segment) bool {
	return s.Passes == other.Passes && s.LacksRequests == other.LacksRequests
}

// bisectInterval returns the rounded midpoint of low and high. ok is false if they are within the tolerances, or if
// no rounded value lies between them.
func bisectInterval(search *experiment.Search, low, high float64) (middle float64, ok bool) {
	width := high - low
	rangeWidth := search.High.Number - search.Low.Number
	if width <= boundaryTolerance*math.Abs(low) || !search.IsInteger && width <= rangeWidth/maxRangeDivisions {
		return 0, false
	}
	middle = roundValue(search, (low+high)/2)
	return middle, low < middle && middle < high
}

// listScanValues returns the values of the initial scan, in increasing order. It divides the range into equal steps,
// and halves the first step repeatedly, because equal steps skip the small values of a wide range.
func listScanValues(search *experiment.Search) []float64 {
	low, high := search.Low.Number, search.High.Number
	step := (high - low) / scanStepCount
	values := []float64{low, high}
	for i := 1.0; i < scanStepCount; i++ {
		values = append(values, roundValue(search, low+float64(i*step)))
	}
	minOffset := max(low/2, step/1000)
	for offset := step / 2; offset > minOffset; offset /= 2 {
		values = append(values, roundValue(search, low+offset))
	}
	slices.Sort(values)
	return slices.Compact(values)
}

// roundValue rounds value to one that is in the range and valid for the searched setting. It keeps 4 significant
// digits, and one more for each factor of 10 by which the range is narrower than its upper end.
func roundValue(search *experiment.Search, value float64) float64 {
	low, high := search.Low.Number, search.High.Number
	magnitudeToWidthRatio := int(math.Abs(high) / (high - low))
	value = format.RoundSignificant(value, 3+len(strconv.Itoa(magnitudeToWidthRatio)))
	if search.IsInteger {
		value = math.Round(value)
	}
	return min(max(search.NewValue(value).Number, low), high)
}

// evaluateAt runs the points that the check needs for r.Variant, with the searched setting at value. It returns the
// outcome as a Segment that contains only value.
func (r *Result) evaluateAt(
	ctx context.Context, pool *runner.Pool, plan *experiment.Plan, value float64,
) (Segment, error) {
	check, err := r.Search.Check.ForVariant(r.Variant).With(r.Search.NewOverride(value))
	if err != nil {
		return Segment{}, err
	}
	measured := results.New(plan)
	addRun := func(run experiment.Run) error {
		measured.AddRun(run)
		return nil
	}
	batch := runner.Batch{Jobs: runner.NewJobs(check.Points()...), Observers: []runner.Observer{addRun}}
	if err := pool.Run(ctx, batch); err != nil {
		return Segment{}, err
	}
	bound := r.Search.NewValue(value)
	passes := measured.EvaluateCheck(check).Status == results.Passed
	return Segment{From: bound, To: bound, Passes: passes, LacksRequests: !passes && measured.LacksRequests(check)}, nil
}
