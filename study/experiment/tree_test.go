package experiment_test

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/qsim/study/experiment"
	"example.com/qsim/study/internal/studytest"
)

func TestTreeHasSettingsAsWritten(t *testing.T) {
	tree := studytest.MustPlan(t, studytest.MinimalTOML, `client.web.retry={ attempts = 2, on = ["timeout"] }`).
		Points[0].Tree()
	assert.Equal(t, []string{"target", "rate", "retry"}, tree.At("Client.WEB").Keys())
	assert.Equal(t, `"timeout"`, tree.At("client.web.retry.on").Items()[0].String())
	rate, ok := tree.At("client.web.rate").Number()
	assert.True(t, ok)
	assert.InDelta(t, 50, rate, 0)

	service := tree.At("service.api")
	assert.Equal(t, []string{"work.kind", "work.mean"}, slices.Sorted(maps.Keys(maps.Collect(service.Leaves()))))
	assert.Equal(t, []string{"work"}, slices.Sorted(maps.Keys(maps.Collect(service.Settings()))))
}

func TestZeroTreeIsAbsentValue(t *testing.T) {
	var tree experiment.Tree
	selected, rest := tree.Split("load")
	assert.Zero(t, selected)
	assert.Zero(t, rest)
	assert.Zero(t, tree.At("load"))
	assert.Empty(t, tree.Keys())
	assert.Empty(t, tree.Items())
	assert.Empty(t, tree.String())
	assert.Empty(t, maps.Collect(tree.Leaves()))
	assert.False(t, tree.IsTable() || tree.IsList() || tree.IsBool())
	_, ok := tree.Number()
	assert.False(t, ok)
	data, err := json.Marshal(tree)
	require.NoError(t, err)
	assert.Equal(t, "null", string(data))
}
