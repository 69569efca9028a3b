package report

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/internal/usage"
)

func TestNamesStayText(t *testing.T) {
	for _, test := range []struct{ name, markdown, latex, csv string }{
		{"a|b_c*", `a\|b\_c\*`, `a\textbar{}b\_c{*}`, "a|b_c*"},
		{"<b>&lt;", "&lt;b&gt;&amp;lt;", `\textless{}b\textgreater{}\&lt;`, "<b>&lt;"},
		{`\input{x} 5% $#`, `\\input{x} 5% \$\#`, `\textbackslash{}input\{x\} 5\% \$\#`, `\input{x} 5% $#`},
		{"[a](http://b)", `\[a\](http\://b)`, "{[}a{]}(http://b)", "[a](http://b)"},
		{"=1+1,--x", "=1+1,--x", "=1+1,-{}-{}x", `"'=1+1,--x"`},
		{"é γ 学", "é γ 学", `é \ensuremath{\gamma} {\unicodetext{学}{[U+5B66]}}`, "é γ 学"},
		{"a\n\x1b[2Jb\xff\uffff", `a  \[2Jb??`, "a  {[}2Jb??", "a  [2Jb??"},
	} {
		dir := t.TempDir()
		logCurve(t, dir, protocol.TagReturn, 1)
		r := newReport(t, Options{Sources: []string{test.name + "=" + dir}})
		for text, want := range map[string]string{
			string(r.markdown()):         "| " + test.markdown + " |",
			string(r.latex()):            "\n" + test.latex + " &",
			string(r.csvFiles()[0].data): "," + test.csv + ",",
		} {
			if !strings.Contains(text, want) {
				t.Errorf("%q is missing from\n%s", want, text)
			}
		}
	}
}

func FuzzLaTeXKeepsNoSpecials(f *testing.F) {
	f.Add(`\end{table} 100% a_b^^41 & $γ学γ$ ~#`)
	escaped := regexp.MustCompile(`\\[{}$&#%_]|\\(text[a-z]+|char34|ensuremath\{\\?[a-z]+|unicodetext)`)
	f.Fuzz(func(t *testing.T, name string) {
		if rest := escaped.ReplaceAllString(escapeLaTeX(clean(name)), ""); strings.ContainsAny(rest, "\\$&#%_^~\n") {
			t.Errorf("%q leaves %q", name, rest)
		}
	})
}

func TestFiguresGetSafeAndDistinctNames(t *testing.T) {
	taken := map[string]bool{}
	for _, test := range [][2]string{
		{"curves ../a b.c", "curves-a-b-c"},
		{"curves A/B/C", "curves-A-B-C-1"},
		{"curves 学", "curves-1"},
		{"curves 习", "curves-2"},
	} {
		if got := freeName(test[0], taken); got != test[1] {
			t.Errorf("%q became %q", test[0], got)
		}
	}
}

func TestOnlyAReportsOwnUnchangedFilesAreReplaced(t *testing.T) {
	dir := t.TempDir()
	path := func(name string) string { return filepath.Join(dir, name) }
	contents := func(names ...string) (all string) {
		for _, name := range names {
			data, _ := os.ReadFile(path(name))
			all += string(data) + ";"
		}
		return all
	}
	write := func(data string, names ...string) error {
		var files []file
		for _, name := range names {
			files = append(files, file{name, []byte(data)})
		}
		return replaceFiles(dir, files)
	}

	writeFile(t, path("mine"), []byte("user"))
	testenv.Must(t, write("1", "kept", "stale", "edited"))
	writeFile(t, path("edited"), []byte("user"))
	testenv.Must(t, os.Symlink("kept", path("link")))
	testenv.Must(t, os.Mkdir(path("folder"), 0o777))
	for _, name := range []string{"mine", "edited", "link", "folder"} {
		err := write("2", "kept", name)
		if !usage.Is(err) || !strings.Contains(err.Error(), "holds "+name+",") || contents("kept", "stale") != "1;1;" {
			t.Errorf("over %s: %v", name, err)
		}
	}
	testenv.Must(t, write("2", "kept"))
	if got := contents("kept", "stale", "edited", "mine"); got != "2;;user;user;" {
		t.Errorf("the files hold %s", got)
	}
}
