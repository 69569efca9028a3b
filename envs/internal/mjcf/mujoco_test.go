package mjcf_test

import (
	"encoding/json"
	"flag"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/ppotui/ppotui/envs/internal/mjcf"
	"github.com/ppotui/ppotui/envs/internal/physics"
	"github.com/ppotui/ppotui/envs/internal/physics/sim"
)

var recordings = flag.String("recordings", "testdata", "a directory that e2e/record_mjcf.py has filled")

// recording is what real MuJoCo made of a file.
type recording struct {
	File       string
	Simplified bool
	TimeSteps  int `json:"time_steps"`
	Constants  map[string][]float64
	Steps      []recordedStep
}

type recordedStep struct {
	Qpos, Qvel []float64
	Ctrl       []float32
	NextQpos   []float64 `json:"next_qpos"`
	NextQvel   []float64 `json:"next_qvel"`
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readRecordings(t testing.TB) (all []*recording) {
	paths, err := filepath.Glob(filepath.Join(*recordings, "*.json"))
	if len(paths) == 0 {
		t.Fatalf("%s has no recordings: %v", *recordings, err)
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		must(t, err)
		r := new(recording)
		must(t, json.Unmarshal(data, r))
		all = append(all, r)
	}
	return all
}

func (r *recording) load(t testing.TB) *mjcf.File {
	fidelity := mjcf.Exact
	if r.Simplified {
		fidelity = mjcf.Simplified
	}
	file, err := mjcf.Load(filepath.Join(*recordings, r.File), fidelity)
	must(t, err)
	return file
}

func newSim(t testing.TB, model *physics.Model, timeSteps int) *sim.Sim {
	design := &sim.Design{Model: model, Steps: timeSteps}
	for i := range design.Scales {
		design.Scales[i] = [2]float64{1, 1}
	}
	s, err := sim.New(design)
	must(t, err)
	return s
}

func (step *recordedStep) queue(s *sim.Sim) {
	copy(s.Qpos, step.Qpos)
	copy(s.Qvel, step.Qvel)
	s.Queue(step.Ctrl)
}

// worstError returns the largest error as a share of scale + |want|. It is NaN if one is.
func worstError(got, want []float64, scale float64) (worst float64) {
	if len(got) != len(want) {
		return math.Inf(1)
	}
	for i := range want {
		worst = max(worst, math.Abs(got[i]-want[i])/(scale+math.Abs(want[i])))
	}
	return worst
}

// constantsOf returns what e2e/record_mjcf.py takes from MuJoCo's compiled model.
func constantsOf(file *mjcf.File) map[string][]float64 {
	tree := file.Model.Tree()
	all := map[string][]float64{"reference pose": tree.Rest}
	add := func(name string, values ...float64) { all[name] = append(all[name], values...) }
	addVec := func(name string, v physics.Vec) { add(name, v.X, v.Y, v.Z) }
	for _, body := range tree.Bodies {
		inertial := body.OwnInertial()
		add("mass", inertial.Mass)
		addVec("first moment", inertial.Center.Scale(inertial.Mass))
		addVec("position", body.Pos)
		for _, v := range inertial.Rot.Inverse().Axes() {
			moments := inertial.Moments
			addVec("inertia", inertial.Rot.Rotate(physics.Vec{X: moments.X * v.X, Y: moments.Y * v.Y, Z: moments.Z * v.Z}))
		}
	}
	for _, key := range file.Keyframes {
		if key.Name != "" {
			add("keyframes", key.Qpos...)
		}
	}
	for _, bounds := range file.ControlRanges {
		add("control ranges", bounds[:]...)
	}
	for _, site := range file.Sites {
		addVec("sites", site.Pos)
	}
	return all
}

func TestAgreesWithMuJoCo(t *testing.T) {
	for _, r := range readRecordings(t) {
		t.Run(filepath.Base(r.File), func(t *testing.T) {
			file := r.load(t)
			got := constantsOf(file)
			for name, want := range r.Constants {
				// MuJoCo finds principal axes by iterating, to about this precision.
				if worst := worstError(got[name], want, 0.1); !(worst <= 1e-5) {
					t.Errorf("%s is off by %.1e: got %.7g, want %.7g", name, worst, got[name], want)
				}
			}
			r.expectSameSteps(t, file.Model)
		})
	}
}

func (r *recording) expectSameSteps(t *testing.T, model *physics.Model) {
	const tolerance, requiredShare = 1e-4, 0.999
	s := newSim(t, model, r.TimeSteps)
	agreeing, worst := 0, 0.0
	for _, step := range r.Steps {
		step.queue(s)
		s.Step(nil)
		off := max(worstError(s.Qpos, step.NextQpos, 1), worstError(s.Qvel, step.NextQvel, 1))
		worst = max(worst, off)
		if off <= tolerance {
			agreeing++
		}
	}
	share := float64(agreeing) / float64(len(r.Steps))
	t.Logf("%d of %d steps (%.2f%%) are within %g; the worst is off by %.1e",
		agreeing, len(r.Steps), 100*share, tolerance, worst)
	if !(share >= requiredShare) {
		t.Fail()
	}
}

// BenchmarkSteps takes the recorded steps in a batch, whose robots are in different episodes.
func BenchmarkSteps(b *testing.B) {
	const robots = 8
	for _, r := range readRecordings(b) {
		b.Run(filepath.Base(r.File), func(b *testing.B) {
			model := r.load(b).Model
			batch := []*sim.Sim{newSim(b, model, r.TimeSteps)}
			for len(batch) < robots {
				s := newSim(b, model, r.TimeSteps)
				s.Join(batch[0])
				batch = append(batch, s)
			}
			rounds := len(r.Steps) / robots
			play := func() {
				for round := range rounds {
					for i, s := range batch {
						r.Steps[i*rounds+round].queue(s)
					}
					for _, s := range batch {
						s.Step(nil)
					}
				}
			}
			play() // It compiles the programs.
			for b.Loop() {
				play()
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*rounds*robots), "ns/step")
		})
	}
}
