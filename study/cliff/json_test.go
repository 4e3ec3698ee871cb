package cliff

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/qsim/study/experiment"
	"example.com/qsim/study/runner"
)

// formatExportedFields formats every exported field of value except a Point. Comparing the text treats NaN as equal
// to itself, and covers any field that is added later.
func formatExportedFields(value reflect.Value) (text string) {
	switch {
	case value.Type() == reflect.TypeFor[*experiment.Point]():
		return ""
	case value.Kind() == reflect.Pointer && !value.IsNil():
		return formatExportedFields(value.Elem())
	case value.Kind() == reflect.Struct:
		for field, fieldValue := range value.Fields() {
			if field.IsExported() {
				text += field.Name + ": " + formatExportedFields(fieldValue) + "\n"
			}
		}
	case value.Kind() == reflect.Slice:
		for _, element := range value.Seq2() {
			text += formatExportedFields(element) + ","
		}
	default:
		return fmt.Sprint(value)
	}
	return text
}

func TestCliffJSONRoundTripPreservesEveryField(t *testing.T) {
	parsed, err := experiment.Parse("x.toml", []byte(`duration = "4s"
replications = 1
client.web = { target = "api", rate = 10, timeout = "200ms", retry.attempts = 3 }
service.api = { workers = 2, work = "1ms", call.db = {} }
service.db.work = "50ms"`))
	require.NoError(t, err)
	plan, err := NewPlan(parsed, "")
	require.NoError(t, err)
	results, err := plan.Run(t.Context(), runner.Options{})
	require.NoError(t, err)
	expected := results.Cliffs[0]
	require.NotNil(t, expected.Recovery)
	require.NotEmpty(t, expected.Outage.Calls)

	data, err := cliffJSON{Cliff: expected}.MarshalJSON()
	require.NoError(t, err)
	actual := &Cliff{Point: expected.Point}
	require.NoError(t, cliffJSON{Cliff: actual}.UnmarshalJSON(data))
	assert.Equal(t, formatExportedFields(reflect.ValueOf(expected)), formatExportedFields(reflect.ValueOf(actual)))
}

func TestCliffJSONRejectsIncompleteData(t *testing.T) {
	const validJSON = `{"unit":"users","scope":"total","scopes":[{"scope":"total","verdict":"graceful","rising":[{}]}]}`
	for _, testCase := range []struct{ old, replacement, expectedError string }{
		{`"users"`, `"bytes"`, `unknown unit "bytes"`},
		{`"graceful"`, `"stalls"`, `unknown verdict "stalls"`},
		{`[{}]`, `[]`, `"total" has no trials`},
		{`"total"`, `"client.web"`, `no result for its scope "client.web"`},
	} {
		data := strings.Replace(validJSON, testCase.old, testCase.replacement, 1)
		assert.ErrorContains(t, cliffJSON{Cliff: &Cliff{}}.UnmarshalJSON([]byte(data)), testCase.expectedError)
	}
}
