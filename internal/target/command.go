package target

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/base/fileio"
	"belljar/internal/base/words"
	"belljar/internal/secret"
)

// maxWrappers bounds how many wrappers within wrappers are unwrapped.
const maxWrappers = 16

// FromCommand returns the target that a command really starts, unwrapping
// shells, simple scripts, package runners, container engines, bridges and "belljar run". What
// it cannot unwrap is a Command; what is malformed has Err set.
func FromCommand(argv []string, env map[string]string, dir string) Target {
	return FromInherited(argv, env, dir, func(string) (string, bool) { return "", false })
}

// FromInherited is FromCommand for a command that also inherits variables,
// which a shell line or a bridge's header may refer to.
func FromInherited(argv []string, env map[string]string, dir string, inherited func(string) (string, bool)) Target {
	c := &command{argv: argv, env: maps.Clone(env), dir: dir, inherited: inherited, envFiles: map[string]string{}}
	if c.env == nil {
		c.env = map[string]string{}
	}
	t, err := c.target()
	if err != nil {
		t = c.plain()
		t.Err = err
	} else {
		t = c.unwrapScript(t)
	}
	t.Dir, t.Confined, t.Policy = c.dir, c.confined, c.policy
	if len(c.envFiles) > 0 {
		t.EnvFiles = c.envFiles
	}
	if t.Env == nil {
		t.Env = c.env
	}
	t.Script, t.Caveats = t.findScript(), append(t.Caveats, c.caveats...)
	t.Name = t.derivedName()
	if t.isBridge() {
		t = c.bridged(t)
	}
	t.Label = Join(secret.MaskCommand(argv, t.Env))
	return t
}

// command is a command line that is being unwrapped.
type command struct {
	argv      []string
	env       map[string]string
	envFiles  map[string]string // see Target.EnvFiles
	dir       string
	inherited func(string) (string, bool)
	confined  bool
	policy    string
	caveats   []string
	wrapper   *wrapper // the script that the command came from, if any
}

func (c *command) target() (Target, error) {
	for range maxWrappers {
		if len(c.argv) == 0 || strings.TrimSpace(c.argv[0]) == "" {
			return Target{}, errors.New("the command is empty; name the program that starts the server")
		}
		if c.splitString() {
			continue
		}
		if c.isInProject(c.argv[0]) {
			break
		}
		name, args := program(c.argv[0]), c.argv[1:]
		if len(args) > 0 && args[0] == "run" && isBelljar(c.argv[0]) {
			if t, named, err := c.belljarRun(args[1:]); named {
				return t, err
			}
			continue
		}
		unwrapped := false
		switch {
		case name == "cmd":
			unwrapped = c.cmd(args)
		case words.Listed(shells, name):
			unwrapped = c.shell(args)
		case name == "env":
			unwrapped = c.setEnv(args)
		default:
			return c.runner(name, args)
		}
		if !unwrapped {
			break
		}
	}
	return c.plain(), nil
}

// isInProject reports whether a program lies in the project. Such a program is never
// unwrapped, since any code there could name itself "npx" or "belljar".
func (c *command) isInProject(name string) bool {
	if !strings.Contains(name, "/") || c.dir == "" {
		return false
	}
	if c.wrapper != nil {
		return true
	}
	file, dir := resolve(name, c.dir), strings.TrimSuffix(c.dir, "/")+"/"
	home, _ := os.UserHomeDir()
	if filepath.IsAbs(name) && (!strings.HasPrefix(file, dir) || strings.HasPrefix(home+"/", dir)) {
		return false
	}
	return !isSelf(file)
}

// lookup returns a variable as the command would see it.
func (c *command) lookup(name string) (string, bool) {
	if value := c.env[name]; value != "" {
		return value, true
	}
	if home, err := os.UserHomeDir(); name == "HOME" && err == nil {
		return home, true
	}
	return c.inherited(name)
}

// splitString splits a command that was written as one string with its arguments.
func (c *command) splitString() bool {
	line, rest := c.argv[0], c.argv[1:]
	if !strings.ContainsAny(line, " \t") || fileio.Exists(resolve(line, c.dir)) {
		return false
	}
	words := splitQuoted(line)
	if len(words) == 0 || words[0] == line {
		return false
	}
	if isLocal(line) && !fileio.Exists(resolve(words[0], c.dir)) && len(words) > 1 &&
		strings.ContainsAny(words[1], `/\`) && !isLocal(words[1]) {
		return false // a path with a space in it
	}
	switch {
	case strings.Contains(line, `:\`):
		c.argv = slices.Concat(words, rest)
	case c.shellLine(line):
		c.argv = append(c.argv, rest...)
	default:
		c.argv = []string{"sh", "-c", strings.TrimSpace(line + " " + Join(rest))}
	}
	return true
}

// splitQuoted splits at spaces outside double quotes, as Windows does.
func splitQuoted(line string) []string {
	quoted := false
	words := strings.FieldsFunc(line, func(r rune) bool {
		quoted = quoted != (r == '"')
		return !quoted && (r == ' ' || r == '\t')
	})
	for i := range words {
		words[i] = strings.ReplaceAll(words[i], `"`, "")
	}
	return words
}

// cmd unwraps "cmd /c COMMAND".
func (c *command) cmd(args []string) bool {
	at := slices.IndexFunc(args, func(arg string) bool {
		return strings.EqualFold(arg, "/c") || strings.EqualFold(arg, "/k")
	})
	if at < 0 || at == len(args)-1 {
		return false
	}
	inner := args[at+1:]
	if len(inner) == 1 {
		inner = splitQuoted(inner[0])
	}
	if slices.ContainsFunc(inner, func(arg string) bool { return arg != "" && strings.Trim(arg, "&|<>") == "" }) {
		return false
	}
	c.argv = inner
	return true
}

// setEnv unwraps "env NAME=VALUE COMMAND".
func (c *command) setEnv(args []string) bool {
	flags, rest := readFlags(args, "-C --chdir")
	set := map[string]string{}
	for ; len(rest) > 0 && strings.Contains(rest[0], "="); rest = rest[1:] {
		name, value, _ := strings.Cut(rest[0], "=")
		set[name] = value
	}
	if len(rest) == 0 || len(flags) != len(flags.values("-C", "--chdir")) {
		return false
	}
	for _, dir := range flags.values("-C", "--chdir") {
		c.dir = resolve(dir, c.dir)
	}
	maps.Copy(c.env, set)
	c.argv = rest
	return true
}
