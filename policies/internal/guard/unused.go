package guard

// The reasons that several unused keys share, and the hint of every unused key.
const (
	reasonHandler  = "models the behavior of the handler"
	reasonPlatform = "models the platform that runs the service"
	reasonWorkload = "models the requests that the program sends"
	unusedKeyHint  = "the guard ignores it"
)

// unusedServiceKeys maps each key of a service's table that has no effect in a guard to the reason.
var unusedServiceKeys = map[string]string{
	"work":            reasonHandler,
	"error_rate":      reasonHandler,
	"cache":           reasonHandler,
	"route":           reasonHandler,
	"tasks":           reasonPlatform,
	"cores":           reasonPlatform,
	"network":         reasonPlatform,
	"balancer":        reasonPlatform,
	"slow_start":      reasonPlatform,
	"crash":           reasonPlatform,
	"restart":         reasonPlatform,
	"cold":            reasonPlatform,
	"autoscale":       reasonPlatform,
	"reject_cost":     "models the cost of sending a rejection",
	"reject_silently": "models a dropped packet, but a guard always responds",
	"cancel":          "depends on the handler, which must return when its context is done",
	"call":            "configures client guards, which LoadClient reads from the table of each call",
}

// unusedCallerKeys is the same as unusedServiceKeys, for the table of a client or a call.
var unusedCallerKeys = map[string]string{
	"target":           reasonWorkload,
	"route":            reasonWorkload,
	"rate":             reasonWorkload,
	"arrivals":         reasonWorkload,
	"users":            reasonWorkload,
	"think":            reasonWorkload,
	"instances":        reasonPlatform,
	"stage":            reasonHandler,
	"count":            reasonHandler,
	"pass_failure":     reasonHandler,
	"slo":              "is a latency objective, which affects only measurements",
	"inherit_deadline": "depends on the handler, which must pass its own context to the call",
}
