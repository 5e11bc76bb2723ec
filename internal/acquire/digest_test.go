package acquire

import (
	"os"
	"path/filepath"
	"testing"

	"belljar/internal/base/fileio"
	"belljar/internal/evidence"
)

func TestWhichChangesReachTheDigestOfLocalCode(t *testing.T) {
	write := func(name, text string) func(string) error {
		return func(root string) error { return fileio.Write(filepath.Join(root, name), []byte(text), 0o644) }
	}
	link := func(name, to string) func(string) error {
		return func(root string) error {
			_ = os.Remove(filepath.Join(root, name))
			return os.Symlink(to, filepath.Join(root, name))
		}
	}
	for name, c := range map[string]struct {
		change func(root string) error
		v1, v2 bool
	}{
		"a script":                   {write("a.js", "new"), true, true},
		"a view":                     {write("ui/view.jsx", "new"), false, true},
		"a helper program":           {write("bin/helper", "#!/bin/sh\nnew"), false, true},
		"a link to other code":       {link("current.js", "b.js"), false, true},
		"a link to a folder":         {link("lib", "ui"), false, true},
		"a compiled helper":          {write("bin/tool", "\x7fELF"), false, true},
		"a model":                    {write("model.pth", "x"), false, false},
		"a link to a folder of logs": {link("newest", "logs"), false, false},
		"state":                      {write("memory.json", "{}"), false, false},
		"state with no ending":       {write("LOCK", "1"), false, false},
		"a link to a log":            {link("latest", "today.log"), false, false},
		"compiled Python":            {write("__pycache__/a.pyc", "x"), false, false},
		"an installed package":       {write("node_modules/x/index.js", "x"), false, false},
	} {
		root := t.TempDir()
		digests := func(steps ...func(string) error) (a evidence.Artifact) {
			for _, step := range append(steps, func(string) error { return digestCode(&a, root, "") }) {
				if err := step(root); err != nil {
					t.Fatal(name, err)
				}
			}
			return a
		}
		before := digests(write("a.js", "a"), write("b.js", "b"), write("ui/view.jsx", "v"), write("today.log", "l"), write("logs/1.log", "l"),
			write("bin/helper", "#!/bin/sh\n"), link("current.js", "a.js"))
		after := digests(c.change)
		if v1, v2 := before.DigestV1 != after.DigestV1, before.Digest != after.Digest; v1 != c.v1 || v2 != c.v2 {
			t.Errorf("%s: version 1 changed: %t, version 2 changed: %t", name, v1, v2)
		}
	}
}
