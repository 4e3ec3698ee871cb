package measurement

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// column parses the cells of one column of a table.
type column struct {
	descriptor
	table *table
	index int
	name  string
	// decimalMark is '.' or ',', or 0 until a number shows which one the column uses.
	decimalMark byte
	// dates is the state of parseTime for cells that are dates.
	dates timestampParser
	// isSeriesTime is true for the time column of a table that has one row per interval, not per request.
	isSeriesTime bool
	// assumesSeconds is true once offsets without a unit have been accepted as seconds.
	assumesSeconds bool
}

// newColumn infers the role, unit and decimal mark of the column at index from its name and the sample rows.
func (t *table) newColumn(index int) *column {
	name := t.header.cell(index)
	c := &column{descriptor: t.parser.options.describeName(name), table: t, index: index, name: name}
	c.decimalMark = t.detectDecimalMark(index, index+1)
	if c.decimalMark == 0 && t.delimiter != ',' {
		c.decimalMark = t.detectDecimalMark(0, len(t.header))
	}
	isMaximum := slices.Contains(strings.Fields(strings.ToLower(name)), "max")
	if c.role == roleUnknown && !isMaximum {
		c.role = t.inferRoleFromCells(index)
	}
	return c
}

// newError returns an error that is located at c in the current row.
func (c *column) newError(message, hint string) error {
	parser := c.table.parser
	return newDiagnostics(parser.source.Name, parser.line, c.name, message, hint)
}

// inferRoleFromCells infers a role from the first non-empty cell at index. Grafana names a column after its series,
// which may say nothing about the quantity, but writes a unit in each cell.
func (t *table) inferRoleFromCells(index int) role {
	rowIndex := slices.IndexFunc(t.sampleRows, func(row csvRow) bool { return row.cell(index) != "" })
	if rowIndex < 0 {
		return roleUnknown
	}
	cell := t.sampleRows[rowIndex].cell(index)
	isQuantity := looksLikeQuantity(cell)
	_, suffix := splitQuantity(cell)
	_, hasTimeUnit := parseTimeUnit(suffix)
	switch {
	case !isQuantity && looksLikeDate(cell):
		return roleStartTime
	case isQuantity && hasTimeUnit:
		return roleLatency
	case isQuantity && len(suffix) > 1:
		return roleRate
	}
	return roleUnknown
}

// findColumn returns the first of columns that has the given role, or nil.
func findColumn(columns []*column, role role) *column {
	for _, c := range columns {
		if c.role == role {
			return c
		}
	}
	return nil
}

// detectColumns returns the columns to read, with at most one for each quantity. It fails if the choice is ambiguous.
func (t *table) detectColumns() ([]*column, error) {
	options := t.parser.options
	if t.header == nil {
		firstRow := t.sampleRows[0]
		if firstRow.width() > 1 || strings.ContainsAny(firstRow[0], ",;|") {
			return nil, t.parser.newError("has several columns but no header", "add a header, such as time,latency_ms,status")
		}
	}
	columns := make([]*column, max(1, t.header.width()))
	for i := range columns {
		columns[i] = t.newColumn(i)
	}
	if len(columns) == 1 {
		columns[0].role = inferOnlyColumnRole(columns[0].role, options.Required)
	}
	selected := selectColumns(columns, options.Required)
	if err := t.validateUnambiguous(selected, columns); err != nil {
		return nil, err
	}
	for _, c := range selected {
		takesDefaultUnit := c.role.isLatency()
		if options.Required == TimesOnly {
			takesDefaultUnit = c.role.isTime()
		}
		if takesDefaultUnit {
			c.scale = cmp.Or(c.scale, options.DefaultUnit.Seconds())
		}
	}
	return selected, nil
}

// inferOnlyColumnRole returns the role of a table's only column, in which the required field overrides detectedRole.
func inferOnlyColumnRole(detectedRole role, required RequiredFields) role {
	switch {
	case required == TimesOnly && detectedRole != roleEndTime:
		return roleStartTime
	case required == LatenciesOnly || detectedRole == roleUnknown:
		return roleLatency
	}
	return detectedRole
}

// selectColumns returns the column of the highest priority for each quantity that is required.
func selectColumns(columns []*column, required RequiredFields) []*column {
	// End times need latencies to give start times, and without a latency column, times give the latencies.
	skipsLatencies := required == TimesOnly && findColumn(columns, roleEndTime) == nil
	skipsTimes := required == LatenciesOnly && findColumn(columns, roleLatency) != nil
	var selected []*column
	for _, c := range columns {
		if c.role == roleUnknown || skipsLatencies && c.role.isLatency() || skipsTimes && c.role.isTime() {
			continue
		}
		i := slices.IndexFunc(selected, func(other *column) bool { return c.isSameQuantity(other.descriptor) })
		switch {
		case i < 0:
			selected = append(selected, c)
		case c.priority() > selected[i].priority():
			selected[i] = c
		}
	}
	return selected
}

// validateUnambiguous fails if another of columns has the same quantity and priority as a selected column.
// Among columns of statuses or URLs, the first is used.
func (t *table) validateUnambiguous(selected, columns []*column) error {
	for _, c := range selected {
		if c.role == roleURL || c.role == roleStatus {
			continue
		}
		for _, other := range columns {
			if other != c && other.isSameQuantity(c.descriptor) && other.priority() == c.priority() {
				message := fmt.Sprintf("%.60q and %.60q could both be the %s", c.name, other.name, c.role)
				hint := "remove one of them, or select one with " + t.parser.options.formatOption(optionMatch, "NAME")
				return t.parser.newError(message, hint)
			}
		}
	}
	return nil
}

// columnPriority ranks the columns that hold the same quantity, from lowest to highest.
type columnPriority uint8

const (
	priorityInferredFromCells columnPriority = iota
	priorityNamedDate                        // A "time" column is more precise than a "date" column.
	priorityNamed
	priorityContainsMatch // The name contains Options.Match.
	priorityEqualsMatch
)

func (c *column) priority() columnPriority {
	options := c.table.parser.options
	switch {
	case options.Match != "" && strings.EqualFold(c.name, options.Match):
		return priorityEqualsMatch
	case options.Match != "" && options.matches(c.name):
		return priorityContainsMatch
	case options.describeName(c.name).role == roleUnknown:
		return priorityInferredFromCells
	case strings.EqualFold(c.name, "date"):
		return priorityNamedDate
	}
	return priorityNamed
}
