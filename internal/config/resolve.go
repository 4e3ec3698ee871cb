package config

import (
	"fmt"

	"example.com/qsim/diag"
)

// Resolve gives a struct that was built in Go the defaults and the validation of one read from a file: it encodes
// source, and decodes the tree into a new struct. A field that has no key is copied only if it is directly in
// the settings of a kind, whose type must pass [ValidateSchema]. The diagnostics have paths, but no file.
func Resolve[T any](source *T, kinds KindRegistry) (resolved T, diagnostics diag.Diagnostics) {
	tree := Encode(source)
	setOrigins(tree, "")
	decoder := Decoder{Kinds: kinds}
	decoder.Decode(tree, &resolved)
	return resolved, decoder.Diagnostics
}

func setOrigins(n *Node, path string) {
	n.Origin = &Origin{Path: path}
	for _, field := range n.Fields {
		setOrigins(field.Value, joinPath(path, field.Key))
	}
	for i, item := range n.Items {
		setOrigins(item, fmt.Sprintf("%s[%d]", path, i+1))
	}
}
