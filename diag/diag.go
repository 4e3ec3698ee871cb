// Package diag describes errors and warnings in a user's input. Each one has a location, a message and a hint
// that says how to fix it.
package diag

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Diagnostic is an error or a warning about one location in the input.
type Diagnostic struct {
	// File is the name of the file, or of the flag, that holds the value.
	File string
	// Line counts from 1. It is 0 if the value did not come from a file.
	Line int
	// Path is the dotted path of the setting, such as service.api.workers. It may be empty.
	Path string
	// Message says what is wrong, and Hint how to fix it.
	Message, Hint string
}

// Error formats d as "FILE:LINE: PATH: message; hint", without the parts of the location that are empty.
func (d Diagnostic) Error() string {
	location := d.File
	if d.Line > 0 {
		location += fmt.Sprintf(":%d", d.Line)
	}
	parts := slices.DeleteFunc([]string{location, d.Path, d.Message}, func(part string) bool { return part == "" })
	return strings.Join(parts, ": ") + "; " + d.Hint
}

// Diagnostics is every error found in an input. Functions that validate input return it as their error.
type Diagnostics []Diagnostic

// NewError returns Diagnostics with one error about a whole file, directory or flag, which source names.
func NewError(source, message, hint string) error {
	return Diagnostics{{File: source, Message: message, Hint: hint}}
}

// Error formats one Diagnostic per line.
func (ds Diagnostics) Error() string {
	lines := make([]string, len(ds))
	for i, d := range ds {
		lines[i] = d.Error()
	}
	return strings.Join(lines, "\n")
}

// SortAndDeduplicate sorts ds in place by location and keeps the first Diagnostic at each location,
// because one error is reported again by every point that inherits the setting.
func (ds Diagnostics) SortAndDeduplicate() Diagnostics {
	slices.SortStableFunc(ds, compareLocations)
	return slices.CompactFunc(ds, func(a, b Diagnostic) bool { return compareLocations(a, b) == 0 })
}

func compareLocations(a, b Diagnostic) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Path, b.Path))
}

// Reporter receives the errors or warnings of a validation. The path is relative to the table being validated,
// and is empty for the table itself. The message says what is wrong, and the hint how to fix it.
type Reporter func(path, message, hint string)

// WithPrefix returns a Reporter for the table at prefix. It passes each error to r with the longer path.
func (r Reporter) WithPrefix(prefix string) Reporter {
	return func(path, message, hint string) {
		r(strings.Trim(prefix+"."+path, "."), message, hint)
	}
}
