package page

import (
	"regexp"
	"strings"
	"unicode"

	"example.com/qsim/internal/format"
)

var listMarkerPattern = regexp.MustCompile(`^(\d+[.)]|[-+]+)( |$)`)

// escapeMarkdown sanitizes text, and escapes anything that could be parsed as markup, a link, an emoji or a mention.
func escapeMarkdown(text string) string {
	text = format.SanitizeLine(text)
	listMarkerEnd := findListMarkerEnd(text)
	runes := []rune(text)
	var escaped strings.Builder
	for i, r := range runes {
		switch {
		case r == '<':
			escaped.WriteString("&lt;")
		case r == '@' && isAlphanumericAt(runes, i+1):
			escaped.WriteString("@&#8288;") // A backslash does not prevent a mention, but a word joiner does.
		case i == listMarkerEnd || needsBackslash(runes, i):
			escaped.WriteByte('\\')
			escaped.WriteRune(r)
		default:
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

// findListMarkerEnd returns the index of the last character of the list marker that starts text, or -1 if none does.
// A marker is ASCII, so this is both a byte index and a rune index.
func findListMarkerEnd(text string) int {
	if text == "" || text[0] > '9' { // This avoids the regular expression for most cells.
		return -1
	}
	return len(strings.TrimSpace(listMarkerPattern.FindString(text))) - 1
}

// needsBackslash reports whether runes[index] could start or end inline markup.
func needsBackslash(runes []rune, index int) bool {
	switch runes[index] {
	case '_': // Inside a word, it does not mean emphasis.
		return !isAlphanumericAt(runes, index-1) || !isAlphanumericAt(runes, index+1)
	case ':': // It could be part of a URL or an emoji.
		return index+1 < len(runes) && runes[index+1] != ' '
	case '.': // "www." starts a link.
		return index >= 3 && strings.EqualFold(string(runes[index-3:index]), "www")
	}
	return strings.ContainsRune("\\`*[]>|&~#$", runes[index])
}

// isAlphanumericAt reports whether index is in range and runes[index] is a letter or a digit.
func isAlphanumericAt(runes []rune, index int) bool {
	return index >= 0 && index < len(runes) && (unicode.IsLetter(runes[index]) || unicode.IsDigit(runes[index]))
}
