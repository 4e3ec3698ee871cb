package models_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// alternatives holds lines of TOML, of which an experiment can contain at most one.
type alternatives []string

var callerSettings = []alternatives{
	{`timeout = "30ms"`, `timeout = "200ms"`},
	{`deadline = "50ms"`, `deadline = "1s"`},
	{`send_deadline = false`},
	{`slo = "40ms"`},
	{
		`retry = { attempts = 3 }`,
		`retry = { attempts = 5, backoff = "20ms", jitter = "decorrelated" }`,
		`retry = { attempts = 2, on = ["timeout"] }`,
	},
	{`throttle = { kind = "pace", target = "20ms" }`, `throttle = { kind = "adaptive", window = "2s" }`},
	{`criticality = "critical"`, `criticality = "best_effort"`},
	{`budget = { kind = "ratio", ratio = 0.2 }`, `budget = "tokens"`, `budget = "grpc"`},
	{`breaker = { min_calls = 5, open_for = "200ms" }`, `breaker = { probes = 3, open_for = "1s" }`},
	{
		`hedge = "10ms"`,
		`hedge = { after = "p90", cancel = true }`,
		`hedge = { after = "rtt", copies = 3 }`,
		`hedge = { after = "5ms", copies = 2, cancel = true }`,
	},
	{`concurrency = 3`, `concurrency = "aimd"`, `concurrency = "vegas"`, `concurrency = "gradient"`},
}

var serviceSettings = []alternatives{
	{`tasks = 3`, `tasks = 2`},
	{`network = "2ms"`, `network = { kind = "exponential", mean = "15ms" }`},
	{`error_rate = 0.2`},
	{`balancer = "random"`, `balancer = "least_request"`},
	{`queue.order = "lifo"`, `queue.order = "adaptive_lifo"`, `queue.order = "priority"`},
	{`queue.max_delay = "40ms"`},
	{`queue.codel = "rfc8289"`, `queue.codel = "facebook"`, `queue.codel = "folly"`},
	{
		`shed = true`,
		`shed = { full_delay = "50ms", lag = "300ms" }`,
		`quota.rate = 60`,
		`degrade = { above = 0.5, work = "1ms" }`,
	},
	{`concurrency = 6`, `concurrency = "aimd"`, `concurrency = "vegas"`, `concurrency = "gradient"`},
	{`cores = 1`, `cores = 2.5`},
	{`reject_cost = "1ms"`, `retry_after = "30ms"`},
	{`cancel = true`},
	{`slow_start = "1s"`, `crash.backoff = { initial = "100ms", max = "1s" }`},
	{`autoscale = { target = 0.6, max = 5, every = "1s", lag = "500ms" }`},
	{`queue.limit = 0`, `queue.limit = 3`, `queue.limit = 30`},
	{`queue.when_full = "block"`, `queue.when_full = "drop_oldest"`, `queue.when_full = "evict_expired"`},
	{`queue.drop_expired = true`, `queue.min_budget = "15ms"`},
	{`crash.max_in_flight = 12`},
	{`crash.probe = { every = "100ms", timeout = "50ms", failures = 2 }`},
	{`cold = { for = "1s", slowdown = 3 }`},
}

// immutableServiceSettings cannot be set by an event.
var immutableServiceSettings = []alternatives{
	{`queue.shared = true`},
	{`cache = { keys = 50, ttl = "1s" }`, `cache = { keys = 500, skew = 1, serve_stale = true }`},
}

var clientSettings = []alternatives{{`instances = 3`}, {`route = "slow"`}}

var callSettings = []alternatives{
	{`stage = 2`},
	{`count = 2`},
	{`optional = true`},
	{`inherit_deadline = true`},
	{`pass_failure = true`},
	{`route = "slow"`},
}

// generateExperiment returns the text of a random, valid experiment.
// Its load stops at 10s, so every request ends long before the run does.
func generateExperiment(seed uint64) string {
	g := &experimentGenerator{random: rand.New(rand.NewPCG(seed, 0))}
	g.writeLines(`duration = "400s"`, `resolution = "100s"`, `replications = 1`, `window.loaded.to = "7s"`)
	serviceNames := []string{"a", "b", "c"}[:1+g.random.IntN(3)]
	for i, name := range serviceNames {
		g.writeService(name, serviceNames[i+1:])
	}
	clientNames := []string{"x", "y"}[:1+g.random.IntN(2)]
	for _, name := range clientNames {
		g.writeClient(name, g.pickOne(serviceNames...))
	}
	for i := range g.random.IntN(4) {
		g.writeEvent(i, serviceNames, clientNames)
	}
	g.writeLines(`[event.stop]`, `at = "10s"`, `set.load = 0`)
	return g.text.String()
}

type experimentGenerator struct {
	random *rand.Rand
	text   strings.Builder
}

func (g *experimentGenerator) pickOne(choices ...string) string {
	return choices[g.random.IntN(len(choices))]
}

func (g *experimentGenerator) writeLines(lines ...string) {
	for _, line := range lines {
		g.text.WriteString(line + "\n")
	}
}

// writeRandomSettings writes, with probability 1/3 for each of settings, one alternative preceded by prefix.
func (g *experimentGenerator) writeRandomSettings(prefix string, settings []alternatives) {
	for _, setting := range settings {
		isIncluded := g.random.IntN(3) == 0
		if isIncluded {
			g.writeLines(prefix + g.pickOne(setting...))
		}
	}
}

// writeService writes a service that calls each of downstreamNames.
func (g *experimentGenerator) writeService(name string, downstreamNames []string) {
	g.writeLines("[service."+name+"]", `restart = "300ms"`, "workers = "+g.pickOne("1", "4"))
	g.writeLines("work = " + g.pickOne(
		`"10ms"`,
		`"0s"`,
		`{ kind = "exponential", mean = "10ms" }`,
		`{ kind = "lognormal", p50 = "5ms", p99 = "80ms" }`,
	))
	g.writeRandomSettings("", serviceSettings)
	g.writeRandomSettings("", immutableServiceSettings)
	g.writeLines(`route.slow.work = "20ms"`)
	for _, target := range downstreamNames {
		route := g.pickOne("", "", ".route.slow")
		g.writeLines(fmt.Sprintf("[service.%s%s.call.%s]", name, route, target))
		g.writeRandomSettings("", callerSettings)
		g.writeRandomSettings("", callSettings)
	}
}

func (g *experimentGenerator) writeClient(name, target string) {
	g.writeLines("[client."+name+"]", fmt.Sprintf("target = %q", target))
	g.writeLines(g.pickOne(
		"rate = 150",
		"rate = 100\narrivals = \"constant\"",
		"rate = 60\narrivals = { kind = \"bursty\", size = 20 }",
		"users = 15\nthink = \"50ms\"",
	))
	g.writeRandomSettings("", callerSettings)
	g.writeRandomSettings("", clientSettings)
}

// writeEvent writes an event that ends before the load stops. index makes its name and its start time unique.
func (g *experimentGenerator) writeEvent(index int, serviceNames, clientNames []string) {
	g.writeLines(fmt.Sprintf("[event.e%d]", index), fmt.Sprintf(`at = "%d.%ds"`, g.random.IntN(8), index))
	g.writeLines(fmt.Sprintf("for = %q", g.pickOne("100ms", "1s", "2s")))
	service := g.pickOne(serviceNames...)
	servicePrefix := "set.service." + service + "."
	kill := fmt.Sprintf("kill = %q", service)
	pause := fmt.Sprintf("pause = %q", service)
	isPartial := g.random.IntN(4) == 0
	if isPartial {
		flush := fmt.Sprintf("flush = %q", service)
		g.writeLines("share = 0.5", g.pickOne(kill, pause, flush, servicePrefix+`work = "30ms"`))
		return
	}
	g.writeLines(g.pickOne(kill, pause, "set.load = 3", "set.load = 0.2", servicePrefix+"workers = 2"))
	g.writeRandomSettings(servicePrefix, serviceSettings)
	g.writeRandomSettings("set.client."+g.pickOne(clientNames...)+".", callerSettings)
}
