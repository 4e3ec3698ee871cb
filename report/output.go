package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"example.com/qsim/report/internal/chart"
	"example.com/qsim/report/internal/figures"
	"example.com/qsim/report/internal/page"
	"example.com/qsim/report/internal/store"
	"example.com/qsim/study/experiment"
)

// pageBaseName is the file name of the page in every format, without the extension.
const pageBaseName = "report"

var (
	figureWriters = map[Format]func(*chart.Figure, io.Writer) error{
		SVG: (*chart.Figure).WriteSVG,
		PNG: (*chart.Figure).WritePNG,
		PDF: (*chart.Figure).WritePDF,
	}
	pageWriters = map[Format]func(*page.Page, io.Writer) error{
		HTML:     (*page.Page).WriteHTML,
		Markdown: (*page.Page).WriteMarkdown,
		JSON:     (*page.Page).WriteJSON,
	}
)

// outputSet collects the files that an analysis derives from its results, in the requested formats.
type outputSet struct {
	formats []Format
	files   []store.Output
	// observers collect what the files need from the runs, which are not kept.
	observers []func(experiment.Run)
}

// observeRun must be called with each run, in order, before any file is written. It is a [runner.Observer].
func (s *outputSet) observeRun(run experiment.Run) error {
	for _, observe := range s.observers {
		observe(run)
	}
	return nil
}

func (s *outputSet) hasFormat(format Format) bool { return slices.Contains(s.formats, format) }

func (s *outputSet) hasFigureFormat() bool {
	return slices.ContainsFunc(s.formats, func(format Format) bool { return figureWriters[format] != nil })
}

// addFile adds a file whatever the formats are.
func (s *outputSet) addFile(name string, write func(io.Writer) error) {
	s.files = append(s.files, store.Output{Name: name, Write: write})
}

// addPage adds a file for each requested page format. buildPage is called at most once, after the runs.
func (s *outputSet) addPage(buildPage func() *page.Page) {
	getPage := sync.OnceValue(buildPage)
	for _, format := range s.formats {
		if writePage := pageWriters[format]; writePage != nil {
			s.addFile(format.fileName(pageBaseName), func(out io.Writer) error { return writePage(getPage(), out) })
		}
	}
}

// addFigures adds a file for each of list in each requested figure format. They are drawn from getResults after
// the runs. It returns the names of the files in the first format that a Markdown page can embed, if there is one.
func (s *outputSet) addFigures[R any](list []figures.Figure[R], getResults func() R) (imageFiles []string) {
	if !s.hasFigureFormat() {
		return nil
	}
	s.observeFigures(list)
	imageFormatIndex := slices.IndexFunc(s.formats, func(format Format) bool { return format == SVG || format == PNG })
	usedNames := map[string]bool{}
	for _, figure := range list {
		baseName := reserveBaseName(figure.Name, usedNames)
		for _, format := range s.formats {
			if writeFigure := figureWriters[format]; writeFigure != nil {
				write := func(out io.Writer) error { return writeFigure(figure.Draw(getResults()), out) }
				s.addFile(format.fileName(baseName), write)
			}
		}
		if imageFormatIndex >= 0 {
			imageFiles = append(imageFiles, s.formats[imageFormatIndex].fileName(baseName))
		}
	}
	return imageFiles
}

// observeFigures makes the figures in list observe the runs. It must be called at most once for each figure.
func (s *outputSet) observeFigures[R any](list []figures.Figure[R]) {
	for _, figure := range list {
		if figure.Observe != nil {
			s.observers = append(s.observers, figure.Observe)
		}
	}
}

// reserveBaseName returns a safe file name for figureName, without an extension, and adds it to usedNames.
// It appends -2, -3 and so on if the name is already used in any letter case, as it is for the pages of one figure.
func reserveBaseName(figureName string, usedNames map[string]bool) string {
	safeName := store.SafeName(figureName)
	name := safeName
	for suffix := 2; usedNames[strings.ToLower(name)]; suffix++ {
		name = fmt.Sprintf("%s-%d", safeName, suffix)
	}
	usedNames[strings.ToLower(name)] = true
	return name
}
