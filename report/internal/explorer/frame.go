package explorer

import (
	"math"
	"slices"
	"strconv"

	"example.com/qsim/report/internal/chart"
)

// The significant digits of the coordinates in the page.
const (
	xDigits = 7
	yDigits = 4
)

// arrayIndex is an index of Explorer.Arrays. 0 stands for no array.
type arrayIndex int

// chartFrame is the encoded form of a panel.
type chartFrame struct {
	Series          []chartSeries   `json:"series"`
	Spans           []chart.Span    `json:"spans,omitempty"`
	Callouts        []chart.Callout `json:"callouts,omitempty"`
	SliderPositions arrayIndex      `json:"stops,omitempty"`
}

// chartSeries is the encoded form of a [chart.Series].
type chartSeries struct {
	Name        string     `json:"name"`
	Style       int        `json:"style,omitempty"`
	Role        chart.Role `json:"role,omitempty"`
	HasMarkers  bool       `json:"marked,omitempty"`
	DodgeOffset float64    `json:"shift,omitempty"`
	X           arrayIndex `json:"x"`
	Y           arrayIndex `json:"y"`
	Low         arrayIndex `json:"low,omitempty"`
	High        arrayIndex `json:"high,omitempty"`
	// PointLabels has the labels that are not empty, by point index.
	PointLabels map[int]string `json:"notes,omitempty"`
}

// encodeFrame adds the numbers of p to e.Arrays and returns the frame that refers to them.
// It omits a series that has no horizontal coordinates.
func (e *Explorer) encodeFrame(p panel) chartFrame {
	frame := chartFrame{
		Series:          []chartSeries{}, // The script requires an array, not null.
		Spans:           p.spans,
		Callouts:        p.callouts,
		SliderPositions: e.internArray(p.sliderPositions, xDigits),
	}
	for _, s := range p.series {
		if slices.ContainsFunc(s.X, func(x float64) bool { return !math.IsNaN(x) }) {
			frame.Series = append(frame.Series, e.encodeSeries(s, chart.DodgeOffset(p.xAxis, p.series, s.Style)))
		}
	}
	return frame
}

func (e *Explorer) encodeSeries(s chart.Series, dodgeOffset float64) chartSeries {
	pointLabels := map[int]string{}
	for i, label := range s.PointLabels {
		if label != "" {
			pointLabels[i] = label
		}
	}
	return chartSeries{
		Name:        s.Name,
		Style:       s.Style,
		Role:        s.Role,
		HasMarkers:  s.HasMarkers,
		DodgeOffset: dodgeOffset,
		X:           e.internArray(s.X, xDigits),
		Y:           e.internArray(s.Y, yDigits),
		Low:         e.internArray(s.Low, yDigits),
		High:        e.internArray(s.High, yDigits),
		PointLabels: pointLabels,
	}
}

// internArray rounds values to digitCount significant digits, adds them to e.Arrays unless an equal array is
// there, and returns the index. It returns 0 if values is nil.
func (e *Explorer) internArray(values []float64, digitCount int) arrayIndex {
	if values == nil {
		return 0
	}
	encoded := encodeArray(values, digitCount)
	index, exists := e.arrayIndexByJSON[string(encoded)]
	if !exists {
		index = arrayIndex(len(e.Arrays))
		e.arrayIndexByJSON[string(encoded)] = index
		e.Arrays = append(e.Arrays, encoded)
	}
	return index
}

// encodeArray returns values as a JSON array, with null for NaN and infinity. It rounds to digitCount significant
// digits, except that it keeps the whole integer part of a number below 1e15, which avoids an exponent.
func encodeArray(values []float64, digitCount int) []byte {
	const typicalBytesPerValue = 6
	encoded := make([]byte, 0, typicalBytesPerValue*len(values))
	encoded = append(encoded, '[')
	for i, value := range values {
		if i > 0 {
			encoded = append(encoded, ',')
		}
		switch magnitude := math.Abs(value); {
		case math.IsNaN(value) || math.IsInf(value, 0):
			encoded = append(encoded, "null"...)
		case magnitude >= math.Pow10(digitCount-1) && magnitude < 1e15:
			encoded = strconv.AppendInt(encoded, int64(math.Round(value)), 10)
		default:
			encoded = strconv.AppendFloat(encoded, value, 'g', digitCount, 64)
		}
	}
	return append(encoded, ']')
}
