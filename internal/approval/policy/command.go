package policy

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"belljar/internal/base/lazy"
	"belljar/internal/secret"
	"belljar/internal/target"
)

// filledIn finds what an agent may replace in an argument, in any agent's syntax, and masked secrets.
var filledIn = lazy.Regexp(`\$\{[^}]*\}+|\$\w+|\{(?:env|file):[^}]*\}|%\w+%|^~|` + regexp.QuoteMeta(secret.Masked))

// CheckCommand refuses to start anything under a team policy but a command that was approved with it.
// args are those after "belljar run".
func CheckCommand(path string, args []string) error {
	f, err := Open(path)
	if err != nil {
		return err
	}
	for _, approved := range f.Review().Covering {
		for _, command := range approved[termCommand] {
			var written []string
			if json.Unmarshal([]byte(command), &written) == nil &&
				slices.EqualFunc(withoutSetUp(written), withoutSetUp(args), MayBecome) {
				return nil
			}
		}
	}
	return fmt.Errorf("%s is approved only for the command and flags in the project's config, not for: %s\n"+
		"If the entry has changed, restart your agent; to grant more, use: %s",
		path, Show(termCommand, asJSON(secret.MaskArgs(withoutSetUp(args)))),
		target.Join([]string{"belljar", "allow", path}))
}

// withoutSetUp drops the flags of `run` that grant nothing.
func withoutSetUp(args []string) (rest []string) {
	for i := 0; i < len(args); i++ {
		switch flag, _, joined := strings.Cut(args[i], "="); flag {
		case "--":
			return append(rest, args[i:]...)
		case "--offline":
		case "--policy", "--sandbox":
			if !joined {
				i++
			}
		default:
			rest = append(rest, args[i])
		}
	}
	return rest
}

// MayBecome reports whether an agent can have made an argument from what its config says.
func MayBecome(written, given string) bool {
	parts := filledIn().Split(written, -1)
	for i, part := range parts {
		parts[i] = regexp.QuoteMeta(part)
	}
	same, _ := regexp.MatchString(`(?s)\A`+strings.Join(parts, ".*")+`\z`, given)
	return same
}
