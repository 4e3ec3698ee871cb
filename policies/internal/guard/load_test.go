package guard

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const experimentTOML = `duration = "1s"
[client.web]
target = "api"
users = 3
think = "1s"
timeout = "250ms"
retry = { attempts = 3, backoff = "100ms" }
[service.api]
workers = 8
work = "10ms"
retry_after = "2s"
degrade = { above = 0.8, work = "1ms" }
call.db = { optional = true, breaker = true }
[service.db]
work = "1ms"
[variant.Short]
"service.api.queue" = { limit = 5, codel = "folly" }
client.web.retry = false
[variant.shared]
service.api.queue.shared = true
`

// writeExperiment writes text to a file in a new working directory, and returns the file's relative path.
func writeExperiment(t *testing.T, text string) string {
	t.Helper()
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("e.toml", []byte(text), 0o600))
	return "e.toml"
}

func TestLoadServerListsUnusedKeys(t *testing.T) {
	file := writeExperiment(t, experimentTOML+"[sweep]\nservice.api.workers = [1, 2]\n")
	settings, err := LoadServer(file, "", "service.api")
	require.NoError(t, err)
	expected := []string{
		"e.toml:10: service.api.work: models the behavior of the handler; the guard ignores it",
		"e.toml:12: service.api.degrade.work: models the behavior of the handler; the guard ignores it",
		"e.toml:13: service.api.call: configures client guards, which LoadClient reads from the table of each call; " +
			"the guard ignores it",
		"e.toml:22: sweep.service.api: is swept; the guard uses the values without the sweep",
	}
	assert.EqualError(t, settings.Unused.SortAndDeduplicate(), strings.Join(expected, "\n"))
}

func TestLoadReportsInvalidInput(t *testing.T) {
	file := writeExperiment(t, experimentTOML+`[variant.key_typo]
service.api.queue.limt = 3
[variant.table_typo]
service.apy.workers = 3
`)
	for _, c := range []struct{ variant, path, expected string }{
		{"shrt", "service.api", `e.toml: variant.shrt: there is no variant named "shrt"; did you mean "Short"?`},
		{"", "api", "e.toml: api: is not the path of a service table; use one of: service.api, service.db"},
		{"", "client.web", "e.toml: client.web: is not the path of a service table"},
		{"shared", "service.api", "e.toml:20: variant.shared.service.api.queue.shared: shared = true is not supported"},
		{"key_typo", "service.api", `e.toml:22: variant.key_typo.service.api.queue.limt: unknown key; did you mean "limit"?`},
		{"table_typo", "service.api", `e.toml:24: variant.table_typo.service.apy: there is no service named "apy"`},
	} {
		_, err := LoadServer(file, c.variant, c.path)
		require.ErrorContains(t, err, c.expected)
	}
	_, err := LoadClient(file, "", "service.api")
	require.ErrorContains(t, err, "e.toml: service.api: is not the path of a client or call table")
	_, err = LoadClient(filepath.Join("missing", file), "", "client.web")
	assert.ErrorIs(t, err, os.ErrNotExist)
}
