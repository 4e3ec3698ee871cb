package config

import "reflect"

// Equal reports whether a and b hold the same settings. It is like [reflect.DeepEqual], except that it compares a
// pointer, slice or map in a field that has no key by identity. Such a field refers to the program's own objects,
// which are not interchangeable and which other goroutines may be modifying.
func Equal(a, b any) bool { return areEqual(reflect.ValueOf(a), reflect.ValueOf(b), true) }

// areEqual compares the targets of references if isKeyed, and otherwise their addresses.
func areEqual(a, b reflect.Value, isKeyed bool) bool {
	if !a.IsValid() || !b.IsValid() {
		return a.IsValid() == b.IsValid()
	}
	if a.Type() != b.Type() {
		return false
	}
	switch a.Kind() {
	case reflect.Pointer:
		return a.Pointer() == b.Pointer() || isKeyed && areEqual(a.Elem(), b.Elem(), true)
	case reflect.Interface:
		return areEqual(a.Elem(), b.Elem(), isKeyed)
	case reflect.Struct:
		return areFieldsEqual(a, b, isKeyed)
	case reflect.Slice:
		if a.IsNil() != b.IsNil() || a.Len() != b.Len() {
			return false
		}
		return a.Pointer() == b.Pointer() || isKeyed && areElementsEqual(a, b, true)
	case reflect.Array:
		return areElementsEqual(a, b, isKeyed)
	case reflect.Map:
		return a.Pointer() == b.Pointer()
	case reflect.Func: // Go cannot compare functions.
		return a.IsNil() && b.IsNil()
	default:
		return a.Equal(b)
	}
}

func areFieldsEqual(a, b reflect.Value, isKeyed bool) bool {
	for i := range a.NumField() {
		field := a.Type().Field(i)
		isEmbeddedStruct := field.Anonymous && field.Type.Kind() == reflect.Struct
		holdsKeys := isEmbeddedStruct || field.Tag.Get("key") != "" || hasFlag(field, "extension")
		if !areEqual(a.Field(i), b.Field(i), isKeyed && holdsKeys) {
			return false
		}
	}
	return true
}

func areElementsEqual(a, b reflect.Value, isKeyed bool) bool {
	for i := range a.Len() {
		if !areEqual(a.Index(i), b.Index(i), isKeyed) {
			return false
		}
	}
	return true
}
