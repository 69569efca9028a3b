package cli

import (
	"os"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/internal/secret"
)

// trainerArgs returns the command line of a detached trainer. It is this process's, so that
// a user's own program sets itself up as it did here.
func trainerArgs() []string { return withoutSecrets(os.Args[1:]) }

// withoutSecrets hides the credentials of a command line, which any user can read for
// as long as its process lives.
func withoutSecrets(args []string) []string {
	args = slices.Clone(args)
	for i, word := range args {
		flag, assignment, joined := strings.Cut(word, "=")
		switch {
		case joined && strings.HasPrefix(flag, "-") && flagName(flag) == envArgFlag:
			args[i] = flag + "=" + withoutSecret(assignment)
		case i > 0 && flagName(args[i-1]) == envArgFlag:
			args[i] = withoutSecret(word)
		}
	}
	return args
}

func withoutSecret(assignment string) string {
	key, value, _ := strings.Cut(assignment, "=")
	if secret.Is(key, value) {
		return key + "=" + secret.Hidden
	}
	return assignment
}
