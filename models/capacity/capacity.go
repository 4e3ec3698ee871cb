// Package capacity estimates the demand on each service and its capacity analytically, without simulation.
// It assumes that every task is up and warm, that nothing queues, and that nothing fails or is retried.
package capacity

import (
	"cmp"
	"math"
	"slices"

	"example.com/qsim/internal/portable"
	"example.com/qsim/models/spec"
)

// Estimate is the steady state of a system.
type Estimate struct {
	// Services is in the order of [spec.System.Services].
	Services []ServiceLoad
	// OfferedRates holds the requests per second of each client, followed by their total.
	OfferedRates []float64
	// MaxGoodput is the highest rate of successful requests per second, with each autoscaled service at its maximum size.
	MaxGoodput float64

	graph     *spec.Graph
	endpoints map[*spec.Endpoint]*endpointLoad
}

// ServiceLoad is the steady state of one service.
type ServiceLoad struct {
	*spec.Service
	// Demand and Capacity are in attempts per second. Capacity is for the mix of routes in Demand.
	Demand, Capacity float64
}

type endpointLoad struct {
	rate               float64 // attempts per second
	missRatio          float64 // 1 if there is no cache
	workSeconds        float64
	serviceTimeSeconds float64 // the work, plus the time blocked on calls
	servedRatio        float64 // the fraction of rate that this service and those downstream have capacity for
}

// Utilization returns Demand / Capacity, which exceeds 1 in overload. It is 0 if Demand is 0 or Capacity is infinite.
func (l ServiceLoad) Utilization() float64 {
	if l.Demand == 0 || math.IsInf(l.Capacity, 1) {
		return 0
	}
	return l.Demand / l.Capacity
}

// Bottleneck returns the first service with the highest utilization.
func (e *Estimate) Bottleneck() ServiceLoad {
	return slices.MaxFunc(e.Services, func(a, b ServiceLoad) int { return cmp.Compare(a.Utilization(), b.Utilization()) })
}

// EndpointRate returns the demand, in attempts per second, on an endpoint of the estimated system.
func (e *Estimate) EndpointRate(endpoint *spec.Endpoint) float64 { return e.endpoints[endpoint].rate }

// Compute estimates the steady state of system. Its targets and routes must exist, and its calls must form no cycle.
func Compute(system *spec.System) *Estimate {
	e := &Estimate{
		Services:  make([]ServiceLoad, len(system.Services)),
		graph:     system.Graph(),
		endpoints: map[*spec.Endpoint]*endpointLoad{},
	}
	for _, service := range system.Services {
		for _, endpoint := range service.Endpoints() {
			e.endpoints[endpoint] = &endpointLoad{missRatio: 1, workSeconds: service.WorkOf(endpoint).MeanSeconds()}
		}
	}

	// The rate of a closed loop depends on latency, latency on cache hit ratios, and hit ratios on the rate.
	// The fixed-point iteration converges quickly.
	const iterationCount = 6
	for range iterationCount {
		e.computeServiceTimes()
		e.propagateRates()
	}
	e.computeServiceTimes()

	for _, service := range slices.Backward(e.graph.TopologicalOrder) {
		load := e.computeCapacity(service)
		e.computeServedRatios(load)
		e.Services[slices.Index(system.Services, service)] = load
	}
	for _, edge := range e.graph.ClientEdges {
		rate := e.clientRate(edge)
		e.OfferedRates = append(e.OfferedRates, rate)
		e.MaxGoodput += float64(rate * e.targetLoad(edge).servedRatio)
	}
	totalRate := portable.CumulativeSum(slices.Clone(e.OfferedRates))
	e.OfferedRates = append(e.OfferedRates, totalRate)
	return e
}

func (e *Estimate) targetLoad(edge spec.Edge) *endpointLoad {
	return e.endpoints[e.graph.TargetEndpoint(edge)]
}

func (e *Estimate) latencySeconds(edge spec.Edge) float64 {
	return e.targetLoad(edge).serviceTimeSeconds + 2*e.graph.TargetService(edge).Network.MeanSeconds()
}

// clientRate returns a client's requests per second. For a closed loop it applies Little's law.
func (e *Estimate) clientRate(edge spec.Edge) float64 {
	rateOrUsers := edge.Client.RateOrUsers(e.graph.Load)
	if edge.Client.IsClosedLoop() && rateOrUsers > 0 {
		return rateOrUsers / (edge.Client.Think.MeanSeconds() + e.latencySeconds(edge))
	}
	return rateOrUsers
}

// computeServiceTimes sets serviceTimeSeconds of every endpoint, downstream services first. A stage counts for the
// mean latency of its slowest call, which underestimates a stage with many parallel requests.
func (e *Estimate) computeServiceTimes() {
	for _, service := range slices.Backward(e.graph.TopologicalOrder) {
		for i, endpoint := range service.Endpoints() {
			load := e.endpoints[endpoint]
			load.serviceTimeSeconds = load.workSeconds
			secondsByStage := map[int]float64{}
			for _, edge := range e.graph.Outgoing[service] {
				if edge.EndpointIndex != i || edge.Call.Count == 0 {
					continue
				}
				blockedSeconds := min(e.latencySeconds(edge), edge.EffectiveTimeout().Seconds())
				previousSeconds := secondsByStage[edge.Call.Stage]
				stageSeconds := max(previousSeconds, blockedSeconds)
				load.serviceTimeSeconds += float64(load.missRatio * (stageSeconds - previousSeconds))
				secondsByStage[edge.Call.Stage] = stageSeconds
			}
		}
	}
}

// propagateRates sets rate and missRatio of every endpoint, upstream services first.
func (e *Estimate) propagateRates() {
	for _, load := range e.endpoints {
		load.rate = 0
	}
	for _, edge := range e.graph.ClientEdges {
		e.targetLoad(edge).rate += e.clientRate(edge)
	}
	for _, service := range e.graph.TopologicalOrder {
		endpoints := service.Endpoints()
		for _, endpoint := range endpoints {
			if endpoint.Cache != nil {
				load := e.endpoints[endpoint]
				load.missRatio = 1 - steadyHitRatio(endpoint.Cache, load.rate)
			}
		}
		for _, edge := range e.graph.Outgoing[service] {
			source := e.endpoints[endpoints[edge.EndpointIndex]]
			e.targetLoad(edge).rate += float64(source.rate * source.missRatio * float64(edge.Call.Count))
		}
	}
}

// computeCapacity returns the demand on service, and its capacity as limited by either its workers or its cores.
// If the demand is zero or infinite, the endpoints are weighted equally.
func (e *Estimate) computeCapacity(service *spec.Service) ServiceLoad {
	endpoints := service.Endpoints()
	var demand float64
	for _, endpoint := range endpoints {
		demand += e.endpoints[endpoint].rate
	}
	var meanWorkSeconds, meanServiceTimeSeconds float64
	for _, endpoint := range endpoints {
		load := e.endpoints[endpoint]
		weight := 1 / float64(len(endpoints))
		if demand > 0 && !math.IsInf(demand, 1) {
			weight = load.rate / demand
		}
		if weight > 0 {
			meanWorkSeconds += float64(weight * load.workSeconds)
			meanServiceTimeSeconds += float64(weight * load.serviceTimeSeconds)
		}
	}
	workers := float64(service.Workers)
	cores := cmp.Or(service.Cores, workers)
	taskCapacity := min(workers/meanServiceTimeSeconds, cores/meanWorkSeconds)
	return ServiceLoad{Service: service, Demand: demand, Capacity: float64(service.Tasks) * taskCapacity}
}

// computeServedRatios sets servedRatio of a service's endpoints, with the service at its maximum size.
// Those of the services that it calls must already be set.
func (e *Estimate) computeServedRatios(service ServiceLoad) {
	if service.Autoscale != nil && service.Tasks > 0 {
		service.Capacity *= max(1, float64(service.Autoscale.Max)/float64(service.Tasks))
	}
	endpoints := service.Endpoints()
	for _, endpoint := range endpoints {
		e.endpoints[endpoint].servedRatio = min(1, 1/service.Utilization())
	}
	for _, edge := range e.graph.Outgoing[service.Service] {
		if edge.Call.Optional || edge.Call.Count == 0 {
			continue
		}
		load := e.endpoints[endpoints[edge.EndpointIndex]]
		failureRatio := float64(load.missRatio * (1 - e.targetLoad(edge).servedRatio))
		load.servedRatio = min(load.servedRatio, 1-failureRatio)
	}
}
