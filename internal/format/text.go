package format

import (
	"strings"
	"unicode"

	"github.com/dustin/go-humanize/english"
	"golang.org/x/text/unicode/norm"
	"mvdan.cc/sh/v3/syntax"
)

// Plural formats count, with commas between thousands, followed by the singular or plural form of noun.
func Plural(count int, noun string) string {
	return Decimal(float64(count), 0) + " " + english.PluralWord(count, noun, "")
}

// SanitizeLine makes a user's text safe for a terminal or a figure. It returns one line of valid UTF-8 with no
// control characters, in normal form C, because fonts have glyphs for the composed characters.
func SanitizeLine(text string) string {
	isSeparator := func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || r == 0xFFFE || r == 0xFFFF // XML forbids the last two.
	}
	return strings.Join(strings.FieldsFunc(norm.NFC.String(strings.ToValidUTF8(text, "?")), isSeparator), " ")
}

// ShellQuote joins words into a POSIX shell command line in which each is one literal argument.
// It removes NUL bytes, which no argument can contain.
func ShellQuote(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = quoteWord(strings.ReplaceAll(word, "\x00", ""))
	}
	return strings.Join(quoted, " ")
}

func quoteWord(word string) string {
	quoted, err := syntax.Quote(word, syntax.LangPOSIX)
	if err != nil { // Quote rejects non-printable characters, but single quotes preserve them.
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return quoted
}
