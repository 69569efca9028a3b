package docs_test

import (
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	codeBlock   = regexp.MustCompile("(?ms)^```.*?^```")
	codeSpan    = regexp.MustCompile("`[^`]*`")
	link        = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ +(.+)$`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

func TestRelativeLinksResolve(t *testing.T) {
	pages, err := filepath.Glob("*.md")
	if err != nil || len(pages) == 0 {
		t.Fatalf("found no pages: %v", err)
	}
	pages = append(pages, "../README.md", "../CHANGELOG.md")
	for _, page := range pages {
		text := codeSpan.ReplaceAllString(readProse(t, page), "")
		for _, match := range link.FindAllStringSubmatch(text, -1) {
			checkLink(t, page, match[1])
		}
	}
}

// checkLink reports a relative link of the page whose file or heading does not exist.
func checkLink(t *testing.T, page, address string) {
	t.Helper()
	target, err := url.Parse(address)
	if err != nil {
		t.Errorf("%s: %v", page, err)
		return
	}
	if target.IsAbs() {
		return
	}
	file := page
	if target.Path != "" {
		file = filepath.Join(filepath.Dir(page), target.Path)
	}
	if _, err := os.Stat(file); err != nil {
		t.Errorf("%s links to %s: %v", page, address, err)
		return
	}
	if target.Fragment != "" && !slices.Contains(anchors(t, file), target.Fragment) {
		t.Errorf("%s links to %s, but %s has no such heading", page, address, file)
	}
}

// anchors returns the anchors that GitHub gives to a page's headings: in lower case,
// without punctuation, and with hyphens for spaces.
func anchors(t *testing.T, page string) []string {
	t.Helper()
	var names []string
	for _, match := range heading.FindAllStringSubmatch(readProse(t, page), -1) {
		words := punctuation.ReplaceAllString(strings.ToLower(match[1]), "")
		names = append(names, strings.ReplaceAll(words, " ", "-"))
	}
	return names
}

// readProse returns a page without its code blocks, where a comment could pass for a heading.
func readProse(t *testing.T, page string) string {
	t.Helper()
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	return codeBlock.ReplaceAllString(string(text), "")
}
