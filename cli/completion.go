package cli

import (
	"embed"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/ppotui/ppotui/internal/literal"
	"github.com/ppotui/ppotui/internal/usage"
)

const completionHelp = `
To try it in the present shell:
  bash    eval "$(ppotui completion bash)"
  zsh     eval "$(ppotui completion zsh)"    # after compinit
  fish    ppotui completion fish | source
`

//go:embed shells
var scripts embed.FS

// shell is the argument of completion.
type shell string

func (shell) choices() []string { return []string{"bash", "zsh", "fish"} }

func (s *shell) UnmarshalText(text []byte) error { return choose(s, string(text)) }

type completionOptions struct {
	Shell shell `arg:"positional,required" placeholder:"SHELL"`
}

func (a app) completion(c command, args []string) error {
	var o completionOptions
	if err := parse(a, c, args, &o, nil); err != nil {
		return err
	}
	return a.printScript(o.Shell, filepath.Base(os.Args[0]))
}

// printScript prints the script for a program, which may be a user's own.
func (a app) printScript(s shell, program string) error {
	if !regexp.MustCompile(`^\w[\w.+-]*$`).MatchString(program) {
		return usage.Errorf("a shell cannot complete a program named %s; name it with letters, digits, dots and hyphens",
			literal.Quote(program))
	}
	script, err := scripts.ReadFile("shells/completion." + string(s))
	if err != nil {
		return err
	}
	identifier := regexp.MustCompile(`\W`).ReplaceAllString(program, "_")
	_, err = strings.NewReplacer("PROGRAM", program, "IDENTIFIER", identifier).WriteString(a.stdout, string(script))
	return err
}
