package report

import (
	"fmt"
	"regexp"
	"strings"
)

var (
	// markup is what Markdown reads in the middle of a line, and GitHub's formulas, mentions and bare links.
	markup   = regexp.MustCompile("[\\\\`*_\\[\\]|~$@#]|://")
	entities = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "www.", `www\.`)
)

func escapeMarkdown(text string) string {
	return entities.Replace(markup.ReplaceAllString(text, `\$0`))
}

// markdown returns the tables, and then the notes. It has no headings, so that it fits into any page.
func (r *Report) markdown() []byte {
	var blocks []string
	for _, t := range r.tables() {
		rule := strings.Repeat("|---", t.nameColumns) + strings.Repeat("|--:", len(t.titles)-t.nameColumns) + "|\n"
		block := escapeMarkdown(t.caption) + "\n\n" + t.markdownRow(t.titles) + rule
		for _, row := range t.rows {
			block += t.markdownRow(row)
		}
		blocks = append(blocks, block)
	}
	var list strings.Builder
	for _, note := range r.Notes() {
		fmt.Fprintf(&list, "- %s\n", escapeMarkdown(note))
	}
	return []byte(joinWords("\n", append(blocks, list.String())...))
}

func (t table) markdownRow(cells []string) string {
	var b strings.Builder
	for i, cell := range cells {
		if i < t.nameColumns {
			cell = escapeMarkdown(cell)
		}
		fmt.Fprintf(&b, "| %s ", cell)
	}
	return b.String() + "|\n"
}
