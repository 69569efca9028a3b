package builtin

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/task"
)

const (
	planarJoints = `<joint type="slide" axis="1 0 0"/><joint type="slide" axis="0 0 1"/><joint axis="0 1 0"/>`
	twoMotors    = `<motor joint="a" ctrlrange="-1 2"/><motor joint="b" ctrlrange="0 3" ctrllimited="false"/>`
)

// twoLinks returns a model whose root has some joints, with two hinges below it and some more text in the world.
func twoLinks(rootJoints, world string) string {
	return `<mujoco><default><geom size="0.1"/></default><worldbody>
		<body name="root" pos="0 0 1.25">` + rootJoints + `<geom/>
			<body pos="0.3 0 0"><joint name="a" axis="0 1 0"/><geom/>
				<body name="fingertip" pos="0.3 0 0"><joint name="b" axis="0 1 0"/><geom/><site/></body>
			</body>
		</body>` + world + `</worldbody><actuator>` + twoMotors + `</actuator></mujoco>`
}

func writeModel(t *testing.T, name, text string) envs.Arg {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(text), 0o666))
	return envs.Arg{Key: "xml_file", Value: path}
}

// onTable returns a body that slides along x and y.
func onTable(name string) string {
	return `<body name="` + name + `"><joint type="slide" axis="1 0 0"/><joint type="slide" axis="0 1 0"/>` +
		`<geom contype="0" conaffinity="0"/></body>`
}

func TestObservationsAndActionsFollowTheFile(t *testing.T) {
	planar, free := twoLinks(planarJoints, ""), twoLinks("<freejoint/>", "")
	for _, c := range []struct {
		id, model    string
		observations int
	}{
		{"Hopper-v5", planar, 4 + 5},
		{"Walker2d-v5", planar, 4 + 5},
		{"HalfCheetah-v5", planar, 4 + 5},
		{"Swimmer-v5", planar, 3 + 5},
		{"InvertedPendulum-v5", planar, 5 + 5},
		{"InvertedDoublePendulum-v5", planar, 1 + 2*4 + 5 + 1},
		{"Ant-v5", twoLinks("<freejoint/>", "<body/>"), 7 + 8 + 4*6},
		{"Humanoid-v5", free, 7 + 8 + 3*(10+6+6) + 2},
		{"HumanoidStandup-v5", free, 7 + 8 + 3*(10+6+6) + 2},
		{"Reacher-v5", twoLinks("<joint/>", onTable("target")), 4 + 3 + 2 + 2},
		{"Pusher-v5", twoLinks(planarJoints, onTable("tips_arm")+onTable("object")+onTable("goal")), 23},
	} {
		p := newPlayer(t, c.id, writeModel(t, "robot.xml", c.model))
		p.play(20)
		p.env.(envs.Drawer).Draw(new(envs.Scene))
		action := p.spec.Action
		if p.spec.Observation.Size != c.observations ||
			!slices.Equal(action.Low, []float32{-1, 0}) || !slices.Equal(action.High, []float32{2, 3}) {
			t.Errorf("%s: got %+v", c.id, p.spec)
		}
		if task.Lookup(c.id).Files["xml_file"] != task.MJCF {
			t.Errorf("a run of %s would not hold its file", c.id)
		}
	}
}

func TestAFileThatDoesNotSuitItsTaskIsRefused(t *testing.T) {
	planar, free := twoLinks(planarJoints, ""), twoLinks("<freejoint/>", "")
	for _, c := range []struct{ id, model, want string }{
		{"Hopper-v5", free, `:2: <body name="root">: the task needs the model's joints to start with a slide`},
		{"Ant-v5", planar, "to start with a free joint"},
		{"Ant-v5", twoLinks("<freejoint/>", onTable("ball")), "no part of it; to train in real MuJoCo"},
		{"Humanoid-v5", twoLinks("<freejoint/>", "<body/>"), "no part of it"},
		{"InvertedPendulum-v5", free, "no free joint"},
		{"InvertedDoublePendulum-v5", strings.Replace(planar, "<site/>", "", 1), "first <site>"},
		{"Reacher-v5", planar, `a body called "target"`},
		{"Pusher-v5", planar, "11 or more hinges and slides"},
		{"Swimmer-v5", strings.Replace(planar, twoMotors, "", 1), "needs an actuator"},
		{"Swimmer-v5", strings.Replace(planar, ` ctrlrange="-1 2"`, "", 1), ":6: <motor>: it needs a ctrlrange"},
	} {
		_, err := envs.Make(c.id, writeModel(t, "robot.xml", c.model))
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.id, err, c.want)
		}
	}
}

func TestARefusalHasTheCommandThatTakesTheFile(t *testing.T) {
	file := writeModel(t, "my robot's.xml", twoLinks(planarJoints, `<geom name="step" type="box" size="1 1 1"/>`))
	_, err := envs.Make("Hopper-v5", file)
	command := "ppotui --env gym:Hopper-v5 --env-arg xml_file='" + filepath.Dir(file.Value) + `/my robot'\''s.xml'`
	if err == nil || !strings.Contains(err.Error(), `:6: <geom name="step">`) || !strings.HasSuffix(err.Error(), command) {
		t.Errorf("got %v, want it to end with %s", err, command)
	}
}

func TestGymnasiumsNameForTheStockRobotGivesWayToAFile(t *testing.T) {
	file := writeModel(t, "hopper.xml", twoLinks(planarJoints, ""))
	stock := newPlayer(t, "Hopper-v5 xml_file=hopper.xml").spec.Observation.Size
	t.Chdir(filepath.Dir(file.Value))
	own := newPlayer(t, "Hopper-v5 xml_file=hopper.xml").spec.Observation.Size
	if stock != 11 || own != 9 {
		t.Errorf("got %d and %d observations, want 11 and 9", stock, own)
	}
}

func TestASimulationThatCannotGoOnSaysWhy(t *testing.T) {
	planar := twoLinks(planarJoints, "")
	for _, c := range []struct{ model, want string }{
		{strings.Replace(planar, `name="a"`, `name="a" stiffness="1e9"`, 1), "a timestep that is too long"},
		{twoLinks(planarJoints+strings.Repeat(`<geom size="0.55"/>`, 31), ""), "more than 30 places at once"},
	} {
		p := newPlayer(t, "HalfCheetah-v5", writeModel(t, "robot.xml", c.model))
		var err error
		for step := 0; step < 10 && err == nil; step++ {
			err = p.env.Step(p.actions, p.out)
		}
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}
