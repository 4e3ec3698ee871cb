package metrics

import (
	"math"
	"time"

	"example.com/qsim/models/spec"
)

// histogramBytesPerScope is the approximate memory of the histograms of one scope in one open window.
const histogramBytesPerScope = 32 << 10

// Recorder builds the Result of a run. Each event is recorded once, in a CallerStats or a ServiceStats, regardless of
// how many windows are open. At each boundary of a step or a window, the Recorder adds those stats to every open
// interval and resets them.
type Recorder struct {
	runSpec  *spec.Spec
	callers  []*CallerStats
	services []*ServiceStats
	result   *Result

	nextBoundary time.Duration
	step         *intervalStats
	windows      []*intervalStats // parallel to runSpec.Windows; nil unless the window is open
	// lastServiceTimesNs holds each service's latest mean service time, or NaN until an attempt completes.
	lastServiceTimesNs []float64
	freeRows           []Row // preallocated for the remaining steps

	// These buffers are reused for every interval.
	clientsTotal callerTotals
	snapshot     histogramSnapshot
}

// intervalStats accumulates the totals of one open step or window.
type intervalStats struct {
	spec.Window
	callers  []callerTotals
	services []serviceTotals
}

// NewRecorder returns a Recorder for one run of runSpec. callers must be in the order of [spec.System.Edges],
// and services in the order of [spec.System.Services].
func NewRecorder(runSpec *spec.Spec, callers []*CallerStats, services []*ServiceStats) *Recorder {
	scopes := Scopes(&runSpec.Phases[0].System)
	stepCount := runSpec.StepCount()
	r := &Recorder{
		runSpec:  runSpec,
		callers:  callers,
		services: services,
		result: &Result{
			Scopes:   scopes,
			Windows:  make([]Interval, len(runSpec.Windows)),
			Timeline: make([]Interval, 0, stepCount),
		},
		windows:            make([]*intervalStats, len(runSpec.Windows)),
		lastServiceTimesNs: make([]float64, len(services)),
		freeRows:           make([]Row, stepCount*len(scopes)),
	}
	r.step = r.newIntervalStats(spec.Window{To: min(runSpec.Resolution, runSpec.Duration)})
	for i := range r.lastServiceTimesNs {
		r.lastServiceTimesNs[i] = math.NaN()
	}
	return r
}

func (r *Recorder) newIntervalStats(window spec.Window) *intervalStats {
	return &intervalStats{
		Window:   window,
		callers:  make([]callerTotals, len(r.callers)),
		services: make([]serviceTotals, len(r.services)),
	}
}

// Result returns the measurements so far. A window that has not ended has no rows.
func (r *Recorder) Result() *Result { return r.result }

// OpenWindowBytes returns the approximate memory used by the windows that are open.
func (r *Recorder) OpenWindowBytes() (bytes int64) {
	for _, window := range r.windows {
		if window != nil {
			bytes += int64(len(r.callers)+len(r.services)) * histogramBytesPerScope
		}
	}
	return bytes
}

// CloseIntervals closes the step and the windows that end at now, opens those that start at now, and returns the time
// of the next boundary. Call it at time 0 and at each time that it returns, before anything is recorded in that
// instant. A call between two boundaries has no effect.
func (r *Recorder) CloseIntervals(now time.Duration) (nextBoundary time.Duration) {
	if now < r.nextBoundary {
		return r.nextBoundary
	}
	r.collectStats(now)
	scopeCount := len(r.result.Scopes)
	if now == r.step.To {
		rows := r.freeRows[:scopeCount:scopeCount]
		r.freeRows = r.freeRows[scopeCount:]
		r.result.Timeline = append(r.result.Timeline, r.flushToRows(r.step, rows))
		r.step.From = now
		r.step.To = min(now+r.runSpec.Resolution, r.runSpec.Duration)
	}
	r.nextBoundary = r.step.To
	for i, window := range r.runSpec.Windows {
		switch now {
		case window.From:
			r.windows[i] = r.newIntervalStats(window)
		case window.To:
			r.result.Windows[i] = r.flushToRows(r.windows[i], make([]Row, scopeCount))
			r.windows[i] = nil
		}
		for _, boundary := range [...]time.Duration{window.From, window.To} {
			if boundary > now {
				r.nextBoundary = min(r.nextBoundary, boundary)
			}
		}
	}
	return r.nextBoundary
}

// collectStats adds what was recorded since the previous boundary to every open interval, and resets the stats.
func (r *Recorder) collectStats(now time.Duration) {
	for i, service := range r.services {
		service.collectGauges(now)
		r.lastServiceTimesNs[i] = service.totals.meanServiceTimeNs(r.lastServiceTimesNs[i])
	}
	r.addStatsTo(r.step)
	for _, window := range r.windows {
		if window != nil {
			r.addStatsTo(window)
		}
	}
	for _, caller := range r.callers {
		caller.totals.reset()
	}
	for _, service := range r.services {
		service.totals.reset()
	}
}

func (r *Recorder) addStatsTo(interval *intervalStats) {
	for i, caller := range r.callers {
		interval.callers[i].add(&caller.totals)
	}
	for i, service := range r.services {
		interval.services[i].add(&service.totals)
	}
}

// flushToRows fills rows in the order of [Scopes], resets the totals of interval, and returns the finished Interval.
func (r *Recorder) flushToRows(interval *intervalStats, rows []Row) Interval {
	for i := range rows {
		rows[i] = emptyRow
	}
	length := interval.To - interval.From
	clientCount := len(r.runSpec.Phases[0].Clients)
	totalRow := &rows[clientCount]
	serviceRows := rows[clientCount+1:]
	callRows := serviceRows[len(r.services):]

	totalOpenCount := 0
	for i, client := range r.callers[:clientCount] {
		if clientCount > 1 {
			r.clientsTotal.add(&interval.callers[i])
		}
		totalOpenCount += client.openCount
		interval.callers[i].flushToRow(&rows[i], length, client.openCount, &r.snapshot)
	}
	if clientCount > 1 {
		r.clientsTotal.flushToRow(totalRow, length, totalOpenCount, &r.snapshot)
	} else {
		*totalRow = rows[0]
	}
	for i := range r.services {
		interval.services[i].flushToRow(&serviceRows[i], length, r.lastServiceTimesNs[i], &r.snapshot)
	}
	for i, call := range r.callers[clientCount:] {
		interval.callers[clientCount+i].flushToRow(&callRows[i], length, call.openCount, &r.snapshot)
	}
	return Interval{Window: interval.Window, Rows: rows}
}
