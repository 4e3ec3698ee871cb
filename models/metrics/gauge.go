package metrics

import "time"

// Gauge is a time-weighted level, such as the length of a queue. It accumulates the integral of the level over time,
// in level × nanoseconds. The times passed to its methods must not decrease.
type Gauge struct {
	level         float64
	integral      float64 // from the last takeIntegral to updatedAt
	takenIntegral float64 // the sum of the results of takeIntegral
	updatedAt     time.Duration
}

// Level returns the current level.
func (g *Gauge) Level() float64 { return g.level }

// Add changes the level by delta at now.
func (g *Gauge) Add(now time.Duration, delta float64) {
	g.integral += float64(g.level * float64(now-g.updatedAt))
	g.level += delta
	g.updatedAt = now
}

// Set changes the level to level at now.
func (g *Gauge) Set(now time.Duration, level float64) {
	g.Add(now, 0)
	g.level = level
}

// Integral returns the integral from time 0 to now.
func (g *Gauge) Integral(now time.Duration) float64 {
	return g.takenIntegral + g.integral + float64(g.level*float64(now-g.updatedAt))
}

// takeIntegral returns the integral from its previous call to now.
func (g *Gauge) takeIntegral(now time.Duration) float64 {
	g.Add(now, 0)
	integral := g.integral
	g.integral = 0
	g.takenIntegral += integral
	return integral
}
