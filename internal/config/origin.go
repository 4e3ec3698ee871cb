package config

import (
	"strings"

	"example.com/qsim/diag"
)

// Origin is the location at which a value was written.
type Origin struct {
	// File is the name of the file, or of the flag, that holds the value.
	File string
	Path string
	// findLine is called on demand, because it takes a pass over the file.
	findLine func() int
	// dotted marks a table that was written as one quoted key with dots, which may have been meant as a name.
	dotted bool
}

func (o *Origin) isDotted() bool { return o != nil && o.dotted }

func (o *Origin) parent() *Origin {
	if o == nil {
		return nil
	}
	return &Origin{File: o.File, Path: o.Path[:max(0, strings.LastIndex(o.Path, "."))], findLine: o.findLine}
}

// NewDiagnostic returns a Diagnostic located at path under n, or at its nearest ancestor that exists.
func (n *Node) NewDiagnostic(path, message, hint string) diag.Diagnostic {
	found, rest := n.Nearest(path)
	diagnostic := diag.Diagnostic{Path: path, Message: message, Hint: hint}
	if origin := found.Origin; origin != nil {
		diagnostic.File = origin.File
		diagnostic.Path = joinPath(origin.Path, rest)
		if origin.findLine != nil {
			diagnostic.Line = origin.findLine()
		}
	}
	return diagnostic
}

// maxDiagnostics bounds the number of line lookups, each of which takes a pass over the file.
const maxDiagnostics = 120

// appendDiagnostic appends a Diagnostic at path under n. Past maxDiagnostics it repeats the last one instead,
// so that the length still counts every error. SortAndDeduplicate removes the repeats.
func appendDiagnostic(diagnostics diag.Diagnostics, n *Node, path, message, hint string) diag.Diagnostics {
	if len(diagnostics) >= maxDiagnostics {
		return append(diagnostics, diagnostics[len(diagnostics)-1])
	}
	return append(diagnostics, n.NewDiagnostic(path, message, hint))
}
