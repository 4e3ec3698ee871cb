package measurement_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/qsim/diag"
	"example.com/qsim/internal/measurement"
)

// FuzzReader checks that any content yields either valid data or a diagnostic that is safe to print.
func FuzzReader(f *testing.F) {
	for _, name := range []string{"vegeta.bin", "vegeta.json", "vegeta.csv", "k6.json.gz", "k6.csv"} {
		f.Add(loadTestdata(f, name), uint8(measurement.AllFields))
	}
	f.Add("sep=;\nTime;p99;req/s\n14.11.2023 22:13:20;850 ms;1,5 K\n14.11.2023 22:13:35;1,20 s;2\n",
		uint8(measurement.TimesOnly))
	f.Add(formatScrape([3]int{60, 90, 100}, 20, "1000")+formatScrape([3]int{70, 100, 120}, 25, "2000"),
		uint8(measurement.LatenciesOnly))
	f.Add(formatQueryResponse(`{"__name__":"requests_total"}`, `[1,"2"],[2,"5"],[3,"9"]`), uint8(measurement.TimesOnly))

	f.Fuzz(func(t *testing.T, content string, requiredIndex uint8) {
		required := measurement.RequiredFields(requiredIndex % 3)
		data, err := readFiles(measurement.Options{Required: required}, "x", content)
		switch {
		case err != nil:
			assertSafeDiagnostics(t, err)
		case required == measurement.TimesOnly:
			assertValidArrivals(t, data)
		case required == measurement.LatenciesOnly:
			assertValidLatencies(t, data)
		}
	})
}

func assertSafeDiagnostics(t *testing.T, err error) {
	t.Helper()
	var diagnostics diag.Diagnostics
	require.ErrorAs(t, err, &diagnostics)
	assert.NotContains(t, err.Error(), "\x1b", "escape sequences in a file must not reach the terminal")
}

func assertValidArrivals(t *testing.T, data *measurement.Data) {
	t.Helper()
	times, _, err := data.Arrivals()
	if err != nil {
		assertSafeDiagnostics(t, err)
		return
	}
	assert.IsNonDecreasing(t, times)
	assert.GreaterOrEqual(t, times[0], time.Duration(0))
	assert.Positive(t, times[len(times)-1])
}

func assertValidLatencies(t *testing.T, data *measurement.Data) {
	t.Helper()
	latencies, err := data.Latencies()
	if err != nil {
		assertSafeDiagnostics(t, err)
		return
	}
	if latencies.Quantiles != nil {
		assert.GreaterOrEqual(t, integrateQuantiles(latencies.Quantiles), 0.0)
		return
	}
	require.NotEmpty(t, latencies.Bins)
	assert.GreaterOrEqual(t, latencies.Bins[0].MeanNs, 0.0)
}
