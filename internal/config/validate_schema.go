package config

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/qsim/diag"
)

// ValidateSchema returns an error unless the struct type t can be decoded, and gives the same settings
// whether it is read from a file or built in Go. No key of t may be among reservedKeys.
func ValidateSchema(t reflect.Type, reservedKeys ...string) error {
	if t.Kind() != reflect.Struct {
		return fmt.Errorf("type %s is not a struct", t)
	}
	return validateStruct(t, reservedKeys, nil)
}

// HasKeys reports whether any field of the struct type t has a key.
func HasKeys(t reflect.Type) bool { return len(schemaOf(t).settings) > 0 }

// validateStruct validates each field of t that has a key. enclosingTypes are the structs that contain t.
func validateStruct(t reflect.Type, reservedKeys []string, enclosingTypes []reflect.Type) error {
	if slices.Contains(enclosingTypes, t) {
		return fmt.Errorf("type %s contains itself; use a slice of a flat struct", t)
	}
	pointerType := reflect.PointerTo(t)
	if _, ok := pointerType.MethodByName("Validate"); ok && !pointerType.Implements(reflect.TypeFor[Validator]()) {
		return fmt.Errorf("method Validate of %s would not be called; declare it as Validate(report diag.Reporter)", t)
	}
	enclosingTypes = append(slices.Clip(enclosingTypes), t)
	for _, field := range reflect.VisibleFields(t) {
		if err := validateTagNames(field); err != nil {
			return fmt.Errorf("field %s of %s: %w", field.Name, t, err)
		}
	}
	settings := schemaOf(t).settings
	for i := range settings {
		s := &settings[i]
		field := t.FieldByIndex(s.index)
		err := validateKey(t, s, reservedKeys)
		if err == nil {
			err = validateFieldType(field.Type, enclosingTypes)
		}
		if err == nil {
			err = validateTags(field, s)
		}
		if err != nil {
			return fmt.Errorf("field %s of %s: %w", field.Name, t, err)
		}
	}
	return nil
}

// The tags and flags that the settings of a kind can use. [setting] describes them.
var (
	tagNames  = []string{"key", "is", "default", "min", "max", "example"}
	flagNames = []string{"required", "positive", "unbounded", "removable"}
)

var tagNamePattern = regexp.MustCompile(`(\w+):"(?:[^"\\]|\\.)*"`)

// validateTagNames reports the tags of field that the decoder would ignore: a misspelled one, an unknown flag,
// and any on a field that has no key. It allows the tags of other packages, such as json.
func validateTagNames(field reflect.StructField) error {
	hasKey := field.Tag.Get("key") != ""
	for _, match := range tagNamePattern.FindAllStringSubmatch(string(field.Tag), -1) {
		name := match[1]
		closest := diag.FindClosest(name, tagNames)
		switch {
		case closest != "" && closest != name:
			return fmt.Errorf("unknown tag %q; did you mean %q?", name, closest)
		case !hasKey && (closest != "" || name == "toml"):
			return fmt.Errorf(`the tag %q has no effect without a key; add key:"NAME"`, name)
		}
	}
	for flag := range strings.SplitSeq(field.Tag.Get("is"), ",") {
		if flag != "" && !slices.Contains(flagNames, flag) {
			return fmt.Errorf("unknown flag %q; %s", flag, diag.Suggest(flag, flagNames))
		}
	}
	return nil
}

// validateKey checks that the key of s is allowed, and that the decoder can set its field in the struct type parent.
func validateKey(parent reflect.Type, s *setting, reservedKeys []string) error {
	switch {
	case !parent.FieldByIndex(s.index).IsExported():
		return fmt.Errorf("key %q is on an unexported field; export it", s.key)
	case slices.Contains(reservedKeys, strings.ToLower(s.key)) || strings.Contains(s.key, "."):
		return fmt.Errorf("key %q is reserved or contains a dot; rename it", s.key)
	}
	for depth := 1; depth < len(s.index); depth++ {
		if parent.FieldByIndex(s.index[:depth]).Type.Kind() == reflect.Pointer {
			return fmt.Errorf("key %q is promoted from an embedded pointer; embed the struct by value", s.key)
		}
	}
	return nil
}

func validateFieldType(t reflect.Type, enclosingTypes []reflect.Type) error {
	switch kind := t.Kind(); {
	case kind == reflect.Pointer, kind == reflect.Slice:
		return validateFieldType(t.Elem(), enclosingTypes)
	case t.Implements(enumType) && !reflect.Zero(t).CanUint():
		return fmt.Errorf("type %s has a Choices method, but is not an unsigned integer; base it on uint8", t)
	case kind == reflect.Struct:
		return validateStruct(t, []string{kindKey}, enclosingTypes)
	case t == durationType, t.Implements(enumType):
		return nil
	case kind == reflect.Bool, kind == reflect.Int, kind == reflect.Float64, kind == reflect.String:
		return nil
	default:
		return fmt.Errorf("type %s is not supported; use bool, int, float64, string, time.Duration, "+
			"or a pointer, slice or struct of these", t)
	}
}

// validateTags checks the tags of field, from which s was read.
func validateTags(field reflect.StructField, s *setting) error {
	for _, name := range []string{"min", "max"} {
		text := field.Tag.Get(name)
		if _, err := strconv.ParseFloat(text, 64); text != "" && (err != nil || field.Type == durationType) {
			return fmt.Errorf("%s:%q is not a numeric bound on a number; check it in a Validate method", name, text)
		}
	}
	if text := field.Tag.Get("default"); text != "" {
		return validateDefault(field.Type, s, text)
	}
	// A file can omit the table, but a struct that is built in Go always has it.
	if field.Type.Kind() == reflect.Struct && !s.required {
		if required := schemaOf(field.Type).find(func(s *setting) bool { return s.required }); required != nil {
			return fmt.Errorf(`the table is optional, but has the required key %q; add is:"required", or use a pointer`,
				required.key)
		}
	}
	return nil
}

// validateDefault checks text, the default of s, for a field of type t.
func validateDefault(t reflect.Type, s *setting, text string) error {
	if !s.zeroMeansAbsent(t) || t.Kind() == reflect.Bool {
		return fmt.Errorf(`in Go, zero could be a value or the default %s; use a pointer, `+
			`or add is:"positive" to a number or a duration`, text)
	}
	var decoder Decoder
	if s.defaultValue != nil {
		decoder.decodeValue(s.defaultValue, s.key, reflect.New(t).Elem(), s)
	}
	if s.defaultValue == nil || len(decoder.Diagnostics) > 0 {
		return fmt.Errorf("default %s is not a valid value for key %q", text, s.key)
	}
	return nil
}
