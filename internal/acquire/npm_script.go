package acquire

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/acquire/project"
	"belljar/internal/base/fileio"
	"belljar/internal/target"
)

// expandPackageScript puts the command that `npm start` or `npm run NAME` stands
// for in its place, so that the project is the server and not npm.
func (p *commandPlanner) expandPackageScript() error {
	if !slices.Contains([]string{"npm", "pnpm", "yarn"}, filepath.Base(p.target.Path)) {
		return nil
	}
	call := readScriptCall(p.Args)
	dir, name, args := p.resolve(call.dir), call.name, call.args
	if call.member != "" {
		dir = filepath.Join(dir, cmp.Or(project.Members(os.DirFS(dir), ".")[call.member], call.member))
	}
	script := project.ReadManifest(os.DirFS(dir), ".").Script(name)
	if script == "" && name == "start" && fileio.Exists(dir, "server.js") {
		script = "node server.js"
	}
	if script == "" {
		return cmp.Or(project.Malformed(os.DirFS(dir), "."),
			fmt.Errorf("%s has no package.json with a script %q; start belljar in the server's folder, "+
				"or give the script's own command", dir, name))
	}
	// The script is the target's text, so it is read without the user's variables, which may be secrets.
	inner := target.FromCommand([]string{"sh", "-c", script}, nil, dir)
	if !inner.Traits().Command || inner.Err != nil {
		return fmt.Errorf("the script %q only starts another target, %s; scan that one", name, inner.Name)
	}
	if inner.Path == "sh" && slices.Equal(inner.Args, []string{"-c", script}) {
		inner.Args = []string{"-c", script + ` "$@"`, name}
	}
	bin := filepath.Join(dir, nodeModules, ".bin")
	if !filepath.IsAbs(inner.Path) && fileio.Exists(bin, inner.Path) {
		inner.Path = filepath.Join(bin, inner.Path)
	}
	p.target.Path, p.target.Script, p.target.Dir, p.Args = inner.Path, inner.Script, inner.Dir, slices.Concat(inner.Args,
		args)
	p.Folder, p.bins = fileio.Real(dir), append(p.bins, bin)
	for _, variable := range slices.Sorted(maps.Keys(inner.Env)) {
		p.Env = append(p.Env, variable+"="+inner.Env[variable])
	}
	return nil
}

// scriptCall is what a package manager's arguments say of the script to run.
type scriptCall struct {
	dir, member, name string // member is a workspace's package, by name or folder
	args              []string
}

func readScriptCall(words []string) (call scriptCall) {
	valued := map[string]*string{
		"--prefix": &call.dir, "-C": &call.dir, "--dir": &call.dir, "--cwd": &call.dir,
		"-w": &call.member, "--workspace": &call.member, "workspace": &call.member, "--filter": &call.member,
		"-F": &call.member,
	}
	for i := 0; i < len(words); i++ {
		option, value, joined := strings.Cut(words[i], "=")
		switch into := valued[option]; {
		case words[i] == "--":
			call.args = append(call.args, words[i+1:]...)
			return call
		case into != nil:
			if *into = value; !joined && i+1 < len(words) {
				i++
				*into = words[i]
			}
		case option == "--silent" || option == "-s" ||
			call.name == "" && (strings.HasPrefix(option, "-") || option == "run" || option == "run-script"):
		case call.name == "":
			call.name = words[i]
		default:
			call.args = append(call.args, words[i])
		}
	}
	return call
}
