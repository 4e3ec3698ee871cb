package measurement

import (
	"slices"
	"time"
)

// LatencyDistribution is a measured distribution of latencies. Exactly one of its fields is set.
type LatencyDistribution struct {
	// Quantiles comes from a histogram. The distribution interpolates linearly between them.
	Quantiles []Quantile
	// Bins comes from individual requests, and is in ascending order of MeanNs.
	Bins []LatencyBin
}

// LatencyBin stands for Count latencies that are within 0.1% of each other. Replacing them by their mean preserves
// the mean of the whole distribution, and makes it faster to sample.
type LatencyBin struct {
	Count  int
	MeanNs float64
}

// Latencies returns the distribution of d.Histogram or, if that is nil, of the successful requests in the first
// source. It fails if there is neither.
func (d *Data) Latencies() (*LatencyDistribution, error) {
	if d.Histogram != nil {
		return &LatencyDistribution{Quantiles: d.Histogram.Quantiles()}, nil
	}
	if len(d.Samples) > 0 {
		return nil, d.newError("contains aggregates, not the latencies of individual requests",
			"use a file with one row per request or a histogram, or write its quantiles in the experiment")
	}
	var latencies []time.Duration
	for _, request := range d.Sources[0].Requests {
		if request.Outcome == Succeeded {
			latencies = append(latencies, request.Latency)
		}
	}
	if len(latencies) == 0 {
		return nil, d.newError("has no successful request", "use a test in which some requests succeeded")
	}
	slices.Sort(latencies)
	return &LatencyDistribution{Bins: groupIntoBins(latencies)}, nil
}

func groupIntoBins(sortedLatencies []time.Duration) []LatencyBin {
	var bins []LatencyBin
	for len(sortedLatencies) > 0 {
		binMax := sortedLatencies[0] + sortedLatencies[0]/1000
		count, _ := slices.BinarySearch(sortedLatencies, binMax+1)
		sumNs := 0.0
		for _, latency := range sortedLatencies[:count] {
			sumNs += float64(latency)
		}
		bins = append(bins, LatencyBin{Count: count, MeanNs: sumNs / float64(count)})
		sortedLatencies = sortedLatencies[count:]
	}
	return bins
}
