package workload

import (
	"example.com/qsim/models/spec"
	"example.com/qsim/sim"
)

// WorkProfile holds the work distributions and the error rates of a service's endpoints under one set of settings.
// It is immutable, so tasks can share it. An endpoint index refers to [spec.Service.Endpoints].
type WorkProfile struct {
	work         []sim.Distribution
	errorRates   []float64
	degradedWork sim.Distribution // nil if degraded attempts take the same work
}

// NewWorkProfile builds the distributions of service.
func NewWorkProfile(service *spec.Service) *WorkProfile {
	p := &WorkProfile{}
	for _, endpoint := range service.Endpoints() {
		p.work = append(p.work, service.WorkOf(endpoint).Build())
		p.errorRates = append(p.errorRates, service.ErrorRateOf(endpoint))
	}
	if work := service.DegradedWork(); work != nil {
		p.degradedWork = work.Build()
	}
	return p
}

// WorkDistribution returns the distribution of the work of an attempt on a warm task.
func (p *WorkProfile) WorkDistribution(endpointIndex uint32, degraded bool) sim.Distribution {
	if degraded && p.degradedWork != nil {
		return p.degradedWork
	}
	return p.work[endpointIndex]
}

// SampleError reports whether the error rate fails an attempt. It draws from stream only if the rate is positive.
func (p *WorkProfile) SampleError(stream *sim.Stream, endpointIndex uint32) bool {
	rate := p.errorRates[endpointIndex]
	return rate > 0 && stream.Float64() < rate
}
