package summary

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize/english"

	"example.com/qsim/internal/format"
	"example.com/qsim/models/metrics"
	"example.com/qsim/report/internal/labels"
	"example.com/qsim/study/experiment"
	"example.com/qsim/study/outage"
	"example.com/qsim/study/results"
)

const (
	// minReportedRatio is the smallest fraction that a sentence mentions.
	minReportedRatio = 0.1
	// maxReportedServices limits the number of services that the description of an outage names.
	maxReportedServices = 3
)

// lostTimeColumns are the fractions of worker time that a service loses by itself. They exclude blocked_ratio,
// which points to a downstream service.
var lostTimeColumns = []metrics.Column{
	metrics.AbandonedRatio, metrics.FailedRatio, metrics.RejectingRatio, metrics.ColdRatio, metrics.DownRatio,
}

// component is one part of a total, with the words that follow its percentage in a sentence.
type component struct {
	amount      float64
	description string
}

// DescribeOutageInterval returns a sentence that says when the outage in a replication of point started and ended.
func DescribeOutageInterval(point *experiment.Point, diagnosis *results.ReplicationOutage) string {
	text := "Outage"
	if diagnosis.Client != "" {
		text += " for " + diagnosis.Client
	}
	if point.Replications > 1 {
		text += fmt.Sprintf(" in replication %d", diagnosis.Replication)
	}
	end := "the end of the run"
	if diagnosis.Recovered {
		end = format.Seconds(diagnosis.To.Seconds(), 3)
	}
	return fmt.Sprintf("%s from %s to %s.", text, format.Seconds(diagnosis.From.Seconds(), 3), end)
}

// DescribeOutage returns sentences about the services, requests and attempts during an outage.
// Each states a measurement; none infers a cause.
func DescribeOutage(diagnosis *outage.Outage) []string {
	sentences := []string{describeSaturation(diagnosis), describeRequestOutcomes(diagnosis)}
	for _, service := range selectOverloadedServices(diagnosis) {
		sentences = append(sentences, describeWorkerTime(service, len(diagnosis.Calls) > 0))
	}
	for _, service := range diagnosis.Services {
		if hitRatio := service.Row[metrics.HitRatio]; !math.IsNaN(hitRatio) {
			sentences = append(sentences, "Cache hit ratio at "+service.Label+": "+labels.FormatPercent(hitRatio)+".")
		}
	}
	sentences = append(sentences, formatBreakdown(clientAttemptsLabel(diagnosis), listExtraAttempts(&diagnosis.Total)))
	sentences = append(sentences, describeCallAttempts(diagnosis.Calls)...)
	return slices.DeleteFunc(sentences, func(sentence string) bool { return sentence == "" })
}

// describeSaturation names the saturated services. diagnosis.Services is in order of saturation time.
func describeSaturation(diagnosis *outage.Outage) string {
	var text string
	for i, service := range diagnosis.Services[:min(len(diagnosis.Services), maxReportedServices)] {
		if !service.IsSaturated() {
			continue
		}
		saturatedAt := format.Seconds(service.SaturatedAt.Seconds(), 3)
		if i == 0 {
			text = service.Label + " saturated first, at " + saturatedAt
		} else {
			text += ", then " + service.Label + " at " + saturatedAt
		}
	}
	return cmp.Or(text, "No service saturated its workers or cores") + "."
}

// selectOverloadedServices returns up to maxReportedServices services that were saturated or down. It orders them
// by descending lost time, in steps of minReportedRatio, and then by ascending useful time.
func selectOverloadedServices(diagnosis *outage.Outage) []outage.ServiceState {
	services := slices.DeleteFunc(slices.Clone(diagnosis.Services), func(service outage.ServiceState) bool {
		return !service.IsSaturated() && service.Row[metrics.DownRatio] < minReportedRatio
	})
	countLostSteps := func(service outage.ServiceState) float64 {
		lostRatio := 0.0
		for _, column := range lostTimeColumns {
			lostRatio += service.Row[column]
		}
		return math.Round(lostRatio / minReportedRatio)
	}
	slices.SortStableFunc(services, func(a, b outage.ServiceState) int {
		return cmp.Or(
			cmp.Compare(countLostSteps(b), countLostSteps(a)),
			cmp.Compare(a.Row[metrics.UsefulRatio], b.Row[metrics.UsefulRatio]))
	})
	return services[:min(len(services), maxReportedServices)]
}

func describeRequestOutcomes(diagnosis *outage.Outage) string {
	row := &diagnosis.Total
	components := []component{
		{amount: row[metrics.TimedOut], description: "timed out"},
		{amount: row[metrics.Rejected], description: "rejected"},
		{amount: row[metrics.Errored], description: "failed with an error"},
		{amount: row[metrics.Throttled], description: "throttled by the caller"},
		{amount: row[metrics.Succeeded], description: "succeeded"},
	}
	finishedCount := 0.0
	for _, outcome := range components {
		finishedCount += outcome.amount
	}
	requestCount := max(finishedCount, row[metrics.Requests])
	components = append(components, component{amount: requestCount - finishedCount, description: "unfinished"})

	subject := "Requests"
	if diagnosis.Client != "" {
		subject += " from " + diagnosis.Client
	}
	return formatBreakdown(subject, listComponents(components, requestCount))
}

// describeWorkerTime says how service spent its worker time, and names the column behind each percentage.
// hasCalls is true if the system has calls between services.
func describeWorkerTime(service outage.ServiceState, hasCalls bool) string {
	useful := "useful"
	if hasCalls { // The client may have timed out although the direct caller has not.
		useful = "useful to the direct caller"
	}
	newComponent := func(column metrics.Column, description string) component {
		ratio := service.Row[column]
		return component{amount: ratio, description: fmt.Sprintf("%s (%s = %.2f)", description, column, ratio)}
	}
	components := []component{
		newComponent(metrics.AbandonedRatio, "spent on abandoned requests"),
		newComponent(metrics.RejectingRatio, "spent on rejections"),
		newComponent(metrics.BlockedRatio, "blocked on calls"),
		newComponent(metrics.ColdRatio, "lost to cold starts"),
		newComponent(metrics.DownRatio, "lost to task downtime"),
		newComponent(metrics.FailedRatio, "spent on failed requests"),
		newComponent(metrics.UsefulRatio, useful),
	}
	return formatBreakdown(workerTimeLabel(service), listComponents(components, 1))
}

// describeCallAttempts reports the retries and hedges of calls. Calls with equal percentages share a sentence.
func describeCallAttempts(calls []outage.ScopeState) (sentences []string) {
	var distinctLists []string
	callsByList := map[string][]string{}
	for _, call := range calls {
		list := listExtraAttempts(&call.Row)
		if callsByList[list] == nil {
			distinctLists = append(distinctLists, list)
		}
		callsByList[list] = append(callsByList[list], call.Label)
	}
	for _, list := range distinctLists {
		subject := "Attempts of " + english.WordSeries(callsByList[list], "and")
		sentences = append(sentences, formatBreakdown(subject, list))
	}
	return sentences
}

// listExtraAttempts lists the fractions of the attempts in row that were retries and hedges.
func listExtraAttempts(row *metrics.Row) string {
	components := []component{
		{amount: row[metrics.RetryRate], description: "retries"},
		{amount: row[metrics.HedgeRate], description: "hedges"},
	}
	return listComponents(components, row[metrics.AttemptRate])
}

// listComponents lists the components that are at least minReportedRatio of total, largest first, as in
// "60% retries and 10% hedges". It returns "" if there are none. It sorts components in place.
func listComponents(components []component, total float64) string {
	slices.SortStableFunc(components, func(a, b component) int { return cmp.Compare(b.amount, a.amount) })
	var clauses []string
	for _, c := range components {
		if fraction := c.amount / total; fraction >= minReportedRatio {
			clauses = append(clauses, labels.FormatPercent(fraction)+" "+c.description)
		}
	}
	return english.WordSeries(clauses, "and")
}

// formatBreakdown returns "SUBJECT: LIST.", or "" if list is empty.
func formatBreakdown(subject, list string) string {
	if list == "" {
		return ""
	}
	return subject + ": " + list + "."
}

func workerTimeLabel(service outage.ServiceState) string { return "Worker time at " + service.Label }

// clientAttemptsLabel names the attempts in diagnosis.Total, which covers either one client or all of them.
func clientAttemptsLabel(diagnosis *outage.Outage) string {
	if diagnosis.Client == "" {
		return "Client attempts"
	}
	return "Attempts from " + diagnosis.Client
}
