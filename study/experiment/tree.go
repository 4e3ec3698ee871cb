package experiment

import (
	"encoding/json"
	"iter"

	"example.com/qsim/internal/config"
)

// Tree is a read-only view of a TOML value: a table, a list or a scalar. Keys match in any letter case.
// The zero Tree is an absent value, on which every method is valid.
type Tree struct{ node *config.Node }

// At returns the value at the dotted path under t, or the zero Tree.
func (t Tree) At(path string) Tree { return Tree{node: t.node.At(path)} }

// Keys lists the keys of a table in the order written, except those whose value is false.
func (t Tree) Keys() []string { return t.node.Keys() }

// Items returns the elements of a list.
func (t Tree) Items() []Tree {
	if !t.IsList() {
		return nil
	}
	items := make([]Tree, len(t.node.Items))
	for i, item := range t.node.Items {
		items[i] = Tree{node: item}
	}
	return items
}

// Split divides a table into one with the given keys, which must be in lower case, and one with the rest.
func (t Tree) Split(keys ...string) (selected, rest Tree) {
	selected.node, rest.node = t.node.Split(keys...)
	return selected, rest
}

// Leaves yields the path and value of each descendant of t that has no keys.
func (t Tree) Leaves() iter.Seq2[string, Tree] { return wrapNodes(t.node.Leaves(nil)) }

// Settings is like Leaves, but yields a table that has a kind, such as a distribution, as a single value.
func (t Tree) Settings() iter.Seq2[string, Tree] { return wrapNodes(t.node.Leaves(hasKind)) }

// IsTable reports whether t is present and is a table.
func (t Tree) IsTable() bool { return t.node != nil && t.node.Kind == config.Table }

// IsList reports whether t is present and is a list.
func (t Tree) IsList() bool { return t.node != nil && t.node.Kind == config.List }

// IsBool reports whether t is present and is true or false.
func (t Tree) IsBool() bool { return t.node != nil && t.node.Kind == config.Bool }

// Number returns the value of an integer or a float. For any other value, ok is false.
func (t Tree) Number() (value float64, ok bool) {
	if t.node == nil {
		return 0, false
	}
	return t.node.Number()
}

// String formats t as TOML on one line. It returns "" for an absent value.
func (t Tree) String() string {
	if t.node == nil {
		return ""
	}
	return t.node.String()
}

// MarshalJSON keeps the order of keys, and writes null for an absent value.
func (t Tree) MarshalJSON() ([]byte, error) { return json.Marshal(t.node) }

func wrapNodes(nodes iter.Seq2[string, *config.Node]) iter.Seq2[string, Tree] {
	return func(yield func(string, Tree) bool) {
		for path, node := range nodes {
			if !yield(path, Tree{node: node}) {
				return
			}
		}
	}
}

// hasKind reports whether node is a table whose other keys depend on its kind, and so form a single value.
func hasKind(node *config.Node) bool { return node.At("kind") != nil }
