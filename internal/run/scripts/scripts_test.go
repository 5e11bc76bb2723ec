package scripts

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"belljar/internal/base/fileio"
	"belljar/internal/base/paths"
)

func project(t testing.TB, files map[string]string) string {
	dir := filepath.Join(fileio.Real(t.TempDir()), "my shop")
	for name, text := range files {
		if err := fileio.Write(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func short(dir string, files []string) string {
	files = slices.DeleteFunc(files, func(file string) bool { return !paths.Within(file, dir) })
	return strings.ReplaceAll(strings.Join(files, " "), dir+"/", "")
}

func TestNamed(t *testing.T) {
	dir := project(t, map[string]string{"bin/a.sh": "", "b.py": "", "README.md": ""})
	for line, want := range map[string]string{
		`"$DIR"/bin/a.sh README.md`:                      "bin/a.sh",
		`cat | python3 b.py && sh -c './bin/a.sh --all'`: "b.py bin/a.sh",
		`$(git rev-parse --show-toplevel)/bin/a.sh`:      "bin/a.sh",
		`wrap -- sh -c '"$DIR"/bin/a.sh'`:                "bin/a.sh",
		`cat | "$DIR"/bin/a.sh || true`:                  "bin/a.sh",
		`sh ${UNSET:-.}/bin/a.sh`:                        "bin/a.sh",
		`prettier --write README.md missing.js`:          "",
	} {
		if got := short(dir, Named(line, dir, func(name string) string { return map[string]string{"DIR": dir}[name] })); got != want {
			t.Errorf("%s names %q, want %q", line, got, want)
		}
	}
}

func TestLoaded(t *testing.T) {
	dir := project(t, map[string]string{
		"a.mjs": `import {b} from "./lib/b.js"; import fs from "fs"`, "lib/b.js": `require('../a.mjs'); require("./c")`, "lib/c.js": "",
		"a.py": "import json\nfrom kit.x import y\nimport helper", "helper.py": "import more", "kit/x.py": "", "more/z.py": "",
		"tools/t.py": "", "run.sh": ". ./tools/env.sh", "tools/env.sh": "",
	})
	for script, want := range map[string]string{
		"a.mjs":      "a.mjs node_modules lib/b.js lib/node_modules lib/c lib/c.js",
		"a.py":       "a.py *.py *.pyc *.so __pycache__ kit helper.py more",
		"tools/t.py": "tools/t.py tools",
		"run.sh":     "run.sh tools/env.sh",
	} {
		code := Loaded(filepath.Join(dir, script), dir, func(path string) bool { return paths.Within(path, dir) })
		if got := short(dir, code.Paths); got != want {
			t.Errorf("%s loads %q, want %q", script, got, want)
		}
	}
}

func FuzzNamed(f *testing.F) {
	dir := project(f, map[string]string{"a.sh": ""})
	f.Add(`sh "${DIR:-.}"/a.sh | $(x) '`)
	f.Fuzz(func(t *testing.T, line string) {
		for _, file := range Named(line, dir, func(string) string { return "" }) {
			if !filepath.IsAbs(file) || !fileio.Exists(file) {
				t.Errorf("%q is no file", file)
			}
		}
	})
}
