package mjcf_test

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ppotui/ppotui/envs/internal/mjcf"
	"github.com/ppotui/ppotui/envs/internal/physics"
)

// walker is a small robot. The tests put their own text in place of its comments.
const walker = `<mujoco>
  <!--top-->
  <worldbody>
    <!--world--><geom name="floor" type="plane" size="0 0 1"/>
    <body name="trunk" pos="0 0 0.5">
      <freejoint/>
      <geom name="trunk" size="0.1"/><!--trunk-->
      <body name="thigh">
        <joint name="hip" axis="0 1 0"/>
        <geom type="capsule" size="0.02" fromto="0 0 0 0 0 -0.2"/>
        <body name="shin" pos="0 0 -0.2">
          <joint name="knee" axis="0 1 0"/>
          <geom name="foot" size="0.03" pos="0 0 -0.2"/><!--shin-->
        </body>
      </body>
    </body><!--after-->
  </worldbody>
  <actuator><motor joint="hip" ctrlrange="-1 1"/><!--actuator--></actuator>
</mujoco>`

// edited returns the walker with each of some texts replaced by the next.
func edited(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(walker) }

// with returns the walker with some text at one of its comments.
func with(place, text string) string { return edited("<!--"+place+"-->", text) }

func parse(text string, fidelity mjcf.Fidelity) (*mjcf.File, error) {
	return mjcf.Parse("robot.xml", []byte(text), fidelity)
}

func mustParse(t *testing.T, text string, fidelity mjcf.Fidelity) *mjcf.File {
	t.Helper()
	file, err := parse(text, fidelity)
	must(t, err)
	return file
}

// writeFiles writes some names and contents, and returns the path of the first.
func writeFiles(t *testing.T, pairs ...string) string {
	t.Helper()
	dir := t.TempDir()
	for pair := range slices.Chunk(pairs, 2) {
		must(t, os.WriteFile(filepath.Join(dir, pair[0]), []byte(pair[1]), 0o666))
	}
	return filepath.Join(dir, pairs[0])
}

func expectFault(t *testing.T, err error, want string, unsupported bool) {
	t.Helper()
	var fault *mjcf.Error
	if !errors.As(err, &fault) || !strings.Contains(err.Error(), want) || fault.Unsupported != unsupported {
		t.Errorf("got %v, want an error with %q, and Unsupported %v", err, want, unsupported)
	}
}

func TestFaultsAreNamedWithTheirLines(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{"", "robot.xml:1: it is not XML"},
		{"\xff\xfe<\x00m\x00", "save it as UTF-8"},
		{`<robot name="r"/>`, "this is a URDF file"},
		{`<sdf/>`, "starts with <mujoco>"},
		{`<mujoco/>`, "no joint"},
		{with("shin", `<geom size="1">`), ":14: expected </geom>, for the element that starts on line 13"},
		{with("shin", `<geom size=“1”/>`), "straight quotes"},
		{with("shin", `<gemo/>`), ":13: <gemo>: unknown element in <body>; did you mean geom?"},
		{with("shin", `<geom size="1" frction="1"/>`), `unknown attribute "frction"; did you mean friction?`},
		{with("shin", `<geom size="1" size="2"/>`), "size twice"},
		{with("shin", `<geom size="0,1"/>`), `size has "0,1", which is not a number`},
		{with("shin", `<geom size="nan"/>`), "not a number"},
		{with("shin", `<geom size="1" pos="1 2"/>`), "pos needs 3 numbers, and has 2"},
		{with("shin", `<geom type="capsule" size="1"/>`), "2 positive numbers"},
		{with("shin", `<geom type="ball"/>`), "must be one of plane,"},
		{with("shin", `<geom size="1" condim="2"/>`), "condim must be"},
		{with("shin", `<geom size="1" quat="0 0 0 0"/>`), "quat cannot be zero"},
		{with("shin", `<geom size="1" quat="1 0 0 0" euler="0 0 0"/>`), "more than one orientation"},
		{with("shin", `<geom type="capsule" size="1" fromto="1 1 1 1 1 1"/>`), "fromto gives no direction"},
		{with("shin", `<geom size="1" class="toe"/>`), `no default class called "toe"`},
		{with("shin", `<geom name="trunk" size="1"/>`), `also that of <geom name="trunk"> at robot.xml:7`},
		{with("shin", `<joint limited="true"/>`), "range must go from low to high"},
		{with("shin", `<joint axis="0 2 0"/>`), "the mass matrix is singular"},
		{with("shin", `<freejoint/>`), "the only joint"},
		{with("shin", `<body><joint/></body>`), "needs mass and inertia"},
		{with("shin", `<inertial pos="0 0 0" mass="1" diaginertia="1 1 3"/>`), "balanceinertia"},
		{with("shin", `<inertial pos="0 0 0" mass="1" fullinertia="1 1 1 2 0 0"/>`), "positive definite"},
		{with("actuator", `<motor joint="ankle"/>`), `:18: <motor>: there is no joint called "ankle"`},
		{with("actuator", `<position joint="knee" inheritrange="1"/>`), "its joint has no range"},
		{with("top", `<compiler autolimits="false"/>`), "needs ctrllimited too"},
		{with("top", `<keyframe><key qpos="0 0 0 1 0 0 0 0 0 0"/></keyframe>`), "takes at most 9"},
		{with("top", `<contact><pair geom1="foot" geom2="toe"/></contact>`), `no geom called "toe"`},
		{with("top", `<include file="other.xml"/>`), "cannot include files"},
	} {
		_, err := parse(c.text, mjcf.Exact)
		expectFault(t, err, c.want, false)
	}
}

func TestWhatChangesTheMechanismIsAlwaysRefused(t *testing.T) {
	const tendon = `<tendon><fixed name="t" %s><joint joint="hip" coef="1"/></fixed></tendon>`
	spheres := func(n int) string { return strings.Repeat(`<geom size="0.01"/>`, n) }
	for _, c := range []struct{ text, want string }{
		{with("top", fmt.Sprintf(tendon, `stiffness="1"`)), `:2: <fixed name="t">: a tendon with`},
		{with("top", `<default><tendon range="0 1"/></default>`+fmt.Sprintf(tendon, "")), "a tendon with"},
		{with("top", `<equality><joint joint1="hip"/></equality>`), "<joint>: equality constraints"},
		{with("top", `<deformable><flex/></deformable>`), "soft bodies"},
		{with("top", `<option><flag override="enable"/></option>`), "overriding"},
		{with("top", `<default><muscle/></default>`), "<muscle>: it is not supported"},
		{with("shin", `<joint type="ball"/>`), "ball joints"},
		{with("shin", `<joint damping="1 2"/>`), "more than one coefficient"},
		{with("shin", `<body gravcomp="1"/>`), "gravcomp"},
		{with("shin", `<geom size="1" adhesion="1"/>`), "adhesion"},
		{with("shin", `<geom size="1" shellinertia="true"/>`), "shellinertia"},
		{with("shin", `<geom size="1e20"/>`), "must lie within"},
		{with("shin", `<plugin plugin="x"/>`), "plugins"},
		{with("shin", `<replicate count="2"/>`), "<replicate>"},
		{with("actuator", `<general joint="knee" dyntype="filter"/>`), "filtered actuators"},
		{with("actuator", `<position joint="knee" timeconst="0.1"/>`), "filtered actuators"},
		{with("actuator", `<general joint="knee" gaintype="affine" gainprm="1 1"/>`), "a gain that varies"},
		{with("actuator", `<motor joint="knee" delay="0.01"/>`), "delay"},
		{with("actuator", `<motor tendon="t"/>`), "an actuator on a tendon"},
		{with("actuator", `<damper joint="knee"/>`), "<damper>"},

		{with("shin", strings.Repeat(`<body><joint/><geom size="1"/></body>`, 57)), "at most 64 degrees of freedom"},
		{with("shin", strings.Repeat(`<body/>`, mjcf.MaxBodies)), "at most 1000 bodies"},
		{with("shin", spheres(mjcf.MaxGeoms)), "at most 4000 geoms"},
		{with("shin", spheres(254)), "at most 256 geoms may touch the floor"},
		{edited("<!--trunk-->", spheres(32), "<!--shin-->", spheres(32)), "at most 1024 pairs"},
		{with("actuator", strings.Repeat(`<motor joint="knee"/>`, mjcf.MaxActuators)), "at most 128 actuators"},
	} {
		for _, fidelity := range []mjcf.Fidelity{mjcf.Exact, mjcf.Simplified} {
			_, err := parse(c.text, fidelity)
			expectFault(t, err, c.want, true)
		}
	}
}

const cube = `<asset><mesh name="cube" scale="0.1 0.1 0.1"
	vertex="-1 -1 -1  1 -1 -1  -1 1 -1  1 1 -1  -1 -1 1  1 -1 1  -1 1 1  1 1 1  0 0 -1  0 0 0"/></asset>`

func TestWhatIsOnlyApproachedIsRefusedOrListed(t *testing.T) {
	const crossbar = `<geom type="capsule" size="0.02 0.1" zaxis="0 1 0"/>`
	for _, c := range []struct{ text, refusal, simplification string }{
		{with("top", `<option cone="elliptic"/>`), ":2: <option>", "cones between links are pyramids"},
		{
			with("top", `<option cone="elliptic"/><default><geom conaffinity="0"/></default>`+
				`<contact><pair geom1="foot" geom2="floor" solreffriction="0.05 1"/></contact>`),
			"solreffriction", "friction is as soft",
		},
		{with("top", `<option noslip_iterations="3"/>`), "noslip", "the noslip solver is off"},
		{with("top", `<option integrator="implicit"/>`), "implicit", "the integrator is implicitfast"},
		{with("top", `<option integrator="implicitfast" density="1"/>`), "a fluid", "drag is integrated explicitly"},
		{
			with("shin", `<geom type="box" size="1 1 1"/><geom type="cylinder" size="1 1"/>`),
			`:13: <geom>: the built-in physics does not reproduce a contact of this box with <geom name="trunk">`,
			"only capsules and spheres touch between links (2 cases)",
		},
		{with("shin", `<geom size="1" condim="4"/>`), "a condim above 3", "spinning or rolling"},
		{with("shin", `<geom size="1" solimp="0.9 0.95 0.001 0.5 2.5"/>`), "power in solimp", "rounded"},
		{
			edited("<!--trunk-->", crossbar, "<!--shin-->", crossbar),
			"capsules that stay parallel", "parallel capsules touch at one point",
		},
		{with("shin", `<joint range="0 1" margin="0.1"/>`), "half the range", "the nearer end"},
		{with("world", `<geom type="box" size="1 1 1"/>`), ":4: <geom>", "fixed scenery is left out"},
		{with("world", `<geom type="plane" size="0 0 1" zaxis="0.1 0 1"/>`), "scenery", "fixed scenery is left out"},
		{with("world", `<body mocap="true"><geom size="1"/></body>`), "scenery", "fixed scenery is left out"},
		{with("after", `<body><freejoint/><geom size="1"/></body>`), "first joint", "loose objects are left out"},
		{edited("<freejoint/>", `<joint type="free" frictionloss="1"/>`), "frictionloss", "no dry friction"},
		{
			with("top", `<contact><pair geom1="foot" geom2="floor" friction="0.5"/></contact>`),
			"differs by direction", "the same in every direction",
		},
		{
			edited("<!--top-->", cube, "<!--trunk-->", `<geom type="mesh" mesh="cube" contype="2" conaffinity="0"/>`,
				`type="plane"`, `type="plane" conaffinity="3"`),
			"the contacts of a mesh", "at most 32 corners",
		},
	} {
		_, err := parse(c.text, mjcf.Exact)
		expectFault(t, err, c.refusal, true)
		file := mustParse(t, c.text, mjcf.Simplified)
		if len(file.Simplified) != 1 || !strings.Contains(file.Simplified[0], c.simplification) {
			t.Errorf("got %q, want only %q", file.Simplified, c.simplification)
		}
		newSim(t, file.Model, 1).Step([]float32{0})
	}
}

func TestOnlyANearlyExactModelLetsACapsuleTouchACylinder(t *testing.T) {
	text := with("shin", `<geom type="cylinder" size="1 1"/>`)
	_, err := parse(text, mjcf.Exact)
	expectFault(t, err, "this cylinder", true)
	if got := len(mustParse(t, text, mjcf.NearlyExact).Model.Contacts); got != 6 {
		t.Errorf("got %d contacts, want 4 on the floor and 2 with the trunk", got)
	}
}

func TestWhatExertsNoForceChangesNothing(t *testing.T) {
	want := mustParse(t, walker, mjcf.Exact).Model
	for name, text := range map[string]string{
		"looks": edited("<!--top-->", `<visual><map fogend="5"/></visual><asset><texture file="absent.png"/></asset>`,
			"<!--shin-->", `<light/><camera/><site/>`, `name="foot"`, `name="foot" rgba="1 0 0 1"`),
		"an absent visual mesh": edited("<!--top-->", `<asset><mesh file="absent.stl"/></asset>`,
			"<!--shin-->", `<geom type="mesh" mesh="absent" contype="0" conaffinity="0" mass="0"/>`),
		"scenery that nothing touches": with("world", `<geom type="box" size="1 1 1" contype="0" conaffinity="0"/>`),
		"the solver's settings":        with("top", `<option solver="PGS" iterations="1"><flag island="disable"/></option>`),
		"sensors and custom data":      with("top", `<sensor><gyro site="s"/></sensor><custom><text name="a"/></custom>`),

		"a byte order mark": "\uFEFF" + walker,
		"CRLF":              strings.ReplaceAll(walker, "\n", "\r\n"),
		"Latin-1":           `<?xml version="1.0" encoding="ISO-8859-1"?>` + with("top", "<!-- 90\xb0 -->"),
		"a doctype":         "\n<!DOCTYPE mujoco>" + walker,
		"a comment with --": with("top", `<!-- ---- <option timestep="1"/> -- -->`),
		"stray text":        with("top", `> a & b <![CDATA[<option timestep="1"/>]]>`),
		"loose attributes":  edited(`name="hip" axis="0 1 0"`, "name = 'hip'axis=\"\t+0 1.\n0e0 \" range=\"\""),
		"an entity":         edited(`joint="hip"`, `joint="h&#105;p"`),
	} {
		file, err := parse(text, mjcf.Exact)
		if err != nil || !reflect.DeepEqual(file.Model, want) {
			t.Errorf("%s: the model differs, or got %v", name, err)
		}
	}
}

func TestASimplifiedModelIsTheRobotAlone(t *testing.T) {
	file := mustParse(t, edited(
		"<!--world-->", `<body name="ball"><freejoint name="ball"/><geom size="0.1"/></body>
			<body name="door"><joint name="door" type="ball"/><geom type="mesh" mesh="absent"/></body>`,
		"<!--actuator-->", `<motor joint="door"/><motor joint="knee"/>`,
		"<!--top-->", `<keyframe><key name="home" qpos="9 9 9 1 0 0 0  1 0 0 0  1 2 3 0 0 0 2 0.4 0.5"/></keyframe>`,
	), mjcf.Simplified)

	model := file.Model
	if len(model.Roots) != 1 || model.Roots[0].Name != "trunk" || len(model.Contacts) != 4 || !file.HasFloor {
		t.Errorf("got the roots %+v and the contacts %+v", model.Roots, model.Contacts)
	}
	if len(model.Actuators) != 2 || model.Actuators[0].Joint != 1 || model.Actuators[1].Joint != 2 {
		t.Errorf("got the actuators %+v", model.Actuators)
	}
	want := []mjcf.Keyframe{{Name: "home", Qpos: []float64{1, 2, 3, 0, 0, 0, 1, 0.4, 0.5}}}
	if !reflect.DeepEqual(file.Keyframes, want) {
		t.Errorf("got %v, want %v", file.Keyframes, want)
	}
}

func TestASimplifiedModelGetsAFloor(t *testing.T) {
	const floor = `<geom name="floor" type="plane" size="0 0 1"/>`
	text := edited(floor, "", "<!--top-->", `<default><geom contype="0" conaffinity="0"/></default>`)
	_, err := parse(text, mjcf.Simplified)
	expectFault(t, err, "nothing of the robot can touch a floor", false)

	file := mustParse(t, strings.Replace(text, `name="foot"`, `conaffinity="4" friction="2"`, 1), mjcf.Simplified)
	contacts := file.Model.Contacts
	if file.HasFloor || len(contacts) != 1 || contacts[0].A != physics.Floor || contacts[0].B != 2 ||
		contacts[0].Surface.Sliding != 2 {
		t.Errorf("got the contacts %+v", contacts)
	}

	_, err = parse(edited("<freejoint/>", ""), mjcf.Simplified)
	expectFault(t, err, "give the robot's trunk a <freejoint/>", false)
}

func TestAMeshOfACubeLandsAsABoxDoes(t *testing.T) {
	drop := func(geom string) []float64 {
		text := `<mujoco>` + cube + `<worldbody><body pos="0 0 0.2" euler="10 5 0"><freejoint/>` +
			`<geom pos="0.02 0 0" euler="0 0 30" ` + geom + `/></body></worldbody></mujoco>`
		s := newSim(t, mustParse(t, text, mjcf.Simplified).Model, 1000)
		s.Step(nil)
		return s.Qpos
	}
	got, want := drop(`type="mesh" mesh="cube"`), drop(`type="box" size="0.1 0.1 0.1"`)
	if !(worstError(got, want, 1) < 1e-5) || math.Abs(want[2]-0.1) > 1e-3 {
		t.Errorf("it rests at %v, and the box at %v", got, want)
	}
}

func TestFaultsAmongFilesAreNamed(t *testing.T) {
	include := func(name string) string { return `<include file="` + name + `"/>` }
	wrap := func(text string) string { return "<mujoco>\n" + text + "</mujoco>" }
	meshed := func(geom string) string {
		return edited("<!--top-->", `<asset><mesh file="m.stl"/></asset>`,
			"<!--trunk-->", `<geom type="mesh" mesh="m" `+geom+`/>`)
	}
	for _, c := range []struct {
		files       []string
		want        string
		unsupported bool
	}{
		{[]string{"a.xml", with("top", include("b.xml"))}, "a.xml:2: <include>: cannot read", false},
		{[]string{"a.xml", with("top", include("."))}, "not a regular file", false},
		{[]string{"a.xml", with("top", include("b.xml")), "b.xml", wrap(include("./a.xml"))}, "form a cycle", false},
		{[]string{"a.xml", with("top", include("b.xml")), "b.xml", wrap("<optoin/>")}, "b.xml:2: <optoin>", false},
		{[]string{"a.xml", with("top", strings.Repeat(include("b.xml"), 100)), "b.xml", wrap("")}, "100 XML files", true},
		{[]string{"a.xml", meshed("")}, "m.stl: no such file or directory; it is needed because <geom> at", false},
		{[]string{"a.xml", meshed(`contype="0" conaffinity="0"`)}, "adds mass", false},
		{[]string{"a.xml", meshed(""), "m.stl", "solid m\nendsolid m\n"}, "only binary STL", false},
	} {
		_, err := mjcf.Load(writeFiles(t, c.files...), mjcf.Simplified)
		expectFault(t, err, c.want, c.unsupported)
	}

	path := writeFiles(t, "large.xml", "")
	must(t, os.Truncate(path, mjcf.MaxXMLBytes+1))
	if _, err := mjcf.Load(path, mjcf.Exact); err == nil || !strings.Contains(err.Error(), "larger than 16 MiB") {
		t.Errorf("got %v", err)
	}
}

func TestAMeshThatChangesIsReadAgain(t *testing.T) {
	const tetrahedron = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 %d\n"
	path := writeFiles(t, "a.xml", `<mujoco><asset><mesh file="m.obj"/></asset>
		<worldbody><body><freejoint/><geom type="mesh" mesh="m" density="6"/></body></worldbody></mujoco>`)
	meshPath := filepath.Join(filepath.Dir(path), "m.obj")
	for height := 1; height <= 2; height++ {
		must(t, os.WriteFile(meshPath, fmt.Appendf(nil, tetrahedron, height), 0o666))
		must(t, os.Chtimes(meshPath, time.Time{}, time.Unix(int64(height), 0)))
		file, err := mjcf.Load(path, mjcf.Exact)
		must(t, err)
		if got := file.Model.Roots[0].Inertial.Mass; math.Abs(got-float64(height)) > 1e-12 {
			t.Errorf("the mass is %v, want %v", got, height)
		}
	}
}

// FuzzWhatLoadsCanStep also relies on sim, which panics at a model that has a number that is not finite.
func FuzzWhatLoadsCanStep(f *testing.F) {
	f.Add(walker)
	f.Add(edited("<!--top-->", cube, "<!--shin-->", `<geom type="mesh" mesh="cube"/><geom type="box" mesh="cube"/>`))
	f.Add(with("actuator", `<position joint="knee" kp="3" dampratio="1" forcerange="-inf inf"/>`))
	for _, name := range []string{"shapes", "contacts", "flags", "sliders"} {
		data, err := os.ReadFile(filepath.Join("testdata", name+".xml"))
		must(f, err)
		f.Add(string(data))
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, fidelity := range []mjcf.Fidelity{mjcf.Exact, mjcf.Simplified} {
			if file, err := parse(text, fidelity); err == nil {
				newSim(t, file.Model, 1).Step(make([]float32, len(file.Model.Actuators)))
			}
		}
	})
}
