package docs

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark/v2/ast"
)

// anchorPunctuation matches the characters that GitHub removes from a heading to form its anchor.
var anchorPunctuation = regexp.MustCompile(`[^\p{L}\p{N} _-]`)

// listAnchors returns the anchors that GitHub generates for the headings of p.
func (p page) listAnchors() []string {
	var anchors []string
	occurrenceCounts := map[string]int{}
	for _, heading := range findNodes[*ast.Heading](p.document) {
		var title strings.Builder
		for _, node := range findNodes[ast.Node](heading) {
			switch node := node.(type) {
			case *ast.Text:
				title.WriteString(node.Value.Value(p.source))
			case *ast.CodeSpan:
				title.WriteString(node.Value.Value(p.source))
			}
		}
		words := anchorPunctuation.ReplaceAllString(strings.ToLower(title.String()), "")
		anchor := strings.ReplaceAll(words, " ", "-")
		earlierCount := occurrenceCounts[anchor]
		occurrenceCounts[anchor]++
		if earlierCount > 0 {
			anchor = fmt.Sprintf("%s-%d", anchor, earlierCount)
		}
		anchors = append(anchors, anchor)
	}
	return anchors
}

// listDestinations returns the destinations of the links and images in p.
func (p page) listDestinations() []string {
	var destinations []string
	for _, link := range findNodes[*ast.Link](p.document) {
		destinations = append(destinations, link.Destination.Value(p.source))
	}
	for _, image := range findNodes[*ast.Image](p.document) {
		destinations = append(destinations, image.Destination.Value(p.source))
	}
	return destinations
}

func TestListAnchorsFollowsGitHub(t *testing.T) {
	const source = "# Calls, routes and *caches*\n## `[client.NAME]`\n```sh\n# a comment\n```\n## 9k-vs-1k\n## 9k-vs-1k\n"
	path := filepath.Join(t.TempDir(), "page.md")
	require.NoError(t, os.WriteFile(path, []byte(source), 0o666))

	expected := []string{"calls-routes-and-caches", "clientname", "9k-vs-1k", "9k-vs-1k-1"}
	assert.Equal(t, expected, readPage(t, path).listAnchors())
}

func TestLinksResolveToFilesAndAnchors(t *testing.T) {
	anchorCount := 0
	for _, page := range readAllPages(t) {
		for _, destination := range page.listDestinations() {
			link, err := url.Parse(destination)
			require.NoError(t, err, page.path)
			if link.IsAbs() {
				continue
			}
			targetPath := page.path
			if link.Path != "" {
				targetPath = filepath.Join(filepath.Dir(page.path), link.Path)
			}
			if _, err := os.Stat(targetPath); err != nil {
				t.Errorf("%s links to %s: %v", page.path, destination, err)
				continue
			}
			if link.Fragment != "" {
				anchors := readPage(t, targetPath).listAnchors()
				assert.Contains(t, anchors, link.Fragment, "%s links to %s", page.path, destination)
				anchorCount++
			}
		}
	}
	assert.Positive(t, anchorCount)
}

func TestReadmeLinksToEveryPage(t *testing.T) {
	paths, err := filepath.Glob("*.md")
	require.NoError(t, err)
	destinations := readPage(t, readmePath).listDestinations()
	for _, path := range paths {
		assert.Contains(t, destinations, "docs/"+path)
	}
}
