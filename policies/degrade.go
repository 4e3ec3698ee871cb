package policies

import (
	"fmt"

	"example.com/qsim/diag"
)

// DegradeConfig makes attempts do cheaper work while the load signal is high.
type DegradeConfig struct {
	// Above is the load signal above which attempts start degraded.
	Above float64 `key:"above" is:"required" example:"0.8"`
	SignalConfig
}

var degradeTraits = Traits{Stateful: true}

// Validate reports a threshold that the signal cannot exceed.
func (c *DegradeConfig) Validate(report diag.Reporter) {
	if c.Above >= 1 && c.FullDelay == 0 {
		report("above", fmt.Sprintf("%g is not under 1, so worker utilization never exceeds it", c.Above),
			"use a ratio such as 0.8, or set full_delay")
	}
}

type degrader struct {
	signal    loadSignal
	threshold float64
}

func (d *degrader) configure(config DegradeConfig) {
	d.signal.configure(config.SignalConfig)
	d.threshold = config.Above
}

func (d *degrader) shouldDegrade() bool { return d.signal.value() > d.threshold }
