package report

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// latexPreamble lets the tables compile with no package, and look better with the usual ones.
const latexPreamble = `% Tables by ppotui report, for \input. They use booktabs and graphicx if those are loaded.
\providecommand{\toprule}{\hline}
\providecommand{\midrule}{\hline}
\providecommand{\bottomrule}{\hline}
% Shrinks a table that is wider than the text.
\providecommand{\fittable}[1]{\sbox0{#1}%
  \ifdim\wd0>\linewidth\ifdefined\resizebox\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi\usebox0}
% Characters that pdfLaTeX lacks: themselves in XeLaTeX and LuaLaTeX, and otherwise their code points.
\providecommand{\unicodetext}[2]{\ifdefined\Umathchar#1\else#2\fi}
`

const (
	// rowsPerFloat fit on a page.
	rowsPerFloat = 36
	// longestUnwrapped is in characters. A column with a longer name is a paragraph.
	longestUnwrapped = 40
)

// latex returns the tables as floats, and the notes as comments.
func (r *Report) latex() []byte {
	var b strings.Builder
	b.WriteString(latexPreamble)
	for _, t := range r.tables() {
		caption := escapeLaTeX(t.caption)
		for rows := range slices.Chunk(t.rows, rowsPerFloat) {
			fmt.Fprintf(&b, "\n\\begin{table}[htbp]\n\\centering\n\\caption{%s}\n\\smallskip\\small\n", caption)
			fmt.Fprintf(&b, "\\fittable{\\begin{tabular}{%s}\n\\toprule\n%s\\midrule\n", t.latexColumns(), t.latexRow(t.titles))
			for _, row := range rows {
				b.WriteString(t.latexRow(row))
			}
			b.WriteString("\\bottomrule\n\\end{tabular}}\n\\end{table}\n")
			caption = "The previous table, continued."
		}
	}
	for _, note := range r.Notes() {
		fmt.Fprintf(&b, "%% %s\n", escapeLaTeX(note))
	}
	return []byte(b.String())
}

func (t table) latexColumns() (spec string) {
	for i := range t.titles {
		isLong := func(row []string) bool { return len([]rune(row[i])) > longestUnwrapped }
		switch {
		case i >= t.nameColumns:
			spec += "r"
		case slices.ContainsFunc(t.rows, isLong):
			spec += "p{16em}"
		default:
			spec += "l"
		}
	}
	return spec
}

func (t table) latexRow(row []string) string {
	cells := make([]string, len(row))
	for i, cell := range row {
		if i < t.nameColumns {
			cells[i] = escapeLaTeX(cell)
		} else {
			cells[i] = strings.ReplaceAll(cell, "-", "$-$")
		}
	}
	return strings.Join(cells, " & ") + ` \\` + "\n"
}

// latexSymbols has ASCII's special characters, and those that the default fonts would show as others.
// A bracket or a star at the start of a row would be read as a part of the line break before it.
var latexSymbols = strings.NewReplacer(
	`\`, `\textbackslash{}`, `{`, `\{`, `}`, `\}`, `$`, `\$`, `&`, `\&`, `#`, `\#`, `%`, `\%`, `_`, `\_`,
	`^`, `\textasciicircum{}`, `~`, `\textasciitilde{}`, `<`, `\textless{}`, `>`, `\textgreater{}`, `|`, `\textbar{}`,
	`"`, `\texttt{\char34}`, "`", `\textasciigrave{}`, `[`, `{[}`, `]`, `{]}`, `*`, `{*}`,
	`---`, `-{}-{}-{}`, `--`, `-{}-{}`, `''`, `'{}'{}`, `,,`, `,{},{}`,
)

// greekLetters are the lower-case ones from α on, as mathematics has them.
var greekLetters = strings.Fields(`\alpha \beta \gamma \delta \varepsilon \zeta \eta \theta \iota \kappa \lambda ` +
	`\mu \nu \xi o \pi \rho \varsigma \sigma \tau \upsilon \varphi \chi \psi \omega`)

var (
	greekLetter = regexp.MustCompile(`[α-ω]`)
	// beyondLaTeX matches what pdfLaTeX cannot set as it comes: all but ASCII, Greek letters, and most accented ones.
	beyondLaTeX = regexp.MustCompile(`[^ -~α-ωÀ-ÏÑ-Ýß-ïñ-ýÿ-ăĆ-ďĒ-ėĚ-ĥĨ-ĭİıĹ-ľŁ-ňŌ-ťŨ-űŴ-ž°±µ–—‘’“”…]+`)
)

func escapeLaTeX(text string) string {
	text = beyondLaTeX.ReplaceAllStringFunc(latexSymbols.Replace(text), func(characters string) string {
		codePoints := ""
		for _, r := range characters {
			codePoints += fmt.Sprintf("[%U]", r)
		}
		return fmt.Sprintf(`{\unicodetext{%s}{%s}}`, characters, codePoints)
	})
	return greekLetter.ReplaceAllStringFunc(text, func(letter string) string {
		return `\ensuremath{` + greekLetters[[]rune(letter)[0]-'α'] + "}"
	})
}
