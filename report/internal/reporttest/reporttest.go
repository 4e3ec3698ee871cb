// Package reporttest provides the experiments and helpers that the tests of several report packages share.
package reporttest

import (
	"bytes"
	"encoding/xml"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/qsim/report/internal/chart"
	"example.com/qsim/study"
	"example.com/qsim/study/cliff"
	"example.com/qsim/study/experiment"
	"example.com/qsim/study/runner"
)

// NearCapacityTOML is so close to capacity that retries collapse some of its replications and not others.
const NearCapacityTOML = `duration = "60s"
client.web = { target = "api", rate = 90, timeout = "500ms", retry.attempts = 3 }
service.api = { work = { kind = "exponential", mean = "10ms" }, queue.limit = 500 }
variant.short.service.api.queue.limit = 20
window.late.from = "45s"
`

// DeterministicTOML has no randomness. It offers 50 requests/s to a capacity of 100 for 4 s.
const DeterministicTOML = `duration = "4s"
replications = 1
client.web = { target = "api", rate = 50, arrivals = "constant" }
service.api.work = "10ms"
`

// MarkupText contains HTML and Markdown markup, which every output must show as plain text.
const MarkupText = "</script><script>alert(\"x\")</script><!-- `a` *b* [c](d) | 'e' &amp;"

// MarkupNamesTOML has MarkupText wherever an experiment can have a name, and ends with a comment of four backticks.
var MarkupNamesTOML = strings.ReplaceAll(`title = NAME
description = NAME
duration = "2s"
replications = 2
client.NAME = { target = NAME, rate = 50 }
client.other = { target = NAME, rate = 5 }
service.NAME.work = "10ms"
variant.NAME.load = 2
event.NAME = { at = "1s", set.load = 9 }
window.NAME.from = "1s"
check.NAME = { metric = "total.goodput", min = 0 }
figure.NAME = { y = "total.goodput", title = NAME }
sweep.service.NAME.workers = [1, 2, 3]
sweep.seed = [1, 2]
# `+"````", "NAME", strconv.Quote(MarkupText))

// NewPlan returns the plan of the experiment text, as if it were in the file x.toml.
func NewPlan(t testing.TB, text string) *experiment.Plan {
	t.Helper()
	parsed, err := experiment.Parse("x.toml", []byte(text))
	require.NoError(t, err)
	plan, err := parsed.Plan()
	require.NoError(t, err)
	return plan
}

// RunPlan simulates plan, and passes each run to observers in order.
func RunPlan(t testing.TB, plan *experiment.Plan, observers ...func(experiment.Run)) *study.Results {
	t.Helper()
	callObservers := func(run experiment.Run) error {
		for _, observe := range observers {
			observe(run)
		}
		return nil
	}
	options := runner.Options{Observers: []runner.Observer{callObservers}}
	runResults, err := (&study.Plan{Plan: plan}).Run(t.Context(), options)
	require.NoError(t, err)
	return runResults
}

// NewCliffs returns made-up results for one variant with markup in its names and the event "a b". It has a load of
// 80/s, collapses at 100/s, where two of its three runs do, and recovers at 30/s.
func NewCliffs(t testing.TB) *cliff.Results {
	t.Helper()
	baselineOnly, _, _ := strings.Cut(MarkupNamesTOML, "variant.")
	plan := NewPlan(t, baselineOnly)
	total := &cliff.ScopeResult{
		Scope:       "total",
		Behavior:    cliff.Collapses,
		PeakGoodput: 99,
		PeakLoad:    99,
		Collapse:    &cliff.Threshold{Value: 100, Low: 99, High: 101},
		Rising: []cliff.Trial{
			{Load: 99, OfferedRate: 99, Healthy: []float64{99}},
			{Load: 100, OfferedRate: 100, Healthy: []float64{98}, Collapsed: []float64{0, 2}},
			{Load: 300, OfferedRate: 300, Collapsed: []float64{1}},
		},
	}
	result := &cliff.Cliff{
		ScopeResult:    total,
		Point:          plan.Points[0],
		ConfiguredLoad: 80,
		Recovery:       &cliff.Threshold{Value: 30, Low: 29, High: 31},
		Falling: []cliff.Trial{
			{Load: 30, OfferedRate: 30, Healthy: []float64{30}},
			{Load: 31, OfferedRate: 31, Collapsed: []float64{0}},
			{Load: 100, OfferedRate: 100, Collapsed: []float64{0}},
		},
	}
	return &cliff.Results{Plan: &cliff.Plan{Plan: plan, Event: "a b"}, Cliffs: []*cliff.Cliff{result}}
}

// SVGTexts renders figure as SVG and returns the content of its text elements.
func SVGTexts(t testing.TB, figure *chart.Figure) []string {
	t.Helper()
	var svg bytes.Buffer
	require.NoError(t, figure.WriteSVG(&svg))
	return ParseSVGTexts(t, svg.Bytes())
}

// ParseSVGTexts returns the content of the text elements in svg.
func ParseSVGTexts(t testing.TB, svg []byte) []string {
	t.Helper()
	var document struct {
		Texts []string `xml:"g>text"`
	}
	require.NoError(t, xml.Unmarshal(svg, &document))
	return document.Texts
}
