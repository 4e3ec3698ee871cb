package chart

import (
	"cmp"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"
)

// Lengths are in points.
const (
	pageMargin       = 14
	columnGap        = 24
	rowGap           = 27 // contains the axis label of the next row
	defaultRowHeight = 78
	tallRowHeight    = 150
	minPanelWidth    = 175
	minGridWidth     = 520 // of all the panels in a row together
	categoryWidth    = 56  // of each category on a categorical axis
	xTickSpacing     = 50  // approximate
	yTickSpacing     = 26  // approximate
)

// maxSpanLabelLines is the number of lines above a column that span labels may occupy.
const maxSpanLabelLines = 4

// layout is the computed geometry and wrapped text of a Figure.
// Vertical positions are distances from the top of the page.
type layout struct {
	*Figure
	xScales         []scale // by column
	yScales         []scale // by row
	width, height   vg.Length
	gridLeft        vg.Length // left edge of the first panel
	panelWidth      vg.Length
	columnsPerBlock int
	titleLines      []string
	noteLines       []string
	columnLabels    []columnLabels
	legends         []legend // by row
	blocks          []block
}

// columnLabels is the text above and below one column.
type columnLabels struct {
	headingLines   []string
	axisTitleLines []string
	tickLines      [][]string // by tick
	spanLabels     []spanLabel
	spanLineCount  int
	// unlabeledSpans are the names of the spans whose labels did not fit.
	unlabeledSpans []string
}

type spanLabel struct {
	text      string
	left      vg.Length // relative to the left edge of the panel
	lineIndex int       // 0 is nearest to the panel
}

// block is a group of columns that are drawn side by side.
type block struct {
	firstColumn, columnCount int
	headingBaseline          vg.Length
	// firstRowTitleBaseline is 0 if this block omits the title of its first row.
	firstRowTitleBaseline vg.Length
	rowTops               []vg.Length
	axisTitleBaseline     vg.Length
}

func newLayout(f *Figure) *layout {
	columnCount := len(f.Columns)
	l := &layout{Figure: f, columnsPerBlock: min(cmp.Or(f.MaxColumns, columnCount), columnCount)}
	categoryCount := min(len(f.Columns[0].Axis.Categories), maxCategoryTicks)
	l.panelWidth = max(minPanelWidth, vg.Length(minGridWidth/l.columnsPerBlock), categoryWidth*vg.Length(categoryCount))

	var legendWidth vg.Length
	for i := range f.Rows {
		l.legends = append(l.legends, newLegend(&f.Rows[i], i == 0, f.Columns[0].Axis.Categories == nil))
		legendWidth = max(legendWidth, l.legends[i].width)
	}
	l.fitScales()
	l.width = l.legendLeft() + legendWidth + pageMargin

	for i := range f.Columns {
		l.columnLabels = append(l.columnLabels, l.layOutColumnLabels(i))
	}
	l.wrapTitleAndNotes()
	l.height = pageMargin + measureHeight(titleStyle, len(l.titleLines)) + measureHeight(noteStyle, len(l.noteLines))
	for first := 0; first < columnCount; first += l.columnsPerBlock {
		l.addBlock(first, min(l.columnsPerBlock, columnCount-first))
	}
	l.height += pageMargin - 4
	return l
}

// fitScales computes the scale of every column and row, and sets l.gridLeft to fit the widest vertical tick label.
func (l *layout) fitScales() {
	for i, column := range l.Columns {
		var values []float64
		for _, row := range l.Rows {
			for _, s := range row.Panels[i] {
				values = append(values, s.X...)
			}
		}
		intervalCount := int(l.panelWidth/xTickSpacing) + 1
		l.xScales = append(l.xScales, newScale(column.Axis, column.Axis.HorizontalRange(values), intervalCount))
	}
	for i, row := range l.Rows {
		intervalCount := int(l.rowHeight(i)/yTickSpacing) + 1
		yScale := newScale(row.Axis, row.verticalRange(), intervalCount)
		for _, tick := range yScale.ticks {
			l.gridLeft = max(l.gridLeft, pageMargin+measureWidth(tickStyle, tick.Label)+5)
		}
		l.yScales = append(l.yScales, yScale)
	}
}

func (r *Row) verticalRange() Range { return r.Axis.VerticalRange(MinMax(slices.Concat(r.Panels...))) }

// wrapTitleAndNotes wraps the title and the subtitle, and adds a note that lists the spans that have no label.
func (l *layout) wrapTitleAndNotes() {
	l.titleLines = wrapText(titleStyle, l.Title, l.textWidth(), 3)
	l.noteLines = wrapText(noteStyle, l.Subtitle, l.textWidth(), 4)
	var unlabeledSpans []string
	for _, labels := range l.columnLabels {
		for _, name := range labels.unlabeledSpans {
			if !slices.Contains(unlabeledSpans, name) {
				unlabeledSpans = append(unlabeledSpans, name)
			}
		}
	}
	if len(unlabeledSpans) > 0 {
		note := "Also shaded, in order: " + strings.Join(unlabeledSpans, ", ") + "."
		l.noteLines = append(l.noteLines, wrapText(noteStyle, note, l.textWidth(), 4)...)
	}
}

func (l *layout) layOutColumnLabels(columnIndex int) columnLabels {
	column, xScale := &l.Columns[columnIndex], &l.xScales[columnIndex]
	maxWidth := l.panelWidth + columnGap/2
	labels := columnLabels{axisTitleLines: wrapText(labelStyle, xScale.title(), maxWidth, 2)}
	for line := range strings.Lines(column.Heading) {
		labels.headingLines = append(labels.headingLines, wrapText(headingStyle, line, maxWidth, 3)...)
	}
	maxTickWidth := l.panelWidth
	if xScale.Categories != nil {
		maxTickWidth = l.panelWidth/vg.Length(len(xScale.ticks)) - 4
	}
	for _, tick := range xScale.ticks {
		labels.tickLines = append(labels.tickLines, wrapText(tickStyle, tick.Label, maxTickWidth, 5))
	}
	labels.addSpanLabels(column.Spans, xScale, l.panelWidth)
	return labels
}

// addSpanLabels assigns each span's name to the first line on which it overlaps no other name.
// If there is no such line, it appends the name to c.unlabeledSpans.
func (c *columnLabels) addSpanLabels(spans []Span, xScale *scale, panelWidth vg.Length) {
	var lineEnds [maxSpanLabelLines]vg.Length
	for _, span := range spans {
		text := strings.Join(wrapText(noteStyle, span.Name, panelWidth, 1), "")
		if text == "" {
			continue
		}
		width := measureWidth(noteStyle, text)
		left := min(panelWidth*xScale.normalize(span.From), panelWidth-width)
		lineIndex := slices.IndexFunc(lineEnds[:], func(end vg.Length) bool { return end <= left })
		if lineIndex < 0 {
			c.unlabeledSpans = append(c.unlabeledSpans, span.Name)
			continue
		}
		lineEnds[lineIndex] = left + width + 4
		c.spanLineCount = max(c.spanLineCount, lineIndex+1)
		c.spanLabels = append(c.spanLabels, spanLabel{text: text, left: left, lineIndex: lineIndex})
	}
}

// addBlock lays out columnCount columns, starting at firstColumn, at the bottom of the page, and extends l.height.
func (l *layout) addBlock(firstColumn, columnCount int) {
	var headingLineCount, spanLineCount, tickLineCount, axisTitleLineCount int
	for _, labels := range l.columnLabels[firstColumn : firstColumn+columnCount] {
		headingLineCount = max(headingLineCount, len(labels.headingLines))
		spanLineCount = max(spanLineCount, labels.spanLineCount)
		axisTitleLineCount = max(axisTitleLineCount, len(labels.axisTitleLines))
		for _, lines := range labels.tickLines {
			tickLineCount = max(tickLineCount, len(lines))
		}
	}

	b := block{firstColumn: firstColumn, columnCount: columnCount}
	y := l.height
	if len(l.Rows) == 1 && firstColumn == 0 { // The title of a single row is drawn once, above all blocks.
		y += 16
		b.firstRowTitleBaseline = y
	}
	b.headingBaseline = y + 18
	if headingLineCount > 0 {
		y += 8 + measureHeight(headingStyle, headingLineCount)
	}
	if len(l.Rows) > 1 {
		y += 15
		b.firstRowTitleBaseline = y
	}
	y += max(9, 4+measureHeight(noteStyle, spanLineCount))
	for i := range l.Rows {
		b.rowTops = append(b.rowTops, y)
		y += l.rowHeight(i) + rowGap
	}
	b.axisTitleBaseline = y - rowGap + measureHeight(tickStyle, tickLineCount) + 17
	l.height = b.axisTitleBaseline + measureHeight(labelStyle, axisTitleLineCount-1) + 4
	l.blocks = append(l.blocks, b)
}

// columnLeft returns the left edge of the column at indexInBlock.
func (l *layout) columnLeft(indexInBlock int) vg.Length {
	return l.gridLeft + vg.Length(indexInBlock)*(l.panelWidth+columnGap)
}

func (l *layout) legendLeft() vg.Length { return l.columnLeft(l.columnsPerBlock) - columnGap/2 }

// textWidth returns the width of the page between its margins.
func (l *layout) textWidth() vg.Length { return l.width - 2*pageMargin }

// rowHeight returns the height of a row's panels, which is at least that of its legend.
func (l *layout) rowHeight(rowIndex int) vg.Length {
	if l.Rows[rowIndex].IsTall {
		return max(tallRowHeight, l.legends[rowIndex].height)
	}
	return max(defaultRowHeight, l.legends[rowIndex].height)
}
