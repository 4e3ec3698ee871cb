package live

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestValidatePlanRejectsUnsupportedSettings(t *testing.T) {
	for path, overrides := range map[string][]string{
		"service.api.cores":           {"service.api.cores", "2"},
		"service.api.crash":           {"service.api", `{ crash.max_in_flight = 9, restart = "1s" }`},
		"service.api.reject_silently": {"service.api", "{ reject_silently = true, queue.limit = 1 }"},
		"service.api.tasks":           {"service.api.tasks", "201"},
		"event.stop":                  {"event.stop", `{ at = "0s", for = "1s", pause = "api" }`},
		"client.web.send_deadline":    {"service.api.queue.drop_expired", "true"},
		"client.web.hedge.cancel":     {"client.web.hedge", `{ after = "5ms", cancel = true }`},
	} {
		assert.ErrorContains(t, Config{}.ValidatePlan(buildPlan(t, overrides...).Plan), path+": ")
	}
}

// The client has send_deadline = false. Only min_remaining has the trait UsesDeadline.
func TestValidatePlanReadsTraitsOfCustomPolicy(t *testing.T) {
	ignoresDeadline := buildPlan(t, "service.api.admission", `{ kind = "random_early", max_waiting = 5 }`)
	usesDeadline := buildPlan(t, "service.api.admission", "min_remaining")
	require.NoError(t, Config{}.ValidatePlan(ignoresDeadline.Plan))
	assert.ErrorContains(t, Config{}.ValidatePlan(usesDeadline.Plan),
		"client.web.send_deadline: not supported by qsim live, because service.api acts on deadlines")
}

func TestValidatePlanRejectsLoadThatGeneratorCannotSend(t *testing.T) {
	config := Config{LoadGenerator: LoadGenerators["k6"]}
	for path, overrides := range map[string][]string{
		"client.web.retry":    {"client.web.retry.attempts", "2"},
		"client.web.throttle": {"client.web.throttle", `{ kind = "pause_after_failure", pause = "1s" }`},
		"client.web.arrivals": {"client.web.arrivals", "poisson"},
		"client.web.timeout":  {"client.web.timeout", "1h"},
		"event":               {"event.more", `{ at = "500ms", set.load = 2 }`},
	} {
		assert.ErrorContains(t, config.ValidatePlan(buildPlan(t, overrides...).Plan), path+": ")
	}
}
