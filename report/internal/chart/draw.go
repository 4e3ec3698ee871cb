package chart

import (
	"image/color"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

func (l *layout) drawFigure(canvas draw.Canvas) {
	c := textCanvas{Canvas: canvas}
	c.SetColor(color.White)
	c.Fill(c.Path())
	c.drawLines(titleStyle, text.XLeft, pageMargin, pageMargin+10, l.titleLines...)
	noteBaseline := pageMargin + measureHeight(titleStyle, len(l.titleLines)) + 8
	c.drawLines(noteStyle, text.XLeft, pageMargin, noteBaseline, l.noteLines...)
	for _, b := range l.blocks {
		for indexInBlock := range b.columnCount {
			l.drawColumn(c, &b, indexInBlock)
		}
		for rowIndex := range l.Rows {
			l.drawRowLabels(c, &b, rowIndex)
		}
	}
	for rowIndex, top := range l.blocks[0].rowTops {
		l.legends[rowIndex].drawEntries(c, l.legendLeft(), top)
	}
}

// drawColumn draws the panels of one column of b, with their heading, callouts and horizontal axis.
func (l *layout) drawColumn(c textCanvas, b *block, indexInBlock int) {
	columnIndex := b.firstColumn + indexInBlock
	xScale, labels := &l.xScales[columnIndex], &l.columnLabels[columnIndex]
	left := l.columnLeft(indexInBlock)
	center := left + l.panelWidth/2

	c.drawLines(headingStyle, text.XCenter, center, b.headingBaseline, labels.headingLines...)
	for _, label := range labels.spanLabels {
		baseline := b.rowTops[0] - 3 - measureHeight(noteStyle, label.lineIndex)
		c.drawLines(noteStyle, text.XLeft, left+label.left, baseline, label.text)
	}

	var bottom vg.Length
	for rowIndex, top := range b.rowTops {
		bottom = top + l.rowHeight(rowIndex)
		l.newPanel(rowIndex, columnIndex).newPlot().Draw(draw.Canvas{
			Canvas: c.Canvas.Canvas,
			Min:    vg.Point{X: left, Y: c.Max.Y - bottom},
			Max:    vg.Point{X: left + l.panelWidth, Y: c.Max.Y - top},
		})
	}
	drawCallouts(c, l.Columns[columnIndex].Callouts, l.newPanel(0, columnIndex), vg.Rectangle{
		Min: vg.Point{X: left, Y: b.rowTops[0]},
		Max: vg.Point{X: left + l.panelWidth, Y: b.rowTops[0] + l.rowHeight(0)},
	})

	for i, tick := range xScale.ticks {
		x := left + l.panelWidth*xScale.normalize(tick.Value)
		c.drawLines(tickStyle, text.XCenter, x, bottom+13, labels.tickLines[i]...)
	}
	c.drawLines(labelStyle, text.XCenter, center, b.axisTitleBaseline, labels.axisTitleLines...)
}

func (l *layout) newPanel(rowIndex, columnIndex int) *panel {
	return &panel{
		xScale: &l.xScales[columnIndex],
		yScale: &l.yScales[rowIndex],
		spans:  l.Columns[columnIndex].Spans,
		series: l.Rows[rowIndex].Panels[columnIndex],
	}
}

// drawRowLabels draws the title and the tick labels of the vertical axis of one row of b.
func (l *layout) drawRowLabels(c textCanvas, b *block, rowIndex int) {
	yScale, top := &l.yScales[rowIndex], b.rowTops[rowIndex]
	titleBaseline := top - 9
	if rowIndex == 0 {
		titleBaseline = b.firstRowTitleBaseline
	}
	if titleBaseline > 0 {
		title := wrapText(labelStyle, yScale.title(), l.textWidth(), 1)
		c.drawLines(labelStyle, text.XLeft, pageMargin, titleBaseline, title...)
	}
	for _, tick := range yScale.ticks {
		baseline := top + l.rowHeight(rowIndex)*(1-yScale.normalize(tick.Value)) + 3
		c.drawLines(tickStyle, text.XRight, l.gridLeft-4, baseline, tick.Label)
	}
}
