package experiment_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/qsim/diag"
	"example.com/qsim/models/spec"
	"example.com/qsim/study/internal/studytest"
)

func TestPlanAppliesVariantThenSweepThenOverrides(t *testing.T) {
	const text = studytest.MinimalTOML + `[variant.v]
"service.api.workers" = 2
service.api.tasks = 2
client.web.timeout = "1s"
[sweep]
service.api.tasks = [3]
load = [1, 2]`
	plan := studytest.MustPlan(t, text, "load=7")
	require.Len(t, plan.Points, 2)
	assert.Equal(t, "baseline, service.api.tasks = 3", plan.Points[0].String())
	point := plan.Points[1]
	assert.Equal(t, "v, service.api.tasks = 3", point.String())
	assert.Equal(t, 2, point.Services[0].Workers)
	assert.Equal(t, 3, point.Services[0].Tasks)
	assert.InDelta(t, 7, point.Load, 0)
	assert.Zero(t, studytest.MustPlan(t, text, "client.web.timeout=false").Points[2].Clients[0].Timeout)
}

func TestSetReplacesTableOfAnotherKind(t *testing.T) {
	for override, expected := range map[string]spec.Distribution{
		`service.api.work.mean=1s`: {Kind: spec.Exponential, Mean: time.Second},
		`service.api.work=1m`:      {Value: time.Minute},
		`service.api.work={ kind = "Uniform", min = "0s", max = "1 s" }`: {Kind: spec.Uniform, Max: time.Second},
	} {
		actual := studytest.MustPlan(t, studytest.MinimalTOML, override).Points[0].Services[0].Work
		assert.Equal(t, expected, *actual, override)
	}
}

func TestPlanExpandsSweptValues(t *testing.T) {
	for sweep, expected := range map[string]string{
		`load = { from = 0.1, to = 0.5, step = 0.1 }`:                         "0.1 0.2 0.3 0.4 0.5",
		`load = { from = 3, to = 1, step = 1 }`:                               "3 2 1",
		`load = { from = 1, to = 2, step = 0.75 }`:                            "1 1.75 2",
		`service.api.workers = { from = 10, to = 30, step = 10 }`:             "10 20 30",
		`client.web.timeout = { from = "100ms", to = "0.3s", step = "100ms"}`: "0.1 0.2 0.3",
		`"service.api.queue.limit" = [0, 5, false]`:                           "0 5 false",
		`service.api.queue.order = ["FIFO", "lifo"]`:                          "fifo lifo",
	} {
		var cells []string
		for _, value := range studytest.MustPlan(t, studytest.MinimalTOML+"[sweep]\n"+sweep).Axes[0].Values {
			cells = append(cells, value.Cell)
		}
		assert.Equal(t, expected, strings.Join(cells, " "), sweep)
	}
}

func TestPlanReportsInvalidSetting(t *testing.T) {
	for _, c := range []struct{ text, expected string }{
		{`durration = "1s"`, `x.toml:6: durration: unknown key; did you mean "duration"?`},
		{`warmup = 5`, `x.toml:6: warmup: 5 has no unit; write "5ms" or "5s"`},
		{`warmup = "10s"`, `x.toml:6: warmup: warmup (10s) is not less than duration (10s)`},
		{`resolution = "1ns"`, `x.toml:6: resolution: gives 10000000000 steps`},
		{`DURATION = "1s"`, `is also set on line`},
		{`window.w.to = "11s"`, `x.toml:6: window.w.to: to (11s) is greater than duration (10s)`},
		{`window.all.to = "5s"`, `window.all: is reserved`},

		{`variant.baseline.load = 2`, `variant.baseline: is reserved`},
		{
			`variant.v.service.apy.workers = 2`,
			`x.toml:6: variant.v.service.apy: there is no service named "apy"; did you mean "api"?`,
		},
		{`variant.v.client.web.target = "db"`, `x.toml:6: variant.v.client.web.target: there is no service named "db"`},
		{`variant.v.sweep.load = [1]`, `a variant cannot change the table sweep`},
		{
			`variant.v.service.api.crash.max_in_flight=9`,
			`x.toml:4: service.api.restart: is missing, but a task can crash (in v)`,
		},
		{
			`variant.v = { client.web = { rate = false, users = 9, think = "0s" }, service.api.queue.limit = 0 }`,
			`variant.v.client.web.think: think is 0, and service.api.queue.limit rejects with zero delay`,
		},

		{`sweep.load = 2`, `sweep.load: 2 is not a list or a range`},
		{`sweep.load = [1, 1.0]`, `sweep.load: contains 1 more than once`},
		{`sweep.load = [1, -1]`, `x.toml:6: sweep.load: -1 is too small`},
		{`sweep.load = { from = 1, to = 2 }`, `sweep.load.step: is missing`},
		{`sweep.load = { from = 0, to = 1e9, step=1 }`, `over the limit of 100000 points`},

		{`event.e = { at = "1s" }`, `event.e: has no action`},
		{`event.e = { at = "1s", kill = "api" }`, `service.api.restart: is missing, but a task is killed`},
		{`event.e = { at = "1s", pause = "db" }`, `event.e.pause: there is no service named "db"`},
		{`event.e = { at = "1s", set.seed = 2 }`, `event.e.set.seed: cannot change during a run`},
		{
			`event.e = { at = "99s", set.client.web.rat = 2 }`,
			`event.e.set.client.web.rat: unknown key; did you mean "rate"?`,
		},
		{
			`event.e = { at = "1s", ramp = "1s", set.client.web.timeout = "1s" }`,
			`event.e.set.client.web.timeout: cannot ramp`,
		},
		{
			`event.e = { at = "1s", set.client.web = { rate = false, users = 1, think = "1s" } }`,
			`client.web.users: cannot change during a run`,
		},

		{
			`check.c = { metric = "client.web.godput", min = 1 }`,
			`check.c.metric: client.web has no column "godput"; did you mean "goodput"?`,
		},
		{`check.c = { metric = "total.goodput" }`, `check.c: has neither min nor max`},
		{`check.c = { metric = "total.goodput", min = 2, max = 1 }`, `check.c.max: max (1) is less than min (2)`},
		{`check.c = { metric = "total.goodput", min = 1, window = "late" }`, `check.c.window: there is no window "late"`},
		{`check.c = { metric = "total.goodput", min = 1, variant = "v" }`, `check.c.variant: there is no variant "v"`},
		{`check.c = { metric = "total.goodput", min = 1, where.load = 1 }`, `check.c.where.load: load is not swept`},
		{`check.c = { metric = "total.goodput", kind = "monotonic", over = "load" }`, `check.c.over: load is not swept`},
	} {
		_, err := studytest.Parse(t, studytest.MinimalTOML+c.text).Plan()
		var diagnostics diag.Diagnostics
		if assert.ErrorAs(t, err, &diagnostics, c.text) {
			assert.Len(t, diagnostics, 1, c.text)
			assert.Contains(t, err.Error(), c.expected)
		}
	}
}

func TestPlanReportsInvalidSearch(t *testing.T) {
	const text = studytest.DeterministicTOML + "check.ok = { metric = 'total.goodput', min = 1 }\n"
	for _, c := range []struct{ search, expected string }{
		{`vary = "load", from = 1, to = 2, check = "okk"`, `search.s.check: there is no check "okk"; did you mean "ok"?`},
		{`vary = "load", from = 1, to = 1, check = "ok"`, `search.s.to: to (1) equals from (1)`},
		{`vary = "load", from = 1, to = "2s", check = "ok"`, `search.s.to: to ("2s") and from (1) have different types`},
		{
			`vary = "service.api.wrkers", from = 1, to = 2, check = "ok"`,
			`x.toml:6: search.s.vary: unknown key (with service.api.wrkers = 1); did you mean "workers"?`,
		},
		{`vary = "service.api.error_rate", from = 0, to = 2, check = "ok"`, `(with service.api.error_rate = 2)`},
	} {
		_, err := studytest.Parse(t, text+"search.s = { "+c.search+" }").Plan()
		assert.ErrorContains(t, err, c.expected)
	}
}

func TestPlanReportsAllErrorsTogether(t *testing.T) {
	_, err := studytest.Parse(t, `duration = 10
[client.web]
target = "apj"
rate = "fast"
[service.api]
work = "1ms"
queue.limt = 5
[event.e]
at = "1s"
set.service.api.error_rate = 2
[check.c]
metric = "total.goodput"
`, "seed=x").Plan()
	var diagnostics diag.Diagnostics
	require.ErrorAs(t, err, &diagnostics)
	var lines []int
	for _, diagnostic := range diagnostics {
		lines = append(lines, diagnostic.Line)
	}
	assert.Equal(t, []int{0, 1, 3, 4, 7, 10, 11}, lines, "%v", err)
}

func TestPlanWarnsOnlyOfSettingsUnusedInEveryRun(t *testing.T) {
	listWarnings := func(extraText string, overrides ...string) diag.Diagnostics {
		return studytest.MustPlan(t, studytest.MinimalTOML+extraText, overrides...).Warnings
	}
	const backoff = "client.web.retry.backoff=1s"
	assert.Empty(t, listWarnings(""))
	assert.Contains(t, listWarnings("", backoff).Error(),
		"client.web.retry.backoff: has no effect, since there is only one attempt")
	assert.Empty(t, listWarnings(`variant.v.client.web.retry.attempts = 2`, backoff))
	assert.Empty(t, listWarnings(`event.e = { at = "1s", set.client.web.retry.attempts = 2 }`, backoff))
	assert.Contains(t, listWarnings(`event.e = { at = "10s", set.load = 2 }`).Error(), "event.e: has no effect")
	assert.Contains(t, listWarnings("variant.v.load = 2\nsweep.load = [1]").Error(), "variant.v.load: has no effect")
}

// Validating a point takes hundreds of allocations, so their count shows how many points were validated.
func TestPlanRejectsOversizedSweepWithoutBuildingAllPoints(t *testing.T) {
	const text = studytest.MinimalTOML + "sweep.seed = { from = 1, to = 200, step = 1 }\n"
	for sweep, expected := range map[string]string{
		"sweep.replications = { from = 1, to = 400, step = 1 }":                "gives 16040000 runs, over the limit",
		"sweep.service.api.tasks = { from = 999_700, to = 1000001, step = 1 }": "1000001 is too large",
		`sweep.resolution = { from = "400us", to = "1us", step = "1us" }`:      "gives 10000000 steps",
		"sweep.load = { from = 1, to = 501, step = 1 }":                        "gives 100200 points, over the limit",
	} {
		var err error
		allocationCount := testing.AllocsPerRun(1, func() { _, err = studytest.Parse(t, text+sweep).Plan() })
		assert.Less(t, allocationCount, 100_000.0)
		assert.ErrorContains(t, err, expected)
	}
}

func TestPlanWithoutSweepHasOnePointPerVariant(t *testing.T) {
	plan, err := studytest.Parse(t, studytest.MinimalTOML+`sweep.load = [2, 3]
variant.v.seed = 2
check.c = { metric = "total.goodput", min = 1, where.load = 2 }`).PlanWithoutSweep()
	require.NoError(t, err)
	require.Len(t, plan.Points, 2)
	assert.InDelta(t, 1, plan.Points[1].Load, 0)
	assert.Empty(t, plan.Checks)
}
