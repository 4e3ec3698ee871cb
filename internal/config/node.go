// Package config parses TOML into a tree in which every value records where it was written. It merges
// such trees by path, and decodes them into tagged structs.
//
// A path is a sequence of keys joined by dots, such as service.api.queue.limit. Keys match in any letter case.
package config

import (
	"iter"
	"reflect"
	"slices"
	"strings"
	"time"
)

// Kind is the type of a Node's value.
type Kind uint8

// The kinds of Node. A duration in a file parses as Text; only [Encode] and sweep ranges create a Duration.
const (
	Table Kind = iota
	List
	Text
	Integer
	Float
	Bool
	Duration
)

// Node is a value in a tree. Nodes are immutable once built, so trees share subtrees.
// A nil *Node is an absent value; it is a valid receiver for the methods that look up children.
type Node struct {
	Kind   Kind
	Fields []Field // of a Table, in the order written
	Items  []*Node // of a List
	Text   string
	Int    int64 // of an Integer, or the nanoseconds of a Duration
	Float  float64
	Bool   bool
	Origin *Origin

	// shorthandBase is the scalar that this Table was merged over. The decoder expands it if it abbreviates a table.
	shorthandBase *Node
	// extension is set on an encoded kind: it is the Go struct that holds the settings of that kind.
	extension reflect.Value
	// isOpaque marks an encoded table that has a rest field, so the types and defaults of its keys are unknown.
	isOpaque bool
}

// Field is one key of a table and its value.
type Field struct {
	Key   string
	Value *Node
}

// joinPath joins the parts that are not empty with dots.
func joinPath(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ".")
}

// isWithin reports whether path is parent or a descendant of it. Every path is within "".
func isWithin(path, parent string) bool {
	if parent == "" {
		return true
	}
	if len(path) < len(parent) || !strings.EqualFold(path[:len(parent)], parent) {
		return false
	}
	suffix := path[len(parent):]
	return suffix == "" || suffix[0] == '.' || suffix[0] == '['
}

// indexOf returns the index of key in n.Fields, or -1.
func (n *Node) indexOf(key string) int {
	if n == nil {
		return -1
	}
	return slices.IndexFunc(n.Fields, func(field Field) bool { return strings.EqualFold(field.Key, key) })
}

// Keys lists the keys of a table, except those whose value is false.
func (n *Node) Keys() (keys []string) {
	if n == nil {
		return nil
	}
	for _, field := range n.Fields {
		if !field.Value.IsUnset() {
			keys = append(keys, field.Key)
		}
	}
	return keys
}

// At returns the value at path, or nil.
func (n *Node) At(path string) *Node {
	if found, rest := n.Nearest(path); rest == "" {
		return found
	}
	return nil
}

// Nearest returns the value at the longest prefix of path that exists, and the rest of path.
func (n *Node) Nearest(path string) (found *Node, rest string) {
	for path != "" {
		key, suffix, _ := strings.Cut(path, ".")
		i := n.indexOf(key)
		if i < 0 {
			break
		}
		n = n.Fields[i].Value
		path = suffix
	}
	return n, path
}

// CanonicalPath returns path with each key that exists in the letter case that the tree uses.
func (n *Node) CanonicalPath(path string) string {
	key, rest, _ := strings.Cut(path, ".")
	if i := n.indexOf(key); i >= 0 {
		return joinPath(n.Fields[i].Key, n.Fields[i].Value.CanonicalPath(rest))
	}
	return path
}

// Leaves yields the path and value of each descendant of n that has no keys. If isLeaf is not nil,
// a table for which it returns true is yielded whole, in place of its descendants.
func (n *Node) Leaves(isLeaf func(*Node) bool) iter.Seq2[string, *Node] {
	return func(yield func(string, *Node) bool) { n.walkLeaves("", isLeaf, yield) }
}

func (n *Node) walkLeaves(path string, isLeaf func(*Node) bool, yield func(string, *Node) bool) bool {
	if n == nil {
		return true
	}
	if path != "" && (len(n.Fields) == 0 || isLeaf != nil && isLeaf(n)) {
		return yield(path, n)
	}
	for _, field := range n.Fields {
		if !field.Value.walkLeaves(joinPath(path, field.Key), isLeaf, yield) {
			return false
		}
	}
	return true
}

// IsUnset reports whether a setting is absent or false.
func (n *Node) IsUnset() bool { return n == nil || n.Kind == Bool && !n.Bool }

// Quantity returns the value of a number, or of a duration in seconds.
func (n *Node) Quantity() (value float64, ok bool) {
	if duration, ok := n.Duration(); ok {
		return duration.Seconds(), true
	}
	return n.Number()
}

// Number returns the value of an Integer or a Float.
func (n *Node) Number() (value float64, ok bool) {
	if n.Kind == Integer {
		return float64(n.Int), true
	}
	return n.Float, n.Kind == Float
}

// Duration returns the value of a Duration, or of Text that parses as one.
func (n *Node) Duration() (duration time.Duration, ok bool) {
	if n.Kind == Text {
		return parseDuration(n.Text)
	}
	return time.Duration(n.Int), n.Kind == Duration
}

// IsOpaque reports whether path is at or under an encoded table whose keys have unknown types and defaults.
func (n *Node) IsOpaque(path string) bool {
	if n == nil || n.isOpaque || path == "" {
		return n != nil && n.isOpaque
	}
	key, rest, _ := strings.Cut(path, ".")
	return n.At(key).IsOpaque(rest)
}
