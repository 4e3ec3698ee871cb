package policies

// Fixed is a constant limit, LimitConfig.Limit.
const Fixed LimitKind = "fixed"

// fixedLimit, like the other built-in algorithms, has no keys and no state, so one type is both settings and policy.
type fixedLimit struct{}

func (fixedLimit) Traits() Traits              { return Traits{} }
func (f fixedLimit) NewPolicy() LimitAlgorithm { return f }

func (fixedLimit) NextLimit(limit float64, _ WindowStats) float64 { return limit }
