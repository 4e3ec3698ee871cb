package measurement

import (
	"slices"
	"strings"

	"example.com/qsim/internal/format"
)

// k6 writes about a dozen metrics per request. Only these two are read.
const (
	k6DurationMetric = "http_req_duration"
	k6DroppedMetric  = "dropped_iterations"
)

// parseK6Outcome parses the status of a k6 request. If the script declared the status as expected, a status that
// would be Failed is Succeeded.
func parseK6Outcome(status string, isExpected bool) Outcome {
	outcome, _ := parseOutcome(status)
	if isExpected && outcome == Failed {
		return Succeeded
	}
	return outcome
}

func (p *fileParser) warnDroppedIterations(droppedCount int) {
	if droppedCount == 0 {
		return
	}
	message := "k6 dropped " + format.Plural(droppedCount, "iteration") +
		" because it had too few virtual users, so it sent less than the configured rate"
	p.addWarning("", message, "increase preAllocatedVUs")
}

// findK6Column returns the index of the column called name, or -1. It ignores case, and treats spaces as underscores.
func (t *table) findK6Column(name string) int {
	return slices.IndexFunc(t.header, func(heading string) bool {
		return strings.ReplaceAll(strings.ToLower(heading), " ", "_") == name
	})
}

func (t *table) isK6() bool {
	return t.findK6Column("metric_name") >= 0 && t.findK6Column("metric_value") >= 0 && t.findK6Column("timestamp") >= 0
}

// readK6 reads the output of k6 run --out csv, which has one row per metric per request.
func (t *table) readK6() error {
	parser := t.parser
	parser.source.Format = formatK6
	parser.source.HasTimes = true
	parser.source.HasLatency = true
	parser.hasEndTimestamps = true

	metricIndex := t.findK6Column("metric_name")
	statusIndex := t.findK6Column("status")
	expectedIndex := t.findK6Column("expected_response")
	urlIndex := t.findK6Column("name")
	timeColumn := t.newColumn(t.findK6Column("timestamp"))
	latencyColumn := t.newColumn(t.findK6Column("metric_value"))
	latencyColumn.scale = millisecondScale

	addRow := func(row csvRow) error {
		endTime, err := timeColumn.parseTime(row)
		if err != nil {
			return err
		}
		latency, err := latencyColumn.parseDuration(row)
		if err != nil {
			return err
		}
		request := Request{Start: endTime, Latency: latency}
		if statusIndex >= 0 {
			isExpected := strings.EqualFold(row.cell(expectedIndex), "true")
			request.Outcome = parseK6Outcome(row.cell(statusIndex), isExpected)
		}
		return parser.addRequestIfMatches(request, row.cell(urlIndex))
	}
	droppedCount := 0
	err := t.forEachDataRow(func(row csvRow) error {
		switch row.cell(metricIndex) {
		case k6DroppedMetric:
			droppedCount++
		case k6DurationMetric:
			return addRow(row)
		}
		return nil
	})
	parser.clearLine()
	parser.warnDroppedIterations(droppedCount)
	return err
}
