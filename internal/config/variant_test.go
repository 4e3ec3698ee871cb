package config_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/qsim/internal/config"
)

func TestApplyVariantOmitsMisspelledTables(t *testing.T) {
	base, diagnostics := config.Parse("base", []byte("service.api = { work = '1ms', workers = 1 }"))
	require.Empty(t, diagnostics)
	patch, diagnostics := config.Parse("patch", []byte("[service]\napi.workers = 2\napo.workers = 3\ndb.work = '2ms'"))
	require.Empty(t, diagnostics)

	merged, diagnostics := config.ApplyVariant(base, patch)
	assert.Equal(t, `{ api = { work = "1ms", workers = 2 }, db = { work = "2ms" } }`, merged.At("service").String())
	assert.EqualError(t, diagnostics, `patch:3: service.apo: there is no service named "apo"; did you mean "api"?`)
}

func TestMergeIsAssociativeOverShorthand(t *testing.T) {
	type limit struct {
		Max int `key:"max" is:"short"`
		Min int `key:"min"`
	}
	var layers []*config.Node
	for _, text := range []string{"{ max = 1 }", "9", "{ min = 2 }"} {
		layer, diagnostics := config.ParseValue("--set", "limit", text)
		require.Empty(t, diagnostics)
		layers = append(layers, layer)
	}
	for _, merged := range []*config.Node{
		config.Merge(config.Merge(layers[0], layers[1]), layers[2]),
		config.Merge(layers[0], config.Merge(layers[1], layers[2])),
	} {
		var actual limit
		require.True(t, new(config.Decoder).Decode(merged, &actual))
		assert.Equal(t, limit{Max: 9, Min: 2}, actual)
	}
}
