package page

import (
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/qsim/report/internal/explorer"
	"example.com/qsim/report/internal/figures"
	"example.com/qsim/report/internal/reporttest"
	"example.com/qsim/study/experiment"
)

// thousandPointsTOML sets resolution, so that the charts do not downsample its sparse steps.
const thousandPointsTOML = `duration = "2s"
resolution = "10ms"
replications = 2
client.web = { target = "api", rate = 111, timeout = "50ms", retry.attempts = 2 }
service.api = { work = { kind = "exponential", mean = "10ms" } }
sweep.load = { from = 0.05, to = 2, step = 0.05 }
sweep.seed = { from = 1, to = 25, step = 1 }
`

// newRunPage simulates the experiment text and returns its page.
func newRunPage(t testing.TB, text string) *Page {
	t.Helper()
	plan := reporttest.NewPlan(t, text)
	charts := explorer.NewRunCharts(plan)
	figureList, customCount := figures.ForRun(plan)
	customFigures := figureList[:customCount]
	observers := []func(experiment.Run){charts.Observe}
	for _, figure := range customFigures {
		if figure.Observe != nil {
			observers = append(observers, figure.Observe)
		}
	}
	runResults := reporttest.RunPlan(t, plan, observers...)
	return ForRun(runResults, nil, func() *explorer.Explorer { return charts.Build(runResults.Results, customFigures) })
}

// newCliffPage returns the page of reporttest.NewCliffs.
func newCliffPage(t testing.TB) *Page {
	t.Helper()
	cliffs := reporttest.NewCliffs(t)
	buildExplorer := func() *explorer.Explorer { return explorer.ForCliffs(cliffs, figures.ForCliffs(cliffs.Plan)) }
	return ForCliffs(cliffs, []string{"cliff.svg"}, buildExplorer)
}

func renderToString(t testing.TB, write func(io.Writer) error) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, write(&out))
	return out.String()
}

func TestPageEscapesMarkupInNames(t *testing.T) {
	p := newRunPage(t, reporttest.MarkupNamesTOML)
	html := renderToString(t, p.WriteHTML)
	assert.Equal(t, 2, strings.Count(html, "<script"), "one element for the data and one for the code")
	assert.NotContains(t, html, "<!--")

	prose, experimentBlock, _ := strings.Cut(renderToString(t, p.WriteMarkdown), "\n`````toml\n")
	assert.True(t, strings.HasSuffix(experimentBlock, "# ````\n`````\n\n</details>\n"),
		"the fence must be longer than the backticks in the experiment")
	for _, markup := range []string{"<script", "<!--", " *b*", " `a`", " [c](d)", "&amp;amp", " | 'e'"} {
		assert.NotContains(t, prose, markup)
	}

	var document struct{ Title string }
	require.NoError(t, json.Unmarshal([]byte(renderToString(t, p.WriteJSON)), &document))
	assert.Equal(t, reporttest.MarkupText, document.Title)
}

// In CommonMark, a backslash escapes any ASCII punctuation.
func TestEscapeMarkdownDisablesMarkupLinksAndMentions(t *testing.T) {
	for text, expected := range map[string]string{
		"":            "",
		"short_queue": "short_queue",
		"_a_":         `\_a\_`,
		"1. first":    `1\. first`,
		"- item":      `\- item`,
		"-3.5":        "-3.5",
		"---":         `--\-`,
		"# a":         `\# a`,
		"a\n\nb":      "a b",
		"http://a.b":  `http\://a.b`,
		"www.a.b":     `www\.a.b`,
		"a: b":        "a: b",
		"@team":       "@&#8288;team",
	} {
		assert.Equal(t, expected, escapeMarkdown(text))
	}
}

func TestCommandQuotesFileOverridesAndVariants(t *testing.T) {
	parsed, err := experiment.Parse("dir/my file.toml", []byte(reporttest.DeterministicTOML+`variant."it's".load = 2`))
	require.NoError(t, err)
	parsed.Set("client.web.retry", "{ attempts = 2 }")
	parsed.Set("seed", "3")
	parsed.SelectVariants("it's")
	plan, err := parsed.Plan()
	require.NoError(t, err)
	expected := `qsim run 'my file.toml' --set 'client.web.retry={ attempts = 2 }' --set 'seed=3' --variant "it's"`
	assert.Equal(t, expected, newPage(plan, "run").Command)
}

func TestWriteJSONIncludesValuesAndDifferences(t *testing.T) {
	p := newRunPage(t, reporttest.DeterministicTOML+"variant.half.load = 0.5\nsweep.client.web.timeout = ['1s']")
	type estimate struct{ Mean, Margin *float64 }
	var document struct {
		Points []struct {
			Sweep   map[string]float64
			Windows map[string]struct {
				Scopes map[string]map[string]struct {
					Values     []float64
					Difference estimate
				}
			}
		}
	}
	require.NoError(t, json.Unmarshal([]byte(renderToString(t, p.WriteJSON)), &document))
	half := document.Points[1]
	assert.Equal(t, map[string]float64{"client.web.timeout": 1}, half.Sweep)
	goodput := half.Windows["all"].Scopes["total"]["goodput"]
	assert.Equal(t, []float64{25}, goodput.Values)
	assert.Equal(t, estimate{Mean: new(-25.0)}, goodput.Difference)
}

func TestWriteMarkdownRatesEachVariantAtItsWorstWindow(t *testing.T) {
	p := newRunPage(t, reporttest.DeterministicTOML+`client.web.timeout = "5ms"
variant.long_timeout.client.web.timeout = "1s"
window.late.from = "2s"`)
	markdown := renderToString(t, p.WriteMarkdown)
	assert.Contains(t, markdown, "🔴 **baseline** (0% of ideal) serves 0/s of an ideal 50/s")
	assert.Contains(t, markdown, "🟢 **long_timeout** (100% of ideal)")
	assert.Contains(t, markdown, "it serves 50 requests/s more than the baseline")
}

func TestCliffPageShowsThresholdsFigureAndCommand(t *testing.T) {
	p := newCliffPage(t)
	markdown := renderToString(t, p.WriteMarkdown)
	for _, expected := range []string{
		"collapses at 100/s", "can rise 25% before", "![cliff.svg](cliff.svg)", "qsim cliff x.toml --event 'a b'",
	} {
		assert.Contains(t, markdown, expected)
	}
	assert.Contains(t, renderToString(t, p.WriteJSON), `"recovery_load":{"value":30,"low":29,"high":31}`)
}

func TestWriteHTMLKeepsThousandPointsUnder10MB(t *testing.T) {
	require.Len(t, reporttest.NewPlan(t, thousandPointsTOML).Points, 1000)
	html := renderToString(t, newRunPage(t, thousandPointsTOML).WriteHTML)
	assert.Less(t, len(html), 10_000_000)
	assert.Contains(t, html, "Over time")
}
