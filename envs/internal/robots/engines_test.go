package robots

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/ppotui/ppotui/envs/internal/physics"
	"github.com/ppotui/ppotui/envs/internal/physics/planar"
	"github.com/ppotui/ppotui/envs/internal/physics/spatial"
)

// The robots fall over and thrash, so that they meet the floor, their limits and themselves.
func TestTheEnginesAgreeOnPlanarRobots(t *testing.T) {
	models := map[string]*physics.Model{"hopper": hopperModel(), "walker": walker2dModel(), "cheetah": halfCheetahModel()}
	for name, model := range models {
		flat, err := planar.New(model)
		if err != nil {
			t.Fatal(err)
		}
		solid, err := spatial.New(model)
		if err != nil {
			t.Fatal(err)
		}
		rng := rand.New(rand.NewPCG(1, 2))
		controls := make([]float32, flat.Motors())
		worst := 0.0
		for step := range 4000 {
			if step%8 == 0 {
				for i := range controls {
					controls[i] = 2*rng.Float32() - 1
				}
			}
			copy(solid.Qpos, flat.Qpos)
			copy(solid.Qvel, flat.Qvel)
			flat.Step(controls, 4)
			solid.Step(controls, 4)
			for i := range flat.Qvel {
				worst = max(worst, math.Abs(solid.Qpos[i]-flat.Qpos[i]), math.Abs(solid.Qvel[i]-flat.Qvel[i]))
			}
		}
		t.Logf("%s: the largest difference is %.0e", name, worst)
		if !(worst < 1e-9) {
			t.Errorf("%s: the engines differ by %g", name, worst)
		}
	}
}
