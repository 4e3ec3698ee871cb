// Package docs contains the manual. Its tests run the manual's examples, resolve its links, and verify that it
// documents every key, column and built-in policy. They also cover README.md and CHANGELOG.md.
package docs

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
)

// Paths relative to this package, in which the tests run.
const (
	repositoryRoot = ".."
	readmePath     = "../README.md"
	changelogPath  = "../CHANGELOG.md"
)

// page is a parsed Markdown file.
type page struct {
	path     string
	source   []byte
	document ast.Node
}

// codeBlock is a fenced code block.
type codeBlock struct {
	text      string
	firstLine int // the line number in the page at which text starts
	// excerptOf is the file that text is copied from, relative to the repository's root, or empty if there is none.
	// The page names it after the language, as in "```go examples/main.go".
	excerptOf string
}

// readText returns the contents of the file at path, with Windows line endings converted.
func readText(t *testing.T, path string) string {
	t.Helper()
	contents, err := os.ReadFile(path)
	require.NoError(t, err)
	return strings.ReplaceAll(string(contents), "\r\n", "\n")
}

// readPage parses the Markdown file at path.
func readPage(t *testing.T, path string) page {
	t.Helper()
	source := []byte(readText(t, path))
	return page{path: path, source: source, document: parser.New().Parse(source)}
}

// readAllPages returns the pages of the manual, the README and the changelog.
func readAllPages(t *testing.T) []page {
	t.Helper()
	paths, err := filepath.Glob("*.md")
	require.NoError(t, err)
	var pages []page
	for _, path := range append(paths, readmePath, changelogPath) {
		pages = append(pages, readPage(t, path))
	}
	return pages
}

// findNodes returns the descendants of parent that have type T, in document order.
func findNodes[T ast.Node](parent ast.Node) []T {
	var nodes []T
	for child := range parent.Children() {
		if node, ok := child.(T); ok {
			nodes = append(nodes, node)
		}
		nodes = slices.Concat(nodes, findNodes[T](child))
	}
	return nodes
}

// findCodeBlocks returns the fenced code blocks of p that are marked with language.
func (p page) findCodeBlocks(language string) []codeBlock {
	var blocks []codeBlock
	for _, node := range findNodes[*ast.CodeBlock](p.document) {
		blockLanguage, excerptOf, _ := strings.Cut(node.Info.Value(p.source), " ")
		if blockLanguage != language {
			continue
		}
		fenceLine := 1 + bytes.Count(p.source[:node.Pos()], []byte("\n"))
		block := codeBlock{text: node.Value.Str(p.source), firstLine: fenceLine + 1, excerptOf: excerptOf}
		blocks = append(blocks, block)
	}
	return blocks
}
