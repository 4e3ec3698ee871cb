package measurement_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/qsim/internal/measurement"
)

const (
	ms = time.Millisecond
	// baseTime is 2023-11-14T22:13:20Z.
	baseTime = 1_700_000_000 * time.Second
)

// flagOptions formats the options in hints as command-line flags.
var flagOptions = measurement.Options{
	FormatOption: func(name, value string) string { return "--" + name + " " + value },
}

// readFiles reads files that are given as alternating names and contents.
func readFiles(options measurement.Options, namesAndContents ...string) (*measurement.Data, error) {
	reader := measurement.Reader{Options: options}
	for i := 0; i < len(namesAndContents); i += 2 {
		if err := reader.AddFile(namesAndContents[i], strings.NewReader(namesAndContents[i+1])); err != nil {
			return nil, err
		}
	}
	return reader.Data()
}

func mustReadFiles(t *testing.T, namesAndContents ...string) *measurement.Data {
	t.Helper()
	data, err := readFiles(measurement.Options{}, namesAndContents...)
	require.NoError(t, err, namesAndContents)
	return data
}

func mustReadRequests(t *testing.T, content string) []measurement.Request {
	t.Helper()
	return mustReadFiles(t, "x", content).Sources[0].Requests
}

func loadTestdata(t testing.TB, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	return string(content)
}

// formatScrape returns a Prometheus scrape with a latency histogram and two unrelated metrics. The cumulative counts
// are for the bounds 0.1, 0.5 and +Inf. The timestampMs may be empty.
func formatScrape(cumulativeCounts [3]int, sumSeconds float64, timestampMs string) string {
	const name, labels = "http_request_duration_seconds", `path="/a, \"b\""`
	text := "# TYPE " + name + " histogram\ngo_goroutines 8\nresponse_size_bytes_bucket{le=\"+Inf\"} 4\n"
	for i, bound := range []string{"0.1", "5e-1", "+Inf"} {
		text += fmt.Sprintf("%s_bucket{%s,le=%q} %d %s\n", name, labels, bound, cumulativeCounts[i], timestampMs)
	}
	text += fmt.Sprintf("%s_sum{%s} %g %s\n", name, labels, sumSeconds, timestampMs)
	return text + fmt.Sprintf("%s_count{%s} %d %s\n", name, labels, cumulativeCounts[2], timestampMs)
}

// formatQueryResponse returns the response to a Prometheus range query that has one series.
func formatQueryResponse(labelsJSON, valuesJSON string) string {
	return `{"status":"success","data":{"resultType":"matrix","result":[` +
		`{"metric":` + labelsJSON + `,"values":[` + valuesJSON + `]}]}}`
}
