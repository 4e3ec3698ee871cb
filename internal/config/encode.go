package config

import (
	"math"
	"reflect"
	"slices"
	"strings"
)

// Encode is the inverse of [Decoder.Decode]. The tree of a decoded struct includes its defaults,
// and has one canonical form for each setting.
func Encode[T any](source *T) *Node { return encodeValue(reflect.ValueOf(source).Elem(), &setting{}) }

// encodeValue returns nil for a value that stands for an absent key.
func encodeValue(v reflect.Value, s *setting) *Node {
	switch {
	case v.IsZero() && s.zeroText != "":
		return &Node{Kind: Text, Text: s.zeroText}
	case v.IsZero() && s.zeroMeansAbsent(v.Type()):
		return nil
	}
	return encodePresent(v, s)
}

func encodePresent(v reflect.Value, s *setting) *Node {
	switch {
	case v.Type() == nodeType:
		n, _ := reflect.TypeAssert[*Node](v)
		return n
	case v.Kind() == reflect.Pointer && v.IsNil():
		return &Node{Kind: Bool}
	case v.Kind() == reflect.Pointer:
		return encodePresent(v.Elem(), s)
	case v.Type() == durationType:
		return &Node{Kind: Duration, Int: v.Int()}
	case v.Type().Implements(enumType):
		return encodeEnum(v)
	}
	switch v.Kind() {
	case reflect.Struct:
		return encodeStruct(v)
	case reflect.Slice:
		return encodeSlice(v, s)
	case reflect.Map:
		return encodeMap(v, s)
	case reflect.Int:
		if s.unbounded && v.Int() == math.MaxInt {
			return &Node{Kind: Float, Float: math.Inf(1)}
		}
		return &Node{Kind: Integer, Int: v.Int()}
	case reflect.Float64:
		return &Node{Kind: Float, Float: v.Float()}
	case reflect.Bool:
		return &Node{Kind: Bool, Bool: v.Bool()}
	default:
		return &Node{Kind: Text, Text: v.String()}
	}
}

// encodeEnum writes a value that has no word as an integer, which the decoder rejects.
func encodeEnum(v reflect.Value) *Node {
	if choices := choicesOf(v); v.Uint() < uint64(len(choices)) {
		return &Node{Kind: Text, Text: choices[v.Uint()]}
	}
	return &Node{Kind: Integer, Int: int64(v.Uint())}
}

func encodeStruct(v reflect.Value) *Node {
	kind, table := kindOf(v), &Node{}
	for _, b := range listBindings(v, kind) {
		if n := encodeSetting(b); n != nil {
			table.Fields = append(table.Fields, Field{Key: b.key, Value: n})
		}
	}
	if rest := restFieldOf(v); rest.IsValid() && !rest.IsNil() {
		table.Fields = append(table.Fields, encodePresent(rest, nil).Fields...)
		table.isOpaque = true
	}
	if short := schemaOf(v.Type()).findShort(); short != nil && short.appliesTo(kind) {
		_, others := table.Split(kindKey, short.key)
		if shorthand := table.At(short.key); shorthand != nil && len(others.Fields) == 0 {
			return shorthand
		}
	}
	return table
}

func encodeSetting(b binding) *Node {
	if b.key == kindKey {
		return encodeKind(b.parent, b.setting)
	}
	return encodeValue(b.activeField(), b.setting)
}

func encodeSlice(v reflect.Value, s *setting) *Node {
	if s.removable && v.Len() == 0 {
		return &Node{Kind: Bool}
	}
	n, schema := &Node{Kind: List}, namedTableSchema(v.Type())
	for _, element := range v.Seq2() {
		item := encodePresent(element, &setting{})
		if schema == nil {
			n.Items = append(n.Items, item)
			continue
		}
		name := reflect.Indirect(element).FieldByIndex(schema.nameIndex).String()
		n.Kind = Table
		n.Fields = append(n.Fields, Field{Key: name, Value: item})
	}
	if s.unwrapped && len(n.Items) == 1 {
		return n.Items[0]
	}
	return n
}

func encodeMap(v reflect.Value, s *setting) *Node {
	table := &Node{}
	for key, value := range v.Seq2() {
		table.Fields = append(table.Fields, Field{Key: key.String(), Value: encodePresent(value, s)})
	}
	slices.SortFunc(table.Fields, func(a, b Field) int { return strings.Compare(a.Key, b.Key) })
	return table
}
