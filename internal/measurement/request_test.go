package measurement_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"example.com/qsim/internal/measurement"
)

func summarizeRequests(requests []measurement.Request) (meanLatencyMs float64, countsByOutcome [4]int) {
	for _, request := range requests {
		meanLatencyMs += request.Latency.Seconds() * 1000 / float64(len(requests))
		countsByOutcome[request.Outcome]++
	}
	return meanLatencyMs, countsByOutcome
}

// The files were written by vegeta 12.13, and the expected values come from its own report.
func TestReaderMatchesVegetaReport(t *testing.T) {
	requests := mustReadRequests(t, loadTestdata(t, "vegeta.bin"))
	assert.Equal(t, requests, mustReadRequests(t, loadTestdata(t, "vegeta.json")))
	assert.Equal(t, requests, mustReadRequests(t, loadTestdata(t, "vegeta.csv")))

	meanLatencyMs, countsByOutcome := summarizeRequests(requests)
	assert.InDelta(t, 81.674, meanLatencyMs, 0.001)
	assert.Equal(t, [4]int{measurement.Succeeded: 4, measurement.Failed: 1, measurement.Rejected: 1}, countsByOutcome)
	assert.InDelta(t, 133.3, (requests[5].Start-requests[0].Start).Seconds()*1000, 0.001)
}

// The files were written by k6, and the expected values come from its own summary.
func TestReaderMatchesK6Summary(t *testing.T) {
	for _, name := range []string{"k6.json.gz", "k6.csv"} {
		meanLatencyMs, countsByOutcome := summarizeRequests(mustReadRequests(t, loadTestdata(t, name)))
		assert.InDelta(t, 35.75, meanLatencyMs, 0.01)
		assert.Equal(t, [4]int{measurement.Succeeded: 1, measurement.Failed: 2}, countsByOutcome)
	}
}

func TestReaderTreatsVegetaTimestampAsStart(t *testing.T) {
	longBody := strings.Repeat("b2s=", 100_000)
	expected := []measurement.Request{{Start: baseTime + 1, Latency: 12500 * time.Microsecond}}
	assert.Equal(t, expected, mustReadRequests(t, "1700000000000000001,200,12500000,0,2,,"+longBody+",,0"))
}

func TestReaderTreatsK6TimestampAsEnd(t *testing.T) {
	const object = `{"metric":"http_req_duration","type":"Point",` +
		`"data":{"time":"2023-11-14T22:13:20.25Z","value":250,"tags":{"status":"503"}}}`
	expected := []measurement.Request{{Start: baseTime, Latency: 250 * ms, Outcome: measurement.Rejected}}
	for name, content := range map[string]string{
		"one line":            object,
		"array":               "[\n" + object + "\n]",
		"indented":            strings.ReplaceAll(object, ",", ",\n "),
		"truncated last line": object + "\n" + object[:70],
	} {
		assert.Equal(t, expected, mustReadRequests(t, content), name)
	}
}

func TestReaderSpreadsRequestsWithinRoundedSeconds(t *testing.T) {
	// There are 10 requests per second, starting 0.7 s into a second.
	const firstIndex, endIndex = 7, 33
	content := "metric_name,timestamp,metric_value\n"
	for i := firstIndex; i < endIndex; i++ {
		content += fmt.Sprintf("http_req_duration,%d,5\n", 1_700_000_000+i/10)
	}
	for i, request := range mustReadRequests(t, content) {
		assert.Equal(t, baseTime+time.Duration(firstIndex+i)*100*ms, request.End())
	}
}

func compressGzip(t *testing.T, content string) string {
	t.Helper()
	var compressed bytes.Buffer
	writer := gzip.NewWriter(&compressed)
	_, err := writer.Write([]byte(content))
	require.NoError(t, err)
	require.NoError(t, writer.Close())
	return compressed.String()
}

func TestReaderAcceptsCSVVariants(t *testing.T) {
	const header = "time,latency_ms,status"
	const canonical = header + "\n2023-11-14 22:13:20,12.5,200\n2023-11-14 22:13:35,1200,503\n"
	expected := []measurement.Request{
		{Start: baseTime, Latency: 12500 * time.Microsecond},
		{Start: baseTime + 15*time.Second, Latency: 1200 * ms, Outcome: measurement.Rejected},
	}
	replace := func(oldAndNew ...string) string { return strings.NewReplacer(oldAndNew...).Replace(canonical) }
	encoder := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	utf16, err := encoder.String(replace(",", "\t", "\n", "\r\n"))
	require.NoError(t, err)

	for name, content := range map[string]string{
		"canonical":       canonical,
		"UTF-16":          utf16,
		"gzip":            compressGzip(t, canonical),
		"byte-order mark": "\ufeff" + canonical,
		"CRLF":            replace("\n", "\r\n"),
		"CR":              replace("\n", "\r"),

		"header as a comment":  "# " + canonical,
		"row of units":         replace("_ms", "", "status", "status\n,ms,-"),
		"comment below header": replace("status", "status\n# warm"),
		"comment above header": "# from the access log\n" + canonical,
		"title":                "Latency of \"checkout\" over time\nExported,2023-11-15\n\n" + canonical,
		"other column names":   replace(header, `"Timestamp","Response Time (MS)",statusCode`),
		"repeated header":      replace("\n2023-11-14 22:13:35", "\n"+header+"\n2023-11-14 22:13:35"),
		"empty rows":           replace("\n", "\n\n,,\n"),
		"padded cells":         replace(",", " , "),

		"semicolons":            "sep=;\n" + replace(",", ";", ".", ","),
		"point for thousands":   replace(",", "\t", "1200", "1.200,0", ".", ","),
		"quoted decimal comma":  replace("12.5", `"12,5"`),
		"comma for thousands":   replace("1200", `"1,200"`),
		"other status formats":  replace("503", "503.0", ",200", ",OK"),
		"units in cells":        replace("_ms", "", "12.5", "12.5 ms", "1200", "1.2s"),
		"cell overrides header": replace("1200", "1.2 s"),
		"scientific notation":   replace("12.5", "1.25E+01"),

		"day first":         replace("2023-11-14", "14/11/2023"),
		"month first":       replace("2023-11-14", "11/14/23"),
		"dotted date":       replace("2023-11-14", "14.11.2023"),
		"month name":        replace("2023-11-14", "14-Nov-2023"),
		"time zones":        replace(" 22:13:20", "T23:13:20+01:00", " 22:13:35", "T22:13:35.000Z"),
		"12-hour clock":     replace("22:13:20", "10:13:20 PM", "22:13:35", "10:13:35 PM"),
		"Unix seconds":      replace("2023-11-14 22:13:", "17000000", "20,", "00,", "35,", "15,"),
		"Unix milliseconds": replace("2023-11-14 22:13:", "17000000", "20,", "00000,", "35,", "15000,"),
		"start and end":     "start,end,code\n1700000000,1700000000.0125,200\n1700000015,1700000016.2,503",
	} {
		assert.Equal(t, expected, mustReadRequests(t, content), name)
	}
}

func TestReaderReportsCauseOfInvalidInput(t *testing.T) {
	for _, c := range []struct{ content, expectedError string }{
		{"time_s,latency\n0,12\n",
			"x:2: latency: 12 has no unit; add a unit to the column's name, such as _ms or _s, or use --unit ms"},
		{"latency_ms\n\"1,234\"\n", "could mark decimals or thousands"},
		{"id;latency_ms\n1;1.234\n", "could mark decimals or thousands"},
		{"id;latency_ms\n1;1,5\n2;1.5", "x:3: latency_ms: 1.5 does not use the decimal mark"},
		{"time_s,latency_ms\n0,12,5\n", "has 3 cells, but the header has 2"},
		{"latency_ms,LATENCY_MS\n1,2\n", `"latency_ms" and "LATENCY_MS" could both be the latency`},
		{"latency_ms\n1\n2 weeks\n", `"2 weeks" has an unknown unit`},
		{"latency_ms\n1\n-2\n", `"-2" is not a non-negative number`},
		{"latency_ms\n1\n\"2\n3\n", "x:3: "},
		{"time,latency_ms\n01/02/2024 23:59,1\n02/02/2024 00:00,1\n", "could have the day or the month first"},
		{"time,latency_ms\n45244.92,1\n", "a spreadsheet's serial date"},
		{"time,latency_ms\n1.7E+18,1\n1.7E+18,2\n", "a spreadsheet rounds times"},
		{"time\n" + strings.Repeat("3/14/2024 9:00\n3/14/2024 9:01\n", 5), "rounded to minutes"},
		{"latency_ms,status\n1,teapot\n", "is not a status"},
		{"latency_ms\n1\n#DIV/0!\n", "x:3: "},
		{"a,b\n1,2\n", "--as NAME=latency_ms"},
		{"1,2,3\n4,5,6\n", "no header"},
		{"0.5,12.5\n1.5,13.5\n", "no header"},
		{"l\x00a\x00t\x00", "UTF-16 with no byte-order mark"},
		{"", "contains no measurements"},
		{`{"latencies":{"mean":5}}`, "not a summary"},
		{strings.Repeat("1", 65<<20), "a line is longer than the limit of 64 MiB"},
	} {
		_, err := readFiles(flagOptions, "x", c.content)
		assert.ErrorContains(t, err, c.expectedError, "%.80q", c.content)
	}
}

func TestOptionsResolveAmbiguousInput(t *testing.T) {
	expected := []measurement.Request{{Latency: 2 * ms}}

	options := measurement.Options{DefaultUnit: ms, Match: "/pay", Aliases: map[string]string{"v": "latency"}}
	data, err := readFiles(options, "x", "url,V\n/home,1\n/pay/7,2\n")
	require.NoError(t, err)
	assert.Equal(t, expected, data.Sources[0].Requests)

	data, err = readFiles(measurement.Options{Match: "db"}, "x", "total_latency_ms,db_latency_ms\n9,2\n")
	require.NoError(t, err)
	assert.Equal(t, expected, data.Sources[0].Requests)
}

func TestHintsFormatOptionsAsSettingsByDefault(t *testing.T) {
	_, err := readFiles(measurement.Options{Required: measurement.LatenciesOnly}, "x", "latency\n12\n")
	assert.ErrorContains(t, err, `or use unit = "ms"`)
}

func TestLatenciesBinsSuccessfulRequests(t *testing.T) {
	data := mustReadFiles(t, "x", "latency_us,status\n2000,200\n1001,200\n1000,200\n1002,200\n5,503\n")
	actual, err := data.Latencies()
	require.NoError(t, err)
	expectedBins := []measurement.LatencyBin{
		{Count: 2, MeanNs: 1_000_500},
		{Count: 1, MeanNs: 1_002_000},
		{Count: 1, MeanNs: 2_000_000},
	}
	assert.Equal(t, &measurement.LatencyDistribution{Bins: expectedBins}, actual)
}
