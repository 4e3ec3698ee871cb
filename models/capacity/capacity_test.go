package capacity_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/qsim/models/capacity"
	"example.com/qsim/models/internal/spectest"
)

func TestComputePropagatesDemandAndServiceTimeThroughCalls(t *testing.T) {
	estimate := capacity.Compute(spectest.DecodeSystem(t, `
		client.web = { target = "api", rate = 100 }
		service.api = { workers = 6, work = "10ms", call.db.count = 2 }
		service.db = { workers = 2, work = "20ms" }`))

	// An api worker is held for 10 ms of work and 20 ms of parallel calls, so 6 serve 200 per second.
	api := estimate.Services[0]
	assert.InEpsilon(t, 100, api.Demand, 1e-12)
	assert.InEpsilon(t, 200, api.Capacity, 1e-12)
	// db receives two calls per request and serves half of them.
	db := estimate.Bottleneck()
	assert.Equal(t, "db", db.Name)
	assert.InEpsilon(t, 2, db.Utilization(), 1e-12)
	assert.InEpsilon(t, 50, estimate.MaxGoodput, 1e-12)
}

func TestComputeAppliesLittlesLawToClosedLoop(t *testing.T) {
	estimate := capacity.Compute(spectest.DecodeSystem(t, `
		client.web = { target = "api", users = 30, think = "80ms" }
		service.api = { workers = 100, work = "10ms", network = "5ms" }`))
	assert.InEpsilon(t, 30/(0.080+0.010+2*0.005), estimate.OfferedRates[0], 1e-12)
}

func TestResolveCacheKeysUsesTheReferenceLoad(t *testing.T) {
	const text = `
		client.web = { target = "api", rate = 900 }
		service.api = { work = "1ms", cache = { hit_ratio = 0.9, ttl = "10s" }, call.db = {} }
		service.db.work = "1ms"`
	system := spectest.DecodeSystem(t, "load = 5\n"+text)
	reference := spectest.DecodeSystem(t, text)
	capacity.ResolveCacheKeys(system, reference, func(path, message, _ string) { t.Errorf("%s: %s", path, message) })

	// With n lookups per key and TTL, the hit ratio is n/(1+n). So n = 9, and 9,000 lookups cover 1,000 keys.
	assert.Equal(t, 1000, system.Services[0].Cache.ResolvedKeys)
}
