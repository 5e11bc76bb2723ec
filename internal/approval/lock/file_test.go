package lock

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func saved(t *testing.T, pins ...Pin) (path, text string) {
	path = filepath.Join(t.TempDir(), DefaultFile)
	if err := Write(path, pins...); err != nil {
		t.Fatal(err)
	}
	data, _ := os.ReadFile(path)
	return path, string(data)
}

func TestLockFileReadsBackAndShowsHiddenText(t *testing.T) {
	pin := pinOf(`{"name":"a","description":"<x>\u202e\u001b","inputSchema":{"maximum":9007199254740993,"default":0.50}}`)
	path, text := saved(t, pin)
	if file, err := Load(path); err != nil || !reflect.DeepEqual(file.Servers, []Pin{pin}) {
		t.Errorf("read back %+v, %v", file, err)
	}
	if !strings.Contains(text, `"<x>\u202e\u001b"`) {
		t.Errorf("the file reads\n%s", text)
	}
}

func TestBadLockFilesAreRefused(t *testing.T) {
	path, good := saved(t, pinOf(`{"name":"a","description":"honest"}`))
	for want, text := range map[string]string{
		"empty":                     "",
		"line 4":                    good[:strings.Index(good, `"name"`)-7],
		"upgrade belljar":           `{"version": 3, "servers": "another shape"}`,
		`no "version"`:              `{"servers": []}`,
		`no list of "servers"`:      `{"version": 1}`,
		"merge conflict":            "{\n<<<<<<< HEAD\n",
		"does not match its digest": strings.Replace(good, "honest", "edited", 1),
		`unknown field "surfaces"`:  strings.Replace(good, `"surface": {`, `"surfaces": {`, 1),
	} {
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		if _, err := Load(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestMatchPrefersTheCloserPin(t *testing.T) {
	file := File{Servers: []Pin{{Name: "db", Target: "npx:a"}, {Name: "db", Target: "npx:b"}, {Name: "checkout", Target: "."}}}
	got := file.Match(".", []Pin{{Name: "db", Target: "npx:c"}, {Name: "db", Target: "npx:a"}, {Name: "work", Target: "."}, {Name: "new", Target: "npx:a"}})
	if want := []*Pin{&file.Servers[1], &file.Servers[0], &file.Servers[2], nil}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestMachinePathsStayOut(t *testing.T) {
	t.Setenv("HOME", "/home/ada")
	for text, want := range map[string]string{
		"node /home/ada/src/app/s.js --root=/home/ada/src/app": "node ./s.js --root=.",
		"/home/ada/src/other/bin /home/ada/notes":              "../other/bin ~/notes",
		"npx:@scope/pkg -- /mnt/disk/data /tmp":                "npx:@scope/pkg -- ${local}/data /tmp",
		"git:/mnt/repo file:///mnt/x sqlite:///mnt/a.db":       "git:${local}/repo file://${local}/x sqlite://${local}/a.db",
		"https://mcp.invalid/a/b":                              "https://mcp.invalid/a/b",
	} {
		if got := portableText(text, "/home/ada/src/app"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestStartMovesWithItsProject(t *testing.T) {
	start := Start{Command: []string{"node", "/srv/a/app/s.js", "--token", "abcdef0123456789"}}.Portable("/srv/a/app")
	here, err := start.Here("/ci/checkout")
	if got := strings.Join(here.Command, " "); err != nil || got != "node /ci/checkout/s.js --token ****" {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := (Start{Target: "/mnt/far/away"}).Portable("/srv/a/app").Here("/ci"); err == nil {
		t.Error("a path that was not kept was found again")
	}
}

func FuzzLoad(f *testing.F) {
	f.Add([]byte(`{"version":1,"servers":[{"name":"a","surface":{"tools":[null,{"name":1}]},"resources":[null]}]}`))
	path := filepath.Join(f.TempDir(), DefaultFile)
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := os.WriteFile(path, data, 0o644); err != nil {
			t.Fatal(err)
		}
		if file, err := Load(path); err == nil {
			for _, pin := range file.Servers {
				Compare(pin, pinOf(`{"name":"a"}`))
				if changes := Compare(pin, pin); changes != nil {
					t.Errorf("a pin differs from itself: %v", changes)
				}
			}
		}
	})
}

func TestMatchKnowsAHardenedEntry(t *testing.T) {
	f := File{Servers: []Pin{{Name: "a", Target: "node one.js"}, {Name: "a", Target: "node two.js"}}}
	if got := f.Match(".", []Pin{{Name: "a", Target: "belljar run --policy p.toml -- node two.js"}}); got[0] != &f.Servers[1] {
		t.Errorf("got %+v", got[0])
	}
}
