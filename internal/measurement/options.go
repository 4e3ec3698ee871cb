package measurement

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

// RequiredFields selects the fields that the caller uses. Other fields may be absent or ambiguous in a file.
type RequiredFields uint8

// The values of RequiredFields.
const (
	AllFields     RequiredFields = iota // every field that the file has, for a fit
	TimesOnly                           // for [Data.Arrivals]
	LatenciesOnly                       // for [Data.Latencies]
)

// Options resolves what a file leaves ambiguous. The zero value reads every field and filters nothing.
type Options struct {
	Required RequiredFields
	// DefaultUnit is the unit of latencies for which the file gives none. If Required is TimesOnly, it applies to
	// the times instead. Zero means that there is no default.
	DefaultUnit time.Duration
	// Match selects the requests, columns or series whose URL or name contains it, ignoring case.
	Match string
	// Aliases maps the lowercase name of a column or series to the name to interpret in its place.
	Aliases map[string]string
	// FormatOption formats an option for a hint in the caller's own syntax, such as a flag. It receives the option's
	// name, which is "unit" for DefaultUnit, "match" for Match or "as" for Aliases, and an example value.
	// If it is nil, the format is name = "value".
	FormatOption func(name, value string) string
}

// The names that Options.FormatOption receives.
const (
	optionUnit  = "unit"
	optionMatch = "match"
	optionAlias = "as"
)

func (o *Options) formatOption(name, value string) string {
	if o.FormatOption == nil {
		return fmt.Sprintf("%s = %q", name, value)
	}
	return o.FormatOption(name, value)
}

// formatAliasHint returns the end of a hint that suggests the alias name=meaning. It returns "" unless Required is
// AllFields, because traces and empirical distributions have no setting for aliases.
func (o *Options) formatAliasHint(name, meaning string) string {
	if o.Required != AllFields {
		return ""
	}
	return ", or use " + o.formatOption(optionAlias, name+"="+meaning)
}

// matches reports whether Match selects name.
func (o *Options) matches(name string) bool {
	return o.Match == "" || strings.Contains(strings.ToLower(name), strings.ToLower(o.Match))
}

// resolveAlias returns the alias of name, or name itself if it has none.
func (o *Options) resolveAlias(name string) string {
	return cmp.Or(o.Aliases[strings.ToLower(name)], name)
}

// describeName returns the descriptor of the column or series called name, after resolving its alias.
func (o *Options) describeName(name string) descriptor {
	return parseColumnName(o.resolveAlias(name))
}
