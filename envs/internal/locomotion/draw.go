package locomotion

import (
	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/internal/view"
)

func (t *task) Draw(scene *envs.Scene) {
	if t.view == nil { // Few instances are ever drawn.
		t.view = view.NewLegged(t.tree, t.model.FloorHeight, t.height)
	}
	t.view.Draw(scene, t.sim.Qpos, t.Commands())
}
