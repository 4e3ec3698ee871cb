package config

import (
	"bytes"
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// String formats the value as TOML, on one line.
func (n *Node) String() string {
	var parts []string
	switch n.Kind {
	case Table:
		for _, field := range n.Fields {
			parts = append(parts, field.Key+" = "+field.Value.String())
		}
		return "{ " + strings.Join(parts, ", ") + " }"
	case List:
		for _, item := range n.Items {
			parts = append(parts, item.String())
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case Text:
		return strconv.Quote(n.Text)
	case Integer:
		return strconv.FormatInt(n.Int, 10)
	case Float:
		return formatNumber(n.Float)
	case Bool:
		return strconv.FormatBool(n.Bool)
	default:
		return strconv.Quote(FormatDuration(time.Duration(n.Int)))
	}
}

// formatNumber uses an exponent only for very small and very large magnitudes.
func formatNumber(x float64) string {
	if x == 0 || math.Abs(x) >= 1e-6 && math.Abs(x) < 1e15 {
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	return strings.ToLower(strings.TrimPrefix(strconv.FormatFloat(x, 'g', -1, 64), "+"))
}

// MarshalJSON keeps the order of keys. It writes durations, inf and nan as strings in their TOML form.
// Stored fingerprints hash this output, so it must not change.
func (n *Node) MarshalJSON() ([]byte, error) {
	switch {
	case n.Kind == Table:
		return marshalTable(n.Fields)
	case n.Kind == List:
		return json.Marshal(append([]*Node{}, n.Items...)) // An empty list must be [], not null.
	case n.Kind == Text:
		return json.Marshal(n.Text)
	case n.Kind == Duration:
		return json.Marshal(FormatDuration(time.Duration(n.Int)))
	case n.Kind == Float && (math.IsInf(n.Float, 0) || math.IsNaN(n.Float)):
		return json.Marshal(n.String())
	}
	return []byte(n.String()), nil
}

func marshalTable(fields []Field) ([]byte, error) {
	members := make([][]byte, len(fields))
	for i, field := range fields {
		object, err := json.Marshal(map[string]*Node{field.Key: field.Value})
		if err != nil {
			return nil, err
		}
		members[i] = object[1 : len(object)-1] // without its braces
	}
	return slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}")), nil
}

// ListShorthands returns "PATH = VALUE" for each scalar under n that a table was merged over.
// These affect decoding, but String and MarshalJSON omit them.
func (n *Node) ListShorthands() (shorthands []string) {
	for _, field := range n.Fields {
		if base := field.Value.shorthandBase; base != nil {
			shorthands = append(shorthands, field.Key+" = "+base.String())
		}
		for _, nested := range field.Value.ListShorthands() {
			shorthands = append(shorthands, field.Key+"."+nested)
		}
	}
	return shorthands
}
