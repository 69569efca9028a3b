package format

import (
	"os"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
)

func runsTable(path, state string) *Table {
	table := &Table{Columns: []Column{
		{Title: "RUN", Overflow: Elide, Priority: 1},
		{Title: "ENV"},
		{Title: "STATE", Overflow: Wrap, Priority: 2},
		{Title: "RETURN", AlignRight: true, Priority: 3},
	}}
	table.Add(path, "Ant-v5", state, "2,871")
	table.Add("日本\x1b[2J", "Ant-v5", "done", "7")
	return table
}

func TestATableGivesUpWhatMattersLeast(t *testing.T) {
	const whole = `
RUN                      ENV     STATE                 RETURN
runs/a-long-name/seed-1  Ant-v5  live on node, paused   2,871
日本 [2J                 Ant-v5  done                       7
`
	for width, want := range map[int]string{
		0:  whole,
		61: whole,
		60: `
RUN                      STATE                 RETURN
runs/a-long-name/seed-1  live on node, paused   2,871
日本 [2J                 done                       7
(no room for ENV)
`,
		36: `
RUN           STATE          RETURN
run...seed-1  live on node,   2,871
              paused
日本 [2J      done                7
(no room for ENV)
`,
	} {
		got := runsTable("runs/a-long-name/seed-1", "live on node, paused").Render(width)
		if "\n"+got != want {
			t.Errorf("at width %d got\n%swant%s", width, got, want)
		}
	}
}

func TestAColumnIsNotShortenedPastItsMinWidth(t *testing.T) {
	table := runsTable("runs/a-long-name/seed-1", "done")
	table.Columns[0].MinWidth = 20
	want := `RUN                     STATE
runs/a...g-name/seed-1  done
日本 [2J                done
(no room for ENV, RETURN)
`
	if got := table.Render(29); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestATableInAFileIsNeverCut(t *testing.T) {
	t.Setenv("COLUMNS", "20")
	file, err := os.Create(t.TempDir() + "/table")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	path := strings.Repeat("a  long-path/", 100)
	if err := runsTable(path, "done").Print(file); err != nil {
		t.Fatal(err)
	}
	if got, _ := os.ReadFile(file.Name()); !strings.Contains(string(got), path+"  Ant-v5") {
		t.Errorf("got\n%s", got)
	}
}

func FuzzATableFitsAnyWidth(f *testing.F) {
	for width := range uint8(80) {
		f.Add("runs/a-long-name/seed-1", "live on a-long-host's-name, paused", width)
		f.Add(strings.Repeat("日本語👍🏽", 9), strings.Repeat("é-日\n\t", 9), width)
	}
	f.Fuzz(func(t *testing.T, path, state string, columns uint8) {
		width := max(int(columns), 2) // A wide character needs two.
		for line := range strings.SplitSeq(runsTable(path, state).Render(width), "\n") {
			if ansi.StringWidth(line) > width || Printable(line) != line {
				t.Fatalf("at width %d there is the line %q", width, line)
			}
		}
	})
}

func BenchmarkATableOfAThousandRows(b *testing.B) {
	table := runsTable("runs/a", "done")
	for range 1000 {
		table.Add("runs/a-long-name/seed-1", "Ant-v5", "done", "2,871")
	}
	for b.Loop() {
		table.Render(0)
	}
}
