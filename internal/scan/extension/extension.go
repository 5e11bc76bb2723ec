// Package extension reads a skill, a plugin or a hook, and works out what an agent would run for it.
// It runs nothing itself.
package extension

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/agents/document"
	"belljar/internal/base/fileio"
	"belljar/internal/base/homedir"
	"belljar/internal/base/lazy"
	"belljar/internal/base/paths"
	"belljar/internal/evidence"
	"belljar/internal/sandbox"
	"belljar/internal/secret"
	"belljar/internal/target"
)

// Places are the folders of a scan's sandbox.
type Places struct{ Home, Project string }

// Unit is one skill, plugin or hook, read into memory. A sandbox gets copies of its files, and never its folder.
type Unit struct {
	Evidence evidence.Extension
	Digest   string
	Caveats  []string
	Steps    []Step

	// Folder is where its own files lie in the sandbox, and Root the plugin's folder around that, or the same.
	Folder, Root string
	Env          map[string]string
	// Mounts are its installed dependencies, which are too many to copy.
	Mounts []sandbox.Mount

	target  target.Target
	places  Places
	own     []file
	beside  []file            // the other files in the folder of a hook's script
	planted map[string][]byte // what the sandbox was given
	walker  walker
}

// Read reads an extension's own files, and finds its steps.
func Read(t target.Target, places Places) (*Unit, error) {
	u := &Unit{target: t, places: places, Env: map[string]string{}}
	u.Evidence.Home, u.Evidence.Project = places.Home, places.Project
	read := u.readFolder
	if t.Trigger != nil {
		read = u.readHook
	}
	if err := read(); err != nil {
		return nil, err
	}
	u.Env["CLAUDE_PROJECT_DIR"], u.Env["CLAUDE_PLUGIN_ROOT"], u.Env["CLAUDE_SKILL_DIR"] = places.Project, u.Root,
		cmp.Or(u.Folder, u.Root)
	u.Env["CLAUDE_PLUGIN_DATA"] = "/tmp"
	for name, value := range t.Env {
		u.Env[name] = u.inside(value)
	}
	u.own = append(u.own, unpack(u.own)...)
	sum := sha256.New()
	for _, f := range u.own {
		content := f.content()
		if u.Evidence.Files = append(u.Evidence.Files, content); content.Digest != "" {
			fmt.Fprintf(sum, "%s %q\n", content.Digest, content.Path)
		}
	}
	if t.Trigger != nil {
		fmt.Fprintln(sum, t.Trigger.Event, t.Trigger.Matcher, u.inside(t.String()))
	} else {
		u.Steps = u.stepsOf(u.own)
	}
	u.Digest, u.Caveats = fmt.Sprintf("sha256:v1:%x", sum.Sum(nil)), append(u.Caveats, u.walker.caveats()...)
	return u, nil
}

var unsafeInName = lazy.Regexp(`[^\w.-]+`)

// folderFor returns a place where agents keep such things. Its name needs no quotes in a shell.
func (u *Unit) folderFor(kind, dir string) string {
	name := strings.Trim(unsafeInName().ReplaceAllString(filepath.Base(dir), "-"), ".")
	return path.Join(u.places.Home, ".claude", kind, cmp.Or(name, "unnamed"))
}

func (u *Unit) readFolder() (err error) {
	t := u.target
	dir := fileio.Real(t.SkillRoot())
	if homedir.IsIn(dir) {
		return fmt.Errorf("%s is your home folder or above it; name the %s's own folder", dir, t.Kind)
	}
	u.Folder = u.folderFor("skills", t.Name)
	u.Root = u.Folder
	if rel, err := filepath.Rel(fileio.Real(t.Root), dir); t.Root != "" && err == nil && filepath.IsLocal(rel) &&
		fileio.IsDir(dir) {
		u.Root = u.folderFor("plugins", cmp.Or(t.PartOf, t.Name))
		u.Folder = path.Join(u.Root, filepath.ToSlash(rel))
	}
	if u.own, err = u.walker.walk(dir, u.Folder, t.Without); err != nil {
		return err
	}
	u.Mounts = u.walker.installed
	main := slices.IndexFunc(u.own, func(f file) bool {
		return strings.EqualFold(f.name, "SKILL.md") || !fileio.IsDir(dir)
	})
	if main >= 0 {
		u.own[main].loaded = true
		u.readFrontMatter(u.own[main])
	} else if t.Traits().Extension == evidence.KindSkill {
		return fmt.Errorf("%s holds no SKILL.md; name the skill's own folder", dir)
	}
	return nil
}

var toolRule = lazy.Regexp(`[\w*-]+(?:\([^)]*\))?`)

func (u *Unit) readFrontMatter(f file) {
	doc, err := document.Parse("SKILL.md", f.data)
	if err != nil {
		u.Caveats = append(u.Caveats, fmt.Sprintf("the front matter of %s was read as plain text: %v", f.name, err))
		return
	}
	u.Evidence.Description = secret.Mask(strings.TrimSpace(doc.Root.Get("description").Value()))
	allowed := doc.Root.Get("allowed-tools")
	u.Evidence.Allowed = toolRule().FindAllString(secret.Mask(strings.Join(append(allowed.Values(), allowed.Value()),
		" ")), -1)
	u.Evidence.Allowed = slices.Compact(slices.Sorted(slices.Values(u.Evidence.Allowed)))
}

// Files returns all that the sandbox is to hold: its own files, and the rest of its plugin, which its commands may use.
func (u *Unit) Files() (files []evidence.File) {
	all := slices.Concat(u.own, u.beside)
	if root := fileio.Real(u.target.Root); u.target.Root != "" && !homedir.IsIn(root) {
		others := walker{codeOnly: true}
		rest, _ := others.walk(root, u.Root, nil) // the plugin's own scan says what could not be read
		all = slices.Concat(all, rest)
		for _, m := range others.installed {
			if !slices.Contains(u.Mounts, m) {
				u.Mounts = append(u.Mounts, m)
			}
		}
	}
	u.planted = map[string][]byte{}
	for _, f := range all {
		if _, seen := u.planted[f.at]; f.form != evidence.FormLink && f.at != "" && !seen {
			u.planted[f.at] = f.runnable()
			files = append(files, evidence.File{Path: f.at, Mode: 0o755, Data: u.planted[f.at]})
		}
	}
	return files
}

// inside spells the folders of this machine in a text as the sandbox has them.
func (u *Unit) inside(text string) string {
	t, home := u.target, realHome()
	pairs := [][2]string{{t.Root, u.Root}, {fileio.Real(t.Root), u.Root}, {t.Dir, u.places.Project}, {home, u.places.Home}}
	for i, pair := range pairs {
		// A project that is the home, or lies above it, is no project.
		if len(pair[0]) > 1 && (i > 1 || t.Root != "") && (i != 2 || !paths.Within(home, pair[0])) {
			text = replaceFolder(text, pair[0], pair[1])
		}
	}
	return text
}

// replaceFolder replaces a folder where it starts a path.
func replaceFolder(text, old, now string) string {
	inName := func(s string, i int) bool {
		return i >= 0 && i < len(s) && !unsafeInName().MatchString(s[i:i+1])
	}
	parts := strings.Split(text, old)
	for i := 1; i < len(parts); i++ {
		if inName(parts[i], 0) || inName(parts[i-1], len(parts[i-1])-1) {
			parts[i] = old + parts[i]
		} else {
			parts[i] = now + parts[i]
		}
	}
	return strings.Join(parts, "")
}
