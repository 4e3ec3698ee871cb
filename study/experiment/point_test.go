package experiment_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/qsim/study/experiment"
	"example.com/qsim/study/internal/studytest"
)

func TestBuildSpecDefaultsToRoundResolution(t *testing.T) {
	for duration, expected := range map[string]time.Duration{
		"60s":  250 * time.Millisecond,
		"200s": time.Second,
		"780s": 5 * time.Second,
		"10ns": time.Nanosecond,
	} {
		runSpec, err := studytest.MustPlan(t, studytest.MinimalTOML, "duration="+duration).Points[0].BuildSpec()
		require.NoError(t, err)
		assert.Equal(t, expected, runSpec.Resolution, duration)
	}
}

// The rate is 250 for 5 s, and then ramps from 250 to 50, which averages 150.
func TestRampContinuesFromAdjacentEvent(t *testing.T) {
	results := studytest.MustRun(t, studytest.MinimalTOML+`
event.high = { at = "0s", for = "5s", set.client.web.rate = 250 }
event.down = { at = "5s", ramp = "5s", set.client.web.rate = 50 }`, "client.web.arrivals=constant")
	assert.InDelta(t, 250*5+150*5, studytest.EstimateMean(t, results, "total.requests"), 1)
}

// The rate is 50 for 2 s, averages 100 for 4 s, and is 150 for 4 s. It reaches the capacity of 100 at 4 s.
func TestNominalLoadFollowsEvents(t *testing.T) {
	const event = `event.up = { at = "2s", ramp = "4s", set.client.web.rate = 150 }`
	actual := studytest.MustPlan(t, studytest.MinimalTOML+event).Points[0].NominalLoad(experiment.AllWindow)
	assert.InDelta(t, (2*50+4*100+4*150)/10.0, actual.Size, 1e-6)
	assert.InDelta(t, (2*50+2*75+6*100)/10.0, actual.IdealGoodput, 1e-6)
}
