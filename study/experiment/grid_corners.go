package experiment

import (
	"cmp"
	"slices"
)

// cornerValidationThreshold is the number of points that can be validated in a fraction of a second.
// The corners of a larger grid are validated first.
const cornerValidationThreshold = 2000

// validateGridCorners validates only the extreme values of axes, where limits are exceeded, so that an invalid grid
// of pointCount points is rejected without building all of them. It reports whether it found no error.
func (p *planner) validateGridCorners(variants []variant, axes []Axis, pointCount int) bool {
	corners := slices.Clone(axes)
	for i, axis := range axes {
		if len(axis.Values) > 2 {
			lowest := slices.MinFunc(axis.Values, Value.Compare)
			highest := slices.MaxFunc(axis.Values, Value.Compare)
			corners[i].Values = []Value{lowest, highest}
		}
	}
	errorCount := len(p.diagnostics)
	sweptReplications := averageSweptReplications(axes)
	runCount := 0.0
	for _, variant := range variants {
		cornerPoints := p.buildVariantPoints(variant, corners, cornerValidationThreshold/len(variants))
		replications := cmp.Or(sweptReplications, float64(cornerPoints[0].Replications))
		runCount += float64(float64(pointCount/len(variants)) * replications)
	}
	if len(p.diagnostics) == errorCount {
		p.validateRunCount(int(runCount + 0.5))
	}
	return len(p.diagnostics) == errorCount
}

// averageSweptReplications returns the mean value of the axis that sweeps replications, or 0 if there is none.
func averageSweptReplications(axes []Axis) float64 {
	i := findAxisIndex(axes, "replications")
	if i < 0 {
		return 0
	}
	mean := 0.0
	for _, value := range axes[i].Values {
		mean += value.Number / float64(len(axes[i].Values))
	}
	return mean
}
