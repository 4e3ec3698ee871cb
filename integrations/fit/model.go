package fit

import (
	"fmt"
	"time"

	"example.com/qsim/diag"
	"example.com/qsim/internal/measurement"
	"example.com/qsim/models/spec"
)

// capacityTolerance is the largest relative error at which the capacity counts as identified, and not as a guess.
const capacityTolerance = 0.07

// A fit beyond these limits is the result of a wrong unit.
const (
	maxWorkerCount = 2_000_000
	maxMeanWork    = 7 * 24 * time.Hour
)

// Model is a fitted system of one client and one service.
type Model struct {
	// Warnings lists the assumptions that were made and the data that was ignored.
	Warnings diag.Diagnostics

	sources []measurement.Source

	// The client.
	rate, timeout estimate[float64]

	// The service.
	workerCount estimate[int]
	work        estimate[distribution]
	// roundTrip is the part of each latency during which the request does not occupy a worker.
	roundTrip estimate[float64]
	order     serviceOrder
	// errorRate, quotaRate and queueLimit are nil unless the data shows them.
	errorRate, quotaRate *estimate[float64]
	queueLimit           *estimate[int]

	// isCapacityIdentified is true if the data determines the capacity, even if workerCount and work are guesses.
	isCapacityIdentified bool
	// relativeError bounds the error of the capacity at about 95% confidence. It is 0 if no estimator applied.
	relativeError          float64
	maxSustainedThroughput float64
	// peakConcurrency is the largest number of requests that were in flight at once.
	peakConcurrency int
	goodness        goodnessOfFit
}

// estimate is a fitted value and its provenance. Both texts are printed in the comment above the setting.
type estimate[T any] struct {
	value T
	// evidence says what the value is based on.
	evidence string
	// howToMeasure tells the user how to determine the value. It is empty unless the value is a guess.
	howToMeasure string
}

// isGuess reports whether the data does not determine the value.
func (e estimate[T]) isGuess() bool { return e.howToMeasure != "" }

// serviceOrder is the queueing discipline of the service.
type serviceOrder uint8

const (
	orderFIFO serviceOrder = iota
	orderLIFO
	orderProcessorSharing
)

// capacity returns the maximum rate at which the workers can complete requests.
func (m *Model) capacity() float64 { return float64(m.workerCount.value) / m.work.value.mean }

// validateMagnitudes rejects a model whose capacity, worker count or work is implausibly large.
func (m *Model) validateMagnitudes() error {
	meanWork := m.work.value.mean
	if m.capacity() > spec.MaxRate || m.workerCount.value > maxWorkerCount || meanWork > maxMeanWork.Seconds() {
		message := fmt.Sprintf("implies a capacity of %.3g requests per second and %.3g s of work each, which is implausible",
			m.capacity(), meanWork)
		return m.newError(message, "check the units of its times, rates and latencies")
	}
	return nil
}

func (m *Model) addWarning(fileName, message, hint string) {
	m.Warnings = append(m.Warnings, diag.Diagnostic{File: fileName, Message: message, Hint: hint})
}

// newError returns an error that is located in the first source.
func (m *Model) newError(message, hint string) error {
	return diag.Diagnostics{{File: m.sources[0].Name, Message: message, Hint: hint}}
}
