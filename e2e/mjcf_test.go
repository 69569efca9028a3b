//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// gymnasiumModels returns the directory of Gymnasium's installed MJCF files.
func gymnasiumModels(t *testing.T) string {
	t.Helper()
	const find = "import importlib.util as u; print(u.find_spec('gymnasium').submodule_search_locations[0])"
	return filepath.Join(strings.TrimSpace(output(t, "python", "-c", find)), "envs", "mujoco", "assets")
}

// editModel copies a file to the working directory, with each of some texts replaced by the next.
func editModel(t *testing.T, path string, edits ...string) string {
	t.Helper()
	text := string(readFile(t, path))
	for i := 0; i < len(edits); i += 2 {
		if !strings.Contains(text, edits[i]) {
			t.Fatalf("%s lacks %q", path, edits[i])
		}
		text = strings.ReplaceAll(text, edits[i], edits[i+1])
	}
	name := "edited_" + filepath.Base(path)
	must(t, os.WriteFile(name, []byte(text), 0o666))
	return name
}

func TestLoadedModelsHaveMuJoCosConstantsAndSteps(t *testing.T) {
	files, err := filepath.Glob(inCheckout("envs/internal/mjcf/testdata/*.xml"))
	must(t, err)
	models := gymnasiumModels(t)
	for name := range strings.FieldsSeq(`ant half_cheetah hopper humanoid humanoidstandup
		inverted_double_pendulum inverted_pendulum reacher swimmer walker2d_v5`) {
		files = append(files, filepath.Join(models, name+".xml"))
	}
	recordings := t.TempDir()
	python(t, "record_mjcf.py", append([]string{recordings}, files...)...)

	compare := exec.Command("go", "test", "-vet=off", "-run", "AgreesWithMuJoCo", ".", "-recordings", recordings)
	compare.Dir = inCheckout("envs/internal/mjcf")
	if got := resultOf(compare, ""); got.status != 0 {
		t.Error(got)
	}
}

func TestEditedModelsAgreeWithGymnasium(t *testing.T) {
	sandbox(t)
	models := gymnasiumModels(t)
	for _, c := range []struct {
		task, file string
		edits      []string
	}{
		{"Hopper-v5 --env-arg gain_scale=0.8", "hopper.xml", []string{
			`integrator="RK4"`, `integrator="implicitfast" iterations="1"`,
			`gear="200.0"`, `kp="300" dampratio="0.5" forcerange="-150 150"`, "<motor", "<position",
			`type="capsule"`, `type="box"`, `conaffinity="1" condim="1"`, `conaffinity="0" condim="1"`,
			` 0.19999999999999996"`, ` 0.1 0.2"`, ` 0.22500000000000003"`, ` 0.1 0.2"`,
			`size="0.04 0.25"`, `size="0.04 0.1 0.25"`, `size="0.06 0.195"`, `size="0.06 0.1 0.195"`,
		}},
		{"Ant-v5 --env-arg main_body=torso", "ant.xml", []string{
			`<body name="torso"`, `<body name="sign" pos="1 2 3"><geom size="0.1" contype="0"/></body><body name="torso"`,
			`size="0.25" type="sphere"`, `size="0.25 0.3" type="cylinder" condim="6"`,
			`type="hinge"`, `type="hinge" frictionloss="2"`,
		}},
		{"Humanoid-v5", "humanoid.xml", []string{
			`condim="1"`, `condim="3"`,
			`<body name="pelvis"`, `<body pos="0 0.1 0"><geom size="0.03"/></body><body name="pelvis"`,
		}},
		{"InvertedDoublePendulum-v5", "inverted_double_pendulum.xml", []string{
			`damping="0.05"`, `damping="0.05" frictionloss="0.3"`, `name="tip" pos="0 0 .6"`, `name="tip" pos="0.1 0 0.7"`,
		}},
		{"Reacher-v5", "reacher.xml", []string{`pos="0.11 0 0"`, `pos="0.15 0.02 0"`}},
		{"Pusher-v5", "pusher_v5.xml", []string{`density="300"`, `density="500"`}},
	} {
		file := editModel(t, filepath.Join(models, c.file), c.edits...)
		task := task{env: c.task + " --env-arg xml_file=" + file}
		if got := task.compareSteps(t, "", 500); got.Steps < 400 || got.Agreeing < got.Steps {
			t.Errorf("%s: %+v", c.task, got)
		}
	}
}

func TestARunHoldsItsRobotWithoutTheVisualMeshes(t *testing.T) {
	sandbox(t)
	must(t, os.MkdirAll("robot/meshes", 0o777))
	for name, text := range map[string]string{
		"scene.xml": `<mujoco><include file="cart.xml"/></mujoco>`,
		"cart.xml": `<mujoco><compiler meshdir="meshes"/><asset><mesh file="pole.obj"/><mesh file="absent.stl"/></asset>
			<default><geom contype="0" conaffinity="0"/></default><worldbody>
			<body><joint name="slide" type="slide" axis="1 0 0"/><geom size="0.1"/><geom type="mesh" mesh="absent" mass="0"/>
				<body><joint axis="0 1 0" stiffness="50"/><geom type="mesh" mesh="pole"/></body>
			</body></worldbody><actuator><motor joint="slide" ctrlrange="-1 1"/></actuator></mujoco>`,
		"meshes/pole.obj": "v -0.1 0.1 0\nv 0.1 0.1 0\nv 0 -0.1 0\nv 0 0 0.5\n",
	} {
		must(t, os.WriteFile(filepath.Join("robot", name), []byte(text), 0o666))
	}
	// On the stock robot, which has no spring, an untrained policy drops the pole in under 100 steps.
	train(t, "--env InvertedPendulum-v5 --env-arg xml_file=robot/scene.xml --time-limit 300 "+
		"--num-envs 1 --num-steps 64 --total-timesteps 64 --num-eval-runs 1 --run-dir run")
	must(t, os.RemoveAll("robot"))
	expectExit(t, "resume run --total-timesteps 128", 0)
	if got := meanReturn(t, "run"); got != 300 {
		t.Errorf("the pole stood for %v steps", got)
	}
}
