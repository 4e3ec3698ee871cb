package main

import (
	"fmt"
	"strings"
)

// A trial is plain.toml with some settings, which a semicolon separates. A $ stands for service.api.
type trial struct{ name, sets string }

var features = []trial{
	{"every policy off", ""},
	{"lifo", "$.queue.order=lifo"},
	{"adaptive lifo", "$.queue.order=adaptive_lifo"},
	{"priority", "$.queue.order=priority"},
	{"max_delay", "$.queue.max_delay=50ms"},
	{"block", "$.queue.when_full=block"},
	{"drop_oldest", "$.queue.when_full=drop_oldest"},
	{"min_budget", "$.queue.min_budget=200ms"},
	{"codel, rfc8289", "$.queue.codel=rfc8289"},
	{"codel, facebook", "$.queue.codel=facebook"},
	{"codel, folly", "$.queue.codel=folly"},
	{"shed", "$.shed=true"},
	{"shed, with lag", "$.shed.lag=1s"},
	{"quota", "$.quota.rate=9500"},
	{"aimd limit", "$.concurrency=aimd"},
	{"vegas limit", "$.concurrency=vegas"},
	{"gradient limit", "$.concurrency=gradient"},
	{"degrade", "$.degrade={above=0.9, work='5ms'}"},
	{"cancel", "$.cancel=true"},
	{"ratio budget", "client.web.budget={kind='ratio', ratio=0.1}"},
	{"breaker", "client.web.breaker=true"},
	{"adaptive throttle", "client.web.throttle=adaptive"},
	{"pace", "client.web.throttle={kind='pace', target='50ms'}"},
	{"hedge", "client.web.hedge={after='p90', cancel=true}"},
	{"pool", "client.web.concurrency=200"},
	{"shared cores", "$.workers=400;$.cores=100"},
	{"reject_cost", "$.reject_cost=1ms"},
	{"network", "$.network={kind='exponential', mean='2ms'}"},
	{"lognormal work", "$.work={kind='lognormal', p50='7ms', p99='50ms'}"},
	{"gamma work", "$.work={kind='gamma', mean='10ms', shape=0.5}"},
	{"empirical work", "$.work={kind='empirical', quantiles={p0='1ms', p50='7ms', p90='20ms', p99='50ms', p100='200ms'}}"},
	{"least_request fleet", "$.tasks=25;$.workers=4;$.queue.limit=40;$.balancer=least_request"},
	{"shared queue", "$.tasks=25;$.workers=4;$.queue.shared=true"},
	{"graph, fan-out of 3", "load=0.5;$.workers=300;service.db={workers=200, work={kind='exponential', mean='10ms'}};$.call.db={count=3, timeout='100ms'}"},
	{"graph, with a cache", "$.workers=150;service.db={workers=200, work='10ms'};$.call.db.timeout=100ms;$.cache={keys=1000000, skew=0.9}"},
}

var scales = [][]trial{
	{
		{"100 tasks", "$.tasks=100;$.workers=1;$.queue.limit=10;duration=200s"},
		{"10,000 tasks", "$.tasks=10000;$.workers=1;$.queue.limit=10;load=100;duration=2s"},
	},
	{
		{"100 users", "client.web={rate=false, users=100, think={kind='exponential', mean='10ms'}};duration=600s"},
		{"a million users", "client.web={rate=false, users=1000000, think={kind='exponential', mean='200s'}};duration=600s"},
	},
	{
		{"a thousand waiting", "client.web.timeout=1h;load=2;duration=1000s;client.web.retry=false;$.queue.when_full=drop_oldest"},
		{"ten million waiting", "client.web.timeout=1h;load=2;duration=1000s;client.web.retry=false;$.queue.when_full=drop_oldest;$.queue.limit=10000000"},
	},
	{
		{"microseconds", "duration=60ms;load=1000;client.web={timeout='250us', retry.backoff='100us'};$.work.mean=10us"},
		{"hours", "duration=6000h;load=0.0000027778;client.web={timeout='25h', retry.backoff='10h'};$.work.mean=1h"},
	},
}

func (b *bench) features() { b.compare(features) }

func (b *bench) scale() {
	for _, pair := range scales {
		b.compare(pair)
	}
}

// compare prints the cost of an attempt at any service, beside that in the first trial and in the storm.
func (b *bench) compare(trials []trial) {
	commands := [][]string{b.command("run", "storm.toml", nil)}
	for _, t := range trials {
		sets := strings.FieldsFunc(strings.ReplaceAll(t.sets, "$", "service.api"), func(r rune) bool { return r == ';' })
		commands = append(commands, b.command("run", "plain.toml", sets))
	}
	var each []float64
	costs := best(5, commands...)
	for i, c := range costs {
		seconds := measured(commands[i], "client", "requests") / measured(commands[i], "client", "offered")
		each = append(each, float64(c.cpu)/(seconds*measured(commands[i], "service", "attempt_rate")))
	}
	fmt.Printf("%-22s %10s %8s %8s %9s\n", "", "an attempt", "÷ first", "÷ storm", "memory")
	for i, t := range trials {
		fmt.Printf("%-22s %7.0f ns %8.2f %8.2f %6.0f MB\n", t.name, each[i+1], each[i+1]/each[1], each[i+1]/each[0], costs[i+1].memory)
	}
}
