package config_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/qsim/internal/config"
)

func TestEqualComparesKeyedFieldsByValueAndOthersByIdentity(t *testing.T) {
	type settings struct {
		Limit   *int  `key:"limit"`
		Weights []int `key:"weights"`
		counter *int
		history []int
		labels  map[string]string
		onEvent func()
	}
	counter := new(0)
	for name, c := range map[string]struct {
		a, b     settings
		expected bool
	}{
		"equal keyed pointers":     {a: settings{Limit: new(1)}, b: settings{Limit: new(1)}, expected: true},
		"different keyed pointers": {a: settings{Limit: new(1)}, b: settings{Limit: new(2)}},
		"nil and zero":             {a: settings{}, b: settings{Limit: new(0)}},
		"equal keyed slices":       {a: settings{Weights: []int{1}}, b: settings{Weights: []int{1}}, expected: true},
		"different keyed slices":   {a: settings{Weights: []int{1}}, b: settings{Weights: []int{2}}},
		"nil and empty":            {a: settings{}, b: settings{Weights: []int{}}},
		"same unkeyed pointer":     {a: settings{counter: counter}, b: settings{counter: counter}, expected: true},
		"two unkeyed pointers":     {a: settings{counter: counter}, b: settings{counter: new(0)}},
		"two unkeyed slices":       {a: settings{history: []int{1}}, b: settings{history: []int{1}}},
		"two unkeyed maps":         {a: settings{labels: map[string]string{}}, b: settings{labels: map[string]string{}}},
		"functions":                {a: settings{onEvent: t.Fail}, b: settings{onEvent: t.Fail}},
	} {
		assert.Equal(t, c.expected, config.Equal(&c.a, &c.b), name)
	}
}
