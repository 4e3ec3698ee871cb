package experiment

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"

	"example.com/qsim/diag"
	"example.com/qsim/internal/config"
	"example.com/qsim/models/metrics"
	"example.com/qsim/models/spec"
)

// AllWindow names the window that every point has, from the end of the warm-up to the end of the run.
const AllWindow = "all"

// Settings holds the top-level keys, clients and services of one point, with defaults filled in.
type Settings struct {
	Title        string        `key:"title"`
	Description  string        `key:"description"`
	Duration     time.Duration `key:"duration" is:"required,positive" example:"\"60s\""`
	Warmup       time.Duration `key:"warmup"`
	Seed         int           `key:"seed" default:"1"`
	Replications int           `key:"replications" is:"positive" default:"5" max:"1e6"`
	// Resolution is zero unless the file sets it. [Settings.StepDuration] applies the default.
	Resolution time.Duration `key:"resolution" is:"positive"`
	spec.System
}

// StepDuration returns the length of one step of the timeline: Resolution if it is set, and otherwise a round
// number that divides Duration into about 200 steps.
func (s *Settings) StepDuration() time.Duration {
	if s.Resolution > 0 {
		return s.Resolution
	}
	const defaultStepCount = 200
	targetNs := max(1, float64(s.Duration)/defaultStepCount)
	decadeNs := math.Pow10(int(math.Log10(targetNs)))
	nearestNs := decadeNs
	for _, mantissa := range []float64{2, 2.5, 5, 10} {
		// The candidate is nearer on a logarithmic scale if the target exceeds the geometric mean of the two.
		if candidateNs := mantissa * decadeNs; targetNs*targetNs > nearestNs*candidateNs {
			nearestNs = candidateNs
		}
	}
	return time.Duration(nearestNs)
}

// StepCount returns the number of steps in the timeline of a run. The last step may be shorter than the others.
func (s *Settings) StepCount() int { return int((s.Duration-1)/s.StepDuration()) + 1 }

// globalTables are the top-level tables that apply to the whole plan instead of to one point.
var globalTables = []string{"variant", "sweep", "check", "search"}

// document is the schema of an experiment file, into which the tree of each point is decoded.
type document struct {
	Settings
	Events  []*eventTable  `key:"event"`
	Windows []*windowTable `key:"window"`
	Figures []*figureTable `key:"figure"`

	// The global tables are decoded separately. They are declared here so that a typo in a name gets a suggestion.
	Variants *config.Node `key:"variant"`
	Sweep    *config.Node `key:"sweep"`
	Checks   *config.Node `key:"check"`
	Searches *config.Node `key:"search"`
}

// windowTable is the schema of [window.NAME], a time interval over which metrics are aggregated.
type windowTable struct {
	Name string        `is:"name"`
	From time.Duration `key:"from"`
	To   time.Duration `key:"to" is:"positive"` // zero means the end of the run
}

// Validate reports errors in the system, times outside the run, and a timeline that has too many rows.
func (d *document) Validate(report diag.Reporter) {
	d.System.Validate(report)
	if d.Duration == 0 { // The decoder has reported it as missing or invalid.
		return
	}
	if d.Warmup >= d.Duration {
		report("warmup", describeOutsideRun("warmup", d.Warmup, d.Duration), "reduce warmup, or increase duration")
	}
	for _, window := range d.Windows {
		window.validateWithin(d.Duration, report.WithPrefix("window."+window.Name))
	}
	scopeCount := len(metrics.Scopes(&d.System))
	if stepCount := d.StepCount(); stepCount > maxTimelineRows/scopeCount {
		message := fmt.Sprintf("gives %d steps for each of %d scopes, over the limit of %d rows per run",
			stepCount, scopeCount, maxTimelineRows)
		report("resolution", message, "increase resolution")
	}
}

// validateWithin reports a reserved name, and an interval that is empty or extends past duration.
func (w *windowTable) validateWithin(duration time.Duration, report diag.Reporter) {
	const hint = "move the window, remove it, or increase duration"
	from := config.FormatDuration(w.From)
	to := config.FormatDuration(w.To)
	switch {
	case strings.EqualFold(w.Name, AllWindow):
		report("", "is reserved for the window from warmup to the end", "set warmup, or rename this window")
	case w.To > duration:
		report("to", fmt.Sprintf("to (%s) is greater than duration (%s)", to, config.FormatDuration(duration)), hint)
	case w.To != 0 && w.From >= w.To:
		report("to", fmt.Sprintf("to (%s) is not greater than from (%s)", to, from),
			"increase to, which is a time since the start of the run and not a length")
	case w.From >= duration:
		report("from", describeOutsideRun("from", w.From, duration), hint)
	}
}

// describeOutsideRun returns the message for a setting whose value is a time at or after the end of the run.
func describeOutsideRun(key string, value, duration time.Duration) string {
	return fmt.Sprintf("%s (%s) is not less than duration (%s)",
		key, config.FormatDuration(value), config.FormatDuration(duration))
}

// resolveWindows returns AllWindow followed by the file's windows, each with an explicit end.
func (d *document) resolveWindows() []spec.Window {
	windows := []spec.Window{{Name: AllWindow, From: d.Warmup, To: d.Duration}}
	for _, window := range d.Windows {
		windows = append(windows, spec.Window{Name: window.Name, From: window.From, To: cmp.Or(window.To, d.Duration)})
	}
	return windows
}
