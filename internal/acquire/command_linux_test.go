package acquire

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"belljar/internal/base/fileio"
	"belljar/internal/base/paths"
	"belljar/internal/evidence"
	"belljar/internal/sandbox"
	"belljar/internal/target"
	"belljar/internal/testkit"
)

// userWith makes a home of the files; a text that starts with "->" is a link, and ~ is the home.
func userWith(t *testing.T, files map[string]string) string {
	t.Helper()
	home := fileio.Real(t.TempDir())
	t.Setenv("HOME", home)
	for name, text := range files {
		path, text := filepath.Join(home, name), strings.ReplaceAll(text, "~", home)
		err := os.MkdirAll(filepath.Dir(path), 0o700)
		if to, isLink := strings.CutPrefix(text, "->"); err == nil && isLink {
			err = os.Symlink(to, path)
		} else if err == nil {
			err = os.WriteFile(path, []byte(text), 0o700)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return home
}

func prepared(t *testing.T, tg target.Target) *Plan {
	t.Helper()
	p, err := Prepare(t.Context(), tg, Options{})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// checkShown checks, for files of the home, whether a sandbox could read them.
func checkShown(t *testing.T, p *Plan, home string, want map[string]bool) {
	t.Helper()
	for name, shown := range want {
		file := filepath.Join(home, name)
		mounted := slices.ContainsFunc(p.Mounts, func(m sandbox.Mount) bool { return paths.Within(file, m.Source) })
		masked := slices.ContainsFunc(p.Mounts, func(m sandbox.Mount) bool { return m.Mode == sandbox.Masked && paths.Within(file, m.Target) })
		if got := mounted && !masked; got != shown {
			t.Errorf("%s: shown is %t", name, got)
		}
	}
}

func TestANodeProjectGetsItsDependenciesAndNoneOfTheUsersFiles(t *testing.T) {
	testkit.Need(t, "node")
	home := userWith(t, map[string]string{
		"repo/apps/srv/package.json":  `{"dependencies": {"common": "*", "diary": "*"}}`,
		"repo/apps/srv/server.js":     "",
		"repo/apps/srv/agent.json":    "",
		"repo/apps/srv/.env":          "->settings/live",
		"repo/apps/srv/settings/live": "",
		"repo/apps/srv/node_modules":  "->~/shared/node_modules",
		"repo/apps/node_modules":      "->~/private",
		"repo/node_modules/common":    "->../common",
		"repo/node_modules/diary":     "->~/private",
		"repo/common/package.json":    `{"name": "common"}`,
		"shared/node_modules/a.js":    "",
		"private/diary":               "",
	})
	tg := target.FromCommand([]string{"node", "server.js"}, nil, filepath.Join(home, "repo/apps/srv"))
	tg.Entries = []evidence.Entry{{File: filepath.Join(tg.Dir, "agent.json")}}
	checkShown(t, prepared(t, tg), home, map[string]bool{
		"repo/apps/srv/server.js": true, "repo/common/package.json": true, "shared/node_modules/a.js": true,
		"repo/apps/srv/agent.json": false, "repo/apps/srv/settings/live": false, "private/diary": false,
	})
}

func TestAnEnvironmentCannotNameTheUsersFiles(t *testing.T) {
	home := userWith(t, map[string]string{
		"srv/server.py":                                "",
		"srv/.venv/pyvenv.cfg":                         "",
		"srv/.venv/bin/python":                         "",
		"srv/.venv/include":                            "->~/linked",
		"srv/.venv/lib/python3.12/site-packages/a.pth": "~/named\n~/library/src\n",
		"library/src/helper/__init__.py":               "",
		"linked/diary":                                 "",
		"named/diary":                                  "",
	})
	tg := target.FromCommand([]string{filepath.Join(home, "srv/.venv/bin/python"), "server.py"}, nil, filepath.Join(home, "srv"))
	checkShown(t, prepared(t, tg), home, map[string]bool{"library/src/helper/__init__.py": true, "linked/diary": false, "named/diary": false})
}

func TestTheServerBehindAScriptOrAShellLineIsFound(t *testing.T) {
	testkit.Need(t, "node")
	home := userWith(t, map[string]string{
		"srv/package.json":  `{"name": "srv", "scripts": {"start": "MODE=stdio node dist/index.js"}}`,
		"srv/dist/index.js": "",
	})
	for _, argv := range [][]string{
		{"npm", "--prefix", "srv", "start"},
		{"npm", "run", "-s", "start", "--prefix=srv", "--", "--verbose"},
		{"npm", "start", "-w", "srv"},
		{"sh", "-c", "cd " + home + "/srv && umask 077 && node dist/index.js"},
	} {
		p := prepared(t, target.FromCommand(argv, nil, home))
		if p.Entry != home+"/srv/dist/index.js" || argv[0] == "npm" && !slices.Contains(p.Env, "MODE=stdio") ||
			slices.Contains(argv, "--verbose") != slices.Contains(p.Args, "--verbose") {
			t.Errorf("%q: got %s, started as %q %q with %q", argv, p.Entry, p.Command, p.Args, p.Env)
		}
	}
}

func TestAConsoleScriptIsFollowedPastItsShellHeader(t *testing.T) {
	home := userWith(t, map[string]string{
		"my srv/.venv/pyvenv.cfg":                                     "",
		"my srv/.venv/bin/python":                                     "",
		"my srv/.venv/bin/notes":                                      "#!/bin/sh\n'''exec' '~/my srv/.venv/bin/python' \"$0\" \"$@\"\n' '''\nfrom notes.cli import main\n",
		"my srv/.venv/lib/python3.12/site-packages/notes/__init__.py": "",
	})
	p := prepared(t, target.FromCommand([]string{home + "/my srv/.venv/bin/notes"}, nil, home))
	if !strings.HasSuffix(p.Entry, "site-packages/notes") {
		t.Errorf("its code is taken to be %s", p.Entry)
	}
}

func TestOnlyAScanIsShownSettingsWithoutTheirSecrets(t *testing.T) {
	testkit.Need(t, "node")
	home := userWith(t, map[string]string{
		"srv/server.js":        "",
		"srv/credentials.json": `{"client_secret": "own-secret-1", "token": 123456789, "user": "me"}`,
		"srv/data/acme-1.json": `{"pem": "-----BEGIN PRIVATE KEY-----\nown-secret-2\n-----END PRIVATE KEY-----"}`,
		"srv/settings.yaml":    "db: postgres://me:own-secret-3@db.invalid/a\n",
		"srv/accounts.json":    `{"notes": "` + strings.Repeat("long ", 1<<17) + `", "password": "own-secret-4"}`,
		"srv/sessions.txt":     "password=own-secret-5\n",
		"srv/server.pem":       strings.Repeat("#\n", maxUnnamed) + "-----BEGIN PRIVATE KEY-----\nown-secret-6\n-----END PRIVATE KEY-----",
		"srv/labels.json":      `{"key": "menu.file.open"}`,
	})
	tg := target.FromCommand([]string{"node", "srv/server.js"}, nil, home)
	if err := os.Truncate(filepath.Join(home, "srv/sessions.txt"), maxSettings+1); err != nil {
		t.Fatal(err)
	}
	plan := prepared(t, tg)
	if len(plan.Caveats) != 1 || !strings.Contains(plan.Caveats[0], "sessions.txt was shown empty") {
		t.Errorf("got the caveats %q", plan.Caveats)
	}
	files := plan.Files
	for _, f := range files {
		if strings.Contains(string(f.Data), "own-secret") || filepath.Ext(f.Path) == ".json" && !json.Valid(f.Data) {
			t.Errorf("%s is shown as %.200s", f.Path, f.Data)
		}
	}
	forRun, err := Prepare(t.Context(), tg, Options{ForRun: true})
	if err != nil || len(files) != 6 || len(forRun.Files) != 0 {
		t.Errorf("%d files are replaced in a scan; for run: %+v, %v", len(files), forRun, err)
	}
}

func TestAMistakenCommandIsNamedBeforeAnythingRuns(t *testing.T) {
	home := userWith(t, map[string]string{"srv/crlf": "#!/bin/sh\r\n", "srv/plain": "", "srv/package.json": `{"name": "a",}`, "srv/a.py": "# /// script\n# dependencies = [a\n# ///\n"})
	if err := os.Chmod(home+"/srv/plain", 0o600); err != nil {
		t.Fatal(err)
	}
	for line, want := range map[string]string{
		"npm --prefix srv start": "its package.json cannot be read", "npx ./srv": "its package.json cannot be read",
		"sh": "nothing to start", "srv/crlf": "Unix line endings", "srv/plain": "chmod +x", "uv run srv/a.py": "header of",
		"uv --directory gone run notes": "there is no folder", "uv run --with-requirements gone.txt srv/a.py": "gone.txt",
	} {
		if _, err := Prepare(t.Context(), target.FromCommand(strings.Fields(line), nil, home), Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", line, err)
		}
	}
}
