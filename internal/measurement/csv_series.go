package measurement

import (
	"cmp"
	"slices"
	"time"
)

// readSeries reads a table that has one row per time interval, or per step of a load test.
func (t *table) readSeries(selected []*column) error {
	parser := t.parser
	timeColumn := cmp.Or(findColumn(selected, roleStartTime), findColumn(selected, roleEndTime))
	if timeColumn != nil {
		parser.source.HasTimes = true
		timeColumn.isSeriesTime = true
	}
	valueColumns := slices.DeleteFunc(selected, func(c *column) bool { return !c.role.isSeriesValue() })
	pointsByColumn := make([][]point, len(valueColumns))
	rowCount := 0
	err := t.forEachDataRow(func(row csvRow) error {
		rowCount++
		if rowCount > maxRecordCount {
			return parser.newRecordCountError("row")
		}
		rowTime, err := parseRowTime(timeColumn, row, rowCount)
		if err != nil {
			return err
		}
		for i, c := range valueColumns {
			cell := row.cell(c.index)
			if isMissingValue(cell) {
				continue
			}
			value, err := c.parseQuantity(row)
			if err != nil {
				return err
			}
			if _, suffix := splitQuantity(cell); suffix == "%" {
				c.scale = percentScale // A nonzero scale marks the failures as a ratio, not a rate.
			}
			pointsByColumn[i] = append(pointsByColumn[i], point{time: rowTime, value: value})
		}
		return nil
	})
	if err != nil {
		return err
	}
	for i, points := range pointsByColumn {
		if len(points) == 0 {
			continue
		}
		slices.SortStableFunc(points, comparePointTimes)
		c := valueColumns[i]
		s := &series{descriptor: c.descriptor, fileName: parser.source.Name, name: c.name, points: points}
		parser.reader.series = append(parser.reader.series, s)
	}
	return nil
}

// parseRowTime returns the time in row. If timeColumn is nil, it returns rowNumber seconds, which preserves the order.
func parseRowTime(timeColumn *column, row csvRow, rowNumber int) (time.Duration, error) {
	if timeColumn == nil {
		return time.Duration(rowNumber) * time.Second, nil
	}
	return timeColumn.parseTime(row)
}
