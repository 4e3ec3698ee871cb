package cliff

import (
	"cmp"
	"time"

	"example.com/qsim/models/metrics"
	"example.com/qsim/models/spec"
	"example.com/qsim/policies"
	"example.com/qsim/study/experiment"
)

// A horizon has a fixed number of timeline steps, and a run is classified by the last quarter of them.
const (
	horizonStepCount = 40
	quarterStepCount = horizonStepCount / 4
)

// A horizon is extended to waitsPerHorizon times a client's timeout or retry delay, if that wait is shorter than
// maxHorizonWait and a run at capacity then has at most maxExtendedRequestCount requests.
const (
	waitsPerHorizon         = 10
	maxHorizonWait          = 24 * time.Hour
	maxExtendedRequestCount = 5_000_000
)

// chooseHorizon returns the duration of the point, extended to span several timeouts and retry delays. An overloaded
// queue takes several timeouts for its delay to reach one, and retries arrive in bursts, so a shorter run could end
// before the collapse or between two bursts, and be classified as healthy.
func chooseHorizon(scale loadScale) time.Duration {
	point := scale.point
	offeredRate := scale.estimateOfferedRate(max(scale.configuredLoad, scale.estimateSaturationLoad()))
	horizon := point.Duration
	for _, client := range point.ActiveClients() {
		for _, wait := range []time.Duration{client.EffectiveTimeout(), computeMaxRetryDelay(point, client)} {
			requestCount := waitsPerHorizon * wait.Seconds() * offeredRate
			if wait < maxHorizonWait && requestCount <= maxExtendedRequestCount {
				horizon = max(horizon, waitsPerHorizon*wait)
			}
		}
	}
	return horizon
}

// computeMaxRetryDelay returns the longest time that client can wait between two attempts, because of its backoff or
// of a service's retry_after.
func computeMaxRetryDelay(point *experiment.Point, client *spec.Client) time.Duration {
	delay := client.Retry.MaxWait()
	if client.Retry.ShouldRetry(policies.Rejected) && !client.Retry.IgnoreRetryAfter {
		for _, service := range point.Services {
			delay = max(delay, service.RetryAfter)
		}
	}
	return min(delay, cmp.Or(client.Deadline, policies.Never))
}

// selectLastQuarter returns the steps in the last quarter of a horizon. If the run was stopped before one horizon had
// passed, it returns the last quarter of timeline, and at least one step.
func selectLastQuarter(timeline []metrics.Interval) []metrics.Interval {
	stepCount := max(1, min(quarterStepCount, len(timeline)/4))
	return timeline[len(timeline)-stepCount:]
}
