package models

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMemoryEstimateMatchesHeapUsage(t *testing.T) {
	for name, text := range map[string]string{
		"queue": `
			client.web = { target = "api", rate = 1e5, timeout = "1h" }
			service.api.work = "1h"`,
		"workers": `
			client.web = { target = "api", rate = 1e5 }
			service.api = { work = "1h", workers = 1e9 }`,
		"tasks": `
			client.web = { target = "api", rate = 1e5 }
			service.api = { work = "1h", tasks = 10000 }`,
		"users": `
			client.web = { target = "api", users = 400000, think = "1h" }
			service.api.work = "1ms"`,
		"calls": `
			client.web = { target = "api", rate = 1e5 }
			service.api = { work = "1ms", workers = 1e9, call.db.count = 3 }
			service.db.work = "1h"`,
	} {
		initialBytes := measureHeapBytes()
		s := newTestSimulator(t, text)
		s.handleEvents(200_000)
		fixedBytes, _ := estimateFixedBytes(s.runSpec)
		estimatedBytes := fixedBytes + s.estimateVariableBytes()
		assert.InEpsilon(t, measureHeapBytes()-initialBytes, float64(estimatedBytes), 0.2, name)
		runtime.KeepAlive(s)
	}
}
