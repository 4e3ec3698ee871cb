package config

import (
	"errors"
	"regexp"
	"strings"

	"github.com/BurntSushi/toml"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/qsim/diag"
)

// Parse parses data as the TOML file named file. A quoted key that contains dots is a path, like any dotted key.
// The tree is nil if data has a syntax error or exceeds a limit.
func Parse(file string, data []byte) (*Node, diag.Diagnostics) {
	if len(data) > MaxFileSize {
		const hint = "check that it is an experiment, or split it"
		return nil, diag.Diagnostics{{File: file, Message: "the file is over 1 MiB", Hint: hint}}
	}
	text := DecodeText(data)
	if diagnostics := validateLimits(file, text); diagnostics != nil {
		return nil, diagnostics
	}
	doc, values, err := newDocument(text)
	if err != nil {
		return nil, diag.Diagnostics{describeSyntaxError(file, text, err)}
	}
	builder := newTreeBuilder(file, doc)
	builder.recordsLines = true
	root := builder.buildNode(values, nil, &Origin{File: file, findLine: func() int { return 1 }})
	return root, builder.finish()
}

// DecodeText converts data to UTF-8 with LF line endings. A byte order mark selects UTF-16.
func DecodeText(data []byte) string {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // Invalid bytes are replaced, not errors.
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text))
}

// ParseValue parses text as the TOML value that flag assigns to path. A string needs no quotes.
func ParseValue(flag, path, text string) (*Node, diag.Diagnostics) {
	origin := &Origin{File: flag, Path: path}
	unquoted := &Node{Kind: Text, Text: strings.TrimSpace(text), Origin: origin}
	relocate := func(d diag.Diagnostic) diag.Diagnostics {
		return diag.Diagnostics{unquoted.NewDiagnostic("", d.Message, d.Hint)}
	}
	if diagnostics := validateLimits(flag, text); diagnostics != nil && strings.IndexAny(unquoted.Text, "[{") == 0 {
		return nil, relocate(diagnostics[0])
	}
	doc, values, err := newDocument("value = " + text)
	if err == nil && len(values) == 1 {
		builder := newTreeBuilder(flag, doc)
		n := builder.buildChild(values["value"], toml.Key{"value"}, origin)
		return n, builder.finish()
	}
	if err != nil && strings.IndexAny(unquoted.Text, `[{"`) == 0 {
		return nil, relocate(describeSyntaxError(flag, text, err))
	}
	return unquoted, nil
}

func describeSyntaxError(file, text string, err error) diag.Diagnostic {
	diagnostic := diag.Diagnostic{File: file, Message: err.Error()}
	if parseError, ok := errors.AsType[toml.ParseError](err); ok {
		diagnostic.Line = parseError.Position.Line
		diagnostic.Path = parseError.LastKey
		diagnostic.Message = strings.TrimSuffix(parseError.Message, ".")
	}
	line := ""
	if lines := strings.Split(text, "\n"); diagnostic.Line > 0 && diagnostic.Line <= len(lines) {
		line = lines[diagnostic.Line-1]
	}
	diagnostic.Hint = suggestSyntaxFix(diagnostic.Message, line)
	return diagnostic
}

var decimalCommaPattern = regexp.MustCompile(`=\s*\d+,\d`)

// suggestSyntaxFix recognizes common causes from the TOML library's message and the offending line.
func suggestSyntaxFix(message, line string) string {
	switch {
	case strings.Contains(message, "already"):
		return "keep only one"
	case strings.Contains(message, "'`'"):
		return "remove the Markdown fence around the file"
	case strings.Contains(message, `\u00a0`):
		return "replace the no-break space with an ordinary one"
	case decimalCommaPattern.MatchString(line):
		return "write numbers with a decimal point and no commas, as in 0.5 or 10_000"
	case strings.Contains(line, `\`) && strings.Contains(message, `\`) && strings.Contains(line, `"`):
		return "write a path with forward slashes, or in 'single quotes'"
	case strings.Contains(message, "UTF-"):
		return "save the file as UTF-8"
	}
	return `write TOML, with strings and durations in straight quotes, as in timeout = "250ms"`
}
