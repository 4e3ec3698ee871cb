package store

import (
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSafeNameIsPortableAndDistinct(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	fragments := []string{
		"..", ".", "/", `\`, "a", "é", "-", "=", " ", "$(x)", "'", "\n", "nul", "C:", "*", "~", strings.Repeat("日", 30),
	}
	textsByName := map[string]string{}
	for range 5000 {
		var text string
		for range random.IntN(5) {
			text += fragments[random.IntN(len(fragments))]
		}
		name := SafeName(text)
		isPortable := filepath.IsLocal(name) && len(name) <= 80 && !windowsDevicePattern.MatchString(name)
		require.True(t, isPortable, "SafeName(%q) = %q", text, name)
		isSpecialInShell := strings.ContainsAny(name, "/\\ $'\n*~:") || strings.IndexAny(name, ".-=") == 0
		require.False(t, isSpecialInShell, "SafeName(%q) = %q", text, name)
		if previousText, exists := textsByName[name]; exists {
			require.Equal(t, previousText, text, name)
		}
		textsByName[name] = text
	}
	assert.Equal(t, "café-2", SafeName("café-2"))
}
