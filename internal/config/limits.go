package config

import (
	"fmt"
	"regexp"
	"strings"

	"example.com/qsim/diag"
)

// Limits on a file. Each is far above what an experiment needs.
const (
	MaxFileSize  = 1 << 20 // bytes
	MaxDepth     = 32      // levels of nesting
	maxKeys      = 50_000  // in the file
	maxTableKeys = 2_000   // in one table
)

var tooDeepMessage = fmt.Sprintf("is nested more than %d deep", MaxDepth)

// commentOrStringPattern matches the text in which brackets and dots are not syntax.
var commentOrStringPattern = regexp.MustCompile(
	`#.*|"""(?s:[^\\]|\\.)*?"{3,5}|'''(?s:.)*?'{3,5}|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'`)

// validateLimits checks the nesting and the key count of text in one linear pass. It must run before
// the TOML library, whose time is quadratic in the nesting.
func validateLimits(file, text string) diag.Diagnostics {
	keepNewlines := func(match string) string { return strings.Repeat("\n", strings.Count(match, "\n")) }
	var depth, dotCount, keyCount int
	var outerDepths []int // the depth outside each open bracket
	line := 1
	for _, char := range []byte(commentOrStringPattern.ReplaceAllStringFunc(text, keepNewlines)) {
		switch char {
		case '\n':
			line++
			dotCount = 0
		case ',':
			dotCount = 0
		case '.':
			dotCount++
		case '=':
			keyCount++
		case '[', '{':
			if len(outerDepths) == 0 && char == '[' { // It may be a table header.
				keyCount++
			}
			outerDepths = append(outerDepths, depth)
			depth += dotCount + 1
			dotCount = 0
		case ']', '}':
			if last := len(outerDepths) - 1; last >= 0 {
				depth = outerDepths[last]
				outerDepths = outerDepths[:last]
				dotCount = 0
			}
		}
		if depth+dotCount > MaxDepth+1 {
			const hint = "flatten it, or close a bracket above this line"
			return diag.Diagnostics{{File: file, Line: line, Message: tooDeepMessage, Hint: hint}}
		}
		if keyCount > maxKeys {
			message := fmt.Sprintf("the file has over %d keys, which is the limit", maxKeys)
			return diag.Diagnostics{{File: file, Line: line, Message: message, Hint: "split the experiment"}}
		}
	}
	return nil
}
