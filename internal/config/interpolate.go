package config

import "math"

// Interpolate returns the value at fraction of the way from one encoded value to another. Integers and durations
// are rounded. It returns nil if the two differ in anything but numbers and durations.
func Interpolate(from, to *Node, fraction float64) *Node {
	if from == nil || to == nil || !haveSameShape(from, to) {
		return nil
	}
	n := &Node{Kind: to.Kind, Text: to.Text, Bool: to.Bool, Int: from.Int, Float: from.Float}
	n.Int += int64(math.Round(fraction * float64(to.Int-from.Int)))
	if from.Float != to.Float { // The difference of two infinities would be NaN.
		n.Float += float64(fraction * (to.Float - from.Float))
	}
	for _, field := range to.Fields {
		value := Interpolate(from.At(field.Key), field.Value, fraction)
		if value == nil {
			return nil
		}
		n.Fields = append(n.Fields, Field{Key: field.Key, Value: value})
	}
	for i, item := range to.Items {
		value := Interpolate(from.Items[i], item, fraction)
		if value == nil {
			return nil
		}
		n.Items = append(n.Items, value)
	}
	return n
}

func haveSameShape(a, b *Node) bool {
	return a.Kind == b.Kind && a.Text == b.Text && a.Bool == b.Bool &&
		len(a.Fields) == len(b.Fields) && len(a.Items) == len(b.Items)
}
