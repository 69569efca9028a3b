//go:build e2e

package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

// fenced returns a page's blocks of code in one language.
func fenced(page, language string) (blocks []string) {
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(page, -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

func TestThePageForStableBaselines3UsersWorksAsWritten(t *testing.T) {
	page := string(readFile(t, inCheckout("docs/stable-baselines3.md")))
	bridgeSandbox(t)
	programs := fenced(page, "python")
	writeModules(t, map[string]string{"corridor.py": programs[0], "play.py": programs[1]})

	printed := output(t, "sh", "-ec", strings.Join(fenced(page, "sh"), ""))
	if !strings.Contains(printed, "success_rate") {
		t.Errorf("eval shows no success rate:\n%s", printed)
	}
	var successes int
	played := output(t, "python", "play.py")
	if _, err := fmt.Sscan(played, &successes); err != nil || successes < 95 {
		t.Errorf("the script printed %s", played)
	}

	defaults := fenced(page, "text")[0]
	ppotui(t, "--env CartPole-v1 --total-timesteps 1 --run-dir defaults "+defaults)
	awaitText(t, "defaults/config.yaml", "num-minibatches: 32\n")
}
