package chart

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/plot/vg"
)

func listTickLabels(s scale) []string {
	var labels []string
	for _, tick := range s.ticks {
		labels = append(labels, tick.Label)
	}
	return labels
}

// renderSVG returns the SVG of a figure that has one panel.
func renderSVG(t *testing.T, column Column, series ...Series) string {
	t.Helper()
	figure := Figure{Columns: []Column{column}, Rows: []Row{{Panels: [][]Series{series}}}}
	var svg bytes.Buffer
	require.NoError(t, figure.WriteSVG(&svg))
	return svg.String()
}

func TestScaleCoversValuesWithDistinctTicks(t *testing.T) {
	units := []Unit{Unitless, Integer, Seconds, RatioDifference}
	lowToHighRatios := []float64{0, -3, 0.9999, 1, 0.01, 1e-6}
	random := rand.New(rand.NewPCG(1, 1))
	for range 3000 {
		axis := Axis{Unit: units[random.IntN(len(units))], AllowLog: random.IntN(2) == 0}
		high := math.Pow(10, 16*random.Float64()-7)
		low := high * lowToHighRatios[random.IntN(len(lowToHighRatios))]
		values := []float64{low, high}
		for _, r := range []Range{axis.VerticalRange(values), axis.HorizontalRange(values)} {
			s := newScale(axis, r, 4+random.IntN(8))
			require.LessOrEqual(t, s.Low, low, "%+v", s)
			require.GreaterOrEqual(t, s.High, high, "%+v", s)
			require.LessOrEqual(t, len(s.ticks), 15, "%+v", s)
			require.Equal(t, listTickLabels(s), slices.Compact(listTickLabels(s)), "%+v", s)
		}
	}
}

func TestScaleLabelsLongTimesInMinutesAndHours(t *testing.T) {
	axis := Axis{Unit: Seconds, AllowLog: true}
	linear := newScale(axis, axis.VerticalRange([]float64{0, 20_000}), 4)
	assert.Equal(t, []string{"0", "2 h", "4 h", "6 h"}, listTickLabels(linear))
	logarithmic := newScale(axis, axis.VerticalRange([]float64{1, 20_000}), 6)
	assert.Equal(t, []string{"1 s", "10 s", "1 min", "10 min", "1 h", "10 h"}, listTickLabels(logarithmic))
}

func TestHorizontalRangeIsLogOnlyForLogSpacedValues(t *testing.T) {
	axis := Axis{AllowLog: true}
	evenlySpaced := make([]float64, 100)
	for i := range evenlySpaced {
		evenlySpaced[i] = float64(i + 1)
	}
	assert.False(t, axis.HorizontalRange(evenlySpaced).IsLog)
	assert.True(t, axis.HorizontalRange([]float64{1, 2, 5, 10, 20, 50, 100}).IsLog)
}

func TestMinMaxIncludesBands(t *testing.T) {
	series := Series{Y: []float64{1, math.NaN()}, Low: []float64{-4, 0}, High: []float64{9, 0}}
	assert.Equal(t, []float64{-4, 9}, MinMax([]Series{series}))
}

func TestWrapTextKeepsEndOfLongName(t *testing.T) {
	const name = "service.catalog.route.search.call.database.retry.max_backoff = 250ms"
	wrapped := strings.Join(wrapText(headingStyle, name, 175, 3), "")
	assert.Equal(t, strings.ReplaceAll(name, " ", ""), strings.ReplaceAll(wrapped, " ", ""))

	elided := wrapText(headingStyle, name, 100, 1)[0]
	assert.True(t, strings.HasSuffix(elided, "250ms"), elided)
	assert.LessOrEqual(t, measureWidth(headingStyle, elided).Points(), 100.0)
}

func TestFigureNamesEveryOverlappingSpanAndMarksEmptyPanel(t *testing.T) {
	column := Column{Axis: Axis{End: 100}}
	for i := range 9 {
		column.Spans = append(column.Spans, Span{Name: fmt.Sprint("event", i), From: 1, To: 2})
	}
	svg := renderSVG(t, column, Series{X: []float64{1}, Y: []float64{math.NaN()}})
	for _, span := range column.Spans {
		assert.Contains(t, svg, span.Name)
	}
	assert.Contains(t, svg, "no data")
}

func TestLegendReportsHiddenLine(t *testing.T) {
	values := []float64{1, 2}
	svg := renderSVG(t, Column{},
		Series{Name: "a", X: values, Y: values},
		Series{Name: "b", Style: 1, X: values, Y: values},
		Series{Name: "c", Style: 2, X: values, Y: []float64{1, 1}})
	assert.Equal(t, 1, strings.Count(svg, "(covers a)"))
	assert.NotContains(t, svg, "no data")
}

func TestPositionLabelAvoidsLinesAndOtherLabels(t *testing.T) {
	placer := &labelPlacer{frame: vg.Rectangle{Max: vg.Point{X: 200, Y: 200}}}
	placer.occupyLine(vg.Point{Y: 100}, vg.Point{X: 200, Y: 100})
	size := vg.Point{X: 60, Y: 10}

	freeCorner := vg.Point{X: 20, Y: 20}
	assert.Equal(t, freeCorner, placer.positionLabel(freeCorner, size))

	cornerOnLine := vg.Point{X: 20, Y: 92}
	first := placer.positionLabel(cornerOnLine, size)
	assert.Less(t, float64(first.Y+size.Y), 100.0)
	second := placer.positionLabel(cornerOnLine, size)
	assert.Greater(t, float64(second.Y), 100.0)
}
