// Package explorer builds the data of the interactive charts in report.html.
//
// It precomputes the charts for every state of the page's sliders and menus, so that the page's JavaScript only
// looks up a state and draws it. That script reads the JSON keys of these types, and the page's template reads
// their exported fields by name.
package explorer

import (
	"encoding/json"
	"iter"
	"slices"

	"gonum.org/v1/plot/vg"

	"example.com/qsim/report/internal/chart"
	"example.com/qsim/report/internal/summary"
)

// Explorer is the interactive part of report.html: its controls, and the charts and tables that they select.
type Explorer struct {
	Controls []control  `json:"controls"`
	Sections []*section `json:"sections"`
	// Tables, if not nil, has the page's tables for each state of the sliders.
	Tables [][]summary.Table `json:"tables,omitempty"`
	// Styles has the appearance of each series style, starting with [chart.GuideStyle].
	Styles []seriesStyle `json:"styles"`
	// Arrays has each distinct array of numbers once, and series refer to them by index. Arrays[0] is null.
	Arrays []json.RawMessage `json:"arrays"`

	arrayIndexByJSON map[string]arrayIndex
}

// control is a slider or a menu.
type control struct {
	Label  string   `json:"label"`
	Values []string `json:"values"`
	Slider bool     `json:"slider"`
	// Start is the index of the initial value.
	Start int `json:"start"`
}

// Last returns the index of the last value.
func (c control) Last() int { return len(c.Values) - 1 }

// controlState has the index of the selected value of each control.
type controlState []int

// section is a group of charts under one heading. The template renders its title and note.
type section struct {
	Title  string              `json:"-"`
	Note   string              `json:"-"`
	Charts []*interactiveChart `json:"charts"`
}

type seriesStyle struct {
	Color  string      `json:"color"`
	Dashes []vg.Length `json:"dashes"`
}

func newExplorer() *Explorer {
	e := &Explorer{
		Controls:         []control{}, // The script requires an array, not null.
		Arrays:           []json.RawMessage{[]byte("null")},
		arrayIndexByJSON: map[string]arrayIndex{},
	}
	for style := chart.GuideStyle; style < chart.StyleCount; style++ {
		e.Styles = append(e.Styles, seriesStyle{Color: chart.Color(style), Dashes: chart.Dashes(style)})
	}
	return e
}

// InitialTables returns the tables for the initial positions of the sliders, or nil if Tables is nil.
func (e *Explorer) InitialTables() []summary.Table {
	if e.Tables == nil {
		return nil
	}
	index := 0
	for _, c := range e.Controls {
		if c.Slider {
			index = index*len(c.Values) + c.Start
		}
	}
	return e.Tables[index]
}

// addControl appends c to e.Controls and returns its index.
func (e *Explorer) addControl(c control) int {
	e.Controls = append(e.Controls, c)
	return len(e.Controls) - 1
}

// newState returns the state in which every control has its first value.
func (e *Explorer) newState() controlState { return make(controlState, len(e.Controls)) }

// enumerateStates yields a copy of base for each combination of values of the controls at controlIndexes.
// The last of those controls varies fastest, which is the order in which the script indexes views and frames.
func (e *Explorer) enumerateStates(base controlState, controlIndexes ...int) iter.Seq[controlState] {
	return func(yield func(controlState) bool) {
		stateCount := 1
		for _, i := range controlIndexes {
			stateCount *= len(e.Controls[i].Values)
		}
		for stateIndex := range stateCount {
			state := slices.Clone(base)
			remainder := stateIndex
			for _, i := range slices.Backward(controlIndexes) {
				valueCount := len(e.Controls[i].Values)
				state[i] = remainder % valueCount
				remainder /= valueCount
			}
			if !yield(state) {
				return
			}
		}
	}
}
