// Package tomlwriter writes a TOML document that has a comment on each value, for commands that generate an
// experiment for a person to review and edit. TOML encoders cannot write comments.
//
// The text of a comment may come from any input: it is sanitized, so it cannot end the comment or inject a setting.
// Keys and values are written verbatim, so format values with [FormatString], [FormatFloat] and [FormatDuration].
package tomlwriter

import (
	"strings"
	"unicode"

	"example.com/qsim/internal/format"
)

// maxLineWidth is the number of characters at which comments wrap.
const maxLineWidth = 100

const (
	commentPrefix      = "# "
	continuationPrefix = "#   "
)

// Setting is one key and its value, with optional comments.
type Setting struct {
	// Key is a bare or dotted key, and Value is a TOML value. Both must be valid TOML.
	Key, Value string
	// Comment is wrapped and written above the setting.
	Comment string
	// InlineComment is written after the value, on the same line.
	InlineComment string
}

// Writer builds a document in memory. The zero value is an empty document.
type Writer struct {
	text strings.Builder
	// needsSeparator is false at the start of the document, and after an empty line or a table header.
	needsSeparator bool
}

// String returns the document.
func (w *Writer) String() string { return w.text.String() }

func (w *Writer) writeLine(line string) {
	w.text.WriteString(line + "\n")
	w.needsSeparator = line != ""
}

// WriteEmptyLine ends a paragraph.
func (w *Writer) WriteEmptyLine() { w.writeLine("") }

// WriteComment writes text as one comment, wrapped with a hanging indent. Empty text gives a line with only "#".
func (w *Writer) WriteComment(text string) {
	lines := format.WrapToWidth(text, 0, maxLineWidth-len(continuationPrefix))
	if len(lines) == 0 {
		w.writeLine("#")
		return
	}
	w.writeLine(commentPrefix + lines[0])
	for _, line := range lines[1:] {
		w.writeLine(continuationPrefix + line)
	}
}

// WritePreformattedComment writes each line of text as a comment, and keeps its spacing. It is for lists and tables.
// Control characters become spaces.
func (w *Writer) WritePreformattedComment(text string) {
	for line := range strings.Lines(text) {
		// strings.Map also replaces invalid UTF-8, which TOML forbids.
		w.writeLine(strings.TrimRight(commentPrefix+strings.Map(replaceControlWithSpace, line), " "))
	}
}

func replaceControlWithSpace(r rune) rune {
	if unicode.IsControl(r) {
		return ' '
	}
	return r
}

// WriteTable writes the header of the table at path, such as service.api, followed by its settings.
func (w *Writer) WriteTable(path string, settings ...Setting) {
	if w.needsSeparator {
		w.WriteEmptyLine()
	}
	w.writeLine("[" + path + "]")
	w.needsSeparator = false
	w.WriteSettings(settings...)
}

// WriteSettings writes settings in the current table. A setting that has a Comment starts a new paragraph.
func (w *Writer) WriteSettings(settings ...Setting) {
	for _, setting := range settings {
		if setting.Comment != "" {
			if w.needsSeparator {
				w.WriteEmptyLine()
			}
			w.WriteComment(setting.Comment)
		}
		line := setting.Key + " = " + setting.Value
		if setting.InlineComment != "" {
			line += " " + commentPrefix + format.SanitizeLine(setting.InlineComment)
		}
		w.writeLine(line)
	}
}
