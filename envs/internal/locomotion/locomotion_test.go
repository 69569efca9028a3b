package locomotion

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/internal/physics"
	"github.com/ppotui/ppotui/envs/internal/physics/sim"
)

const id = "Locomotion-v0"

func init() { envs.Register(id, New) }

// edited returns the argument for a copy of the own quadruped, in which each pattern is replaced.
func edited(t *testing.T, patternsAndReplacements ...string) string {
	t.Helper()
	text := string(ownQuadruped)
	for pair := range slices.Chunk(patternsAndReplacements, 2) {
		pattern := regexp.MustCompile("(?s)" + pair[0])
		if !pattern.MatchString(text) {
			t.Fatalf("the file has no %s", pair[0])
		}
		text = pattern.ReplaceAllString(text, pair[1])
	}
	path := filepath.Join(t.TempDir(), "robot.xml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return FileArg + "=" + path
}

// withMotors are the edits that turn the servos into torque motors.
var withMotors = []string{`<position kp[^>]*>`, `<motor gear="5" ctrlrange="-5 5"/>`, "<position ", "<motor "}

func tryTask(arguments ...string) (*task, error) {
	var args []envs.Arg
	for _, argument := range arguments {
		key, value, _ := strings.Cut(argument, "=")
		args = append(args, envs.Arg{Key: key, Value: value})
	}
	env, err := envs.Make(id, args...)
	if err != nil {
		return nil, err
	}
	return env.(*task), nil
}

// trial is a task in its first episode.
type trial struct {
	*task
	t       *testing.T
	actions []envs.Action
	out     []envs.Outcome
}

func newTrial(t *testing.T, arguments ...string) *trial {
	t.Helper()
	made, err := tryTask(arguments...)
	if err != nil {
		t.Fatal(err)
	}
	tr := &trial{made, t, made.Spec().NewActions(), made.Spec().NewOutcomes()}
	tr.restart(1)
	return tr
}

func (tr *trial) restart(seed int) {
	if err := tr.Reset(uint64(seed), tr.out); err != nil {
		tr.t.Fatal(err)
	}
}

func (tr *trial) play(steps int) {
	for range steps {
		if err := tr.Step(tr.actions, tr.out); err != nil {
			tr.t.Fatal(err)
		}
	}
}

func (tr *trial) stat(name string) float64 {
	return tr.out[0].Stats[slices.Index(tr.Spec().Stats, name)]
}

func (tr *trial) contract() (c contract) {
	if err := json.Unmarshal([]byte(tr.Metadata()["locomotion"]), &c); err != nil {
		tr.t.Fatal(err)
	}
	return c
}

func TestItFindsTheHomePoseAndTheFeet(t *testing.T) {
	const standing = 0.4*0.68222 + 0.022 // two bones at cos 0.82, and a foot
	const tail = `<body pos="-0.3 0 0"><joint/><geom size="0.01" fromto="0 0 0 0 0 -0.26"/></body>`
	const other = `<key name="tall" qpos="0 0 1 1 0 0 0 0 0.5 -1 0 0.5 -1 0 0.5 -1 0 0.5 -1"/>`
	for name, tt := range map[string]struct {
		edits        []string
		feet         int
		knee, height float64
		note         string
	}{
		"as it is":      {nil, 4, -1.64, standing, "11 kg, stands 0.29 m tall on 4 legs, and has 12 driven joints"},
		"home is last":  {[]string{"<keyframe>", "<keyframe>" + other}, 4, -1.64, standing, ""},
		"no home":       {[]string{"<keyframe>", "<keyframe>" + other, `"home"`, `"low"`}, 4, -1, 0.373, ""},
		"no keyframe":   {[]string{"<keyframe>.*</keyframe>", ""}, 4, -1.55, 0.308, "out of range at 4 joints"},
		"lying down":    {[]string{"0.82 -1.64", "1.5 -3"}, 4, -1.55, 0.308, `cannot stand in the keyframe "home"`},
		"no floor":      {[]string{`<geom name="floor"[^>]*>`, ""}, 4, -1.64, standing, "no floor"},
		"raised floor":  {[]string{`type="plane"`, `type="plane" pos="0 0 2"`}, 4, -1.64, standing, ""},
		"odd timestep":  {[]string{"0.004", "0.003"}, 4, -1.64, standing, "0.00286 s and not 0.003"},
		"motors":        {withMotors, 4, -1.64, standing, "with kp 20 and kd 0.49 to 0.79"},
		"only controls": {[]string{`qpos="[^"]*"`, ""}, 4, -1.55, 0.308, "cannot stand in the keyframe"},
		"low origin": {
			[]string{"<freejoint/>(.*)</worldbody>", `<freejoint/><body pos="0 0 0.29">$1</body></worldbody>`},
			4, -1.64, 0.265, "",
		},
		"passive tail": {
			[]string{`</body>\s*</worldbody>`, tail + "$0"},
			4, -1.64, standing, "",
		},
		"toes": {
			[]string{`class="foot"/>`, `class="foot"/><body pos="0 0 -0.2"><joint axis="0 0 1" range="-1 1"/>` +
				`<geom class="foot" pos="0 0 0"/></body>`, "0.82 -1.64", "0.82 -1.64 0"},
			4, -1.64, standing, "on 4 legs",
		},
	} {
		tr := newTrial(t, edited(t, tt.edits...), "randomize=false")
		knee, notes := tr.contract().Home[2], strings.Join(tr.Notes(), "; ")
		if len(tr.feet) != tt.feet || math.Abs(knee-tt.knee) > 1e-9 || math.Abs(tr.height-tt.height) > 1e-3 {
			t.Errorf("%s: %d feet, a knee at %v and a height of %v", name, len(tr.feet), knee, tr.height)
		}
		if !strings.Contains(notes, tt.note) {
			t.Errorf("%s: the notes are: %s", name, notes)
		}
		tr.play(100)
		if tr.out[0].Terminated || slices.Min(tr.footTimes) < 1 {
			t.Errorf("%s: it does not stand still; its feet's times are %v", name, tr.footTimes)
		}
	}
}

func TestOnlyARobotWithTwoLegsIsABiped(t *testing.T) {
	biped := newTrial(t, edited(t,
		`<body name="back_left_hip".*</body>(\s*</body>)`, "$1", `<position joint="back[^>]*>`, "",
		"<keyframe>.*</keyframe>", "",
	))
	if got, own := biped.Spec().Variant, newTrial(t).Spec().Variant; got != Biped || own != "" {
		t.Errorf("the variants are %q and %q", got, own)
	}
}

func TestWhatCannotWalkIsRefused(t *testing.T) {
	for want, arguments := range map[string][]string{
		"does not stand on legs":   {edited(t, "<keyframe>.*</keyframe>", "", `size="0.2 0.07 0.05"`, `size="0.2 0.07 0.9"`)},
		"no position servo":        {edited(t, "<position joint", "<velocity joint", "<position kp[^>]*>", "")},
		"gravity must point down":  {edited(t, "<option ", `<option gravity="0 0 0" `)},
		"are for torque motors":    {"kp=50"},
		"which 5 values cannot":    {edited(t, withMotors...), "kd=1,2,3,4,5"},
		"not a number above 0":     {edited(t, withMotors...), "kp=20,0"},
		"not between 0 and 0.02":   {"action_delay=0,0.1"},
		"free joint":               {edited(t, "<freejoint/>", "", "<keyframe>.*</keyframe>", "")},
		"did you mean reward_slip": {"reward_slips=1"},
	} {
		if _, err := tryTask(arguments...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestGainsThatTheTimestepCannotBearAreAnError(t *testing.T) {
	tr := newTrial(t, edited(t, "implicitfast", "Euler", `kv="0.6" forcerange="-25 25"`, `kv="100"`))
	var err error
	for step := 0; step < 10 && err == nil; step++ {
		err = tr.Step(tr.actions, tr.out)
	}
	if err == nil || !strings.Contains(err.Error(), "shorter timestep") {
		t.Errorf("got %v", err)
	}
}

func TestAnActionMovesItsJointToItsTarget(t *testing.T) {
	inTheAir := []string{"<option ", `<option gravity="0 0 -1e-6" `, `frictionloss="0.1"`, ""}
	swapped := []string{`(<\w+ joint="front_left_hip"/>)(.*)(</actuator>)`, "$2$1$3"}
	for name, edits := range map[string][]string{
		"servos":         nil,
		"geared servos":  {`inheritrange="1"`, `gear="2"`},
		"motors":         withMotors,
		"reversed motor": slices.Concat(withMotors, []string{`gear="5"`, `gear="-5"`}),
		"out of order":   swapped,
		"motors first":   {"<actuator>", `<actuator><motor joint="front_left_thigh"/><velocity joint="back_left_hip"/>`},
	} {
		tr := newTrial(t, edited(t, slices.Concat(inTheAir, edits)...), "randomize=false", "action_scale=0.3")
		tr.sim.Qpos[2] += 5
		for i := range tr.actions[0].Continuous {
			tr.actions[0].Continuous[i] = float32(i-6) / 8
		}
		tr.play(100)
		c := tr.contract()
		for i, joint := range c.Joints {
			j := tr.tree.Joints[slices.IndexFunc(tr.tree.Joints, func(j physics.TreeJoint) bool { return j.Name == joint })]
			offset := 0.3 * float64(i-6) / 8
			got, observed := tr.sim.Qpos[j.Position]-c.Home[i], tr.out[0].Obs[12+i]
			if math.Abs(got-offset) > 1e-3 || observed != got {
				t.Errorf("%s: %s is %v from home, and observed at %v, want %v", name, joint, got, observed, offset)
			}
		}
	}
}

func TestGainsRepeatOverTheJoints(t *testing.T) {
	c := newTrial(t, edited(t, withMotors...), "kp=20,25,40", "kd=1").contract()
	if !slices.Equal(c.KP, slices.Repeat([]float64{20, 25, 40}, 4)) || slices.Max(c.KD) != 1 || slices.Min(c.KD) != 1 {
		t.Errorf("got %v and %v", c.KP, c.KD)
	}
}

func TestAContractOutlivesAnEditOfItsRobot(t *testing.T) {
	trained := newTrial(t, edited(t, withMotors...)).Metadata()[ContractKey]
	changed := edited(t, slices.Concat(withMotors, []string{
		`mass="5"`, `mass="12"`, "0.82 -1.64", "0.6 -1.2", `(<motor joint="front_left_hip"/>)(.*)(</actuator>)`, "$2$1$3",
	})...)
	if afresh := newTrial(t, changed).Metadata()[ContractKey]; afresh == trained {
		t.Fatal("the edit changes nothing")
	}
	if kept := newTrial(t, changed, ContractKey+"="+trained).Metadata()[ContractKey]; kept != trained {
		t.Errorf("got  %s\nwant %s", kept, trained)
	}

	renamed := newTrial(t, edited(t, "_knee", "_elbow"), ContractKey+"="+trained)
	if notes := strings.Join(renamed.Notes(), "; "); !strings.Contains(notes, "joints of other names") {
		t.Errorf("the notes are: %s", notes)
	}
}

func TestTheObservationIsInTheTrunksFrame(t *testing.T) {
	tr := newTrial(t, "randomize=false")
	tr.Drive([]float64{0.1, 0.2, 0.3})
	// It faces along y, and lies on its right side.
	copy(tr.sim.Qpos[3:], []float64{0.5, 0.5, 0.5, 0.5})
	copy(tr.sim.Qvel, []float64{1, 2, 3, 4, 5, 6})
	tr.motion = tr.measureMotion()
	tr.observe(tr.out[0].Obs)
	want := []float64{2, 3, 1, 4, 5, 6, 0, -1, 0, 0.1, 0.2, 0.3}
	if got := tr.out[0].Obs[:12]; !floats.EqualApprox(got, want, 1e-12) || !tr.hasFallen() {
		t.Errorf("got %v, want %v and a fall", got, want)
	}

	blind := newTrial(t, "observe_linear_velocity=false")
	sizes := []int{tr.Spec().Observation.ActorSize(), blind.Spec().Observation.ActorSize()}
	if !slices.Equal(sizes, []int{48, 45}) || blind.contract().Observation[0].Name != "angular_velocity" {
		t.Errorf("the actors see %v values", sizes)
	}
}

func TestTheRewardIsItsTermsSum(t *testing.T) {
	tr := newTrial(t, "randomize=false", "reward_alive=7")
	tr.Drive([]float64{0, 0, 0})
	tr.play(50)
	before := slices.Clone(tr.out[0].Stats[3:])
	tr.play(1)
	step := floats.SubTo(before, tr.out[0].Stats[3:], before)
	got := tr.out[0].Reward
	if math.Abs(got-floats.Sum(step)) > 1e-12 || math.Abs(tr.stat("reward_alive")-51*0.02*7) > 1e-9 {
		t.Errorf("the reward is %v, of the terms %v", got, step)
	}

	tr.SetRewardWeight(slices.IndexFunc(terms, func(term term) bool { return term.name == "alive" }), -100)
	tr.play(1)
	if got := tr.out[0].Reward; got != 0 {
		t.Errorf("the reward is %v, and must not be negative", got)
	}
}

func TestStandingPaysOnlyWhenItIsAskedFor(t *testing.T) {
	still, told := newTrial(t, "randomize=false"), newTrial(t, "randomize=false")
	still.Drive([]float64{0, 0, 0})
	told.Drive([]float64{0.8, 0, 0.5})
	still.play(200)
	told.play(200)
	for _, name := range []string{"reward_velocity", "reward_turn", "reward_rhythm", "reward_support"} {
		if still.stat(name) < told.stat(name)+2 {
			t.Errorf("%s is %v when it should stand, and %v when it should not", name, still.stat(name), told.stat(name))
		}
	}
	if math.Abs(told.stat("tracking_error")-0.8) > 0.02 || math.Abs(told.stat("turn_error")-0.5) > 0.02 {
		t.Errorf("the errors are %v", told.out[0].Stats[:2])
	}
}

func TestEachEpisodeDrawsItsRobotFromTheRanges(t *testing.T) {
	tr := newTrial(t, "gain_scale=0.5,0.7")
	for name, tt := range map[string]struct {
		value     func() float64
		low, high float64
	}{
		"friction":       {func() float64 { return tr.sim.Scales[sim.FrictionScale] }, 0.65, 1.35},
		"gain":           {func() float64 { return tr.sim.Scales[sim.GainScale] }, 0.5, 0.7},
		"a link's mass":  {func() float64 { return tr.sim.LinkScales[5] }, 0.85, 1.15},
		"steps of delay": {func() float64 { return tr.sim.Delay[0] }, 0, 2},
		"forward":        {func() float64 { return tr.command.forward }, -1, 1},
		"noise":          {func() float64 { return tr.out[0].Obs[24] }, -1.5, 1.5},
	} {
		var values []float64
		for seed := range 1000 {
			tr.restart(seed)
			values = append(values, tt.value())
		}
		ends, slack := []float64{slices.Min(values), slices.Max(values)}, (tt.high-tt.low)/50
		if math.Abs(ends[0]-tt.low) > slack || math.Abs(ends[1]-tt.high) > slack || stat.StdDev(values, nil) < 5*slack {
			t.Errorf("%s spans %v, want %v to %v", name, ends, tt.low, tt.high)
		}
	}
}

func TestADriverHoldsTheCommandAndStopsThePushes(t *testing.T) {
	tr := newTrial(t, "randomize=false", "push_speed=1", "push_interval=0.5", "command_interval=0.2")
	watch := func() (fastest float64, commands map[command]bool) {
		commands = map[command]bool{}
		for range 100 {
			tr.play(1)
			fastest = max(fastest, math.Hypot(tr.sim.Qvel[0], tr.sim.Qvel[1]))
			commands[tr.command] = true
		}
		return fastest, commands
	}
	tr.Drive([]float64{0.3, 0, 0})
	tr.restart(2)
	tr.play(50)
	if fastest, commands := watch(); fastest > 0.05 || len(commands) != 1 || tr.Commands()[0].Asked != 0.3 {
		t.Errorf("driven, it reached %v m/s under the commands %v", fastest, commands)
	}
	tr.Drive(nil)
	if fastest, commands := watch(); fastest < 0.2 || len(commands) < 3 {
		t.Errorf("left alone, it reached %v m/s under the commands %v", fastest, commands)
	}
}
