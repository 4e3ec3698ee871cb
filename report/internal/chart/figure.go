// Package chart draws grids of line charts with gonum/plot, as SVG, PNG or PDF.
//
// A caller describes a [Figure] as plain data. The package chooses the scales, ticks and layout.
package chart

// Figure is a grid of panels. The panels of a row share a vertical scale and a legend, and the panels of a column
// share a horizontal scale. A Figure must have at least one column and one row.
type Figure struct {
	Title, Subtitle string
	Columns         []Column
	Rows            []Row
	// MaxColumns, if not 0, is the maximum number of columns side by side. Further columns continue in a block below.
	MaxColumns int
}

// Column describes a vertical stack of panels.
type Column struct {
	// Heading may contain newlines.
	Heading string
	Axis    Axis
	Spans   []Span
	// Callouts are drawn in the panel of the first row.
	Callouts []Callout
}

// Callout is a short text beside the data point (X, Y), in the color of Style. Its last line is drawn just above
// that point, or as near as possible without overlapping the data.
//
// The report's JavaScript reads the fields by name.
type Callout struct {
	Lines []string
	X, Y  float64
	Style int
	// Left positions the text to the left of the point instead of the right.
	Left bool
}

// Span is a named, shaded interval of the horizontal axis.
//
// The report's JavaScript reads the fields by name.
type Span struct {
	Name     string
	From, To float64
}

// Row plots one quantity in every column.
type Row struct {
	Axis Axis
	// Panels has the series of each panel, indexed like Figure.Columns.
	Panels [][]Series
	// IsTall gives the row about twice the default height.
	IsTall bool
}

// Axis describes the quantity on a scale.
type Axis struct {
	Label string
	Unit  Unit
	// AllowLog permits a logarithmic scale, which is used if the values span a wide enough ratio.
	AllowLog bool
	// Categories, if not nil, makes the axis categorical. They label the values 0, 1, 2 and so on.
	Categories []string
	// Start and End fix the range of a horizontal axis, if End is positive.
	Start, End float64
	// IncludeValues are values that the range must include, in addition to the plotted ones.
	IncludeValues []float64
}

// Unit selects the positions and the format of an axis's ticks.
type Unit uint8

const (
	// Unitless is a number with no unit.
	Unitless Unit = iota
	// Integer has ticks only at integers.
	Integer
	// Ratio ranges from 0 to 1, and is formatted as a percentage.
	Ratio
	// Seconds is a time, formatted in a unit that suits its magnitude.
	Seconds
	// RatioDifference is the difference of two ratios, formatted in percentage points.
	RatioDifference
)

// Series is one line of a panel.
type Series struct {
	Name string
	// Style selects the color, dash pattern and marker. It is in [0, StyleCount), or is GuideStyle.
	Style int
	// X and Y have the same length. A NaN in Y leaves a gap in the line.
	X, Y []float64
	// Low and High, if not nil, bound a translucent band around the line, or error bars on a categorical axis.
	Low, High []float64
	// HasMarkers draws a marker at each point.
	HasMarkers bool
	Role       Role
	// ArrowDirection draws arrowheads on the line: toward the last point if positive, and toward the first if negative.
	ArrowDirection int
	// PointLabels, if not nil, has a label of a few characters for each point. An empty label is omitted.
	PointLabels []string
}

// Role distinguishes series that have the same Style. The report's JavaScript depends on the numeric values.
type Role uint8

const (
	// Measured is drawn as a normal line.
	Measured Role = iota
	// Reference is drawn as a thin, translucent line.
	Reference
	// Collapsed is drawn as a dotted line. All such series share one legend entry.
	Collapsed
	// Samples are drawn as small dots with no line, and may be in any order.
	Samples
)
