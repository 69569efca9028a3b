package tui

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/traceback"
	"github.com/ppotui/ppotui/tui/internal/screen"
)

func TestAPictureBecomesALineDrawing(t *testing.T) {
	// At 80×24 it takes a dot for each pixel: a purple lander in a black sky, over white ground.
	picture := image.NewRGBA(image.Rect(0, 0, 100, 68))
	draw.Draw(picture, picture.Rect, image.Black, image.Point{}, draw.Src)
	draw.Draw(picture, image.Rect(0, 48, 100, 68), image.White, image.Point{}, draw.Src)
	purple := image.NewUniform(color.RGBA{128, 102, 230, 255})
	draw.Draw(picture, image.Rect(40, 8, 48, 16), purple, image.Point{}, draw.Src)
	for ascii, want := range map[bool][2]string{false: {"⣿", "⠉"}, true: {"#", "."}} {
		d := newDriver(t, Options{Terminal: Terminal{ASCII: ascii}}).keys("3")
		d.events(&protocol.Frame{Picture: picture})
		d.shows(" "+strings.Repeat(want[0], 4)+" ", " "+strings.Repeat(want[1], 50)+" ")
		frame := d.draw()
		if strings.Count(frame, want[0]) != 8 || !strings.Contains(frame, sequenceOf(screen.Purple)+want[0]) {
			t.Errorf("the lander is not purple, or more than it is solid:\n%s", frame)
		}
	}
}

func TestATracebackStaysLegible(t *testing.T) {
	const cause = "ZeroDivisionError: division by zero"
	calls := strings.Repeat("  File \"mine.py\", line 7, in step\n    return 1 / 0\n", 30)
	text := traceback.Text(traceback.Attach(errors.New("step failed"), calls+cause))
	d := newDriver(t, Options{})
	d.events(protocol.Warning(640, text))
	d.shows(" ! step failed\n", "!mine.py")
	d.keys("5").shows("640  ! step failed   ", "│   … ")
	d.shows(`│     File "mine.py", line 7, in step  `, "│       return 1 / 0  ", "│   "+cause)
	d.keys("3").events(&protocol.Frame{Problem: text})
	d.shows("│ step failed   ", "│     return 1 / 0  ", "│ "+cause)
}

func TestThePickerShowsEveryChoiceAt80By24(t *testing.T) {
	p := &picker{}
	for i := range 20 {
		id := fmt.Sprintf("InvertedDoublePendulum-v%d", i)
		p.choices = append(p.choices, Choice{id, "348 observations, 17 continuous actions"})
	}
	p.resize(80, 24)
	frame := ansi.Strip(p.View().Content)
	if strings.Count(frame, "  348 observations, 17 continuous actions ") != 20 {
		t.Errorf("got\n%s", frame)
	}
	p.resize(80, 18)
	p.Update(tea.KeyPressMsg{Code: tea.KeyEnd})
	frame = ansi.Strip(p.View().Content)
	if !strings.Contains(frame, "▸ InvertedDoublePendulum-v19") || !strings.Contains(frame, "20 of 20") {
		t.Errorf("got\n%s", frame)
	}
}
