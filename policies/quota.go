package policies

import (
	"maps"
	"math"
	"time"

	"golang.org/x/time/rate"
)

// QuotaConfig gives each caller a token bucket, which starts full.
type QuotaConfig struct {
	// Rate is the refill rate in attempts per second. Zero admits only Burst attempts.
	Rate float64 `key:"rate" is:"required" max:"1e12" example:"100"`
	// Burst is the capacity of the bucket. Nil means Rate rounded up, and at least 1.
	Burst *int `key:"burst"`
}

var quotaTraits = Traits{Stateful: true, RejectsOnArrival: true, UsesCaller: true}

type quota struct {
	rate               rate.Limit
	burst              int
	buckets            map[uint32]*rate.Limiter // by Arrival.Caller
	countAfterEviction int
}

func (q *quota) configure(config QuotaConfig) {
	q.rate = rate.Limit(config.Rate)
	q.burst = max(1, int(math.Ceil(config.Rate)))
	if config.Burst != nil {
		q.burst = *config.Burst
	}
	if q.buckets == nil {
		q.buckets = map[uint32]*rate.Limiter{}
	}
}

// toTime converts a policy's time to the type that package rate takes.
func toTime(now time.Duration) time.Time { return time.Unix(0, 0).Add(now) }

func (q *quota) Admit(now time.Duration, arrival Arrival, _ ServerLoad, _ Random) bool {
	instant, bucket := toTime(now), q.buckets[arrival.Caller]
	if bucket == nil {
		q.evictFullBuckets(instant)
		bucket = rate.NewLimiter(q.rate, q.burst)
		q.buckets[arrival.Caller] = bucket
	} else if bucket.Limit() != q.rate || bucket.Burst() != q.burst {
		bucket.SetLimitAt(instant, q.rate)
		bucket.SetBurstAt(instant, q.burst)
	}
	return bucket.AllowN(instant, 1)
}

// evictFullBuckets bounds the memory of short-lived callers. A full bucket is equivalent to a new one.
// It scans only after the map has doubled, so its amortized cost is constant.
func (q *quota) evictFullBuckets(instant time.Time) {
	const minBucketCount = 1024
	if len(q.buckets) < max(minBucketCount, 2*q.countAfterEviction) {
		return
	}
	maps.DeleteFunc(q.buckets, func(_ uint32, bucket *rate.Limiter) bool {
		return bucket.TokensAt(instant) >= float64(q.burst)
	})
	q.countAfterEviction = len(q.buckets)
}

// IsOverQuota reports whether caller has no token for an attempt that arrives at now.
func (s *Server[T]) IsOverQuota(now time.Duration, caller uint32) bool {
	if s.quota == nil {
		return false
	}
	if bucket := s.quota.buckets[caller]; bucket != nil {
		return bucket.TokensAt(toTime(now)) < 1
	}
	return s.quota.burst == 0
}

// DeleteQuota deletes the bucket of caller, whose next attempt then finds a full one.
func (s *Server[T]) DeleteQuota(caller uint32) {
	if s.quota != nil {
		delete(s.quota.buckets, caller)
	}
}
