package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	mainPackage = "./cmd/qsim"
	// uPlotDirectory holds the JavaScript library that the executable embeds.
	uPlotDirectory = "report/internal/page/web/uplot"
)

// documentPatterns matches the manual, and the experiments and figures that it links to.
var documentPatterns = []string{
	"*.md", "LICENSE", uPlotDirectory + "/LICENSE", "docs/*.md", "docs/examples/*", "experiments/*.toml",
	"results/*/*.svg", "results/retry-storm/cliff/*.svg", "results/live/*.toml", "results/live/*/*.svg",
}

var licenseFilePattern = regexp.MustCompile(`(?i)^(licen[sc]e|copying|notice)`)

// platform is a target of cross-compilation.
type platform struct{ goos, goarch string }

// runGo runs the go command for p, without cgo, and returns its standard output.
func (p platform) runGo(args ...string) ([]byte, error) {
	command := exec.Command("go", args...)
	command.Env = append(os.Environ(), "GOOS="+p.goos, "GOARCH="+p.goarch, "CGO_ENABLED=0")
	command.Stderr = os.Stderr
	return command.Output()
}

// collectEntries builds qsim for target, and returns the executable, the documents and the licenses.
func collectEntries(target platform) ([]archiveEntry, error) {
	buildDirectory, err := os.MkdirTemp("", "qsim-release")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(buildDirectory) }() // A leftover temporary directory is harmless.
	executableName := "qsim"
	if target.goos == "windows" {
		executableName += ".exe"
	}
	executablePath := filepath.Join(buildDirectory, executableName)
	if _, err := target.runGo("build", "-trimpath", "-ldflags=-s -w", "-o", executablePath, mainPackage); err != nil {
		return nil, err
	}
	// The template prints "MODULE DIRECTORY" for each dependency, and names the standard library "go".
	const moduleTemplate = "{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{else}}go {{.Root}}{{end}}"
	moduleLines, err := target.runGo("list", "-deps", "-f", moduleTemplate, mainPackage)
	if err != nil {
		return nil, err
	}

	var list entryList
	list.addFile(executableName, executablePath, 0o755)
	for _, pattern := range documentPatterns {
		documentPaths, _ := filepath.Glob(pattern) // It fails only for a malformed pattern.
		for _, documentPath := range documentPaths {
			list.addFile(filepath.ToSlash(documentPath), documentPath, 0o644)
		}
	}
	list.addLicenses("uplot", uPlotDirectory)
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(string(moduleLines)))) {
		if module, directory, found := strings.Cut(strings.TrimSpace(line), " "); found {
			list.addLicenses(module, directory)
		}
	}
	return list.entries, list.err
}

// entryList accumulates the entries of an archive, and the errors from reading them.
type entryList struct {
	entries []archiveEntry
	err     error
}

func (l *entryList) addFile(entryName, sourcePath string, mode fs.FileMode) {
	content, err := os.ReadFile(sourcePath)
	l.entries = append(l.entries, archiveEntry{name: entryName, content: content, mode: mode})
	l.err = errors.Join(l.err, err)
}

// addLicenses adds the license files in directory, as the terms of a linked module require. It records an error if
// there are none.
func (l *entryList) addLicenses(module, directory string) {
	files, err := os.ReadDir(directory)
	initialCount := len(l.entries)
	for _, file := range files {
		if licenseFilePattern.MatchString(file.Name()) && !file.IsDir() {
			entryName := path.Join("licences", module, file.Name()) //nolint:misspell // The name in published archives.
			l.addFile(entryName, filepath.Join(directory, file.Name()), 0o644)
		}
	}
	if len(l.entries) == initialCount {
		l.err = errors.Join(l.err, err, fmt.Errorf("module %s has no license file in %s", module, directory))
	}
}
