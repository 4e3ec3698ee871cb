package main

// scalePairs holds pairs of scenarios that differ only in scale.
var scalePairs = [][]scenario{
	{
		newScenario("100 tasks", "$.tasks=100", "$.workers=1", "$.queue.limit=10", "duration=200s"),
		newScenario("10,000 tasks", "$.tasks=10000", "$.workers=1", "$.queue.limit=10", "load=100", "duration=2s"),
	},
	{
		newScenario("100 users",
			"client.web={rate=false, users=100, think={kind='exponential', mean='10ms'}}", "duration=600s"),
		newScenario("1,000,000 users",
			"client.web={rate=false, users=1000000, think={kind='exponential', mean='200s'}}", "duration=600s"),
	},
	{
		newScenario("1,000 queued",
			"client.web.timeout=1h", "load=2", "duration=1000s", "client.web.retry=false",
			"$.queue.when_full=drop_oldest"),
		newScenario("10,000,000 queued",
			"client.web.timeout=1h", "load=2", "duration=1000s", "client.web.retry=false",
			"$.queue.when_full=drop_oldest", "$.queue.limit=10000000"),
	},
	{
		newScenario("microseconds",
			"duration=60ms", "load=1000", "client.web={timeout='250us', retry.backoff='100us'}", "$.work.mean=10us"),
		newScenario("hours",
			"duration=6000h", "load=0.0000027778", "client.web={timeout='25h', retry.backoff='10h'}",
			"$.work.mean=1h"),
	},
}

func (h *harness) printScaleTable() {
	for _, pair := range scalePairs {
		h.printAttemptCosts(pair)
	}
}
