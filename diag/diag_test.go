package diag_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/qsim/diag"
)

func TestDiagnosticOmitsEmptyLocationParts(t *testing.T) {
	for expected, diagnostic := range map[string]diag.Diagnostic{
		"a.toml:3: x.y: bad; fix": {File: "a.toml", Line: 3, Path: "x.y"},
		"--set: x.y: bad; fix":    {File: "--set", Path: "x.y"},
		"x.y: bad; fix":           {Path: "x.y"},
		"a.toml: bad; fix":        {File: "a.toml"},
	} {
		diagnostic.Message = "bad"
		diagnostic.Hint = "fix"
		assert.EqualError(t, diagnostic, expected)
	}
}

func TestSortAndDeduplicateKeepsFirstAtEachLocation(t *testing.T) {
	diagnostics := diag.Diagnostics{{Line: 2, Message: "first"}, {Line: 1}, {Line: 2, Message: "second"}}
	assert.Equal(t, diag.Diagnostics{{Line: 1}, {Line: 2, Message: "first"}}, diagnostics.SortAndDeduplicate())
}

func TestReporterWithPrefixJoinsPaths(t *testing.T) {
	var paths []string
	report := diag.Reporter(func(path, _, _ string) { paths = append(paths, path) }).WithPrefix("service.api")
	report("workers", "", "")
	report("", "", "")
	assert.Equal(t, []string{"service.api.workers", "service.api"}, paths)
}

func TestSuggestNamesClosestOrAllCandidates(t *testing.T) {
	candidates := []string{"workers", "queue"}
	assert.Equal(t, `did you mean "workers"?`, diag.Suggest("Wrokers", candidates))
	assert.Equal(t, "use one of: workers, queue", diag.Suggest("balancer", candidates))
}
