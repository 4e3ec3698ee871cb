package policies

import (
	"fmt"
	"strings"
	"time"

	"example.com/qsim/diag"
)

// ShedConfig rejects the least critical attempts first as the load signal rises. Each criticality has two thresholds,
// [start, full]: the rejected fraction rises linearly from 0 at start to 1 at full.
// A nil slice selects the default; an empty one, or false in a file, means that the criticality is never shed.
type ShedConfig struct {
	BestEffort []float64 `key:"best_effort" is:"removable" default:"[0.70, 0.85]"`
	Default    []float64 `key:"default" is:"removable" default:"[0.85, 0.95]"`
	Critical   []float64 `key:"critical"`
	SignalConfig
}

var shedTraits = Traits{Stateful: true, RejectsOnArrival: true}

func (c *ShedConfig) thresholdsByCriticality() [criticalityCount][]float64 {
	return [criticalityCount][]float64{Default: c.Default, Critical: c.Critical, BestEffort: c.BestEffort}
}

// Validate reports thresholds that are not an ordered pair, or that the signal cannot reach.
func (c *ShedConfig) Validate(report diag.Reporter) {
	for criticality, thresholds := range c.thresholdsByCriticality() {
		key := Default.Choices()[criticality]
		switch {
		case len(thresholds) == 0:
		case len(thresholds) != 2 || thresholds[0] > thresholds[1]:
			actual := strings.ReplaceAll(fmt.Sprint(thresholds), " ", ", ")
			report(key, "expected [start, full] with start <= full, got "+actual, "use thresholds such as [0.7, 0.85]")
		case thresholds[0] > 1 && c.FullDelay == 0:
			report(key, fmt.Sprintf("start (%g) is over 1, the maximum worker utilization", thresholds[0]),
				"use ratios such as [0.7, 0.85], or set full_delay")
		}
	}
}

type shedder struct {
	signal     loadSignal
	thresholds [criticalityCount][]float64
}

func (s *shedder) configure(config ShedConfig) {
	s.signal.configure(config.SignalConfig)
	s.thresholds = config.thresholdsByCriticality()
}

func (s *shedder) Admit(_ time.Duration, arrival Arrival, _ ServerLoad, random Random) bool {
	thresholds := s.thresholds[arrival.Criticality]
	if len(thresholds) == 0 {
		return true
	}
	start, full := thresholds[0], thresholds[1]
	load := s.signal.value()
	if load >= full {
		return false
	}
	return load <= start || random.Float64() >= (load-start)/(full-start)
}
