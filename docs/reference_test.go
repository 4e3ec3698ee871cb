package docs

import (
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/qsim/models/metrics"
	"example.com/qsim/models/spec"
	"example.com/qsim/policies"
	"example.com/qsim/study/experiment"
)

// collectKeys returns the TOML keys of the struct behind settingsType and of every struct nested in it. It skips the
// types in visited, and adds the others to it.
func collectKeys(settingsType reflect.Type, visited map[reflect.Type]bool) []string {
	for settingsType.Kind() == reflect.Pointer || settingsType.Kind() == reflect.Slice {
		settingsType = settingsType.Elem()
	}
	if settingsType.Kind() != reflect.Struct || visited[settingsType] {
		return nil
	}
	visited[settingsType] = true
	var keys []string
	for field := range settingsType.Fields() {
		if key := field.Tag.Get("key"); key != "" {
			keys = append(keys, key)
		}
		keys = append(keys, collectKeys(field.Type, visited)...)
	}
	return keys
}

// mentionsKey reports whether text has key alone in a code span, as a segment of a path, or in an inline table.
func mentionsKey(text, key string) bool {
	return regexp.MustCompile("[`.[ ]" + key + "[`.,]|" + key + " }").MatchString(text)
}

func TestFormatPageDocumentsEveryKey(t *testing.T) {
	visited := map[reflect.Type]bool{}
	systemKeys := collectKeys(reflect.TypeFor[spec.System](), visited)
	eventKeys := collectKeys(reflect.TypeFor[experiment.Event](), visited)
	assert.Greater(t, len(visited), 20)

	text := readText(t, "format.md")
	for _, key := range slices.Concat(systemKeys, eventKeys) {
		assert.True(t, mentionsKey(text, key), "format.md lacks the key %q", key)
	}
}

func TestResultsPageDocumentsEveryColumn(t *testing.T) {
	text := readText(t, "results.md")
	for column := range metrics.ColumnCount {
		isDocumented := strings.Contains(text, "`"+column.String()+"`")
		assert.True(t, isDocumented, "results.md lacks the column %q", column)
	}
}

// A kind's section quotes its name and says when it helps. Its keys are in that section or in format.md.
func TestPoliciesPageHasSectionForEveryKind(t *testing.T) {
	families := []reflect.Type{
		reflect.TypeFor[policies.Settings[policies.AdmissionPolicy]](),
		reflect.TypeFor[policies.Settings[policies.Throttle]](),
		reflect.TypeFor[policies.Settings[policies.RetryBudget]](),
		reflect.TypeFor[policies.Settings[policies.LimitAlgorithm]](),
	}
	registry := policies.NewRegistry()
	sections := strings.Split(readText(t, "policies.md"), "\n### ")
	formatText := readText(t, "format.md")

	var checkedKinds []string
	for _, family := range families {
		for _, kind := range registry.KindNames(family) {
			checkedKinds = append(checkedKinds, kind)
			sectionIndex := slices.IndexFunc(sections, func(section string) bool {
				return strings.Contains(section, strconv.Quote(kind)) && strings.Contains(section, "**Helps**")
			})
			if sectionIndex < 0 {
				t.Errorf("policies.md has no section for the kind %q", kind)
				continue
			}
			for _, key := range collectKeys(registry.SettingsType(family, kind), map[reflect.Type]bool{}) {
				isDocumented := mentionsKey(sections[sectionIndex], key) || mentionsKey(formatText, key)
				assert.True(t, isDocumented, "the manual lacks the key %q of the kind %q", key, kind)
			}
		}
	}
	assert.ElementsMatch(t, registry.Kinds(), checkedKinds, "families must list every extension point")
}
