package measurement

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/qsim/internal/format"
)

// requestColumns holds the columns of a table that has one row per request. An absent column is nil.
type requestColumns struct {
	start, end, latency, status, failure, url *column
}

// readRequests reads a table that has one row per request.
func (t *table) readRequests(selected []*column) error {
	parser := t.parser
	columns := requestColumns{
		start:   findColumn(selected, roleStartTime),
		end:     findColumn(selected, roleEndTime),
		latency: findColumn(selected, roleLatency),
		status:  findColumn(selected, roleStatus),
		failure: findColumn(selected, roleFailures),
		url:     findColumn(selected, roleURL),
	}
	parser.source.HasTimes = columns.start != nil || columns.end != nil
	parser.source.HasLatency = columns.latency != nil || columns.start != nil && columns.end != nil
	parser.hasEndTimestamps = columns.start == nil
	if !t.hasRequiredFields() {
		return t.newMissingColumnError()
	}

	// If Options.Match selected a column, it does not also filter the rows.
	isMatchedColumn := func(c *column) bool { return c.priority() >= priorityContainsMatch }
	filtersByURL := parser.options.Match != "" && !slices.ContainsFunc(selected, isMatchedColumn)
	urlIndex := -1
	if columns.url != nil {
		urlIndex = columns.url.index
	}
	skippedCount := 0
	err := t.forEachDataRow(func(row csvRow) error {
		request, err := columns.parseRequest(row)
		switch {
		case err != nil:
			return err
		case request.Outcome == Succeeded && columns.lacksLatency(row):
			skippedCount++
			return nil
		case filtersByURL:
			return parser.addRequestIfMatches(request, row.cell(urlIndex))
		}
		return parser.addRequest(request)
	})
	parser.clearLine()
	if skippedCount > 0 {
		parser.addWarning(columns.latency.name, "skipped "+format.Plural(skippedCount, "row")+" with no latency",
			"fill in the latencies if those rows are requests")
	}
	return err
}

func (t *table) hasRequiredFields() bool {
	source := &t.parser.source
	switch t.parser.options.Required {
	case TimesOnly:
		return source.HasTimes
	case LatenciesOnly:
		return source.HasLatency
	}
	// Times alone give a fit its rate. But if there are other columns, one is probably an unrecognized latency.
	return source.HasLatency || source.HasTimes && len(t.header) <= 1
}

func (t *table) newMissingColumnError() error {
	options := t.parser.options
	missingRole := roleLatency
	exampleName := "latency_ms"
	if options.Required == TimesOnly {
		missingRole = roleStartTime
		exampleName = "time_s"
	}
	message := fmt.Sprintf("has no %s column among %.200q", missingRole, strings.Join(t.header, ", "))
	hint := "give the column a name such as " + exampleName + options.formatAliasHint("NAME", exampleName)
	return t.parser.newError(message, hint)
}

// lacksLatency reports whether the table has a latency column and row has no value in it.
func (c *requestColumns) lacksLatency(row csvRow) bool {
	return c.latency != nil && isMissingValue(row.cell(c.latency.index))
}

// parseRequest parses row. A field that has no column or no value is zero.
func (c *requestColumns) parseRequest(row csvRow) (request Request, err error) {
	if timeColumn := cmp.Or(c.start, c.end); timeColumn != nil {
		request.Start, err = timeColumn.parseTime(row)
		if err != nil {
			return Request{}, err
		}
	}
	request.Outcome, err = c.parseOutcome(row)
	if err != nil {
		return Request{}, err
	}
	switch {
	case c.latency != nil && !c.lacksLatency(row):
		request.Latency, err = c.latency.parseDuration(row)
		return request, err
	case c.latency == nil && c.start != nil && c.end != nil:
		endTime, err := c.end.parseTime(row)
		request.Latency = endTime - request.Start
		return request, err
	}
	return request, nil
}

// parseOutcome uses the status column, or else the failure column. With neither, every request succeeded.
func (c *requestColumns) parseOutcome(row csvRow) (Outcome, error) {
	switch {
	case c.status != nil:
		return c.status.parseStatus(row)
	case c.failure != nil:
		return classifyFailureCell(row.cell(c.failure.index)), nil
	}
	return Succeeded, nil
}

var booleansByDigit = map[string]string{"0": "false", "1": "true"}

// parseStatus parses an HTTP status or a word. In a column called "success" or "ok", 0 and 1 are booleans.
func (c *column) parseStatus(row csvRow) (Outcome, error) {
	cell := row.cell(c.index)
	if strings.EqualFold(c.name, "success") || strings.EqualFold(c.name, "ok") {
		cell = cmp.Or(booleansByDigit[cell], cell)
	}
	outcome, ok := parseOutcome(cell)
	if !ok {
		return 0, c.newError(fmt.Sprintf("%.40q is not a status", cell),
			"write an HTTP status, or ok, error, rejected or timeout")
	}
	return outcome, nil
}

// classifyFailureCell returns the outcome for a cell that holds an error flag or an error message.
func classifyFailureCell(cell string) Outcome {
	cell = strings.ToLower(cell)
	switch {
	case isMissingValue(cell) || cell == "0" || cell == "false" || cell == "no":
		return Succeeded
	case strings.Contains(cell, "timeout"):
		return TimedOut
	}
	return Failed
}
