package main

import (
	_ "embed"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
)

//go:embed launcher.js
var launcher []byte

// writeNPM makes one package for every system. With a package for each, as optional dependencies,
// installing the file would ask the registry for names that anyone could own.
func writeNPM(dir string, builds []build) error {
	first := builds[0]
	manifest, err := json.MarshalIndent(map[string]any{
		"name": "belljar", "version": first.Version, "description": summary, "license": license,
		"bin": map[string]string{"belljar": "launcher.js"}, "engines": map[string]string{"node": ">=18"},
	}, "", "  ")
	if err != nil {
		return err
	}
	files := []file{
		{"package/package.json", 0o644, manifest}, {"package/launcher.js", 0o755, launcher},
		{"package/LICENSE", 0o644, first.files["LICENSE"]}, {"package/README.md", 0o644, first.files["README.md"]},
	}
	programs := map[string][]byte{}
	for _, b := range builds {
		programs[b.OS+"-"+b.Arch+"/"+b.program()] = b.files[b.program()]
		if linux := "linux-" + b.Arch + "/belljar"; programs[linux] == nil {
			programs[linux] = b.files[b.helper()]
		}
	}
	for _, name := range slices.Sorted(maps.Keys(programs)) {
		files = append(files, file{"package/" + name, 0o755, programs[name]})
	}
	return writeTar(filepath.Join(dir, "belljar-"+first.Version+".tgz"), files)
}
