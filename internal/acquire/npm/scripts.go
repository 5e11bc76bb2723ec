package npm

import (
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/acquire/fetch"
	"belljar/internal/acquire/project"
	"belljar/internal/acquire/toolchain"
	"belljar/internal/base/fileio"
	"belljar/internal/base/paths"
	"belljar/internal/evidence"
)

// inInstallOrder puts the packages that were asked for after their dependencies.
func inInstallOrder(steps map[string][]fetch.Step, fsys fs.FS) []fetch.Step {
	top := project.ReadManifest(fsys, ".")
	var first, last []fetch.Step
	for _, at := range slices.Sorted(maps.Keys(steps)) {
		if _, asked := top.Dependencies[strings.TrimPrefix(at, "node_modules/")]; asked {
			last = append(last, steps[at]...)
		} else {
			first = append(first, steps[at]...)
		}
	}
	return append(first, last...)
}

// installSteps returns the scripts that npm would run on installing the package in dir.
func installSteps(fsys fs.FS, dir string) []fetch.Step {
	m := project.ReadManifest(fsys, dir)
	var steps []fetch.Step
	for _, hook := range []string{"preinstall", "install", "postinstall"} {
		command := m.Script(hook)
		if _, err := fs.Stat(fsys, path.Join(dir, "binding.gyp")); hook == "install" && command == "" &&
			len(steps) == 0 && err == nil {
			command = "node-gyp rebuild"
		}
		if command != "" {
			steps = append(steps, scriptStep(m, dir, hook, command))
		}
	}
	return steps
}

func scriptStep(m project.Manifest, dir, hook, command string) fetch.Step {
	return fetch.Step{
		InstallScript: evidence.InstallScript{Package: m.Name, Hook: hook, Command: command},
		Dir:           dir,
		Env: []string{
			"npm_lifecycle_event=" + hook, "npm_package_name=" + m.Name, "npm_package_version=" + m.Version,
		},
	}
}

// buildSteps returns what installing and building one of the project's own packages runs.
func (s projectJob) buildSteps(dir string) []fetch.Step {
	m := project.ReadManifest(s.FS, dir)
	steps := installSteps(s.FS, dir)
	hooks := []string{"prebuild", "build", "postbuild"}
	if m.Script("build") == "" {
		hooks = []string{"compile"}
	}
	// Most use prepare to build, which need not be done twice.
	if prepare := m.Script("prepare"); m.Script("build") == "" || !strings.HasSuffix(prepare, " build") ||
		strings.ContainsAny(prepare, "&;|") {
		hooks = append(hooks, "prepare")
	}
	for _, hook := range hooks {
		if command := m.Script(hook); command != "" {
			steps = append(steps, scriptStep(m, dir, hook, command))
			steps[len(steps)-1].Hook = fetch.Build
		}
	}
	for i := range steps {
		steps[i].Dir = path.Join(fetch.Source, dir)
	}
	return steps
}

// ScriptEnv returns what npm gives a script that runs in dir: the programs of the packages around it,
// node-gyp, and the runtime's own headers, which node-gyp would otherwise download.
// The folders for its PATH include those in bins.
func ScriptEnv(dir, runtime string, bins []string) (env, search []string) {
	for up := dir; paths.Within(up, fetch.Inside); up = path.Dir(up) {
		search = append(search, path.Join(up, binDir))
	}
	search = append(search, bins...)
	node := fileio.Real(runtime)
	env = []string{
		"INIT_CWD=" + fetch.Inside, "npm_node_execpath=" + node, "npm_config_nodedir=" + filepath.Dir(filepath.Dir(node)),
		"npm_config_userconfig=/dev/null", "npm_config_update_notifier=false",
		"npm_config_manage_package_manager_versions=false", "npm_config_verify_deps_before_run=false",
	}
	if npm, err := toolchain.Find("npm"); err == nil {
		root := filepath.Dir(filepath.Dir(fileio.Real(npm)))
		search = append(search, filepath.Join(root, "node_modules/@npmcli/run-script/lib/node-gyp-bin"))
		env = append(env, "npm_config_node_gyp="+filepath.Join(root, "node_modules/node-gyp/bin/node-gyp.js"))
	}
	return env, search
}
