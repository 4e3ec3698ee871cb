package main

import (
	"math"
	"math/rand/v2"
)

// simulateMM1 runs the workload of mm1.toml, and returns the mean latency in units of the mean service time.
func simulateMM1(random *rand.Rand) (meanLatency float64) {
	const requestCount = 1e6
	var arrivalTimes [indexMask + 1]float64
	var queueHead, queueTail uint32
	nextArrival, nextCompletion := 0.0, math.Inf(1)
	for queueHead < requestCount {
		if nextArrival < nextCompletion {
			arrivalTimes[queueTail&indexMask] = nextArrival
			if queueHead == queueTail {
				nextCompletion = nextArrival + random.ExpFloat64()
			}
			queueTail++
			nextArrival += random.ExpFloat64() / 0.9
			continue
		}
		meanLatency += (nextCompletion - arrivalTimes[queueHead&indexMask]) / requestCount
		queueHead++
		if queueHead == queueTail {
			nextCompletion = math.Inf(1)
		} else {
			nextCompletion += random.ExpFloat64()
		}
	}
	return meanLatency
}
