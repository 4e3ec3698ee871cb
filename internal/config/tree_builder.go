package config

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/BurntSushi/toml"

	"example.com/qsim/diag"
)

// treeBuilder converts the TOML library's untyped values to Nodes.
type treeBuilder struct {
	file         string
	doc          *document
	recordsLines bool // false for the value of a flag
	// nodesByKey has one Node for each occurrence of a key. A key in a list of tables occurs several times.
	nodesByKey  map[string][]*Node
	diagnostics diag.Diagnostics
}

func newTreeBuilder(file string, doc *document) *treeBuilder {
	return &treeBuilder{file: file, doc: doc, nodesByKey: map[string][]*Node{}}
}

func (b *treeBuilder) report(n *Node, message, hint string) {
	b.diagnostics = appendDiagnostic(b.diagnostics, n, "", message, hint)
}

// buildChild builds the value of key, and records that occurrence of key.
func (b *treeBuilder) buildChild(value any, key toml.Key, origin *Origin) *Node {
	name := key.String()
	occurrence := len(b.nodesByKey[name])
	if b.recordsLines {
		origin.findLine = sync.OnceValue(func() int { return b.doc.findLine(key, occurrence) })
	}
	n := b.buildNode(value, key, origin)
	occurrenceCount := 1
	if tables, ok := value.([]map[string]any); ok {
		occurrenceCount = len(tables) // Each [[header]] is an occurrence.
	}
	b.nodesByKey[name] = append(b.nodesByKey[name], slices.Repeat([]*Node{n}, occurrenceCount)...)
	return n
}

// finish returns the errors found while building. If there are none, it checks that the library lost no value:
// it accepts a key that is both a value and the prefix of a longer key, and silently keeps one of the two.
func (b *treeBuilder) finish() diag.Diagnostics {
	if len(b.diagnostics) > 0 {
		return b.diagnostics.SortAndDeduplicate()
	}
	for _, key := range b.doc.keys {
		if b.isValueLost(key) {
			return diag.Diagnostics{b.describeLostValue(key)}
		}
	}
	return nil
}

func (b *treeBuilder) isValueLost(key toml.Key) bool {
	nodes := b.nodesByKey[key.String()]
	if len(nodes) < b.doc.occurrenceCounts[key.String()] {
		return true
	}
	isWrittenAsTable := b.doc.meta.Type(key...) == "Hash"
	return !isWrittenAsTable && !slices.ContainsFunc(nodes, func(n *Node) bool { return n.Kind != Table })
}

func (b *treeBuilder) describeLostValue(key toml.Key) diag.Diagnostic {
	diagnostic := diag.Diagnostic{
		File:    b.file,
		Path:    strings.Join(key, "."),
		Message: "is given twice, or both as a value and as the start of a longer key",
		Hint:    "keep only one",
	}
	if nodes := b.nodesByKey[key.String()]; len(nodes) > 0 {
		diagnostic.Path = nodes[0].Origin.Path
	}
	if b.recordsLines {
		diagnostic.Line = b.doc.findLine(key, b.doc.occurrenceCounts[key.String()])
	}
	return diagnostic
}

func (b *treeBuilder) buildNode(value any, key toml.Key, origin *Origin) *Node {
	n := &Node{Origin: origin}
	if strings.Count(origin.Path, ".")+strings.Count(origin.Path, "[") > MaxDepth {
		b.report(n, tooDeepMessage, "flatten it")
		return n
	}
	switch value := value.(type) {
	case map[string]any:
		b.fillTable(n, value, key)
	case []map[string]any:
		b.fillList(n, value, key)
	case []any:
		b.fillList(n, value, key)
	case int64:
		n.Kind = Integer
		n.Int = value
	case float64:
		n.Kind = Float
		n.Float = value
	case bool:
		n.Kind = Bool
		n.Bool = value
	default: // A string, or a date, which no setting accepts.
		n.Kind = Text
		n.Text = fmt.Sprint(value)
	}
	return n
}

func (b *treeBuilder) fillList[T any](list *Node, values []T, key toml.Key) {
	list.Kind = List
	for i, value := range values {
		origin := *list.Origin
		origin.Path += fmt.Sprintf("[%d]", i+1)
		item := b.buildNode(value, key, &origin)
		if len(item.Fields) > 0 { // A table in a list is located at its first key.
			origin.findLine = item.Fields[0].Value.Origin.findLine
		}
		list.Items = append(list.Items, item)
	}
}

func (b *treeBuilder) fillTable(table *Node, values map[string]any, tableKey toml.Key) {
	if len(values) > maxTableKeys {
		message := fmt.Sprintf("has %d keys, over the limit of %d in one table", len(values), maxTableKeys)
		b.report(table, message, "split the experiment")
		return
	}
	childKey := func(name string) toml.Key { return append(slices.Clip(tableKey), name) }
	namesInFileOrder := slices.SortedFunc(maps.Keys(values), func(x, y string) int {
		return cmp.Compare(b.doc.firstIndex(childKey(x)), b.doc.firstIndex(childKey(y)))
	})
	for _, name := range namesInFileOrder {
		origin := &Origin{File: b.file, Path: joinPath(table.Origin.Path, name), dotted: strings.Contains(name, ".")}
		value := b.buildChild(values[name], childKey(name), origin)
		if parts := strings.Split(name, "."); slices.Contains(parts, "") || len(parts) > MaxDepth {
			b.report(value, fmt.Sprintf("%q is not a path", name), "join names with single dots")
			continue
		}
		wrapped := WrapAtPath(name, value)
		for level := wrapped; level != value; level = level.Fields[0].Value {
			level.Origin.dotted = true
		}
		b.insertField(table, wrapped.Fields[0])
	}
}

// insertField adds field to table. If the key exists, perhaps in another letter case,
// two tables are merged and anything else is an error.
func (b *treeBuilder) insertField(table *Node, field Field) {
	i := table.indexOf(field.Key)
	if i < 0 {
		table.Fields = append(table.Fields, field)
		return
	}
	if len(b.diagnostics) >= maxDiagnostics {
		return
	}
	existing := table.Fields[i].Value
	if existing.Kind != Table || field.Value.Kind != Table {
		location := existing.NewDiagnostic("", "", "")
		b.report(field.Value, fmt.Sprintf("is also set on line %d, as %s", location.Line, location.Path), "keep only one")
		return
	}
	for _, child := range field.Value.Fields {
		b.insertField(existing, child)
	}
}
