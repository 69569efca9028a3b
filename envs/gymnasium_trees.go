package envs

import "encoding/json"

// SpaceTrees returns an agent's spaces as Python has them, before they are flattened.
func (g *gymBase) SpaceTrees(agent int) (observation, action json.RawMessage) {
	spaces := &g.env.Spaces
	if g.env.Roles != nil {
		spaces = &g.env.Roles[agent].Spaces
	}
	return spaces.ObservationTree, spaces.ActionTree
}
