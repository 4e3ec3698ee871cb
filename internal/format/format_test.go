package format_test

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/qsim/internal/format"
)

func TestNumberKeepsIntegerPartAndSignificantDigits(t *testing.T) {
	for x, expected := range map[float64]string{0: "0", 0.012345: "0.0123", 1.5: "1.5", 12345.6: "12,346"} {
		assert.Equal(t, expected, format.Number(x, 3))
	}
}

func TestRoundSignificantRoundsAtAnyMagnitude(t *testing.T) {
	for x, expected := range map[float64]float64{0: 0, 0.012345: 0.0123, -12345.6: -12300, 9.996: 10} {
		assert.InDelta(t, expected, format.RoundSignificant(x, 3), 0)
	}
}

func TestPluralInflectsNoun(t *testing.T) {
	assert.Equal(t, "1 retry", format.Plural(1, "retry"))
	assert.Equal(t, "1,200 retries", format.Plural(1200, "retry"))
}

func TestSanitizeLineRemovesControlCharacters(t *testing.T) {
	assert.Equal(t, "a [31mb \u00e9?", format.SanitizeLine(" a\x1b[31mb\r\ne\u0301\xff"))
}

func TestShellQuoteKeepsEachWordLiteral(t *testing.T) {
	actual := format.ShellQuote("qsim", "a b", "$(id)", "", "x\x00y", "a\nb")
	assert.Equal(t, "qsim 'a b' '$(id)' '' xy 'a\nb'", actual)
}

func TestWrapToWidthBreaksAtSpacesAndElidesLastLine(t *testing.T) {
	assert.Equal(t, []string{"one two", "three"}, format.WrapToWidth("one two three", 0, 9))
	assert.Equal(t, []string{"abc…uvwxyz"}, format.WrapToWidth("abcdefghijklmnopqrstuvwxyz", 1, 10))
}

func TestWrapToWidthLosesNoTextWithoutLineLimit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	alphabet := []rune("abé.-  ")
	removeSpaces := strings.NewReplacer(" ", "").Replace
	for range 500 {
		runes := make([]rune, random.IntN(80))
		for i := range runes {
			runes[i] = alphabet[random.IntN(len(alphabet))]
		}
		maxRunes := 1 + random.IntN(20)
		lines := format.WrapToWidth(string(runes), 0, maxRunes)
		require.Equal(t, removeSpaces(string(runes)), removeSpaces(strings.Join(lines, "")))
		for _, line := range lines {
			require.LessOrEqual(t, utf8.RuneCountInString(line), maxRunes)
		}
	}
}
