package chart

import (
	"math"
	"slices"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
)

// Lengths are in points.
const (
	legendSampleWidth  = 26 // of the line sample before each name
	maxLegendTextWidth = 150
)

// collapsedLegendName is the legend entry for all series whose Role is Collapsed.
const collapsedLegendName = "replications that collapsed"

// legend is the key to the series of one row.
type legend struct {
	entries       []Series
	entryLines    [][]string // the wrapped text of each entry
	hasLines      bool       // whether points are joined by lines
	width, height vg.Length
}

// newLegend builds the legend of row. Only the first row's legend explains the Collapsed role.
// If hasLines is true, the entry of a line that hides an earlier one says so.
func newLegend(row *Row, isFirstRow, hasLines bool) legend {
	series := slices.Concat(row.Panels...)
	l := legend{hasLines: hasLines}
	l.addNamedEntries(series)
	if isFirstRow {
		l.addCollapsedEntry(series)
	}

	yScale := &scale{Range: row.verticalRange()}
	for i, entry := range l.entries {
		lines := wrapText(labelStyle, entry.Name, maxLegendTextWidth, 4)
		hiddenIndex := slices.IndexFunc(l.entries[:i], func(earlier Series) bool {
			return hasLines && row.isLineHidden(earlier.Name, entry.Name, yScale)
		})
		if hiddenIndex >= 0 {
			note := "(covers " + l.entries[hiddenIndex].Name + ")"
			lines = append(lines, wrapText(labelStyle, note, maxLegendTextWidth, 2)...)
		}
		for _, line := range lines {
			l.width = max(l.width, legendSampleWidth+6+measureWidth(labelStyle, line))
		}
		l.entryLines = append(l.entryLines, lines)
		l.height += measureHeight(labelStyle, len(lines))
	}
	return l
}

// addNamedEntries adds the first series of each name.
func (l *legend) addNamedEntries(series []Series) {
	for _, s := range series {
		isListed := slices.ContainsFunc(l.entries, func(entry Series) bool { return entry.Name == s.Name })
		if s.Name != "" && s.Role != Collapsed && !isListed {
			l.entries = append(l.entries, s)
		}
	}
}

// addCollapsedEntry adds one entry for all Collapsed series, if there are any. It is gray if their styles differ.
func (l *legend) addCollapsedEntry(series []Series) {
	i := slices.IndexFunc(series, func(s Series) bool { return s.Role == Collapsed })
	if i < 0 {
		return
	}
	entry := Series{Name: collapsedLegendName, Style: series[i].Style, Role: Collapsed, HasMarkers: series[i].HasMarkers}
	if slices.ContainsFunc(series, func(s Series) bool { return s.Role == Collapsed && s.Style != entry.Style }) {
		entry.Style = GuideStyle
	}
	l.entries = append(l.entries, entry)
}

// isLineHidden reports whether the series lowerName is hidden by upperName along its whole length, in every panel.
func (r *Row) isLineHidden(lowerName, upperName string, yScale *scale) bool {
	isPointHidden := func(lowerY, upperY float64) bool {
		const lineWidth = 0.01 // as a fraction of the panel's height
		if math.IsNaN(lowerY) {
			return true
		}
		return !math.IsNaN(upperY) && math.Abs(float64(yScale.normalize(upperY)-yScale.normalize(lowerY))) < lineWidth
	}
	for _, series := range r.Panels {
		lower, upper := findMeasuredSeries(series, lowerName), findMeasuredSeries(series, upperName)
		if lower == nil || upper == nil || !lower.hasData() || !slices.EqualFunc(lower.Y, upper.Y, isPointHidden) {
			return false
		}
	}
	return true
}

// findMeasuredSeries returns the first Measured series called name that is not a guide line, or nil.
func findMeasuredSeries(series []Series, name string) *Series {
	for i, s := range series {
		if s.Name == name && s.Style != GuideStyle && s.Role == Measured {
			return &series[i]
		}
	}
	return nil
}

// drawEntries draws the legend with its corner at left and top, which is a distance from the top of the page.
func (l *legend) drawEntries(c textCanvas, left, top vg.Length) {
	y := top + 5
	for i, entry := range l.entries {
		sampleCenter := vg.Point{X: left + legendSampleWidth/2, Y: c.Max.Y - y}
		if l.hasLines && entry.Role != Samples {
			c.StrokeLine2(entry.lineStyle(), left, sampleCenter.Y, left+legendSampleWidth, sampleCenter.Y)
		}
		if entry.HasMarkers {
			c.DrawGlyphNoClip(entry.markerStyle(), sampleCenter)
		}
		c.drawLines(labelStyle, text.XLeft, left+legendSampleWidth+5, y+3, l.entryLines[i]...)
		y += measureHeight(labelStyle, len(l.entryLines[i]))
	}
}
