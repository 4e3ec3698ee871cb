// Package measurement reads the output of load tests and monitoring systems: vegeta, k6, Prometheus, and plain or
// Grafana CSV. It detects the format of a file from its content, streams the file, and stores 24 bytes per request.
//
// Pass each file to [Reader.AddFile], and then call [Reader.Data]. A load test yields one [Request] per record.
// Monitoring data yields one [MonitoringSample] per time interval, and a [Histogram] if it has latency buckets.
package measurement

import (
	"math"
	"time"

	"example.com/qsim/diag"
)

// Data is the combined content of one or more files.
type Data struct {
	// Sources has one entry per file, in the order in which the files were added.
	Sources []Source
	// Samples is the monitoring data of all the files, in ascending order of Time.
	Samples []MonitoringSample
	// Histogram holds all the latencies that Prometheus counted. It is nil if no file has latency buckets.
	Histogram *Histogram
	// Warnings lists the assumptions that were made and the records that were skipped.
	Warnings diag.Diagnostics
}

// Source describes one file.
type Source struct {
	Name string
	// Format is "vegeta", "k6", "Prometheus" or "CSV".
	Format string
	// Requests is in ascending order of Start. It is empty for monitoring data.
	Requests []Request
	// HasTimes is true if the records have timestamps, and HasLatency if the requests have latencies.
	HasTimes, HasLatency bool
	// HasAbsoluteTime is true if each Start counts from the Unix epoch, and false if it counts from the test's start.
	HasAbsoluteTime bool
	// TimeResolution is the largest power of ten, up to one second, that divides every timestamp in the file.
	TimeResolution time.Duration
}

// The values of Source.Format.
const (
	formatVegeta     = "vegeta"
	formatK6         = "k6"
	formatPrometheus = "Prometheus"
	formatCSV        = "CSV"
)

// Request is one record of a load test or an access log.
type Request struct {
	Start, Latency time.Duration
	Outcome        Outcome
}

// End returns the time at which the response arrived or the request timed out.
func (r Request) End() time.Duration { return r.Start + r.Latency }

// MonitoringSample is the monitoring data for one time interval. A value that the data lacks is NaN.
type MonitoringSample struct {
	Time time.Duration
	// Rate is the number of requests per second, and Throughput the number of successful ones per second.
	Rate, Throughput float64
	// MeanLatency is in seconds.
	MeanLatency float64
	// Quantiles holds latency quantiles, in ascending order of Probability.
	Quantiles []Quantile
	// Histogram is nil unless the sample was computed from latency buckets.
	Histogram *Histogram
}

// OfferedRate returns Rate, or Throughput if Rate was not measured.
func (s *MonitoringSample) OfferedRate() float64 {
	if math.IsNaN(s.Rate) {
		return s.Throughput
	}
	return s.Rate
}

// Quantile is a point on a cumulative distribution function: a latency is at most Value with the given Probability,
// from 0 to 1.
type Quantile struct {
	Probability float64
	Value       time.Duration
}

// newError returns an error that is located in the first source.
func (d *Data) newError(message, hint string) error {
	return newDiagnostics(d.Sources[0].Name, 0, "", message, hint)
}
