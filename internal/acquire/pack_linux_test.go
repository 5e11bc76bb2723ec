package acquire

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"belljar/internal/acquire/git"
	"belljar/internal/acquire/project"
	"belljar/internal/base/fileio"
	"belljar/internal/evidence"
	"belljar/internal/target"
)

// packIn packs a command that is started in a new home with these files.
func packIn(t *testing.T, files map[string]string, argv ...string) (k *packer, home string, err error) {
	home = fileio.Real(t.TempDir())
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", "")
	for name, text := range files {
		if err := fileio.Write(filepath.Join(home, name), []byte(strings.ReplaceAll(text, "HOME", home)), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	k = newPacker(target.FromCommand(argv, nil, home), Options{})
	_, err = k.pack(t.Context())
	return k, home, err
}

func TestAWorkshopGetsCodeAndSettingsAndNoOtherFile(t *testing.T) {
	t.Setenv("SIGN_IN", "for the registry")
	t.Setenv("OTHER_TOKEN", "for nobody")
	k, home, err := packIn(t, map[string]string{
		"app/package.json": "{}", "app/s.js": "", "app/.env": "", "app/node_modules/a/i.js": "", "app/.venv/pyvenv.cfg": "",
		"notes/a.txt": "private", "key.pem": "private", "ca.pem": "public", ".npmrc": "//r.invalid/:_authToken=${SIGN_IN}\ncafile=HOME/ca.pem\n",
	}, "/opt/homebrew/bin/node", "app/s.js", "notes", "--key=key.pem")
	if err != nil || k.sent.Path != "node" || k.language != project.Node || len(k.spec.Copies) != 1 || k.spec.Copies[0].At != home+"/app" {
		t.Fatalf("%v: it starts %s, with %+v", err, k.sent.Path, k.spec.Copies)
	}
	for name, want := range map[string]bool{".env": true, ".venv": true, "node_modules": false, "s.js": false} {
		info, _ := os.Lstat(home + "/app/" + name)
		if got := k.spec.Copies[0].Skip(home+"/app/"+name, fs.FileInfoToDirEntry(info)); got != want {
			t.Errorf("%s is left out: %v", name, got)
		}
	}
	for name, want := range map[string]string{"notes": "", "key.pem": "", "ca.pem": "public"} {
		at := slices.IndexFunc(k.spec.Files, func(f evidence.File) bool { return f.Path == home+"/"+name })
		if at < 0 || string(k.spec.Files[at].Data) != want || k.spec.Files[at].Mode.IsDir() != (name == "notes") {
			t.Errorf("%s is missing, or is not %q", name, want)
		}
	}
	if env := strings.Join(k.spec.Env, "\n"); !strings.Contains(env, "for the registry") || strings.Contains(env, "for nobody") {
		t.Errorf("its variables are\n%s", env)
	}
}

func TestAVirtualEnvironmentGoesByItsVersions(t *testing.T) {
	const site = "app/.venv/lib/python3.12/site-packages/"
	k, _, err := packIn(t, map[string]string{
		"app/s.py": "", "app/.venv/pyvenv.cfg": "", "app/.venv/bin/python": "", site + "mcp-1.9.0.dist-info/RECORD": "",
		site + "pywin32-311.dist-info/RECORD": "", site + "app-0.1.dist-info/direct_url.json": "{}",
	}, "app/.venv/bin/python", "app/s.py")
	if err != nil || k.sent.Path != "python3" || !slices.Equal(k.sent.With, []string{"mcp==1.9.0"}) || k.language != project.Python {
		t.Errorf("%v: it starts %s, with %q", err, k.sent.Path, k.sent.With)
	}
}

func TestABundleGoesWholeAndWithoutTheCachesPath(t *testing.T) {
	cache := fileio.Real(t.TempDir())
	t.Setenv("BELLJAR_CACHE_DIR", cache)
	if err := fileio.Write(cache+"/bundle/server/s.js", nil, 0o600); err != nil {
		t.Fatal(err)
	}
	server := target.FromCommand([]string{"node", cache + "/bundle/server/s.js", "--data=" + cache + "/bundle/data"}, nil, cache+"/bundle")
	server.Root = cache + "/bundle"
	k := newPacker(server, Options{})
	sent, err := k.pack(t.Context())
	if got := sent.Plain; err != nil || len(k.spec.Copies) != 1 || got.Root != bundleInside ||
		strings.Join(got.Args, " ") != "/opt/extension/server/s.js --data=/opt/extension/data" {
		t.Errorf("%v: it starts %q in %s, with %+v", err, got.Args, got.Root, k.spec.Copies)
	}
}

func TestAProgramOfAnotherSystemIsRefused(t *testing.T) {
	_, _, err := packIn(t, map[string]string{"app/server": "\xcf\xfa\xed\xfe"}, "app/server")
	if err == nil || !strings.Contains(err.Error(), "cannot run in a Linux container") {
		t.Errorf("got %v", err)
	}
}

func TestEveryImageIsPinnedByItsDigest(t *testing.T) {
	for _, language := range []project.Language{project.Node, project.Python, project.Go, project.Rust, ""} {
		if _, digest, _ := strings.Cut(imageFor(language), "@sha256:"); len(digest) != 64 {
			t.Errorf("%s: %s", language, imageFor(language))
		}
	}
}

func TestOfAWorktreeOnlyTheHistoryIsCopied(t *testing.T) {
	dir := fileio.Real(t.TempDir())
	const entry = "/main/.git/worktrees/w"
	for name, text := range map[string]string{
		"/main/.git/HEAD": "ref: refs/heads/main", "/main/.git/objects/a": "", "/main/.git/refs/a": "",
		entry + "/commondir": "../..", entry + "/gitdir": dir + "/work/.git",
		"/work/.git": "gitdir: " + dir + entry, "/forged/.git": "gitdir: " + dir + entry, "/work/.env": "", "/plain/.env": "",
	} {
		if err := fileio.Write(dir+name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for name, want := range map[string]string{"/main": "/main", "/work": "/work/worktrees/w", "/forged": "", "/plain": ""} {
		k := &packer{}
		k.sent.URL = dir + name
		if err := k.copyRepository(); want == "" {
			if err == nil || len(k.spec.Copies) > 0 {
				t.Errorf("%s: %v, and it copies %+v", name, err, k.spec.Copies)
			}
		} else if err != nil || k.spec.Copies[0].Dir != dir+"/main/.git" || k.sent.URL != relocated+dir+want {
			t.Errorf("%s: %v, and it fetches %s from %+v", name, err, k.sent.URL, k.spec.Copies)
		}
	}
	// The workshop is given the entry itself.
	if common, below, err := git.History(dir + entry); common != dir+"/main/.git" || below != "/worktrees/w" {
		t.Errorf("got %s, %s, %v", common, below, err)
	}
}
