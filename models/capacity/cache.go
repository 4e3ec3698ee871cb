package capacity

import (
	"fmt"
	"math"
	"slices"
	"sort"

	"example.com/qsim/diag"
	"example.com/qsim/internal/portable"
	"example.com/qsim/models/spec"
)

// maxHitRatioError is the largest accepted difference between a cache's HitRatio and the one that its keys yield.
const maxHitRatioError = 0.02

// ResolveCacheKeys sets ResolvedKeys of each cache in system that has a HitRatio, and reports those for which no number
// of keys yields it. If reference is not nil, the ratio is met under the workload of reference instead of that of
// system, so that every point of a load sweep has the same cache.
func ResolveCacheKeys(system, reference *spec.System, report diag.Reporter) {
	if !system.HasCache() {
		return
	}
	estimate := Compute(withWorkloadOf(system, reference))
	for _, service := range system.Services {
		for i, endpoint := range service.Endpoints() {
			cache := endpoint.Cache
			if cache == nil || cache.HitRatio == 0 {
				continue
			}
			rate := estimate.EndpointRate(endpoint)
			cache.ResolvedKeys = findKeyCount(cache, rate)
			hitRatioError := math.Abs(computeHitRatio(cache, cache.ResolvedKeys, rate) - cache.HitRatio)
			if hitRatioError < maxHitRatioError {
				continue
			}
			message := fmt.Sprintf("%v cannot be reached with 1 to 50 million keys at the configured load "+
				"(%.3g lookups per second, ttl = %q)", cache.HitRatio, rate, cache.TTL)
			report(service.EndpointPath(i)+".cache.hit_ratio", message, "change ttl, or replace hit_ratio with keys")
		}
	}
}

// withWorkloadOf returns a shallow copy of system that has the load of reference, and the workload of each client that
// reference also has. It returns system if reference is nil.
func withWorkloadOf(system, reference *spec.System) *spec.System {
	if reference == nil {
		return system
	}
	result := &spec.System{Load: reference.Load, Clients: slices.Clone(system.Clients), Services: system.Services}
	for i, client := range system.Clients {
		referenceIndex := reference.ClientIndex(client.Name)
		if referenceIndex < 0 {
			continue
		}
		source := reference.Clients[referenceIndex]
		merged := *client
		merged.Rate = source.Rate
		merged.Arrivals = source.Arrivals
		merged.Users = source.Users
		merged.Think = source.Think
		result.Clients[i] = &merged
	}
	return result
}

// findKeyCount returns the largest number of keys whose hit ratio at rate is at least cache.HitRatio, or 1.
func findKeyCount(cache *spec.Cache, rate float64) int {
	const roundingTolerance = 1e-12
	keyCount := sort.Search(spec.MaxCacheKeys, func(n int) bool {
		return computeHitRatio(cache, n+1, rate) < cache.HitRatio-roundingTolerance
	})
	return max(1, keyCount)
}

// steadyHitRatio returns the hit ratio at rate lookups per second, or cache.HitRatio if the keys are not yet resolved.
func steadyHitRatio(cache *spec.Cache, rate float64) float64 {
	if cache.KeyCount() == 0 {
		return cache.HitRatio
	}
	return computeHitRatio(cache, cache.KeyCount(), rate)
}

// computeHitRatio returns the steady-state hit ratio with keyCount keys, at rate lookups per second.
func computeHitRatio(cache *spec.Cache, keyCount int, rate float64) float64 {
	lookups := LookupsPerTTL(cache, rate)
	if cache.Skew == 0 {
		return FreshProbability(lookups / float64(keyCount))
	}
	// Beyond rank 100, the keys whose ranks are within 1% of each other are summed as one group.
	sumOverKeys := func(term func(weight float64) float64) (sum float64) {
		for firstRank := 1; firstRank <= keyCount; firstRank += 1 + firstRank/100 {
			lastRank := min(keyCount, firstRank+firstRank/100)
			weight := KeyWeight(cache, float64(firstRank+lastRank)/2)
			sum += float64(float64(lastRank-firstRank+1) * term(weight))
		}
		return sum
	}
	totalWeight := sumOverKeys(func(weight float64) float64 { return weight })
	return sumOverKeys(func(weight float64) float64 {
		return weight / totalWeight * FreshProbability(lookups*weight/totalWeight)
	})
}

// LookupsPerTTL returns the number of lookups of all keys in one TTL, at rate lookups per second.
func LookupsPerTTL(cache *spec.Cache, rate float64) float64 {
	return min(rate, spec.MaxRate) * cache.TTL.Seconds()
}

// KeyWeight returns the relative popularity of a key by Zipf's law. The most popular key has rank 1 and weight 1.
func KeyWeight(cache *spec.Cache, rank float64) float64 { return portable.Pow(rank, -cache.Skew) }

// FreshProbability returns the steady-state probability that a key has a fresh entry, given the mean number of its
// lookups in one TTL. An entry is fresh for one TTL, and then stale until the next lookup.
func FreshProbability(lookupsPerTTL float64) float64 {
	return lookupsPerTTL / (1 + float64(lookupsPerTTL))
}
