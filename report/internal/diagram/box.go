package diagram

import (
	"strings"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"example.com/qsim/internal/format"
)

// Lengths are in pixels, for a font size of 12 pixels.
const (
	lineHeight    = 15
	boxPadding    = 8
	cellWidth     = 7 // of one character; enough for the wider fonts that substitute for Arial
	boldCellWidth = 9
)

// Limits on the text of a box.
const (
	maxNodeLineRunes   = 32
	maxEdgeLineRunes   = 24
	maxNameRunes       = 64
	maxLinesPerSetting = 3
)

// Box is a rectangle of a [Drawing]: a node, the label of an edge, or an empty waypoint of an edge.
type Box struct {
	// Kind is "client", "service", "bottleneck" or, for a label or a waypoint, "arrow".
	Kind string
	// Name is the heading of a node. It is empty for other boxes.
	Name                string
	Lines               []string
	X, Y, Width, Height int

	layer        int
	predecessors []*Box
}

func newNodeBox(n node) *Box {
	b := newTextBox(n.kind, n.lines, maxNodeLineRunes)
	b.Name = strings.Join(format.WrapToWidth(n.name, 1, maxNameRunes), "")
	b.Width = max(b.Width, uniseg.StringWidth(b.Name)*boldCellWidth+2*boxPadding)
	b.Height += lineHeight + boxPadding
	return b
}

func newEdgeBox(lines []string, layer int) *Box {
	b := newTextBox(kindEdge, lines, maxEdgeLineRunes)
	b.layer = layer
	return b
}

// newTextBox returns a box that is just large enough for lines, wrapped to maxRunes.
func newTextBox(kind string, lines []string, maxRunes int) *Box {
	b := &Box{Kind: kind}
	for _, line := range lines {
		b.Lines = append(b.Lines, wrapSetting(line, maxRunes)...)
	}
	for _, line := range b.Lines {
		b.Width = max(b.Width, uniseg.StringWidth(line)*cellWidth+2*boxPadding)
	}
	b.Height = len(b.Lines)*lineHeight + boxPadding
	return b
}

// wrapSetting breaks setting into at most maxLinesPerSetting lines of maxRunes. It prefers to break after a comma,
// which keeps each key of a table on the same line as its value.
func wrapSetting(setting string, maxRunes int) []string {
	var lines []string
	remaining := format.SanitizeLine(setting)
	for len(lines) < maxLinesPerSetting-1 && utf8.RuneCountInString(remaining) > maxRunes {
		line := format.WrapToWidth(remaining, 2, maxRunes)[0]
		if i := strings.LastIndex(line+" ", ", "); i > 0 {
			line = line[:i+1]
		}
		lines = append(lines, line)
		remaining = strings.TrimSpace(remaining[len(line):])
	}
	return append(lines, format.WrapToWidth(remaining, 1, maxRunes)...)
}

// Baseline returns the Y coordinate of the baseline of b.Lines[lineIndex], or of b.Name if lineIndex is -1.
func (b *Box) Baseline(lineIndex int) int {
	bottomPadding := boxPadding
	if b.Kind != kindEdge {
		bottomPadding += 2
	}
	linesBelow := len(b.Lines) - lineIndex - 1
	return b.Y + b.Height - bottomPadding - linesBelow*lineHeight
}

func (b *Box) centerY() int { return b.Y + b.Height/2 }

// idealCenterY returns the mean center of the boxes that lead to b, or 0 if there are none.
func (b *Box) idealCenterY() int {
	sum := 0
	for _, predecessor := range b.predecessors {
		sum += predecessor.centerY()
	}
	return sum / max(1, len(b.predecessors))
}
