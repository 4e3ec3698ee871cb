package validate_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/qsim/models/internal/spectest"
	"example.com/qsim/models/spec"
	"example.com/qsim/models/validate"
	"example.com/qsim/policies"
)

// messagesByPath collects the first message that is reported at each path.
type messagesByPath map[string]string

func (m messagesByPath) report(path, message, _ string) {
	if m[path] == "" {
		m[path] = message
	}
}

// inertSettings stands for a user's admission policy that declares no traits.
type inertSettings struct{}

func (inertSettings) Traits() policies.Traits             { return policies.Traits{} }
func (inertSettings) NewPolicy() policies.AdmissionPolicy { return nil }

func addCustomAdmission(runSpec *spec.Spec) {
	runSpec.Phases[0].Services[0].Admission = []policies.AdmissionConfig{{Settings: inertSettings{}}}
}

func validatePhases(runSpec *spec.Spec) messagesByPath {
	messages := messagesByPath{}
	validate.Phases(runSpec, func(_ int, path, message, hint string) { messages.report(path, message, hint) })
	return messages
}

func TestPhasesReportsZeroDelayLoopThroughCustomPolicy(t *testing.T) {
	runSpec := spectest.NewSpec(t, time.Second, `
		client.web = { target = "api", rate = 1, retry.attempts = inf }
		service.api.work = "1ms"`)
	assert.Empty(t, validatePhases(runSpec))

	addCustomAdmission(runSpec)
	assert.Contains(t, validatePhases(runSpec)["client.web.retry.backoff"],
		"service.api.admission rejects with zero delay")
}

func TestFindUnusedSettingsCountsCustomPolicyAsRejecting(t *testing.T) {
	runSpec := spectest.NewSpec(t, time.Second, `
		client.web = { target = "api", rate = 1 }
		service.api.work = "1ms"`)
	withoutPolicy := messagesByPath{}
	validate.FindUnusedSettings(runSpec, 0, withoutPolicy.report)
	assert.Contains(t, withoutPolicy, "service.api.reject_cost")

	addCustomAdmission(runSpec)
	withPolicy := messagesByPath{}
	validate.FindUnusedSettings(runSpec, 0, withPolicy.report)
	assert.NotContains(t, withPolicy, "service.api.reject_cost")
}

func TestNoCycleNamesTheServicesInOrder(t *testing.T) {
	system := spectest.DecodeSystem(t, `
		client.web = { target = "a", rate = 1 }
		service.a = { work = "1ms", call.b = {} }
		service.b = { work = "1ms", call.c = {} }
		service.c = { work = "1ms", call.b = {} }`)
	messages := messagesByPath{}
	validate.NoCycle(system, messages.report)
	assert.Equal(t, messagesByPath{"service.c.call.b": "closes a cycle: b → c → b"}, messages)
}

func TestValidateUnchangedReportsAddedTableOnce(t *testing.T) {
	initial := spectest.DecodeSystem(t, `
		client.web = { target = "api", rate = 1 }
		service.api.work = "1ms"`)
	changed := spectest.DecodeSystem(t, `
		client.web = { target = "api", rate = 2, instances = 2 }
		service.api = { work = "5ms", cache.keys = 10 }`)
	var paths []string
	validate.NewImmutableSettings(initial).ValidateUnchanged(changed, func(path, _, _ string) {
		paths = append(paths, path)
	})
	assert.Equal(t, []string{"client.web.instances", "service.api.cache"}, paths)
}
