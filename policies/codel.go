package policies

import (
	"math"
	"time"
)

// CoDelConfig enables controlled delay (CoDel), which drops attempts from a standing queue but tolerates bursts.
type CoDelConfig struct {
	Kind CoDelKind `key:"kind" is:"short"`
	// Target is the tolerated standing queue delay. The default, from RFC 8289, was chosen for packets: if it is
	// below one service time, waiting behind a single attempt looks like overload.
	Target time.Duration `key:"target" is:"positive" default:"5ms"`
	// Interval is how long the delay may stay above Target.
	Interval time.Duration `key:"interval" is:"positive" default:"100ms"`
}

// defaultCoDel supplies the interval of AdaptiveLIFO in a queue without CoDel.
var defaultCoDel = new(mustResolve(resolve(CoDelConfig{}, nil)))

// CoDelKind selects one of three algorithms that are all called CoDel.
type CoDelKind uint8

const (
	// RFC8289 drops one attempt at a time, at a slowly increasing rate.
	RFC8289 CoDelKind = iota
	// Facebook times attempts out of the queue after Interval, or after Target once the queue
	// has been non-empty for an Interval (Maurer, "Fail at Scale", 2015).
	Facebook
	// Folly drops every attempt that waited over twice Target, after an Interval in which all waited over Target.
	Folly
)

// Choices lists the word for each CoDelKind in an experiment file.
func (CoDelKind) Choices() []string { return []string{"rfc8289", "facebook", "folly"} }

type codel interface {
	config() *CoDelConfig
	// shouldDrop is called for each attempt that is about to start, with the number that wait behind it.
	shouldDrop(now, queueDelay time.Duration, backlog int) bool
}

// reconfigureCoDel applies config to current, or to a new codel if the kind differs. It returns nil if config is nil.
func reconfigureCoDel(current codel, config *CoDelConfig) codel {
	if config == nil {
		return nil
	}
	if current == nil || current.config().Kind != config.Kind {
		current = newCoDel(config.Kind)
	}
	*current.config() = *config
	return current
}

func newCoDel(kind CoDelKind) codel {
	switch kind {
	case Facebook:
		return &facebookCoDel{}
	case Folly:
		return &follyCoDel{}
	default:
		return &rfcCoDel{}
	}
}

func (c *CoDelConfig) config() *CoDelConfig { return c }

type rfcCoDel struct {
	CoDelConfig
	isAboveTarget, isDropping bool
	earliestDropTime          time.Duration // one Interval after the delay rose above Target
	nextDropTime              time.Duration
	dropCount                 int // sets the drop rate
	initialDropCount          int // dropCount when the last dropping state began
}

func (c *rfcCoDel) shouldDrop(now, queueDelay time.Duration, backlog int) bool {
	switch {
	case queueDelay < c.Target || backlog <= 1:
		c.isAboveTarget = false
		c.isDropping = false
		return false
	case !c.isAboveTarget:
		c.isAboveTarget = true
		c.earliestDropTime = now + c.Interval
		return false
	case now < c.earliestDropTime || c.isDropping && now < c.nextDropTime:
		return false
	case c.isDropping:
		c.dropCount++
	default:
		c.startDropping(now)
	}
	c.nextDropTime += time.Duration(float64(c.Interval) / math.Sqrt(float64(c.dropCount)))
	return true
}

// startDropping resumes near the previous drop rate if the last dropping state ended within 16 intervals.
func (c *rfcCoDel) startDropping(now time.Duration) {
	c.dropCount -= c.initialDropCount
	if c.dropCount < 1 || (now-c.nextDropTime)/16 >= c.Interval {
		c.dropCount = 1
	}
	c.isDropping = true
	c.initialDropCount = c.dropCount
	c.nextDropTime = now
}

// facebookCoDel acts only through the queue's timeouts.
type facebookCoDel struct{ CoDelConfig }

func (*facebookCoDel) shouldDrop(_, _ time.Duration, _ int) bool { return false }

func (c *facebookCoDel) queueTimeout(arrivedWhileCongested bool) time.Duration {
	if arrivedWhileCongested {
		return c.Target
	}
	return c.Interval
}

type follyCoDel struct {
	CoDelConfig
	hasSample, isOverloaded bool
	intervalEnd             time.Duration
	minDelay                time.Duration // in the current interval
}

func (c *follyCoDel) shouldDrop(now, queueDelay time.Duration, _ int) bool {
	if !c.hasSample { // The first interval has zero length, so the next call evaluates this sample.
		c.hasSample = true
		c.minDelay = queueDelay
		return false
	}
	if now > c.intervalEnd {
		c.isOverloaded = c.minDelay > c.Target
		c.intervalEnd = now + c.Interval
		c.minDelay = queueDelay
		return false
	}
	c.minDelay = min(c.minDelay, queueDelay)
	return c.isOverloaded && queueDelay > 2*c.Target
}
