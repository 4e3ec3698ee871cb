package experiment_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/qsim/models/metrics"
	"example.com/qsim/study/experiment"
	"example.com/qsim/study/internal/studytest"
)

func TestPlanReportsInvalidFigure(t *testing.T) {
	for _, c := range []struct{ text, expected string }{
		{`figure.f.x = "time"`, "x.toml:6: figure.f.y: is missing"},
		{`figure.f.y = []`, "figure.f.y: is empty"},
		{`figure.f.y = "total.godput"`, `figure.f.y: total has no column "godput"; did you mean "goodput"?`},
		{`figure.f.y = "client.wbe.p5"`, `did you mean "client.web"?`},
		{`figure.f = { y = "total.goodput", x = "load" }`, `figure.f.x: "load" is neither time nor a swept path`},
		{`figure.f = { y = "total.goodput", window = "late" }`, `figure.f.window: there is no window "late"`},
		{
			"figure.f.y = 'total.goodput'\nvariant.v.figure.f.title = 'no'",
			"x.toml:7: variant.v.figure.f.title: cannot differ between points",
		},
	} {
		_, err := studytest.Parse(t, studytest.MinimalTOML+c.text).Plan()
		assert.ErrorContains(t, err, c.expected)
	}
}

func TestFiguresResolveAgainstPlan(t *testing.T) {
	const text = studytest.MinimalTOML + `sweep.load = [1, 2]
variant.more.client.batch = { target = "api", rate = 1 }
figure.f = { x = " LOAD", y = ["Client.Batch.goodput", "client.batch.goodput"], window = "ALL" }`
	expected := experiment.Figure{
		Name:    "f",
		Metrics: []experiment.Metric{{Scope: "client.batch", Column: metrics.Goodput}},
		Window:  "all",
	}
	assert.Equal(t, []experiment.Figure{expected}, studytest.MustPlan(t, text).Figures())
	assert.Empty(t, studytest.MustPlan(t, text, "load=1").Figures(), "the override removes the figure's axis")
	figures := studytest.MustPlan(t, text, "figure.f.title=Custom").Figures()
	require.Len(t, figures, 1)
	assert.Equal(t, "Custom", figures[0].Title)
}
