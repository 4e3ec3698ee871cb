package config

import (
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"example.com/qsim/diag"
)

// Enum is an unsigned integer type that a file writes as a word. Choices lists the words in the order of
// their values, so the first is the default.
type Enum interface{ Choices() []string }

// Validator is a struct with rules that span several keys. Validate reports each violation with a path
// relative to the struct.
type Validator interface {
	Validate(report diag.Reporter)
}

var (
	durationType = reflect.TypeFor[time.Duration]()
	nodeType     = reflect.TypeFor[*Node]()
	enumType     = reflect.TypeFor[Enum]()
)

// kindKey is the key whose value selects which other keys a table has.
const kindKey = "kind"

// setting describes one key of a struct. It is read from these field tags:
//
//	key:"name"       the key; an embedded struct with no key contributes its own keys
//	is:"a,b"         any of the flags required, positive, unbounded, short, removable and unwrapped
//	default:"5"      the value, as TOML, when the key is absent
//	min:"1" max:"9"  bounds on a number; no number may be negative
//	kinds:"a,b"      the key, or every key of an embedded struct, exists only for these kinds
//	except:"a"       the key exists for every kind but this one
//	or:"Field"       on a duration: a value that is not a duration is stored in Field instead
//	example:"5"      the value that the hint shows when a required key is missing
//	zero:"word"      on a string: the value that [Encode] writes for ""
//
// Three more flags mark fields that have no key; [schema] describes them.
type setting struct {
	key          string
	index        []int // of the field, for reflect.Value.FieldByIndex
	altIndex     []int // of the field that the "or" tag names
	defaultValue *Node
	min, max     float64
	kinds        []string
	exceptKind   string
	example      string
	zeroText     string

	required  bool
	positive  bool // Zero is invalid, so the zero value can mean "absent".
	unbounded bool // The integer may be inf, which decodes to math.MaxInt.
	short     bool // A scalar written in place of the table is this key's value.
	removable bool // On a list: false decodes to an empty list, and so overrides the default.
	unwrapped bool // On a list: Encode writes a single item without brackets.
}

func (s *setting) appliesTo(kind string) bool {
	if s.exceptKind != "" {
		return kind != s.exceptKind
	}
	return s.kinds == nil || slices.Contains(s.kinds, kind)
}

// zeroMeansAbsent reports whether the zero value of a field of type t stands for a key that was not written.
func (s *setting) zeroMeansAbsent(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map, reflect.String:
		return true
	default:
		return s.positive || s.min > 0
	}
}

// schema describes the keys of a struct type. An index is nil if the struct has no such field.
type schema struct {
	settings []setting
	// nameIndex locates the string flagged is:"name". A slice of such structs is a table of named tables.
	nameIndex []int
	// extensionIndex locates the interface flagged is:"extension", which holds the settings of a registered kind.
	extensionIndex []int
	// restIndex locates the *Node flagged is:"rest", which receives the keys that would otherwise be unknown.
	restIndex []int
}

func (s *schema) find(matches func(*setting) bool) *setting {
	for i := range s.settings {
		if matches(&s.settings[i]) {
			return &s.settings[i]
		}
	}
	return nil
}

func (s *schema) findKey(key string) *setting {
	return s.find(func(s *setting) bool { return strings.EqualFold(s.key, key) })
}

func (s *schema) findShort() *setting { return s.find(func(s *setting) bool { return s.short }) }

// listKeys returns the keys that exist for kind.
func (s *schema) listKeys(kind string) (keys []string) {
	for i := range s.settings {
		if s.settings[i].appliesTo(kind) {
			keys = append(keys, s.settings[i].key)
		}
	}
	return keys
}

// binding is a setting together with the struct that holds its field.
type binding struct {
	*setting
	parent reflect.Value
}

// listBindings returns the settings of the struct v that exist for kind, followed by those of its extension.
func listBindings(v reflect.Value, kind string) []binding {
	settings := schemaOf(v.Type()).settings
	bindings := make([]binding, 0, len(settings))
	for i := range settings {
		if settings[i].appliesTo(kind) {
			bindings = append(bindings, binding{setting: &settings[i], parent: v})
		}
	}
	if extension := extensionOf(v); extension.IsValid() {
		// In Go, the extension can hold the settings of a kind that v also embeds. The extension's take precedence.
		isShadowed := func(b binding) bool { return b.kinds != nil && schemaOf(extension.Type()).findKey(b.key) != nil }
		bindings = append(slices.DeleteFunc(bindings, isShadowed), listBindings(extension, kind)...)
	}
	return bindings
}

// fieldFor returns the field into which n decodes.
func (b binding) fieldFor(n *Node) reflect.Value {
	if b.altIndex != nil && n != nil {
		alternative := b.parent.FieldByIndex(b.altIndex)
		_, isDuration := n.Duration()
		typeMatches := (n.Kind == Text) == (alternative.Kind() == reflect.String)
		if !isDuration && typeMatches {
			return alternative
		}
	}
	return b.parent.FieldByIndex(b.index)
}

// activeField returns the field that holds the setting's value.
func (b binding) activeField() reflect.Value {
	if b.altIndex != nil && !b.parent.FieldByIndex(b.altIndex).IsZero() {
		return b.parent.FieldByIndex(b.altIndex)
	}
	return b.parent.FieldByIndex(b.index)
}

var schemaCache sync.Map // from reflect.Type to *schema

func schemaOf(t reflect.Type) *schema {
	cached, ok := schemaCache.Load(t)
	if !ok {
		cached, _ = schemaCache.LoadOrStore(t, newSchema(t))
	}
	return cached.(*schema)
}

// newSchema returns an empty schema if t is not a struct, so that the decoder can report it.
func newSchema(t reflect.Type) *schema {
	s := &schema{}
	if t.Kind() != reflect.Struct {
		return s
	}
	for _, field := range reflect.VisibleFields(t) {
		switch {
		case hasFlag(field, "name"):
			s.nameIndex = field.Index
		case hasFlag(field, "extension"):
			s.extensionIndex = field.Index
		case hasFlag(field, "rest"):
			s.restIndex = field.Index
		case field.Tag.Get("key") != "":
			s.settings = append(s.settings, newSetting(t, field))
		}
	}
	return s
}

func hasFlag(field reflect.StructField, flag string) bool {
	return slices.Contains(strings.Split(field.Tag.Get("is"), ","), flag)
}

func newSetting(parent reflect.Type, field reflect.StructField) setting {
	s := setting{
		key:        field.Tag.Get("key"),
		index:      field.Index,
		max:        math.MaxFloat64,
		exceptKind: field.Tag.Get("except"),
		example:    field.Tag.Get("example"),
		zeroText:   field.Tag.Get("zero"),
		required:   hasFlag(field, "required"),
		positive:   hasFlag(field, "positive"),
		unbounded:  hasFlag(field, "unbounded"),
		short:      hasFlag(field, "short"),
		removable:  hasFlag(field, "removable"),
		unwrapped:  hasFlag(field, "unwrapped"),
	}
	if alternative, ok := parent.FieldByName(field.Tag.Get("or")); ok {
		s.altIndex = alternative.Index
	}
	if text := field.Tag.Get("default"); text != "" {
		s.defaultValue, _ = ParseValue("default", s.key, text) // ValidateSchema reports an invalid default.
	}
	if bound, err := strconv.ParseFloat(field.Tag.Get("min"), 64); err == nil {
		s.min = bound
	}
	if bound, err := strconv.ParseFloat(field.Tag.Get("max"), 64); err == nil {
		s.max = bound
	}
	// The top-level field is the field itself, or the embedded struct that it is promoted from.
	for _, tag := range []reflect.StructTag{parent.Field(field.Index[0]).Tag, field.Tag} {
		if kinds := tag.Get("kinds"); kinds != "" {
			s.kinds = strings.Split(kinds, ",")
		}
	}
	return s
}

// namedTableSchema returns the schema of a slice type's elements if they are named tables, and otherwise nil.
func namedTableSchema(slice reflect.Type) *schema {
	element := slice.Elem()
	if element.Kind() == reflect.Pointer {
		element = element.Elem()
	}
	if element.Kind() == reflect.Struct && schemaOf(element).nameIndex != nil {
		return schemaOf(element)
	}
	return nil
}

func choicesOf(v reflect.Value) []string {
	enum, _ := reflect.TypeAssert[Enum](v)
	return enum.Choices()
}
