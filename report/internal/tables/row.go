package tables

import (
	"math"

	"example.com/qsim/models/metrics"
)

// formattedRow caches the last row that was formatted for one scope. A row often equals the previous row of its
// scope, or the row of the preceding scope (the total equals the only client), and is then not formatted again.
type formattedRow struct {
	exact   metrics.Row
	rounded metrics.Row
	cells   []byte // nil until a row has been formatted
}

// format rounds row in place and returns its cells, ending in a newline. preceding is the cache of the
// preceding scope. The result is valid until the next call on either cache.
func (f *formattedRow) format(row *metrics.Row, preceding *formattedRow) []byte {
	for _, cached := range [...]*formattedRow{f, preceding} {
		if cached.cells != nil && isBitwiseEqual(row, &cached.exact) {
			*row = cached.rounded
			return cached.cells
		}
	}
	f.exact = *row
	cells := f.cells[:0]
	for column, value := range row {
		if !math.IsNaN(value) {
			cells, row[column] = appendNumber(cells, value)
		}
		cells = append(cells, ',')
	}
	cells[len(cells)-1] = '\n'
	f.rounded = *row
	f.cells = cells
	return cells
}

// isBitwiseEqual reports whether a and b are equal. Unlike ==, it treats NaN as equal to itself.
func isBitwiseEqual(a, b *metrics.Row) bool {
	for column := range a {
		if math.Float64bits(a[column]) != math.Float64bits(b[column]) {
			return false
		}
	}
	return true
}
