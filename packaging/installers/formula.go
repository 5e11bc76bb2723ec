package main

import (
	"bytes"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"text/template"
)

//go:embed belljar.rb.tmpl
var formula string

// plainURL holds nothing that would end a Ruby string, or run inside one.
var plainURL = regexp.MustCompile(`^(?:https|file)://[\w./%~+-]+$`)

func writeFormula(dir, url string, builds []build) error {
	if !plainURL.MatchString(url) {
		return fmt.Errorf("%q is no plain https:// or file:// address; give the one at which the archives will be", url)
	}
	url = strings.TrimSuffix(url, "/")
	systems := map[string][]build{}
	for _, b := range builds {
		if name := map[string]string{"darwin": "macos", "linux": "linux"}[b.OS]; name != "" {
			systems[name] = append(systems[name], b)
		}
	}
	home, _, _ := strings.Cut(url, "/releases/")
	var out bytes.Buffer
	err := template.Must(template.New("").Parse(formula)).Execute(&out, map[string]any{
		"Summary": summary, "License": license, "Version": builds[0].Version, "URL": url, "Home": home, "Systems": systems,
	})
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "belljar.rb"), out.Bytes(), 0o644)
}
