package config_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"example.com/qsim/internal/config"
)

func TestParseAcceptsEncodingsAndKeyForms(t *testing.T) {
	const clean = "[a]\nb.c = \"é\"\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for _, text := range []string{
		clean, utf16, "\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"),
		`"a.b.c" = "é"`, `A."B.c" = "é"`,
	} {
		root, diagnostics := config.Parse("x", []byte(text))
		require.Empty(t, diagnostics, text)
		assert.Equal(t, "é", root.At("a.b.c").Text)
	}
}

func TestParseNamesCauseOfSyntaxError(t *testing.T) {
	for text, expected := range map[string]string{
		"```toml\na = 1\n```":      "Markdown fence",
		"a =\u00a01":               "no-break space",
		"a = \"\xe9\"":             "UTF-8",
		"a = 0,5":                  "decimal point",
		`a = "C:\data\x.csv"`:      "forward slashes",
		"a = 250ms":                "in straight quotes",
		"a.b = 1\n\"a.b\" = 2":     "x:2: a.b: is also set on line 1",
		strings.Repeat("#", 1<<21): "over 1 MiB",
		"a = " + strings.Repeat("[", 40) + strings.Repeat("]", 40): "nested more than 32",
	} {
		_, diagnostics := config.Parse("x", []byte(text))
		assert.ErrorContains(t, diagnostics, expected)
	}
}

func TestDurationParsesUnitsAndRejectsOtherText(t *testing.T) {
	for text, expected := range map[string]time.Duration{
		"250ms": 250 * time.Millisecond, " 1.5 S ": 1500 * time.Millisecond, "1h 30min": 90 * time.Minute,
		"2 days": 48 * time.Hour, "1e3µs": time.Millisecond,
	} {
		actual, ok := (&config.Node{Kind: config.Text, Text: text}).Duration()
		assert.True(t, ok, text)
		assert.Equal(t, expected, actual, text)
	}
	for _, text := range []string{"", "5", "1,5s", "-1s", "1s5", "3 weeks"} {
		_, ok := (&config.Node{Kind: config.Text, Text: text}).Duration()
		assert.False(t, ok, text)
	}
}

func TestParseReportsExceededLimits(t *testing.T) {
	repeatKeys := func(format string, n int) string {
		var text strings.Builder
		for i := range n {
			fmt.Fprintf(&text, format, i)
		}
		return text.String()
	}
	for text, expected := range map[string]string{
		"a = " + strings.Repeat("{b=", 100_000):      "x:1: is nested more than 32 deep",
		"\n" + strings.Repeat("a.", 100_000) + "a=1": "x:2: is nested more than 32 deep",
		"[" + strings.Repeat("a.", 100_000) + "a]":   "nested more than 32 deep",
		repeatKeys("k%d=1\n", 3_000):                 "over the limit of 2000 in one table",
		repeatKeys("k%d=1\n", 60_000):                "over 50000 keys",
	} {
		_, diagnostics := config.Parse("x", []byte(text))
		require.ErrorContains(t, diagnostics, expected)
	}
	// Brackets and dots in strings, comments and numbers are not nesting.
	text := "a = '''\n" + strings.Repeat("[.", 99) + "''' # " + strings.Repeat("{", 99) +
		"\nb = [" + strings.Repeat("0.5, ", 99) + "]"
	_, diagnostics := config.Parse("x", []byte(text))
	assert.Empty(t, diagnostics)
}

func TestParseRejectsDuplicateKeys(t *testing.T) {
	for text, expected := range map[string]string{
		"[sweep]\nqueue = [1, 2]\nqueue.order = [3]": "x:2: sweep.queue: is given twice, " +
			"or both as a value and as the start of a longer key; keep only one",
		"queue.limit = 5\nqueue = false": "x:2: queue: is given twice",
		"a = 1\na = 2":                   "has already been defined; keep only one",
	} {
		_, diagnostics := config.Parse("x", []byte(text))
		require.ErrorContains(t, diagnostics, expected)
	}
	_, diagnostics := config.ParseValue("--set", "p", "{ a.b = 1, a = 2 }")
	assert.ErrorContains(t, diagnostics, "--set: p.a: is given twice")
}

// Every number in a generated file is unique, so a missing number shows that its value was dropped.
func TestParseNeverDropsValueSilently(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	randomKey := func() string {
		return []string{"a", "b", "c", "a.a", "a.b", "b.a", "a.b.c", `"a.b"`, "A"}[random.IntN(9)]
	}
	acceptedCount := 0
	for range 4000 {
		lastNumber := 100
		var randomValue func(depth int) string
		randomValue = func(depth int) string {
			switch random.IntN(8) + 2*depth {
			case 0, 4:
				return "[" + randomValue(depth+1) + ", " + randomValue(depth+1) + "]"
			case 1, 2:
				return "{ " + randomKey() + " = " + randomValue(depth+1) + " }"
			case 3:
				return "{ " + randomKey() + " = " + randomValue(depth+1) + ", " + randomKey() + " = " + randomValue(depth+1) + " }"
			}
			lastNumber++
			return strconv.Itoa(lastNumber)
		}
		text := ""
		for range 1 + random.IntN(3) {
			headers := []string{"", "", "", "[" + randomKey() + "]\n", "[[" + randomKey() + "]]\n"}
			text += headers[random.IntN(len(headers))] + randomKey() + " = " + randomValue(0) + "\n"
		}
		root, diagnostics := config.Parse("x", []byte(text))
		if len(diagnostics) > 0 {
			continue
		}
		acceptedCount++
		for n := 101; n <= lastNumber; n++ {
			require.Contains(t, root.String(), strconv.Itoa(n), text)
		}
	}
	assert.Greater(t, acceptedCount, 1500)
}

func FuzzParse(f *testing.F) {
	f.Add("[a]\nb.c = \"1h 30min\"\n[[d]]\ne = [{ f = 1 }, { f = 2.5 }]\n")
	f.Add("\"a.b\" = '''x'''\nA.c = { d = false } # [")
	f.Fuzz(func(t *testing.T, text string) {
		root, diagnostics := config.Parse("x", []byte(text))
		require.True(t, root != nil || len(diagnostics) > 0)
		for path, n := range root.Leaves(nil) {
			assert.LessOrEqual(t, n.NewDiagnostic("", "", "").Line, 1+strings.Count(config.DecodeText([]byte(text)), "\n"), path)
			if d, ok := n.Duration(); ok {
				assert.True(t, d >= 0 && d <= config.MaxDuration+1, path)
			}
		}
		n, diagnostics := config.ParseValue("--set", "p", text)
		require.True(t, n != nil || len(diagnostics) > 0)
	})
}
