package config

import (
	"reflect"
	"slices"
	"strings"

	"example.com/qsim/diag"
)

// A table's kind selects its other keys. The kind field is an [Enum] if the set of kinds is closed. It is a string
// if the set is open: the struct then also has an extension field, and a [KindRegistry] lists the kinds.

// KindRegistry lists the kinds of each family of tables. A family is identified by the interface type
// of the extension field, which the settings struct of each of its kinds implements.
type KindRegistry interface {
	// KindNames lists the kinds of family, in lower case.
	KindNames(family reflect.Type) []string
	// SettingsType returns the struct type of a kind of family, or nil if there is no such kind.
	SettingsType(family reflect.Type, kind string) reflect.Type
}

// unnamedKind is the kind that [Encode] writes for an extension whose kind field is empty.
const unnamedKind = "custom"

func normalizeWord(text string) string { return strings.ToLower(strings.TrimSpace(text)) }

// kindOf returns the word in the kind field of the struct v, or "" if v has no such field.
func kindOf(v reflect.Value) string {
	kind := schemaOf(v.Type()).findKey(kindKey)
	if kind == nil {
		return ""
	}
	if n := encodeKind(v, kind); n != nil {
		return n.Text
	}
	return ""
}

// extensionOf returns the struct in the extension field of the struct v. It is invalid if there is none.
func extensionOf(v reflect.Value) reflect.Value {
	index := schemaOf(v.Type()).extensionIndex
	if index == nil {
		return reflect.Value{}
	}
	return reflect.Indirect(v.FieldByIndex(index).Elem())
}

// familyOf returns the type of the extension field of the struct v, or nil if its set of kinds is closed.
func familyOf(v reflect.Value) reflect.Type {
	if index := schemaOf(v.Type()).extensionIndex; index != nil {
		return v.FieldByIndex(index).Type()
	}
	return nil
}

// listKinds returns the words that the kind field of the struct v accepts.
func (d *Decoder) listKinds(v reflect.Value) []string {
	if family := familyOf(v); family != nil {
		return d.Kinds.KindNames(family)
	}
	if kind := schemaOf(v.Type()).findKey(kindKey); kind != nil {
		return choicesOf(v.FieldByIndex(kind.index))
	}
	return nil
}

// isKind reports whether n names a kind of the struct v.
func (d *Decoder) isKind(n *Node, v reflect.Value) bool {
	if family := familyOf(v); family != nil {
		return d.findSettingsType(family, n) != nil
	}
	return slices.Contains(d.listKinds(v), strings.ToLower(n.Text))
}

// findSettingsType returns the struct type of the kind that n names, or nil. A registered kind takes precedence
// over the Go value that n was encoded from.
func (d *Decoder) findSettingsType(family reflect.Type, n *Node) reflect.Type {
	if n.Kind != Text {
		return nil
	}
	settingsType := d.Kinds.SettingsType(family, normalizeWord(n.Text))
	if settingsType == nil && n.extension.IsValid() {
		return n.extension.Type()
	}
	return settingsType
}

// decodeKind sets the kind field of the struct v from table. It returns false after reporting
// a missing or unknown kind, since the other keys then cannot be checked.
func (d *Decoder) decodeKind(table *Node, path string, v reflect.Value) bool {
	kind, n := schemaOf(v.Type()).findKey(kindKey), table.At(kindKey)
	errorCount := len(d.Diagnostics)
	switch {
	case kind == nil:
	case n.IsUnset() && kind.required:
		d.newReporter(table, path)(kindKey, "is missing", d.suggestKind("", v))
		return false
	case n.IsUnset():
	case familyOf(v) != nil:
		d.decodeRegisteredKind(n, joinPath(path, kindKey), v, kind)
	default:
		d.decodeValue(n, joinPath(path, kindKey), v.FieldByIndex(kind.index), kind)
	}
	return len(d.Diagnostics) == errorCount
}

// decodeRegisteredKind sets the kind field of v. Unless v embeds the settings struct for that kind,
// it also allocates that struct in the extension field.
func (d *Decoder) decodeRegisteredKind(n *Node, path string, v reflect.Value, kind *setting) {
	settingsType := d.findSettingsType(familyOf(v), n)
	if settingsType == nil {
		d.report(n, path, n.describe()+" is not a registered kind", d.suggestKind(n.Text, v))
		return
	}
	name := normalizeWord(n.Text)
	v.FieldByIndex(kind.index).SetString(name)
	if embedded, _ := v.Type().FieldByName(settingsType.Name()); embedded.Tag.Get("kinds") == name {
		return
	}
	settings := reflect.New(settingsType)
	if n.extension.IsValid() && n.extension.Type() == settingsType {
		settings.Elem().Set(n.extension) // This keeps the fields that have no key.
	}
	v.FieldByIndex(schemaOf(v.Type()).extensionIndex).Set(settings)
}

func (d *Decoder) suggestKind(word string, v reflect.Value) string {
	const registerHint = "register it with policies.Registry, and use the program that does"
	kinds := d.listKinds(v)
	switch {
	case len(kinds) == 0:
		return "this program has no kind for this table; " + registerHint
	case familyOf(v) == nil || word == "" || diag.FindClosest(word, kinds) != "":
		return diag.Suggest(word, kinds)
	}
	return diag.Suggest(word, kinds) + "; or " + registerHint
}

// encodeKind returns the value of the kind field of the struct v, or nil if it is absent.
func encodeKind(v reflect.Value, kind *setting) *Node {
	field, extension := v.FieldByIndex(kind.index), extensionOf(v)
	switch {
	case !extension.IsValid():
		return encodeValue(field, kind)
	case field.IsZero():
		return &Node{Kind: Text, Text: unnamedKind, extension: extension}
	}
	return &Node{Kind: Text, Text: field.String(), extension: extension}
}
