package experiment_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/qsim/study/experiment"
)

func TestFingerprintCoversShorthandUnderLaterOverride(t *testing.T) {
	const text = `duration = "1s"
client.web = { target = "api", rate = 10 }
service.api.work = "1ms"`
	computeFingerprint := func(hedgeDelay string) string {
		parsed, err := experiment.Parse("x.toml", []byte(text))
		require.NoError(t, err)
		parsed.Set("client.web.hedge", hedgeDelay)
		parsed.Set("client.web.hedge.copies", "2")
		plan, err := parsed.Plan()
		require.NoError(t, err)
		return plan.Fingerprint()
	}
	assert.NotEqual(t, computeFingerprint("5ms"), computeFingerprint("50ms"))
}
