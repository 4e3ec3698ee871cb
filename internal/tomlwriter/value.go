package tomlwriter

import (
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"example.com/qsim/internal/config"
)

// FormatString returns text as a TOML basic string. Invalid UTF-8 becomes U+FFFD.
func FormatString(text string) string {
	quoted, _ := json.Marshal(text) // Marshaling a string cannot fail.
	// A JSON string is a valid TOML string, except that TOML requires DEL to be escaped.
	return strings.ReplaceAll(string(quoted), "\x7f", `\u007f`)
}

// FormatFloat returns the shortest decimal that represents x exactly, with no exponent. The number must be finite.
func FormatFloat(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

// FormatDuration returns duration as a string value with one ASCII unit, such as "250us" or "1.5s".
func FormatDuration(duration time.Duration) string {
	return FormatString(strings.Replace(config.FormatDuration(duration), "µ", "u", 1))
}
