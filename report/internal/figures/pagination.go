package figures

import (
	"fmt"
	"slices"
	"sync"

	"example.com/qsim/report/internal/chart"
	"example.com/qsim/study/experiment"
)

const (
	// MaxPages is the maximum number of pages of one figure. Further content is omitted.
	MaxPages = 12
	// maxColumns is the maximum number of columns side by side.
	maxColumns = 4
	// overviewName names the figure that has a small goodput panel for each of many variants.
	overviewName = "goodput"
)

// pagedFigure describes a figure whose content, of type T, is divided into pages.
type pagedFigure[R, T any] struct {
	name  string
	pages []T
	// isTruncated is true if pages already omits some content.
	isTruncated bool
	observe     func(experiment.Run) // may be nil
	// drawPage must return the same rows for every page, because the pages share their vertical scales.
	drawPage func(planResults R, page T) *chart.Figure
}

// paginateFigure returns one Figure for each of the first MaxPages pages of f. The first call of any Draw function
// draws all the pages.
func paginateFigure[R, T any](f pagedFigure[R, T]) []Figure[R] {
	pages := f.pages[:min(len(f.pages), MaxPages)]
	var once sync.Once
	var charts []*chart.Figure
	drawAllPages := func(planResults R) {
		for _, page := range pages {
			charts = append(charts, f.drawPage(planResults, page))
		}
		if len(charts) > 1 {
			numberPages(charts, f.isTruncated || len(f.pages) > MaxPages)
			shareScales(charts)
		}
	}

	figures := make([]Figure[R], len(pages))
	for i := range figures {
		figures[i] = Figure[R]{Name: f.name, Draw: func(planResults R) *chart.Figure {
			once.Do(func() { drawAllPages(planResults) })
			return charts[i]
		}}
		if i == 0 { // The pages share one observer, which must see each run only once.
			figures[i].Observe = f.observe
		}
	}
	return figures
}

func numberPages(pages []*chart.Figure, isTruncated bool) {
	for i, page := range pages {
		page.Title += fmt.Sprintf(" (%d of %d)", i+1, len(pages))
		if isTruncated {
			page.Subtitle += fmt.Sprintf(" A figure is limited to %d pages; the tables have the rest.", MaxPages)
		}
	}
}

// shareScales makes the vertical scale of each row include the values of that row on every page.
func shareScales(pages []*chart.Figure) {
	for rowIndex := range pages[0].Rows {
		var extremes []float64
		for _, page := range pages {
			extremes = append(extremes, chart.MinMax(slices.Concat(page.Rows[rowIndex].Panels...))...)
		}
		for _, page := range pages {
			page.Rows[rowIndex].Axis.IncludeValues = extremes
		}
	}
}

// splitEvenly divides items, which must not be empty, into the fewest chunks of at most maxSize. All chunks but the
// last have the same size, which is as small as possible.
func splitEvenly[T any](items []T, maxSize int) [][]T {
	chunkCount := (len(items) + maxSize - 1) / maxSize
	chunkSize := (len(items) + chunkCount - 1) / chunkCount
	return slices.Collect(slices.Chunk(items, chunkSize))
}

// wrapColumns arranges the columns of f in an even grid if there are more than maxColumns. It returns f.
func wrapColumns(f *chart.Figure) *chart.Figure {
	if len(f.Columns) > maxColumns {
		f.MaxColumns = len(splitEvenly(f.Columns, maxColumns)[0])
		f.Rows[0].IsTall = false
	}
	return f
}

// finishOverview wraps the columns of the single-row figure f, and adds a note if it has fewer than totalCount.
// It returns f.
func finishOverview(f *chart.Figure, totalCount int) *chart.Figure {
	if len(f.Columns) < totalCount {
		f.Subtitle += fmt.Sprintf(" These are the first %d of %d; the tables have the rest.", len(f.Columns), totalCount)
	}
	return wrapColumns(f)
}

// listIndexes returns 0, 1, …, count-1.
func listIndexes(count int) []int {
	indexes := make([]int, count)
	for i := range indexes {
		indexes[i] = i
	}
	return indexes
}
