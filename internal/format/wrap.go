package format

import (
	"sort"
	"strings"
	"unicode/utf8"
)

// maxLineRunes bounds the text that WrapText measures at once, so that its time is linear in the length of the text.
const maxLineRunes = 300

// WrapText sanitizes text and breaks it into lines for which fits returns true. It breaks after a space or a
// punctuation mark where it can. If maxLines is positive and too few, an ellipsis replaces the middle of the
// last line, because names tend to differ at their ends.
func WrapText(text string, maxLines int, fits func(line string) bool) (lines []string) {
	remaining := []rune(SanitizeLine(text))
	for len(remaining) > 0 {
		if len(remaining) <= maxLineRunes && fits(string(remaining)) {
			return append(lines, string(remaining))
		}
		if len(lines) == maxLines-1 {
			return append(lines, shortenToFit(remaining, elideMiddle, fits))
		}
		line := trimToBreak(shortenToFit(remaining, takePrefix, fits))
		lines = append(lines, strings.TrimSpace(line))
		remaining = remaining[utf8.RuneCountInString(line):]
		if len(remaining) > 0 && remaining[0] == ' ' {
			remaining = remaining[1:]
		}
	}
	return lines
}

// WrapToWidth is WrapText for lines of at most maxRunes runes.
func WrapToWidth(text string, maxLines, maxRunes int) []string {
	return WrapText(text, maxLines, func(line string) bool { return utf8.RuneCountInString(line) <= maxRunes })
}

// shortenToFit returns the longest result of shorten that fits. It keeps at least one rune.
func shortenToFit(runes []rune, shorten func(runes []rune, count int) string, fits func(string) bool) string {
	count := sort.Search(min(len(runes), maxLineRunes), func(i int) bool { return !fits(shorten(runes, i+1)) })
	return shorten(runes, max(1, count))
}

func takePrefix(runes []rune, count int) string { return string(runes[:count]) }

// elideMiddle keeps count runes: a third from the start, and the rest from the end.
func elideMiddle(runes []rune, count int) string {
	headCount := count / 3
	return string(runes[:headCount]) + "…" + string(runes[len(runes)-(count-headCount):])
}

// trimToBreak cuts line after its last space, unless that leaves under a third; else after its last punctuation mark.
func trimToBreak(line string) string {
	if i := strings.LastIndex(line, " "); i > len(line)/3 {
		return line[:i+1]
	}
	if i := strings.LastIndexAny(line, "._-/, "); i > 0 {
		return line[:i+1]
	}
	return line
}
