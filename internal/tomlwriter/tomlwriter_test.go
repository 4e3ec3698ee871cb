package tomlwriter_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/BurntSushi/toml"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/qsim/internal/tomlwriter"
)

func ExampleWriter() {
	var writer tomlwriter.Writer
	writer.WriteComment("Imported from:")
	writer.WritePreformattedComment("  a.yaml\n  b.yaml\n")
	writer.WriteEmptyLine()
	writer.WriteSettings(tomlwriter.Setting{Key: "title", Value: tomlwriter.FormatString(`The "api" service`)})
	writer.WriteTable("service.api",
		tomlwriter.Setting{Key: "work", Value: tomlwriter.FormatDuration(250 * time.Microsecond), Comment: "Measured."},
		tomlwriter.Setting{Key: "error_rate", Value: tomlwriter.FormatFloat(1e-5)},
		tomlwriter.Setting{Key: "workers", Value: "4", Comment: "Not in the input.", InlineComment: "guess"})
	fmt.Print(writer.String())
	// Output:
	// # Imported from:
	// #   a.yaml
	// #   b.yaml
	//
	// title = "The \"api\" service"
	//
	// [service.api]
	// # Measured.
	// work = "250us"
	// error_rate = 0.00001
	//
	// # Not in the input.
	// workers = 4 # guess
}

func TestWriteCommentWrapsWithHangingIndent(t *testing.T) {
	var writer tomlwriter.Writer
	writer.WriteComment(strings.Repeat("123456789 ", 11))
	writer.WriteComment("")
	expected := "#" + strings.Repeat(" 123456789", 9) + "\n#   123456789 123456789\n#\n"
	assert.Equal(t, expected, writer.String())
}

// FuzzWriter checks that no text can escape from a comment or a string.
func FuzzWriter(f *testing.F) {
	for _, text := range []string{"", "a\ninjected = 1", "a\rb\x00\x1b\x7f", `"] [b\`, "\xff µs <&>", "\u2028\U0001F600"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var writer tomlwriter.Writer
		writer.WriteComment(text)
		writer.WritePreformattedComment(text)
		value := tomlwriter.FormatString(text)
		writer.WriteSettings(tomlwriter.Setting{Key: "key", Value: value, Comment: text, InlineComment: text})

		var actual map[string]string
		require.NoError(t, toml.Unmarshal([]byte(writer.String()), &actual), writer.String())
		validText := string([]rune(text)) // The conversion replaces each invalid byte with U+FFFD.
		assert.Equal(t, map[string]string{"key": validText}, actual)
	})
}
