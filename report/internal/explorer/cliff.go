package explorer

import (
	"slices"
	"strings"

	"example.com/qsim/report/internal/figures"
	"example.com/qsim/study/cliff"
)

// ForCliffs returns an explorer with a section for each of pages, which are the result of [figures.ForCliffs].
func ForCliffs(cliffs *cliff.Results, pages []figures.Figure[*cliff.Results]) *Explorer {
	e := newExplorer()
	for _, page := range pages {
		// The figure is shared with the image files, so modify a copy.
		f := *page.Draw(cliffs)
		f.Rows = slices.Clone(f.Rows)
		pageNumberSuffix := strings.TrimPrefix(f.Title, cliffs.Title)
		f.Title = "Goodput as load rises, and as it falls again" + pageNumberSuffix
		// State the axis label once, in the section's note, and not in the title of every chart.
		f.Subtitle = f.Rows[0].Axis.Label + ". " + f.Subtitle
		f.Rows[0].Axis.Label = ""
		e.addFigureSection(&f)
	}
	return e
}
