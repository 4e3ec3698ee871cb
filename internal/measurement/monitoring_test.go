package measurement_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/qsim/internal/measurement"
)

// integrateQuantiles returns the mean in seconds, by the trapezoidal rule.
func integrateQuantiles(quantiles []measurement.Quantile) float64 {
	mean := 0.0
	for i, upper := range quantiles[1:] {
		lower := quantiles[i]
		mean += (upper.Probability - lower.Probability) * (lower.Value + upper.Value).Seconds() / 2
	}
	return mean
}

func TestHistogramQuantilesPreserveBucketsAndMean(t *testing.T) {
	histogram := mustReadFiles(t, "x", formatScrape([3]int{60, 90, 100}, 20, "")).Histogram
	assert.Equal(t, []float64{60, 30, 10}, histogram.Counts)
	assert.Contains(t, histogram.Quantiles(), measurement.Quantile{Probability: 0.75, Value: 300 * ms})
	for _, sumSeconds := range []float64{9, 14, 20, 80} {
		histogram.Sum = sumSeconds
		assert.InEpsilon(t, sumSeconds/100, integrateQuantiles(histogram.Quantiles()), 1e-6)
	}
}

func TestReaderSubtractsConsecutiveScrapes(t *testing.T) {
	data := mustReadFiles(t,
		"a", formatScrape([3]int{60, 90, 100}, 20, ""),
		"b", formatScrape([3]int{70, 100, 120}, 35, ""))
	assert.Equal(t, []float64{10, 0, 10}, data.Histogram.Counts)
}

func TestReaderDetectsCounterResetFromOneBucket(t *testing.T) {
	// The process restarts before the third scrape, in which only the first bucket has decreased.
	content := formatScrape([3]int{60, 90, 100}, 20, "10000") +
		formatScrape([3]int{70, 100, 120}, 35, "20000") +
		formatScrape([3]int{50, 150, 150}, 36, "25000")
	samples := mustReadFiles(t, "x", content).Samples
	require.Len(t, samples, 2)
	assert.InDeltaSlice(t, []float64{2, 30}, []float64{samples[0].Rate, samples[1].Rate}, 1e-6)
	assert.InDeltaSlice(t, []float64{0.75, 0.24}, []float64{samples[0].MeanLatency, samples[1].MeanLatency}, 1e-6)
}

func TestReaderJoinsQueryResponsesByTime(t *testing.T) {
	const counterValues = `[1699999985.5,"20"],[1700000000.5,"200"],[1700000015.5,"30"]`
	samples := mustReadFiles(t,
		"p99_seconds.json", formatQueryResponse(`{}`, `[1700000001,"0.25"],[1700000016,"NaN"]`),
		"a.json", formatQueryResponse(`{"__name__":"http_requests_total"}`, counterValues),
	).Samples
	require.Len(t, samples, 2)
	assert.InDeltaSlice(t, []float64{12, 2}, []float64{samples[0].Rate, samples[1].Rate}, 1e-9)
	assert.Equal(t, []measurement.Quantile{{Probability: 0.99, Value: 250 * ms}}, samples[0].Quantiles)
	assert.Empty(t, samples[1].Quantiles)
}

func TestReaderReportsCauseOfInvalidPrometheusData(t *testing.T) {
	for _, c := range []struct{ content, expectedError string }{
		{formatQueryResponse(`{}`, `[1,"2"]`), "--as q=rate"},
		{`{"status":"error","error":"parse error"}`, "parse error"},
		{formatScrape([3]int{60, 50, 100}, 20, ""), `bucket le="0.5" (50) is less than that of the previous bucket (60)`},
		{"x_bucket{le=\"1\"} 9\n", `no bucket le="+Inf"`},
	} {
		_, err := readFiles(flagOptions, "q.json", c.content)
		assert.ErrorContains(t, err, c.expectedError)
	}
}

func TestReaderAppliesUnitOfEachGrafanaCell(t *testing.T) {
	const content = "sep=;\r\nTime;p99;api;Errors (%)\r\n" +
		"2023-11-14 22:13:20;850 ms;950 req/s;0\r\n" +
		"2023-11-14 22:13:35;1.20 s;1.25K req/s;20\r\n"
	samples := mustReadFiles(t, "x", content).Samples
	require.Len(t, samples, 2)
	assert.Equal(t, 15*time.Second, samples[1].Time-samples[0].Time)
	assert.Equal(t, 850*ms, samples[0].Quantiles[0].Value)
	assert.Equal(t, 1200*ms, samples[1].Quantiles[0].Value)
	assert.InDeltaSlice(t, []float64{950, 1250}, []float64{samples[0].Rate, samples[1].Rate}, 1e-9)
	assert.InDelta(t, 1000, samples[1].Throughput, 1e-9)
}

func TestReaderParsesQuantileColumnNames(t *testing.T) {
	const quotedQuery = `"histogram_quantile(0.9, sum(rate(request_duration_milliseconds_bucket[5m])) by (le))"`
	for name, probability := range map[string]float64{
		"p50_ms":               0.5,
		"P99.9 (ms)":           0.999,
		"p999_ms":              0.999,
		"latency p(95) ms":     0.95,
		"95th percentile [ms]": 0.95,
		"Median (ms)":          0.5,
		quotedQuery:            0.9,
	} {
		sample := mustReadFiles(t, "x", "requests per minute,"+name+"\n120,7\n").Samples[0]
		assert.Equal(t, []measurement.Quantile{{Probability: probability, Value: 7 * ms}}, sample.Quantiles, name)
		assert.InDelta(t, 2, sample.Rate, 1e-9)
	}
}
