package protocol

import (
	"strconv"
	"strings"
)

const agentGroup = "agent_"

// AgentTag returns one agent's counterpart of a team's tag.
func AgentTag(agent int, tag string) string {
	own := agentGroup + strconv.Itoa(agent) + "/"
	if rest, evaluated := strings.CutPrefix(tag, EvalGroup); evaluated {
		return EvalGroup + own + rest
	}
	return own + tag
}

// TeamTag undoes [AgentTag]. It reports false for a tag that is no agent's.
func TeamTag(tag string) (string, bool) {
	rest, evaluated := strings.CutPrefix(tag, EvalGroup)
	rest, grouped := strings.CutPrefix(rest, agentGroup)
	number, rest, cut := strings.Cut(rest, "/")
	if !grouped || !cut || number == "" || strings.Trim(number, "0123456789") != "" {
		return tag, false
	}
	if evaluated {
		rest = EvalGroup + rest
	}
	return rest, true
}
