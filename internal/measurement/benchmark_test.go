package measurement_test

import (
	"bytes"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/qsim/internal/measurement"
)

// findTestdataLine returns the first line of the named file that contains substring.
func findTestdataLine(b *testing.B, name, substring string) string {
	b.Helper()
	for line := range strings.Lines(loadTestdata(b, name)) {
		if strings.Contains(line, substring) {
			return line
		}
	}
	b.Fatalf("%s has no line that contains %q", name, substring)
	return ""
}

const k6JSONRecord = `{"metric":"http_req_duration","type":"Point","data":{"time":"2027-01-05T19:25:20.798114457Z",` +
	`"value":19.901368,"tags":{"expected_response":"true","group":"","method":"GET","name":"http://127.0.0.1:40543/",` +
	`"proto":"HTTP/1.1","scenario":"default","status":"200","url":"http://127.0.0.1:40543/"}}}` + "\n"

// BenchmarkMillionRecords reads one real record of each format, repeated with increasing timestamps.
func BenchmarkMillionRecords(b *testing.B) {
	for _, c := range []struct{ name, header, record, nanosecondDigits string }{
		{"vegeta-json", "", findTestdataLine(b, "vegeta.json", "143801533"), "143801533"},
		{"vegeta-csv", "", findTestdataLine(b, "vegeta.csv", "143801533"), "143801533"},
		{"k6-json", "", k6JSONRecord, "798114457"},
		{"k6-csv", findTestdataLine(b, "k6.csv", "metric_name"), findTestdataLine(b, "k6.csv", "http_req_duration"),
			"799177120"},
		{"plain-csv", "time,latency_ms,status\n", "2023-11-14 22:13:20.123456789,12.5,200\n", "123456789"},
	} {
		b.Run(c.name, func(b *testing.B) {
			content := bytes.NewBufferString(c.header)
			for i := range 1_000_000 {
				content.WriteString(strings.Replace(c.record, c.nanosecondDigits, strconv.Itoa(700_000_000+i*7), 1))
			}
			b.ReportAllocs()
			b.SetBytes(int64(content.Len()))
			for b.Loop() {
				var reader measurement.Reader
				require.NoError(b, reader.AddFile("x", bytes.NewReader(content.Bytes())))
			}
		})
	}
}
