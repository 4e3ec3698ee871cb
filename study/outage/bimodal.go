package outage

import (
	"slices"

	"example.com/qsim/models/metrics"
	"example.com/qsim/models/spec"
	"example.com/qsim/study/experiment"
)

// CollapseMask has, for each replication of a bimodal point, whether it collapsed in a window.
// It is nil if the replications behaved alike, so that their mean describes them.
type CollapseMask []bool

// CollapsedCount returns the number of replications that collapsed.
func (m CollapseMask) CollapsedCount() int { return len(FilterByCollapse(m, m, true)) }

// FilterByCollapse returns the elements of values, which has one per replication, for which mask equals collapsed.
func FilterByCollapse[T any](mask CollapseMask, values []T, collapsed bool) []T {
	var filtered []T
	for i, value := range values {
		if mask[i] == collapsed {
			filtered = append(filtered, value)
		}
	}
	return filtered
}

// RunTotals is the summary of a run that [ClassifyReplications] needs, so that its timeline can be discarded.
type RunTotals struct {
	byWindow [][windowPartCount]intervalTotals
}

// The parts of a window over which replications are compared. The last quarter reveals a late collapse.
const (
	wholeWindow = iota
	lastQuarter
	windowPartCount
)

// intervalTotals has counts over all clients in the interval Window.
type intervalTotals struct {
	spec.Window
	successCount float64
	attemptCount float64 // attempts or requests, whichever are more
}

// addInterval extends t to the end of interval, and adds the counts of the scope at scopeIndex.
func (t *intervalTotals) addInterval(interval *metrics.Interval, scopeIndex int) {
	if t.To == 0 {
		t.From = interval.From
	}
	t.To = interval.To
	row := &interval.Rows[scopeIndex]
	t.successCount += row[metrics.Succeeded]
	attemptRate := max(row[metrics.Offered], row[metrics.AttemptRate])
	t.attemptCount += float64(attemptRate * (interval.To - interval.From).Seconds())
}

// ComputeRunTotals summarizes result, which must still have its timeline.
func ComputeRunTotals(result *metrics.Result) RunTotals {
	totalIndex := slices.IndexFunc(result.Scopes, func(scope metrics.Scope) bool { return scope.Name == metrics.Total })
	totals := RunTotals{byWindow: make([][windowPartCount]intervalTotals, len(result.Windows))}
	for i, window := range result.Windows {
		parts := &totals.byWindow[i]
		parts[wholeWindow].addInterval(&window, totalIndex)
		lastQuarterStart := window.To - (window.To-window.From)/4
		for _, step := range result.Timeline {
			if step.To > lastQuarterStart && step.From >= window.From && step.To <= window.To {
				parts[lastQuarter].addInterval(&step, totalIndex)
			}
		}
	}
	return totals
}

// ClassifyReplications returns which replications of point collapsed in the named window, given the totals of each.
//
// A replication collapsed if, over the window or over its last quarter, it had less than half of the successes of
// the best replication, both in total and per attempt. The result is nil if all or none collapsed, or if even the best
// had less than half of the ideal goodput over either interval.
func ClassifyReplications(point *experiment.Point, replications []RunTotals, window string) CollapseMask {
	windowIndex := point.WindowIndex(window)
	if windowIndex < 0 || len(replications) < 2 {
		return nil
	}
	mask := make(CollapseMask, len(replications))
	best := replications[0].byWindow[windowIndex]
	for part := range windowPartCount {
		for _, replication := range replications {
			if totals := replication.byWindow[windowIndex][part]; totals.successCount > best[part].successCount {
				best[part] = totals
			}
		}
		for i, replication := range replications {
			if isReplicationCollapsed(replication.byWindow[windowIndex][part], best[part]) {
				mask[i] = true
			}
		}
	}
	if !slices.Contains(mask, true) || !slices.Contains(mask, false) {
		return nil
	}
	for _, totals := range best {
		if isBestReplicationCollapsed(totals, point.LoadSchedule().Average(totals.Window).IdealGoodput) {
			return nil
		}
	}
	return mask
}
