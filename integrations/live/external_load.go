package live

import (
	"cmp"
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"example.com/qsim/integrations/live/internal/driver"
	"example.com/qsim/internal/measurement"
	"example.com/qsim/models/metrics"
	"example.com/qsim/policies"
)

// runWithLoadGenerator is runSchedule with the load sent by an external program. The rows of the services
// are measured at the servers, and those of the client come from the program's log.
func (r *replication) runWithLoadGenerator() (*metrics.Result, error) {
	directory, err := os.MkdirTemp("", "qsim-live-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(directory) }() // A leftover temporary file does not affect the result.
	params := r.buildLoadParams(filepath.Join(directory, "requests"))

	generator := r.config.LoadGenerator
	ctx, kill := context.WithCancel(r.ctx)
	defer kill()
	exited := make(chan error, 1)
	r.goroutines.Go(func() { exited <- generator.runProcess(ctx, params) })
	select {
	case <-r.firstRequest.fired:
	case err := <-exited:
		return nil, cmp.Or(err, errors.New(generator.Name+" exited without sending a request"))
	}

	result, err := r.runSchedule()
	if result == nil {
		kill()
		<-exited //nolint:errcheck // The error only says that the process was killed.
		return nil, err
	}
	if err := <-exited; err != nil {
		return nil, err
	}
	requests, err := readRequestLog(params.logFile)
	if err != nil {
		return nil, err
	}
	r.recordLoggedArrivals(requests, params.interval)
	copyClientRows(result, r.replayRequests(requests))
	return result, nil
}

// buildLoadParams describes the load of the only client. The load lasts slightly longer than the run.
func (r *replication) buildLoadParams(logFile string) loadParams {
	phase := &r.runSpec.Phases[0]
	client := phase.Clients[0]
	interval := time.Duration(math.Round(float64(time.Second) / client.RateOrUsers(phase.Load)))
	return loadParams{
		url:      "http://" + r.callers[0].target.tasks[0].address + "/",
		logFile:  logFile,
		interval: interval,
		duration: max(time.Second, r.runSpec.Duration+2*interval),
		timeout:  client.Timeout,
	}
}

func readRequestLog(path string) ([]measurement.Request, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // The file is only read.
	var reader measurement.Reader
	if err := reader.AddFile(path, file); err != nil {
		return nil, err
	}
	data, err := reader.Data()
	if err != nil {
		return nil, err
	}
	return data.Sources[0].Requests, nil
}

// recordLoggedArrivals records the lag of each request behind a schedule of one per interval.
// A request that is missing from the log counts as late.
func (r *replication) recordLoggedArrivals(requests []measurement.Request, interval time.Duration) {
	for i := 0; time.Duration(i)*interval < r.runSpec.Duration; i++ {
		lag := policies.Never
		if i < len(requests) {
			lag = requests[i].Start - requests[0].Start - time.Duration(i)*interval
		}
		r.monitor.recordArrival(lag)
	}
}

var outcomeByLoggedOutcome = [...]policies.Outcome{
	measurement.Succeeded: policies.Succeeded,
	measurement.Failed:    policies.Errored,
	measurement.Rejected:  policies.Rejected,
	measurement.TimedOut:  policies.TimedOut,
}

// logEvent is the start or the end of a logged request.
type logEvent struct {
	offset  time.Duration // from the start of the first request
	request *measurement.Request
	isEnd   bool
}

// listLogEvents returns the starts and the ends of requests in time order.
func listLogEvents(requests []measurement.Request) (events []logEvent) {
	for i := range requests {
		request := &requests[i]
		events = append(events,
			logEvent{offset: request.Start - requests[0].Start, request: request},
			logEvent{offset: request.End() - requests[0].Start, request: request, isEnd: true},
		)
	}
	slices.SortStableFunc(events, func(a, b logEvent) int { return cmp.Compare(a.offset, b.offset) })
	return events
}

// replayRequests records requests in a new driver, as those of the only client. Only the client's rows and the total
// rows of the result are meaningful.
func (r *replication) replayRequests(requests []measurement.Request) *metrics.Result {
	const callerIndex = 0
	// A caller's metrics depend only on the order of its events and the driver's, so the clock need not advance.
	replay := driver.New(r.runSpec, r.seed, func() time.Duration { return 0 })
	events := listLogEvents(requests)
	for {
		driverEventTime := replay.NextEventTime()
		for len(events) > 0 && events[0].offset < driverEventTime {
			if event := events[0]; event.isEnd {
				outcome := outcomeByLoggedOutcome[event.request.Outcome]
				replay.RecordRequestEnd(callerIndex, outcome, false, event.request.Latency)
			} else {
				replay.RecordRequestStart(callerIndex)
				replay.RouteAttempt(callerIndex, func(int) bool { return false })
			}
			events = events[1:]
		}
		driverEvent := replay.TakeEvent()
		if driverEvent.Result != nil {
			return driverEvent.Result
		}
	}
}

// copyClientRows copies the first two rows of every interval, which are the only client and the total.
func copyClientRows(destination, source *metrics.Result) {
	const rowCount = 2
	destinationIntervals := slices.Concat(destination.Windows, destination.Timeline)
	for i, interval := range slices.Concat(source.Windows, source.Timeline) {
		copy(destinationIntervals[i].Rows, interval.Rows[:rowCount])
	}
}
