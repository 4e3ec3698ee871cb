package results

import (
	"cmp"
	"slices"

	"example.com/qsim/models/metrics"
	"example.com/qsim/study/experiment"
)

// WindowScore compares the mean goodput of a point in one window with the ideal. Both are in requests per second.
type WindowScore struct {
	Point *experiment.Point
	// PointIndex is the index of Point in the slice that was scored.
	PointIndex   int
	Window       string
	Goodput      float64
	IdealGoodput float64
}

// Ratio returns Goodput / IdealGoodput, at most 1. It is 1 if the window has no load.
func (s WindowScore) Ratio() float64 {
	if s.IdealGoodput > 0 {
		return min(1, s.Goodput/s.IdealGoodput)
	}
	return 1
}

// ScoreWindows returns a score for each window of each of points. If all clients are open-loop, the ideal goodput is
// at most the load that actually arrived, so that sampling noise in the arrivals is not a shortfall.
func (r *Results) ScoreWindows(points []*experiment.Point) []WindowScore {
	var scores []WindowScore
	for i, point := range points {
		for _, window := range point.WindowNames() {
			score := WindowScore{
				Point:        point,
				PointIndex:   i,
				Window:       window,
				Goodput:      r.EstimateTotal(point, window, metrics.Goodput).Mean,
				IdealGoodput: point.NominalLoad(window).IdealGoodput,
			}
			if !point.HasClosedLoopClient() {
				score.IdealGoodput = min(score.IdealGoodput, r.EstimateTotal(point, window, metrics.Offered).Mean)
			}
			scores = append(scores, score)
		}
	}
	return scores
}

// FindWorstScore returns the first of scores, which must not be empty, whose Ratio is within 0.01 of the lowest.
// Along a sweep, that is where the degradation starts.
func FindWorstScore(scores []WindowScore) WindowScore {
	const tolerance = 0.01
	lowest := slices.MinFunc(scores, func(a, b WindowScore) int { return cmp.Compare(a.Ratio(), b.Ratio()) })
	i := slices.IndexFunc(scores, func(score WindowScore) bool { return score.Ratio() <= lowest.Ratio()+tolerance })
	return scores[i]
}

// WorstReferenceScore returns the point and window at which the first variant has its lowest ratio of goodput to
// ideal goodput. The other variants are compared there.
func (r *Results) WorstReferenceScore() WindowScore {
	return FindWorstScore(r.ScoreWindows(r.VariantPoints(r.Variants[0])))
}
