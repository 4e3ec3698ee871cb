package study_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/qsim/policies"
	"example.com/qsim/study"
	"example.com/qsim/study/experiment"
	"example.com/qsim/study/internal/studytest"
)

// cutoffPolicy is an admission policy, and its settings, that rejects every attempt from RejectFrom on.
type cutoffPolicy struct {
	RejectFrom time.Duration `key:"reject_from"`
}

func (cutoffPolicy) Traits() policies.Traits { return policies.Traits{RejectsOnArrival: true} }

func (p cutoffPolicy) NewPolicy() policies.AdmissionPolicy { return p }

func (p cutoffPolicy) Admit(now time.Duration, _ policies.Arrival, _ policies.ServerLoad, _ policies.Random) bool {
	return now < p.RejectFrom
}

// The client sends 10 requests per second, so a cutoff at t seconds admits 10t of them.
// The event and the search decode the settings again, and so also need the registry.
const cutoffTOML = `duration = "100s"
replications = 1
client.web = { target = "api", rate = 10, arrivals = "constant" }
service.api = { work = "1ms", admission = { kind = "cutoff", reject_from = "30s" } }
event.slower = { at = "10s", set.service.api.work = "2ms" }
check.half = { metric = "total.success_ratio", min = 0.5 }
search.cutoff = { vary = "service.api.admission.reject_from", from = "1s", to = "100s", check = "half" }
`

func TestWithRegistryEnablesCustomPolicy(t *testing.T) {
	_, err := studytest.Parse(t, cutoffTOML).Plan()
	require.ErrorContains(t, err, "service.api.admission.kind")

	registry := policies.NewRegistry()
	registry.RegisterAdmission("cutoff", cutoffPolicy{})
	parsed, err := study.Parse("x.toml", []byte(cutoffTOML), study.WithRegistry(registry))
	require.NoError(t, err)
	plan, err := parsed.Plan()
	require.NoError(t, err)
	results, err := plan.Run(t.Context(), study.Options{})
	require.NoError(t, err)
	assert.InDelta(t, 300, studytest.EstimateMean(t, results, "total.succeeded"), 0)
	boundaries := results.SearchResults[0].Boundaries()
	require.Len(t, boundaries, 1)
	assert.InEpsilon(t, 50, boundaries[0].Value.Number, 0.01)
}

func TestSourceParsePlansUnknownKindWithPlaceholders(t *testing.T) {
	source := experiment.Source{File: "x.toml", Text: cutoffTOML}
	parsed, err := source.Parse("results", study.WithRegistry(policies.NewRegistry().WithPlaceholders()))
	require.NoError(t, err)
	_, err = parsed.Plan()
	assert.NoError(t, err)
}
