package config

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"example.com/qsim/diag"
)

// Decoder fills structs from trees, following the field tags that [setting] describes.
// It continues after an error, so that one pass finds every error.
type Decoder struct {
	// Diagnostics accumulates the errors of every call to Decode.
	Diagnostics diag.Diagnostics
	// Kinds lists the registered kinds. It is required to decode a struct that has an extension field.
	Kinds KindRegistry
	// AfterDecode, if not nil, is called with a pointer to each struct that decoded without error,
	// and with its table. It can load what the keys only refer to, such as a file.
	AfterDecode func(target any, table *Node) diag.Diagnostics

	// invalidPaths already have an error. Their fields hold zero values, so further errors there are suppressed.
	invalidPaths []string
	// namedTables caches decoded named tables, so that a subtree shared by several trees is decoded once.
	namedTables map[*Node]reflect.Value
}

// Decode fills *target from table, and reports whether it found no error.
func (d *Decoder) Decode[T any](table *Node, target *T) bool {
	errorCount := len(d.Diagnostics)
	d.invalidPaths = nil
	d.decodeStruct(table, "", reflect.ValueOf(target).Elem())
	return len(d.Diagnostics) == errorCount
}

// Reporter returns a Reporter for paths under table, which must be the table that was decoded last.
// It suppresses errors at, above or below a path that already has one.
func (d *Decoder) Reporter(table *Node) diag.Reporter { return d.newReporter(table, "") }

func (d *Decoder) newReporter(table *Node, tablePath string) diag.Reporter {
	return func(key, message, hint string) {
		path := joinPath(tablePath, key)
		overlaps := func(invalid string) bool { return isWithin(path, invalid) || isWithin(invalid, path) }
		// Past maxDiagnostics the error is only counted, so the linear search is skipped.
		if len(d.Diagnostics) < maxDiagnostics && slices.ContainsFunc(d.invalidPaths, overlaps) {
			return
		}
		d.Diagnostics = appendDiagnostic(d.Diagnostics, table, key, message, hint)
		d.invalidPaths = append(d.invalidPaths, path)
	}
}

// report records an error located at n, and marks path as invalid.
func (d *Decoder) report(n *Node, path, message, hint string) {
	d.Diagnostics = appendDiagnostic(d.Diagnostics, n, "", message, hint)
	d.invalidPaths = append(d.invalidPaths, path)
}

func (d *Decoder) decodeValue(n *Node, path string, v reflect.Value, s *setting) {
	switch {
	case v.Type() == nodeType:
		v.Set(reflect.ValueOf(n))
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		d.decodeValue(n, path, v.Elem(), s)
	case v.Kind() == reflect.Struct:
		d.decodeStruct(n, path, v)
	case v.Kind() == reflect.Map:
		d.decodeMap(n, path, v, s)
	case v.Kind() == reflect.Slice && namedTableSchema(v.Type()) != nil:
		d.decodeNamedTables(n, path, v)
	case v.Kind() == reflect.Slice:
		d.decodeList(n, path, v, s)
	default:
		d.decodeScalar(n, path, v, s)
	}
}

func (d *Decoder) decodeNamedTables(n *Node, path string, v reflect.Value) {
	if n.Kind != Table {
		d.report(n, path, "expected named tables, got "+n.describe(), fmt.Sprintf("write [%s.NAME]", path))
		return
	}
	schema := namedTableSchema(v.Type())
	for _, field := range n.Fields {
		cached, isCached := d.namedTables[field.Value]
		switch {
		case field.Value.IsUnset():
		case isCached:
			v.Set(reflect.Append(v, cached))
		case field.Value.Kind != Table && schema.findKey(field.Key) != nil:
			d.report(field.Value, path, "is in a table with no name", fmt.Sprintf("use the header [%s.NAME]", path))
		case strings.ContainsFunc(field.Key, unicode.IsControl):
			d.report(n, path, fmt.Sprintf("the name %q contains a control character", field.Key), "rename it")
		default:
			v.Set(reflect.Append(v, d.decodeNamedTable(field, joinPath(path, field.Key), v.Type())))
		}
	}
}

// decodeNamedTable returns a new element for a slice of type sliceType, and caches it if it is valid.
func (d *Decoder) decodeNamedTable(field Field, path string, sliceType reflect.Type) reflect.Value {
	errorCount := len(d.Diagnostics)
	element := reflect.New(sliceType.Elem()).Elem()
	d.decodeValue(field.Value, path, element, nil)
	reflect.Indirect(element).FieldByIndex(namedTableSchema(sliceType).nameIndex).SetString(field.Key)
	if len(d.Diagnostics) == errorCount {
		if d.namedTables == nil {
			d.namedTables = map[*Node]reflect.Value{}
		}
		d.namedTables[field.Value] = element
	}
	return element
}

// decodeMap converts the keys to lower case.
func (d *Decoder) decodeMap(n *Node, path string, v reflect.Value, s *setting) {
	if n.Kind != Table {
		d.report(n, path, n.describe()+" is not a table", fmt.Sprintf("write %s = %s", s.key, s.example))
		return
	}
	v.Set(reflect.MakeMap(v.Type()))
	for _, field := range n.Fields {
		if field.Value.IsUnset() {
			continue
		}
		entry := reflect.New(v.Type().Elem()).Elem()
		d.decodeValue(field.Value, joinPath(path, field.Key), entry, s)
		v.SetMapIndex(reflect.ValueOf(strings.ToLower(field.Key)), entry)
	}
}

// decodeList accepts any other value as a list of one item.
func (d *Decoder) decodeList(n *Node, path string, v reflect.Value, s *setting) {
	if n.shorthandBase != nil && n.shorthandBase.Kind == List {
		d.report(n, path, "is a list, so a path cannot reach the keys of its items", "set the whole list")
		return
	}
	items := n.Items
	if n.Kind != List {
		items = []*Node{n}
	}
	v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	for i, item := range items {
		d.decodeValue(item, fmt.Sprintf("%s[%d]", path, i+1), v.Index(i), s)
	}
}
