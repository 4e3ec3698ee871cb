package config

import (
	"slices"
	"strings"
)

// Merge returns base with patch applied. Tables merge key by key, unless the patch has a different kind, in which
// case it replaces the table. Any other value replaces the old one; the decoder treats false as a removal.
func Merge(base, patch *Node) *Node {
	switch {
	case patch == nil:
		return base
	case patch.shorthandBase != nil: // The patch combines a scalar, which replaces base, with later keys.
		return patch
	case !base.IsUnset() && base.Kind != Table && patch.Kind == Table:
		merged := *patch
		merged.shorthandBase = base
		return &merged
	case base == nil || base.Kind != Table || patch.Kind != Table || changesKind(base, patch):
		return patch
	}
	merged := &Node{Fields: slices.Clone(base.Fields), Origin: base.Origin, shorthandBase: base.shorthandBase}
	for _, field := range patch.Fields {
		if i := merged.indexOf(field.Key); i >= 0 {
			merged.Fields[i].Value = Merge(merged.Fields[i].Value, field.Value)
		} else {
			merged.Fields = append(merged.Fields, field)
		}
	}
	return merged
}

func changesKind(base, patch *Node) bool {
	from, to := base.At(kindKey), patch.At(kindKey)
	return from != nil && to != nil && !strings.EqualFold(from.Text, to.Text)
}

// Overrides reports whether merging patch over base completely replaces the value that base has at path.
func Overrides(base, patch *Node, path string) bool {
	found, rest := patch.Nearest(path)
	if found == nil || rest == "" {
		return found != nil
	}
	parent := base.At(strings.TrimSuffix(path[:len(path)-len(rest)], "."))
	return found.Kind != Table || changesKind(parent, found)
}

// WrapAtPath returns the patch that sets path to value.
func WrapAtPath(path string, value *Node) *Node {
	for _, key := range slices.Backward(strings.Split(path, ".")) {
		value = &Node{Fields: []Field{{Key: key, Value: value}}, Origin: value.Origin.parent()}
	}
	return value
}

// Split divides a table into one with the given keys, which must be in lower case, and one with the rest.
func (n *Node) Split(keys ...string) (selected, rest *Node) {
	if n == nil {
		return nil, nil
	}
	selected = &Node{Origin: n.Origin}
	rest = &Node{Origin: n.Origin}
	for _, field := range n.Fields {
		if slices.Contains(keys, strings.ToLower(field.Key)) {
			selected.Fields = append(selected.Fields, field)
		} else {
			rest.Fields = append(rest.Fields, field)
		}
	}
	return selected, rest
}
