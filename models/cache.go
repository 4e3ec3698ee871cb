package models

import (
	"sort"
	"time"

	"example.com/qsim/internal/portable"
	"example.com/qsim/models/capacity"
	"example.com/qsim/models/spec"
	"example.com/qsim/sim"
)

// cache holds the entries of one endpoint, sharded over the service's tasks by key. Keys are in order of popularity.
type cache struct {
	settings *spec.Cache
	stream   *sim.Stream
	// expiryTimes holds the expiry time of each key's entry, or one of the entry states below.
	expiryTimes []time.Duration
	// cumulativeWeights holds the running total of the keys' popularity. It is nil if all are equally popular.
	cumulativeWeights []float64

	// These describe the steady state before the run: the lookups in one TTL of a key of weight 1, and that TTL.
	initialLookupsPerTTL float64
	initialTTL           time.Duration
}

const (
	// entryUninitialized is in its state from before the run, which is drawn at its first lookup.
	entryUninitialized time.Duration = 0
	// entryExpired can still be served stale.
	entryExpired time.Duration = -1
	// entryAbsent was lost in a crash.
	entryAbsent time.Duration = -2
)

// addCaches creates the caches of system in the steady state for their analytic lookup rates.
func (s *simulator) addCaches(system *spec.System) {
	if !system.HasCache() {
		return
	}
	estimate := capacity.Compute(system)
	for i, service := range system.Services {
		for j, settings := range service.Endpoints() {
			if settings.Cache != nil {
				stream := s.seed.Stream(service.EndpointPath(j), "cache")
				s.services[i].endpoints[j].cache = newCache(settings.Cache, estimate.EndpointRate(settings), stream)
			}
		}
	}
}

// newCache returns a cache in the steady state for lookupRate lookups per second.
func newCache(settings *spec.Cache, lookupRate float64, stream *sim.Stream) *cache {
	keyCount := settings.KeyCount()
	c := &cache{settings: settings, stream: stream, expiryTimes: make([]time.Duration, keyCount), initialTTL: settings.TTL}
	totalWeight := float64(keyCount)
	if settings.Skew > 0 {
		c.cumulativeWeights = make([]float64, keyCount)
		for key := range c.cumulativeWeights {
			c.cumulativeWeights[key] = capacity.KeyWeight(settings, float64(key+1))
		}
		totalWeight = portable.CumulativeSum(c.cumulativeWeights)
	}
	c.initialLookupsPerTTL = capacity.LookupsPerTTL(settings, lookupRate) / totalWeight
	return c
}

// lookUp draws a key by popularity, and reports whether its entry is fresh.
func (c *cache) lookUp(now time.Duration) (key uint32, isHit bool) {
	if c.cumulativeWeights == nil {
		key = uint32(c.stream.IntN(len(c.expiryTimes)))
	} else {
		totalWeight := c.cumulativeWeights[len(c.cumulativeWeights)-1]
		key = uint32(sort.SearchFloat64s(c.cumulativeWeights, c.stream.Float64()*totalWeight))
	}
	if c.expiryTimes[key] == entryUninitialized {
		c.expiryTimes[key] = c.sampleInitialExpiry(key)
	}
	return key, now < c.expiryTimes[key]
}

// sampleInitialExpiry draws the state that the entry of key had at time 0.
func (c *cache) sampleInitialExpiry(key uint32) time.Duration {
	lookupsPerTTL := c.initialLookupsPerTTL * capacity.KeyWeight(c.settings, float64(key+1))
	isFresh := c.stream.Float64() < capacity.FreshProbability(lookupsPerTTL)
	if !isFresh {
		return entryExpired
	}
	// The extra nanosecond distinguishes a residual of 0 from entryUninitialized.
	return time.Nanosecond + c.stream.SampleResidual(sim.Constant(c.initialTTL))
}

func (c *cache) storeEntry(now time.Duration, key uint32) { c.expiryTimes[key] = now + c.settings.TTL }

func (c *cache) canServeStale(key uint32) bool {
	return c.settings.ServeStale && c.expiryTimes[key] != entryAbsent
}

// expireEntries expires each entry with the given probability, drawing from stream. They can still be served stale.
func (c *cache) expireEntries(probability float64, stream *sim.Stream) {
	for key, expiryTime := range c.expiryTimes {
		if expiryTime == entryAbsent {
			continue
		}
		draw := stream.Float64()
		if draw < probability {
			c.expiryTimes[key] = entryExpired
		}
	}
}

// deleteShard deletes the entries of one task: those whose key modulo shardCount is shardIndex.
func (c *cache) deleteShard(shardIndex, shardCount int) {
	for key := shardIndex; key < len(c.expiryTimes); key += shardCount {
		c.expiryTimes[key] = entryAbsent
	}
}
