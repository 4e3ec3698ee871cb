package page

import (
	_ "embed"
	"html/template"
	"io"
	"sync"

	"example.com/qsim/internal/version"
	"example.com/qsim/report/internal/explorer"
	"example.com/qsim/report/internal/summary"
)

const (
	// maxHTMLRowCount limits each table of a page whose tables do not follow the sliders.
	maxHTMLRowCount = 1000
	// maxExpandedRowCount is the length above which a table is hidden until the reader expands it.
	maxExpandedRowCount = 24
)

var (
	//go:embed web/page.html
	templateText string
	//go:embed web/page.css
	pageStyle template.CSS
	//go:embed web/common.js
	commonScript template.JS
	//go:embed web/axis.js
	axisScript template.JS
	//go:embed web/chart.js
	chartScript template.JS
	//go:embed web/line_chart.js
	lineChartScript template.JS
	//go:embed web/heat_map.js
	heatMapScript template.JS
	//go:embed web/page.js
	pageScript template.JS
	//go:embed web/uplot/uPlot.min.css
	uPlotStyle template.CSS
	//go:embed web/uplot/uPlot.iife.min.js
	uPlotScript template.JS
	//go:embed web/uplot/LICENSE
	uPlotLicense template.JS
)

var loadTemplate = sync.OnceValue(func() *template.Template {
	functions := template.FuncMap{
		"isLongTable": func(table summary.Table) bool { return len(table.Rows) > maxExpandedRowCount },
	}
	return template.Must(template.New("page").Funcs(functions).Parse(templateText))
})

// templateData is the argument of web/page.html.
type templateData struct {
	Page     *Page
	Explorer *explorer.Explorer
	Tables   []summary.Table
	Version  string
	Styles   []template.CSS
	Scripts  []template.JS // in dependency order
}

// WriteHTML writes p as one self-contained file. Everything but the charts is readable without JavaScript.
func (p *Page) WriteHTML(out io.Writer) error {
	data := templateData{
		Page:     p,
		Explorer: p.buildExplorer(),
		Version:  version.Release,
		Styles:   []template.CSS{uPlotStyle, pageStyle},
		Scripts: []template.JS{
			"/* uPlot is under this license.\n" + uPlotLicense + "*/\n", uPlotScript,
			commonScript, axisScript, chartScript, lineChartScript, heatMapScript, pageScript,
		},
	}
	data.Tables = data.Explorer.InitialTables()
	if data.Tables == nil {
		data.Tables = p.buildTables(maxHTMLRowCount)
	}
	return loadTemplate().Execute(out, data)
}
