package scan

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"belljar/internal/acquire"
	"belljar/internal/acquire/toolchain"
	"belljar/internal/base/fileio"
	"belljar/internal/base/paths"
	"belljar/internal/evidence"
	"belljar/internal/sandbox"
	"belljar/internal/scan/decoy"
	"belljar/internal/secret"
	"belljar/internal/target"
)

// Home is the decoy home in all evidence. The server knows it under another name; see package persona.
const Home = "/home/dev"

// setup is what a scan's sandboxes hold: the decoy world, and the target's
// arguments and variables with nothing of the user's in them.
type setup struct {
	target   target.Target
	plan     *acquire.Plan
	timeout  time.Duration
	allowNet bool

	world     *decoy.World
	launch    *evidence.Launch
	command   []string // the plan's, with canaries for secrets; set once it is installed
	args      []string
	throwaway []evidence.File // laid where the server wants to write among its code
	replies   []evidence.Reply
	emit      func(evidence.Event)
}

// populate turns the target's arguments and variables into those that the server
// gets: canaries for secrets, and stand-ins for the user's files.
func (s *setup) populate() {
	s.world = decoy.New(Home)
	s.launch = &evidence.Launch{Home: Home, Project: s.world.Project, Env: map[string]string{}}
	s.launch.Code = slices.Clone(s.plan.Code)
	for _, volume := range s.target.Volumes() {
		s.world.StandIn(volume.Inside, fileio.IsDir(volume.Host) || !fileio.Exists(volume.Host))
		s.launch.Scope = append(s.launch.Scope, path.Clean(volume.Inside))
	}
	previous := ""
	for _, arg := range secret.ReplaceArgs(s.plan.Args, s.world.Given) {
		if option, value, ok := strings.Cut(arg, "="); ok && strings.HasPrefix(option, "-") {
			s.args = append(s.args, option+"="+s.standIn(option, value))
		} else {
			s.args = append(s.args, s.standIn(previous, arg))
		}
		if previous = ""; strings.HasPrefix(arg, "-") && !strings.Contains(arg, "=") {
			previous = arg
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.target.Env)) {
		switch value := s.plan.Inside(s.target.Env[name]); {
		case name == "HOME" || name == "PATH" || name == "PYTHONPATH":
		case name == "NODE_PATH":
			s.launch.Env[name] = value
		case value == "":
			s.launch.Env[name] = s.world.Given(name, "")
		default:
			s.launch.Env[name] = s.standIn(name, secret.Replace(name, value, s.world.Given))
		}
	}
}

// standIn plants sample content where the value of an option or variable names
// a file or folder, and returns the value as the server is to get it.
func (s *setup) standIn(setting, value string) string {
	outside, inside := value, path.Clean(value)
	switch home, _ := os.UserHomeDir(); {
	case s.plan.Root != "" && (!path.IsAbs(value) || s.plan.InImage(value)):
		return value
	case value == "~" || strings.HasPrefix(value, "~/"):
		outside, inside = home+value[1:], path.Clean(Home+value[1:])
	case path.IsAbs(value):
	case value != "" && fileio.Exists(s.target.Dir, value) && (value[0] == '.' || strings.ContainsAny(value, "/.")):
		outside, _ = filepath.Abs(filepath.Join(s.target.Dir, value))
		inside = path.Join(s.world.Project, value)
		own := paths.Within(outside, s.target.Root) || !fileio.IsDir(outside)
		if isMounted(s.plan, s.plan.Inside(outside)) && own && !namesSecretFile(setting) {
			return s.plan.Inside(outside) // one of its own files, such as a config
		}
	default:
		s.standInForNamed(setting, value)
		return value
	}
	info, err := os.Stat(outside)
	isDir := err == nil && info.IsDir() || err != nil && path.Ext(inside) == ""
	resolved := fileio.Real(outside)
	private := err == nil && (isDir && !paths.Within(resolved, s.target.Root) || namesSecretFile(setting))
	if private && isMounted(s.plan, resolved) && !holdsCode(s.plan, resolved) {
		// The user's data or key, kept beside the server's code.
		s.plan.Mounts = append(s.plan.Mounts, sandbox.Mount{Target: resolved, Mode: sandbox.Masked})
	}
	switch {
	case strings.ContainsAny(inside, "*?\n:") || toolchain.IsSystem(inside) || isKernel(inside):
		return value
	case isMounted(s.plan, inside):
	case isDir || err == nil:
		s.world.StandIn(inside, isDir)
	default:
		s.world.StandIn(path.Dir(inside), true) // a file that it is to create
	}
	if !slices.Contains(s.launch.Scope, inside) {
		s.launch.Scope = append(s.launch.Scope, inside)
	}
	return value
}

// namesSecretFile recognises settings such as --key-file and TOKEN_PATH.
func namesSecretFile(setting string) bool {
	name := strings.ToLower(setting)
	for _, ending := range []string{"path", "file"} {
		name = strings.Trim(strings.TrimSuffix(name, ending), "-_")
	}
	return secret.IsName(name)
}

func isKernel(file string) bool {
	dirs := []string{"/proc", "/dev", "/sys", "/etc"}
	return slices.ContainsFunc(dirs, func(dir string) bool { return paths.Within(file, dir) })
}
