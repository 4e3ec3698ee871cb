package labels

import (
	"strings"

	"example.com/qsim/study/experiment"
)

// FormatCompact formats a TOML value with little punctuation: `{ kind = "aimd", max = 9 }` becomes "aimd, max 9".
// A boolean in a table is shown as its key alone.
func FormatCompact(tree experiment.Tree) string {
	var parts []string
	switch {
	case tree.IsTable():
		for _, key := range tree.Keys() {
			parts = append(parts, formatCompactField(key, tree.At(key)))
		}
		return strings.Join(parts, ", ")
	case tree.IsList():
		for _, item := range tree.Items() {
			parts = append(parts, FormatCompact(item))
		}
		return "[" + strings.Join(parts, "; ") + "]"
	default:
		return strings.Trim(tree.String(), `"`)
	}
}

func formatCompactField(key string, value experiment.Tree) string {
	switch {
	case strings.EqualFold(key, "kind"):
		return FormatCompact(value)
	case value.IsBool():
		return key
	case value.IsTable():
		return key + " (" + FormatCompact(value) + ")"
	}
	return key + " " + FormatCompact(value)
}
