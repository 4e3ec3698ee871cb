package fit

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

// referenceServer describes a queue of known capacity. It is simulated here with none of qsim's code, so that the
// expected values of the tests are independent of the simulator. Times are in seconds.
type referenceServer struct {
	workerCount int
	meanWork    float64
	// workKind is "constant", "lognormal" or "bimodal". The default is exponential.
	workKind           string
	order              serviceOrder
	roundTrip, timeout float64
	// stallDuration is how long all work stops, in the middle of the first step.
	stallDuration float64
	// maxInFlight is the concurrency at which requests are rejected, or 0 for no limit.
	maxInFlight int
}

func (s referenceServer) capacity() float64 { return float64(s.workerCount) / s.meanWork }

func (s referenceServer) sampleWork(random *rand.Rand) float64 {
	switch s.workKind {
	case "constant":
		return s.meanWork * (0.99 + 0.02*random.Float64())
	case "lognormal":
		return s.meanWork * math.Exp(0.7*random.NormFloat64()-0.245)
	case "bimodal":
		modes := []float64{0.5, 0.5, 0.5, 0.5, 3}
		return s.meanWork * modes[random.IntN(len(modes))] * (0.95 + 0.1*random.Float64())
	}
	return s.meanWork * random.ExpFloat64()
}

// loadProfile is a load test in steps of equal duration.
type loadProfile struct {
	// stepLoads holds fractions of the capacity or, in a closed loop, numbers of users per worker.
	stepLoads               []float64
	isPoisson, isClosedLoop bool
	// stepCapacity is the number of requests that the server could complete in one step.
	stepCapacity float64
}

type referenceRequest struct{ start, remainingWork float64 }

// referenceRun is the state of one load test of a referenceServer.
type referenceRun struct {
	referenceServer
	profile           loadProfile
	random            *rand.Rand
	output            *bytes.Buffer
	inService, queued []referenceRequest
	now, nextArrival  float64
}

// runLoadTest returns the CSV that a load generator would write.
func (s referenceServer) runLoadTest(profile loadProfile, seed uint64) []byte {
	r := &referenceRun{
		referenceServer: s,
		profile:         profile,
		random:          rand.New(rand.NewPCG(seed, 0)),
		output:          bytes.NewBufferString("time_s,latency_s,status\n"),
	}
	for {
		for profile.isClosedLoop && float64(r.inFlightCount()) < r.currentLoad()*float64(s.workerCount) {
			r.sendRequest()
			r.now += 1e-6
		}
		r.dispatchQueued()
		r.stallIfDue()
		if profile.isClosedLoop || r.currentLoad() == 0 {
			if len(r.inService) == 0 {
				return r.output.Bytes()
			}
			r.nextArrival = math.Inf(1)
		}
		r.processNextEvent()
	}
}

func (r *referenceRun) stepDuration() float64 { return r.profile.stepCapacity / r.capacity() }

func (r *referenceRun) inFlightCount() int { return len(r.inService) + len(r.queued) }

// currentLoad returns the load of the current step, or 0 after the last.
func (r *referenceRun) currentLoad() float64 {
	stepIndex := int(r.now / r.stepDuration())
	if stepIndex >= len(r.profile.stepLoads) {
		return 0
	}
	return r.profile.stepLoads[stepIndex]
}

func (r *referenceRun) writeRow(start, latency float64, status int) {
	fmt.Fprintf(r.output, "%.7f,%.7f,%d\n", start, latency, status)
}

func (r *referenceRun) sendRequest() {
	if r.maxInFlight > 0 && r.inFlightCount() >= r.maxInFlight {
		r.writeRow(r.now, r.roundTrip+1e-5, 503)
		return
	}
	r.queued = append(r.queued, referenceRequest{start: r.now, remainingWork: r.sampleWork(r.random)})
}

func (r *referenceRun) dispatchQueued() {
	for len(r.queued) > 0 && (len(r.inService) < r.workerCount || r.order == orderProcessorSharing) {
		index := 0
		if r.order == orderLIFO {
			index = len(r.queued) - 1
		}
		r.inService = append(r.inService, r.queued[index])
		r.queued = slices.Delete(r.queued, index, index+1)
	}
}

func (r *referenceRun) stallIfDue() {
	if r.stallDuration > 0 && r.now > r.stepDuration()/2 {
		for i := range r.inService {
			r.inService[i].remainingWork += r.stallDuration
		}
		r.stallDuration = 0
	}
}

// processNextEvent advances the time to the next completion or open-loop arrival, and processes it.
func (r *referenceRun) processNextEvent() {
	speed := min(1, float64(r.workerCount)/float64(len(r.inService)))
	earliestIndex := 0
	timeToCompletion := math.Inf(1)
	for i, request := range r.inService {
		if request.remainingWork/speed < timeToCompletion {
			earliestIndex = i
			timeToCompletion = request.remainingWork / speed
		}
	}
	elapsed := min(timeToCompletion, r.nextArrival-r.now)
	for i := range r.inService {
		r.inService[i].remainingWork -= elapsed * speed
	}
	r.now += elapsed
	switch {
	case elapsed == timeToCompletion:
		r.completeRequest(earliestIndex)
	case r.currentLoad() > 0:
		r.sendRequest()
		relativeGap := 1.0
		if r.profile.isPoisson {
			relativeGap = r.random.ExpFloat64()
		}
		r.nextArrival = r.now + relativeGap/r.currentLoad()/r.capacity()
	}
}

func (r *referenceRun) completeRequest(index int) {
	start := r.inService[index].start
	r.inService = slices.Delete(r.inService, index, index+1)
	if latency := r.now - start + r.roundTrip; r.timeout > 0 && latency > r.timeout {
		r.writeRow(start, r.timeout, 0)
	} else {
		r.writeRow(start, latency, 200)
	}
}
