package report

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/qsim/diag"
	"example.com/qsim/policies"
	"example.com/qsim/report/internal/reporttest"
	"example.com/qsim/study"
	"example.com/qsim/study/cliff"
	"example.com/qsim/study/runner"
)

// copyTestdata returns a temporary copy of the directory at path in testdata. testdata/README.md describes them.
func copyTestdata(t *testing.T, path string) string {
	t.Helper()
	directory := t.TempDir()
	require.NoError(t, os.CopyFS(directory, os.DirFS(filepath.Join("testdata", path))))
	return directory
}

// renderStored renders the results in directory again, and returns their analysis.
func renderStored(t *testing.T, directory string, formats ...Format) (Analysis, error) {
	t.Helper()
	stored, err := OpenResults(directory, nil)
	if err != nil {
		return nil, err
	}
	_, err = stored.Render(t.Context(), OutputConfig{Formats: formats}, study.Options{})
	return stored.Analysis(), err
}

// replaceFirst returns an edit that replaces the first occurrence of oldText.
func replaceFirst(oldText, newText string) func([]byte) []byte {
	return func(data []byte) []byte { return bytes.Replace(data, []byte(oldText), []byte(newText), 1) }
}

// The stored client sends 20 requests/s at a load of 1, and each takes 10 ms.
func TestRenderReadsFormat1Run(t *testing.T) {
	directory := copyTestdata(t, "format-1/run")
	// Imitate an older qsim that lacked the last column, and a Windows editor that added a BOM and CRLF line endings.
	editFile(t, filepath.Join(directory, "timeline.csv"), func(table []byte) []byte {
		return append([]byte("\uFEFF"), regexp.MustCompile(`,[^,]*\n`).ReplaceAll(table, []byte("\r\n"))...)
	})
	before := readFiles(t, directory)
	analysis, err := renderStored(t, directory, CSV, SVG)
	require.NoError(t, err)

	runResults := analysis.(*RunAnalysis).Results()
	utilization, err := runResults.Estimate(runResults.Points[1], "late", "service.api.utilization")
	require.NoError(t, err)
	assert.InDelta(t, 2*20*0.010, utilization.Mean, 1e-9)
	assert.InEpsilon(t, 0.8/(20*0.010), runResults.SearchResults[0].Boundaries()[0].Value.Number, 0.01)

	after := readFiles(t, directory)
	assert.Contains(t, string(after["sweep.svg"]), "A sample of format 1")
	for _, name := range []string{"summary.csv", "timeline.csv", "search.csv", "findings.jsonl"} {
		assert.Equal(t, before[name], after[name], name)
	}
}

func TestRenderReadsFormat1Cliff(t *testing.T) {
	directory := copyTestdata(t, "format-1/cliff")
	before := readFiles(t, directory)
	analysis, err := renderStored(t, directory, CSV, SVG, Markdown, JSON)
	require.NoError(t, err)

	result := analysis.(*CliffAnalysis).Results().Cliffs[0]
	assert.Equal(t, cliff.Backlogs, result.Behavior)
	assert.InEpsilon(t, 100, result.PeakGoodput, 0.01)

	after := readFiles(t, directory)
	assert.Len(t, after, len(before)+3, "one file is added for each format but CSV")
	assert.Equal(t, before["cliff.csv"], after["cliff.csv"])
	assert.Contains(t, string(after["report.md"]), "![cliff.svg](cliff.svg)")
}

func TestRenderCopiesTablesToOtherDirectory(t *testing.T) {
	directory := copyTestdata(t, "format-1/run")
	stored, err := OpenResults(directory, nil)
	require.NoError(t, err)
	config := OutputConfig{Directory: t.TempDir(), Formats: []Format{CSV}}
	_, err = stored.Render(t.Context(), config, study.Options{})
	require.NoError(t, err)
	assert.Equal(t, readFiles(t, directory), readFiles(t, config.Directory))
}

func TestRenderReportsLocationOfCorruption(t *testing.T) {
	for _, c := range []struct {
		file     string
		edit     func([]byte) []byte
		expected string
	}{
		{
			file:     "manifest.json",
			edit:     replaceFirst(`"format": 1`, `"format": 2`),
			expected: "format is 2, but this qsim reads formats up to 1",
		},
		{
			file:     "manifest.json",
			edit:     replaceFirst("{", ""),
			expected: "manifest.json: is corrupt",
		},
		{
			file:     "summary.csv",
			edit:     replaceFirst("client.web,80,", "client.web,many,"),
			expected: `summary.csv:2: "many" in column requests is not a number`,
		},
		{
			file:     "summary.csv",
			edit:     replaceFirst("success_ratio", "Success"),
			expected: `summary.csv:1: unknown column "Success"`,
		},
		{
			file:     "summary.csv",
			edit:     replaceFirst("baseline,1,2,", "baseline,1,3,"),
			expected: `summary.csv:8: expected a row that starts with "baseline,1,2,all,client.web", got "baseline,1,3`,
		},
		{
			file:     "timeline.csv",
			edit:     func(data []byte) []byte { return bytes.Split(data, []byte("doubled"))[0] },
			expected: `timeline.csv:26: expected a row that starts with "doubled,1,1,0,client.web", got end of file`,
		},
		{
			file:     "timeline.csv",
			edit:     func(data []byte) []byte { return append(data, data...) },
			expected: "unexpected row after the last run",
		},
		{
			file:     "findings.jsonl",
			edit:     replaceFirst("{", ""),
			expected: `has no result for the search "most"`,
		},
	} {
		directory := copyTestdata(t, "format-1/run")
		editFile(t, filepath.Join(directory, c.file), c.edit)
		before := readFiles(t, directory)
		_, err := renderStored(t, directory, SVG)
		require.ErrorAs(t, err, &diag.Diagnostics{})
		require.ErrorContains(t, err, c.expected)
		assert.Equal(t, before, readFiles(t, directory))
	}
}

// The shards come from another build than the test's, and the expected files from an unsharded command of that build.
func TestRenderMergesShardsOfEarlierBuild(t *testing.T) {
	setOlderVersion := replaceFirst(`"version": "0.1.0"`, `"version": "0.0.1"`)
	for _, command := range []string{"run", "cliff"} {
		t.Run(command, func(t *testing.T) {
			parent := copyTestdata(t, "shards-0.1.0/"+command)
			for _, name := range []string{"shard-0-of-2", "shard-1-of-2", "unsharded"} {
				editFile(t, filepath.Join(parent, name, "manifest.json"), setOlderVersion)
			}
			stored, err := OpenShards([]string{parent}, nil)
			require.NoError(t, err)
			config := OutputConfig{Directory: t.TempDir()}
			_, err = stored.Render(t.Context(), config, study.Options{})
			require.NoError(t, err)
			assert.Equal(t, readFiles(t, filepath.Join(parent, "unsharded")), readFiles(t, config.Directory))
		})
	}
}

func TestOpenShardsRejectsMixedBuilds(t *testing.T) {
	parent := t.TempDir()
	for index := range 2 {
		shard := runner.Shard{Index: index, Count: 2}
		config := OutputConfig{Directory: ShardDirectory(parent, shard), Shard: &shard}
		_, err := Write(t.Context(), newRunAnalysis(t, sweepTOML), config, study.Options{})
		require.NoError(t, err)
	}
	editFile(t, filepath.Join(parent, "shard-1-of-2", "manifest.json"), replaceFirst(`"build": "`, `"build": "other`))
	_, err := OpenShards([]string{parent}, nil)
	assert.ErrorContains(t, err, `shard 1/2 is from qsim build "other`)
}

// everyNthPolicy is a custom admission policy, and its own settings, that admits one in every N attempts.
type everyNthPolicy struct {
	N            int `key:"n" is:"required,positive"`
	LabelCount   int `key:"label_count" is:"positive" default:"1"` // A registry without this kind lacks the default.
	arrivalCount int
}

func (everyNthPolicy) Traits() policies.Traits {
	return policies.Traits{Stateful: true, RejectsOnArrival: true}
}

func (p everyNthPolicy) NewPolicy() policies.AdmissionPolicy { return &p }

func (p everyNthPolicy) Reconfigure(policy policies.AdmissionPolicy) {
	policy.(*everyNthPolicy).N = p.N
}

func (p *everyNthPolicy) Admit(time.Duration, policies.Arrival, policies.ServerLoad, policies.Random) bool {
	p.arrivalCount++
	return p.arrivalCount%p.N == 0
}

func TestRenderAcceptsPolicyKindThatRegistryLacks(t *testing.T) {
	registry := policies.NewRegistry()
	registry.RegisterAdmission("every_nth", everyNthPolicy{})
	text := reporttest.DeterministicTOML + `service.api.admission = { kind = "every_nth", n = 2 }
sweep.service.api.admission.n = [2, 5]
event.ramp = { at = "100ms", ramp = "100ms", set.service.api.admission.label_count = 3 }`
	parsed, err := study.Parse("x.toml", []byte(text), study.WithRegistry(registry))
	require.NoError(t, err)
	plan, err := parsed.Plan()
	require.NoError(t, err)

	writeTo := func(directory string, shard *runner.Shard) {
		config := OutputConfig{Directory: directory, Formats: defaultFormats, Shard: shard}
		_, err := Write(t.Context(), NewRunAnalysis(plan), config, study.Options{})
		require.NoError(t, err)
	}
	unsharded := t.TempDir()
	writeTo(unsharded, nil)
	expected := readFiles(t, unsharded)
	assert.Equal(t, "25", readCell(t, expected["summary.csv"], 1, "goodput"), "half of 50 requests/s")
	shardParent := t.TempDir()
	for index := range 2 {
		shard := runner.Shard{Index: index, Count: 2}
		writeTo(ShardDirectory(shardParent, shard), &shard)
	}

	for _, renderRegistry := range []*policies.Registry{registry, nil} {
		complete, err := OpenResults(unsharded, renderRegistry)
		require.NoError(t, err)
		shards, err := OpenShards([]string{shardParent}, renderRegistry)
		require.NoError(t, err)
		for _, stored := range []*StoredResults{complete, shards} {
			config := OutputConfig{Directory: t.TempDir()}
			_, err := stored.Render(t.Context(), config, study.Options{})
			require.NoError(t, err)
			assert.Equal(t, expected, readFiles(t, config.Directory))
		}
	}
}
