// Package experiments embeds the experiment files that are built into qsim.
//
// Their output is committed under results/. Run "go generate ./experiments" to regenerate it.
package experiments

import (
	"embed"
	"io/fs"
	"strings"
)

//go:generate sh refresh.sh

//go:embed *.toml
var files embed.FS

// Names returns the names of the built-in experiments in alphabetical order, without the .toml extension.
func Names() []string {
	names, _ := fs.Glob(files, "*.toml") // Glob fails only if the pattern is malformed.
	for i := range names {
		names[i] = strings.TrimSuffix(names[i], ".toml")
	}
	return names
}

// Read returns the TOML source of the built-in experiment called name, ignoring case.
// ok is false if there is no such experiment.
func Read(name string) (source []byte, ok bool) {
	source, err := files.ReadFile(strings.ToLower(name) + ".toml")
	return source, err == nil
}
