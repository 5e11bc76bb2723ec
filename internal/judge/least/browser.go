package least

import (
	"maps"
	"path"
	"slices"
	"strings"

	"belljar/internal/base/words"
	"belljar/internal/evidence"
	"belljar/internal/judge/act"
)

// grantBrowser grants the files of a server that drives a browser. It shows strangers'
// pages and can reach any host, so it may save files but read none of the user's.
func (d *derivation) grantBrowser() {
	d.Save.Add(Project, "screenshots and downloads go there")
	d.Read.suggest(Project, "to open or upload the project's files, which any page could then be sent")
	for _, scope := range d.launch.Scope {
		setting, value := d.settingOf(scope), d.portable(scope)
		profile := (setting.Holds("profile") || setting.Holds("user") && setting.Holds("data")) && value != Project &&
			value != "~"
		switch {
		case d.isSocket(scope) || d.isBlamed(scope):
		case setting.Holds("executable", "binary", "bin", "browser", "browsers", "chrome") &&
			!setting.Holds("data", "profile", "output"):
			// The preset shows the program that the settings name.
		case profile && isEverydayProfile(scope):
			d.Write.suggest(value, "not granted: this profile holds your cookies and passwords")
		case profile:
			d.Write.Add(value, "its browser's profile")
		case setting.Holds("log") && path.Ext(scope) != "":
			d.Write.Add(value, "its log")
		case path.Ext(strings.TrimPrefix(path.Base(scope), ".")) == "" && !setting.Holds("extension", "extensions"):
			d.Save.Add(value, "it is configured with this")
		default:
			d.Read.Add(value, "it is configured with this")
		}
	}
}

func isEverydayProfile(dir string) bool {
	return words.ContainsAny(dir, "/.config/google-chrome", "/.config/chromium", "/.config/microsoft-edge",
		"/.config/BraveSoftware", "/.mozilla")
}

// settingOf returns the words of the option or variable that names a path.
func (d *derivation) settingOf(scope string) words.List {
	names := func(value string) bool {
		if rest, ok := strings.CutPrefix(value, "~/"); ok {
			value = path.Join(d.launch.Home, rest)
		}
		return value != "" && (path.Clean(value) == scope || path.Join(d.launch.Project, value) == scope)
	}
	for i, arg := range d.launch.Args {
		if option, value, _ := strings.Cut(arg, "="); names(value) {
			return words.Split(option)
		} else if i > 0 && names(arg) {
			return words.Split(d.launch.Args[i-1])
		}
	}
	for _, name := range slices.Sorted(maps.Keys(d.launch.Env)) {
		if names(d.launch.Env[name]) {
			return words.Split(name)
		}
	}
	return nil
}

// preset recognises a server that drives a browser: its tools navigate, and it starts one or has a driver.
func (d *derivation) preset() {
	isAny := func(name, parts string) bool {
		return words.ContainsAny(strings.ToLower(name), strings.Fields(parts)...)
	}
	drives := d.needed.First(func(a act.Act) bool {
		return a.Verb == act.Run && isAny(path.Base(a.Path), "chrom firefox msedge headless_shell")
	}) != nil
	if a := d.Artifact; a != nil {
		drives = drives || isAny(a.Name, "chrome browser") ||
			slices.ContainsFunc(a.Dependencies, func(dep evidence.Dependency) bool {
				return isAny(dep.Name, "playwright puppeteer selenium")
			})
	}
	if drives && slices.ContainsFunc(d.Powers, func(p evidence.Power) bool {
		return isAny(p.Tool, "navigate browse open_page new_page goto visit")
	}) {
		d.Preset = Browser
	}
}
