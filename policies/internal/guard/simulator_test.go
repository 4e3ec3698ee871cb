package guard

import (
	"maps"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/qsim/models/spec"
	"example.com/qsim/study"
)

func TestLoadedSettingsEqualSimulatedSettings(t *testing.T) {
	file := writeExperiment(t, experimentTOML)
	experiment, err := study.Load(file)
	require.NoError(t, err)
	plan, err := experiment.Plan()
	require.NoError(t, err)
	for _, point := range plan.Points[:2] { // The third has a shared queue, which a guard rejects.
		server, err := LoadServer(file, point.Variant, "service.API")
		require.NoError(t, err)
		assert.Equal(t, point.Services[0].Config(), server.ServerConfig)
		assert.Equal(t, 2*time.Second, server.RetryAfter)
		for _, edge := range point.Edges() {
			client, err := LoadClient(file, point.Variant, edge.Path)
			require.NoError(t, err)
			assert.Equal(t, edge.CallerConfig, client.CallerConfig)
			assert.Equal(t, edge.Client != nil, client.WaitTurn)
			assert.Equal(t, edge.Call != nil, client.Optional)
		}
	}
}

// listKeys returns the TOML keys of the struct T.
func listKeys[T any]() (keys []string) {
	for _, field := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		if key := field.Tag.Get("key"); key != "" {
			keys = append(keys, key)
		}
	}
	return keys
}

// A key that is added to the file format must also be added to a guard's table or to unused.go.
func TestEveryKeyIsAppliedOrListedAsUnused(t *testing.T) {
	serviceKeys := slices.AppendSeq(listKeys[serviceTable](), maps.Keys(unusedServiceKeys))
	assert.ElementsMatch(t, listKeys[spec.Service](), serviceKeys)
	callerKeys := slices.AppendSeq(listKeys[callerTable](), maps.Keys(unusedCallerKeys))
	assert.Subset(t, callerKeys, append(listKeys[spec.Client](), listKeys[spec.Call]()...))
}
