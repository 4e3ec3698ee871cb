package config

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"example.com/qsim/diag"
)

// decodeStruct decodes the kind first, because it selects the other keys, and runs the validators last.
func (d *Decoder) decodeStruct(n *Node, path string, v reflect.Value) {
	errorCount := len(d.Diagnostics)
	if n.shorthandBase != nil {
		n = Merge(d.expandShorthand(n.shorthandBase, v), &Node{Fields: n.Fields, Origin: n.Origin})
	}
	table := d.expandShorthand(n, v)
	if table.Kind != Table {
		d.reportNotTable(table, path, schemaOf(v.Type()))
		return
	}
	if !d.decodeKind(table, path, v) {
		return
	}
	bindings := listBindings(v, kindOf(v))
	d.handleUnknownKeys(table, path, v, bindings)
	for _, b := range bindings {
		if b.key != kindKey {
			d.decodeSetting(table, path, b)
		}
	}
	d.runValidator(table, path, v)
	if extension := extensionOf(v); extension.IsValid() {
		d.runValidator(table, path, extension)
	}
	if d.AfterDecode != nil && len(d.Diagnostics) == errorCount {
		d.Diagnostics = append(d.Diagnostics, d.AfterDecode(v.Addr().Interface(), table)...)
	}
}

func (d *Decoder) runValidator(table *Node, path string, v reflect.Value) {
	if validator, ok := reflect.TypeAssert[Validator](v.Addr()); ok {
		validator.Validate(d.newReporter(table, path))
	}
}

// expandShorthand returns the table that the scalar n abbreviates for the struct v, or else n.
func (d *Decoder) expandShorthand(n *Node, v reflect.Value) *Node {
	short := schemaOf(v.Type()).findShort()
	table := &Node{Origin: n.Origin}
	switch {
	case n.Kind == Bool && n.Bool: // true enables the table with every default.
	case n.Kind == Table || short == nil:
		return n
	case d.isKind(n, v):
		table.Fields = []Field{{Key: kindKey, Value: n}}
	case short.kinds != nil:
		impliedKind := &Node{Kind: Text, Text: short.kinds[0]}
		table.Fields = []Field{{Key: kindKey, Value: impliedKind}, {Key: short.key, Value: n}}
	default:
		table.Fields = []Field{{Key: short.key, Value: n}}
	}
	return table
}

func (d *Decoder) reportNotTable(n *Node, path string, schema *schema) {
	hint := "write { KEY = VALUE } with keys from: " + strings.Join(schema.listKeys(strings.ToLower(n.Text)), ", ")
	if n.Kind == List {
		hint = "write its header with single brackets and a unique name, or use braces"
	}
	d.report(n, path, n.describe()+" is not a table", hint)
}

func (d *Decoder) decodeSetting(table *Node, tablePath string, b binding) {
	n := table.At(b.key)
	field := b.fieldFor(n)
	isFalse := n != nil && n.IsUnset()
	switch {
	case !n.IsUnset() || isFalse && isBoolean(field.Type()):
		d.decodeValue(n, joinPath(tablePath, b.key), field, b.setting)
	case isFalse && b.removable:
		field.Set(reflect.MakeSlice(field.Type(), 0, 0))
	case b.defaultValue != nil:
		d.decodeValue(b.defaultValue, joinPath(tablePath, b.key), field, b.setting)
	case b.required:
		hint := fmt.Sprintf("add %s = %s", b.key, cmp.Or(b.example, "VALUE"))
		d.newReporter(table, tablePath)(b.key, "is missing", hint)
	case field.Kind() == reflect.Struct:
		d.applyDefaults(joinPath(tablePath, b.key), field)
	}
}

func isBoolean(t reflect.Type) bool {
	return t.Kind() == reflect.Bool || t.Kind() == reflect.Pointer && t.Elem().Kind() == reflect.Bool
}

// applyDefaults fills the struct v, whose table is absent.
func (d *Decoder) applyDefaults(path string, v reflect.Value) {
	settings := schemaOf(v.Type()).settings
	for i := range settings {
		s := &settings[i]
		field := v.FieldByIndex(s.index)
		if s.defaultValue != nil {
			d.decodeValue(s.defaultValue, joinPath(path, s.key), field, s)
		} else if field.Kind() == reflect.Struct {
			d.applyDefaults(joinPath(path, s.key), field)
		}
	}
}

// handleUnknownKeys stores the keys of table that have no binding in the rest field of v's extension.
// If there is no such field, it reports them.
func (d *Decoder) handleUnknownKeys(table *Node, path string, v reflect.Value, bindings []binding) {
	var unknown []Field
	for _, field := range table.Fields {
		if !slices.ContainsFunc(bindings, func(b binding) bool { return strings.EqualFold(b.key, field.Key) }) {
			unknown = append(unknown, field)
		}
	}
	if rest := restFieldOf(v); rest.IsValid() {
		rest.Set(reflect.ValueOf(&Node{Fields: unknown}))
		return
	}
	for _, field := range unknown {
		d.reportUnknownKey(field, path, v, bindings)
	}
}

func (d *Decoder) reportUnknownKey(field Field, tablePath string, v reflect.Value, bindings []binding) {
	keys := make([]string, len(bindings))
	for i, b := range bindings {
		keys[i] = b.key
	}
	schema, path := schemaOf(v.Type()), joinPath(tablePath, field.Key)
	belongsToOtherKind := schema.findKey(field.Key) != nil
	closest := diag.FindClosest(field.Key, keys)
	switch {
	case belongsToOtherKind && field.Value.IsUnset():
	case belongsToOtherKind:
		d.report(field.Value, path, fmt.Sprintf("is not a key of kind %q", kindOf(v)), diag.Suggest("", keys))
	case closest == "" && field.Value.Kind == Table && field.Value.Origin.isDotted() && schema.nameIndex != nil:
		d.report(field.Value, tablePath, "unknown key", "if it is part of a name, rename it: names cannot contain dots")
	default:
		d.report(field.Value, path, "unknown key", diag.Suggest(field.Key, keys))
		if closest != "" { // The misspelled key must not also be reported as missing.
			d.invalidPaths = append(d.invalidPaths, joinPath(tablePath, closest))
		}
	}
}

// restFieldOf returns the rest field of the extension of the struct v. It is invalid if there is none.
func restFieldOf(v reflect.Value) reflect.Value {
	extension := extensionOf(v)
	if !extension.IsValid() || schemaOf(extension.Type()).restIndex == nil {
		return reflect.Value{}
	}
	return extension.FieldByIndex(schemaOf(extension.Type()).restIndex)
}
