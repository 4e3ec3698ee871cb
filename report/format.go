package report

import (
	"fmt"
	"slices"
	"strings"

	"example.com/qsim/diag"
)

// Format is a kind of output file. Its value is the file name extension, without the dot.
type Format string

// The formats. Tables are CSV; figures are SVG, PNG or PDF; the page is HTML, Markdown or JSON.
const (
	CSV      Format = "csv"
	SVG      Format = "svg"
	PNG      Format = "png"
	PDF      Format = "pdf"
	HTML     Format = "html"
	Markdown Format = "md"
	JSON     Format = "json"
)

var (
	allFormats     = []Format{CSV, SVG, HTML, Markdown, PNG, PDF, JSON}
	defaultFormats = []Format{CSV, SVG, HTML, Markdown}
)

// FormatNames returns the names of all formats.
func FormatNames() []string { return toNames(allFormats) }

// DefaultFormatNames returns the names of the formats that the command line writes unless others are requested.
func DefaultFormatNames() []string { return toNames(defaultFormats) }

// ParseFormats converts names, in any letter case, to formats. It ignores empty and repeated names.
// If a name is unknown or no format remains, the error is a [diag.Diagnostics].
func ParseFormats(names []string) ([]Format, error) {
	var formats []Format
	var diagnostics diag.Diagnostics
	report := func(message string) {
		hint := diag.Suggest("", FormatNames())
		diagnostics = append(diagnostics, diag.Diagnostic{File: "--formats", Message: message, Hint: hint})
	}
	for _, name := range names {
		format := Format(strings.ToLower(strings.TrimSpace(name)))
		switch {
		case format == "" || slices.Contains(formats, format):
		case slices.Contains(allFormats, format):
			formats = append(formats, format)
		default:
			report(fmt.Sprintf("%q is not a format", format))
		}
	}
	if len(formats) == 0 && len(diagnostics) == 0 {
		report("the list of formats is empty")
	}
	if len(diagnostics) > 0 {
		return nil, diagnostics
	}
	return formats, nil
}

func (f Format) fileName(baseName string) string { return baseName + "." + string(f) }

func toNames(formats []Format) (names []string) {
	for _, format := range formats {
		names = append(names, string(format))
	}
	return names
}
