//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"testing"
)

// footage is what a video should hold.
type footage struct {
	width, height int
	// A frame lasts for stride steps.
	stride      int
	stepSeconds float64
	// corner is the colour of the top left pixel.
	corner [3]float64
}

// video is what describe_video.py prints.
type video struct {
	Frames, Width, Height int
	Seconds               float64
	Corner                [3]float64
	// Moved counts the pixels that differ between the first frame and the last.
	Moved int
}

func describeVideo(t *testing.T, decoder, file string) video {
	t.Helper()
	return decode[video](t, python(t, "describe_video.py", decoder, file))[0]
}

// expect has eval write both kinds of video, and Pillow and ffmpeg decode them.
func (want footage) expect(t *testing.T, run string) {
	t.Helper()
	sameShade := func(a, b float64) bool { return math.Abs(a-b) <= 4 }
	for file, decoders := range map[string][]string{"a.gif": {"pillow", "ffmpeg"}, "a.mp4": {"ffmpeg"}} {
		printed := ppotui(t, "eval "+run+" --json --episodes 2 --video "+file)
		frames := 0
		for _, length := range decode[struct{ Lengths []int }](t, printed)[0].Lengths {
			frames += 1 + (length+want.stride-1)/want.stride
		}
		seconds := float64(frames*want.stride) * want.stepSeconds
		for _, decoder := range decoders {
			got := describeVideo(t, decoder, file)
			rightLength := got.Frames == frames && math.Abs(got.Seconds-seconds) <= 0.01
			rightSize := got.Width == want.width && got.Height == want.height
			rightColor := slices.EqualFunc(got.Corner[:], want.corner[:], sameShade)
			if !rightLength || !rightSize || !rightColor || got.Moved < 100 {
				t.Errorf("%s sees %+v in %s; want %d frames in %.3f s of %+v", decoder, got, file, frames, seconds, want)
			}
		}
	}
}

func TestVideosOfABuiltInEnvironment(t *testing.T) {
	sandbox(t)
	train(t, "--env Hopper-v5 --total-timesteps 2048 --time-limit 100 --run-dir run")
	footage{720, 480, 4, 0.008, [3]float64{22, 24, 29}}.expect(t, "run")
}

// videos waits until TensorBoard has videos at some steps and no others, and expects it to serve their files.
func (b board) videos(steps ...int64) {
	b.t.Helper()
	type image struct {
		Step  int64
		Query string
	}
	var images []image
	isAt := func(i image, step int64) bool { return i.Step == step }
	eventually(b.t, func() string {
		err := json.Unmarshal([]byte(b.get("images/images", "eval/video")), &images)
		if err != nil || !slices.EqualFunc(images, steps, isAt) {
			return fmt.Sprintf("the %s loader has the videos %v, want those of %v", b.loader, images, steps)
		}
		return ""
	})
	for _, i := range images {
		filmedAt := i.Step / 2048 * 2048 // A rollback's own video is logged a step late.
		file := readFile(b.t, fmt.Sprintf("runs/run/videos/step-%d.gif", filmedAt))
		if b.get("images/individualImage?"+i.Query+"&", "") != string(file) {
			b.t.Errorf("the %s loader's video of step %d is not the file's", b.loader, i.Step)
		}
	}
}

func TestTensorBoardPlaysTheVideosOfTheCurrentLine(t *testing.T) {
	sandbox(t)
	ppotui(t, "--env Hopper-v5 --total-timesteps 1M --save-interval 1 --eval-interval off "+
		"--capture-video --video-max-steps 100 --run-dir runs/run --detach --paused")
	both := boards(t)
	steer := func(actions []string, steps ...int64) {
		ctl(t, "runs/run", actions...)
		for _, b := range both {
			b.videos(steps...)
		}
	}
	steer([]string{"step", "eval", "step", "step", "eval", "step", "eval"}, 2048, 6144, 8192)
	steer([]string{"rollback 4096"}, 2048, 4097)
	steer([]string{"set learning-rate=0.01", "step", "eval"}, 2048, 4097, 6144)
	steer([]string{"rollback branch-1"}, 2048, 6144, 8192) // A line that is brought back is as it was.
}

func TestPicturesOfABridgedEnvironment(t *testing.T) {
	sandbox(t)
	train(t, "--env gym:LunarLander-v3 --num-envs 1 --num-steps 64 --total-timesteps 64 --num-eval-runs 1 "+
		"--time-limit 60 --capture-video --run-dir run")
	got := describeVideo(t, "pillow", "run/videos/step-64.gif")
	if got.Frames < 20 || got.Width != 480 || got.Height != 320 {
		t.Errorf("the run's video is %+v", got)
	}
	footage{600, 400, 2, 0.02, [3]float64{0, 0, 0}}.expect(t, "run")

	screen := newTerminal(t, 80, 24)
	screen.enter("NO_COLOR=1 ppotui attach run --ascii")
	screen.shows("finished")
	screen.press("3")
	screen.shows(`episode step [2-5]\d`, `(?s)[#|]{2}.*\n.*\.{10}`) // the lander, above the ground
}
