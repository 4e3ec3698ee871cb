package config

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"example.com/qsim/diag"
)

func (d *Decoder) decodeScalar(n *Node, path string, v reflect.Value, s *setting) {
	if message, hint := setScalar(n, v, s); message != "" {
		d.report(n, path, message, hint)
	}
}

// setScalar stores n in v. If n is invalid, it returns a message and a hint instead, as do the functions that it calls.
func setScalar(n *Node, v reflect.Value, s *setting) (message, hint string) {
	switch {
	case v.Type() == durationType:
		return setDuration(n, v, s)
	case v.Type().Implements(enumType):
		return setEnum(n, v)
	case v.Kind() == reflect.Int, v.Kind() == reflect.Float64:
		return setNumber(n, v, s)
	case v.Kind() == reflect.Bool && n.Kind == Bool:
		v.SetBool(n.Bool)
	case v.Kind() == reflect.Bool:
		return n.describe() + " is not a boolean", "write true or false, with no quotes"
	case n.Kind == Text:
		v.SetString(n.Text)
	default:
		return n.describe() + " is not a string", "put it in quotes"
	}
	return "", ""
}

// describe formats n for an error message: a scalar as TOML, and a table or a list by its type.
func (n *Node) describe() string {
	switch n.Kind {
	case Table:
		return "a table"
	case List:
		return "a list"
	default:
		return n.String()
	}
}

func setDuration(n *Node, v reflect.Value, s *setting) (message, hint string) {
	duration, ok := n.Duration()
	unquoted := strings.Trim(n.describe(), `" `)
	switch {
	case strings.HasPrefix(unquoted, "-"):
		return n.describe() + " is negative", "write a duration of zero or more"
	case !ok && isFiniteNumber(unquoted):
		return n.describe() + " has no unit", fmt.Sprintf(`write "%sms" or "%ss"`, unquoted, unquoted)
	case !ok && strings.Contains(n.Text, ","):
		return n.describe() + " has a comma, which could mark decimals or thousands", `write it as "1.5s" or "1500ms"`
	case !ok:
		return n.describe() + " is not a duration",
			`write a number and a unit (ns, us, ms, s, m, h, d), such as "250ms"`
	case duration > MaxDuration:
		return n.describe() + " is over the limit of ten years", "write a shorter duration"
	case duration == 0 && s.positive:
		return "must be longer than zero", s.withRemovalHint("increase it")
	}
	v.SetInt(int64(duration))
	return "", ""
}

func isFiniteNumber(text string) bool {
	number, err := strconv.ParseFloat(text, 64)
	return err == nil && !math.IsInf(number, 0) && !math.IsNaN(number)
}

// withRemovalHint extends hint if omitting the key turns the setting off.
func (s *setting) withRemovalHint(hint string) string {
	if s.required || s.defaultValue != nil {
		return hint
	}
	return hint + ", or remove it"
}

func setEnum(n *Node, v reflect.Value) (message, hint string) {
	choices := choicesOf(v)
	index := slices.Index(choices, normalizeWord(n.Text))
	if index < 0 {
		return n.describe() + " is not a valid choice", diag.Suggest(n.Text, choices)
	}
	v.SetUint(uint64(index))
	return "", ""
}

func setNumber(n *Node, v reflect.Value, s *setting) (message, hint string) {
	number, ok := n.Number()
	isInteger := v.Kind() == reflect.Int
	switch {
	case !ok && strings.HasSuffix(n.Text, "%"):
		return n.describe() + " is a percentage", "write a ratio with no quotes, such as 0.05 for 5%"
	case !ok || math.IsNaN(number):
		return n.describe() + " is not a number", "write only digits, with no quotes, commas or unit"
	case s.unbounded && math.IsInf(number, 1):
		v.SetInt(math.MaxInt)
	case number < s.min:
		return n.describe() + " is too small", "write " + formatNumber(s.min) + " or more"
	case number == 0 && s.positive:
		return "must be more than 0", s.withRemovalHint("increase it")
	case number > s.max && s.max < math.MaxFloat64:
		return n.describe() + " is too large", "write " + formatNumber(s.max) + " or less"
	case number > s.max, isInteger && n.Kind == Float && number >= math.MaxInt64:
		return n.describe() + " is too large", s.withRemovalHint("write a finite number")
	case !isInteger:
		v.SetFloat(number)
	case n.Kind == Integer:
		v.SetInt(n.Int)
	case number != math.Trunc(number):
		return n.describe() + " is not an integer", "round it"
	default:
		v.SetInt(int64(number))
	}
	return "", ""
}
