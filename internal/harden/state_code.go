package harden

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/acquire/fetch"
	"belljar/internal/approval/policy"
	"belljar/internal/base/clip"
	"belljar/internal/base/fileio"
	"belljar/internal/base/homedir"
	"belljar/internal/base/paths"
	"belljar/internal/harden/carry"
	"belljar/internal/judge/least"
	"belljar/internal/run/homestate"
	"belljar/internal/sandbox/filerule"
)

// carried is a folder of a server's code whose data is copied to its private state, and back at undo.
type carried struct {
	inside  string
	origins []string
	want    func(file string) bool
}

func anyFile(string) bool { return true }

// planBesideCode deals with the files that a server keeps among its code. Beside the user's
// own code they are used in place. Code from belljar's cache has another folder than the user's.
func (sub *subject) planBesideCode(getenv func(string) string) error {
	for _, inside := range keptFolders(sub.policy) {
		places := slices.DeleteFunc(slices.Clone(sub.scan.Needs.State), func(p least.Place) bool {
			return !paths.Within(p.Path, inside)
		})
		local := !paths.Within(inside, fetch.Inside)
		if local && !homestate.HoldsData(homestate.KeptDir(sub.state.stored(), inside)) &&
			sub.grantBesideCode(inside, places) {
			continue
		}
		c := carried{inside, carry.Origins(sub.target, inside, getenv), sub.dataIn(inside, places)}
		text := "the files that it adds to its code, kept apart"
		if origin := carry.Find(c.origins); origin != "" && !sub.state.live {
			files, others, err := carry.Files(origin, c.want, nil)
			if err != nil {
				return fmt.Errorf("its state cannot be carried over: %w; make it readable, and run harden again", err)
			}
			for _, place := range places {
				if file := strings.TrimPrefix(place.Path, inside+"/"); slices.Contains(others, file) {
					return fmt.Errorf("it keeps its state in %s, a link or a program, which is never carried over; "+
						"put a plain file there, or name the real one in the server's settings, and run harden again",
						homedir.Short(filepath.Join(origin, file)))
				}
			}
			names := slices.Sorted(maps.Keys(files))
			if len(names) > 0 {
				text = clip.Few(names) + ", carried over from " + homedir.Short(origin)
			}
			for _, name := range names {
				if top, _, _ := strings.Cut(name, "/"); local && top == name {
					sub.change("keep", path.Join(inside, name), "it is part of its state")
				}
			}
		}
		sub.state.carried, sub.state.shown = append(sub.state.carried, c), append(sub.state.shown, text)
	}
	return nil
}

// keptFolders returns the folders of code in a policy's keep. A file there is listed with its folder.
func keptFolders(p policy.Policy) []string {
	return slices.DeleteFunc(p.Keep.Values(), func(text string) bool {
		return !path.IsAbs(text) || path.Ext(text) != "" && p.Keep.Has(path.Dir(text))
	})
}

// grantBesideCode grants the files of a folder of local code in place, if all of them can be named.
func (sub *subject) grantBesideCode(dir string, places []least.Place) bool {
	granted := map[string]bool{} // whether each is a folder
	for _, place := range places {
		twin := slices.ContainsFunc(places, func(other least.Place) bool {
			file, name := path.Base(other.Path), path.Base(place.Path)
			return other.Path != place.Path && !other.Varies && path.Dir(other.Path) == path.Dir(place.Path) &&
				strings.Contains(name, file) && (filerule.IsShared(file, name) || filerule.IsTemporary(file, name))
		})
		info, err := os.Lstat(place.Path)
		around := path.Dir(place.Path)
		if place.Dir && !place.Varies {
			around = place.Path
		}
		switch folder := sub.dataFolder(around); {
		case folder != "":
			granted[folder] = true
		case twin: // a journal or a temporary copy, which its file's grant covers
		case place.Varies || place.Dir || err == nil && (!info.Mode().IsRegular() || info.Mode()&0o111 != 0):
			return false
		default:
			granted[place.Path] = false
		}
	}
	for _, place := range slices.Sorted(maps.Keys(granted)) {
		sub.useInPlace(place, granted[place])
	}
	for _, kept := range sub.policy.Keep.Values() {
		if len(granted) > 0 && (kept == dir || path.Dir(kept) == dir && path.Ext(kept) != "") {
			sub.drop("keep", kept)
		}
	}
	return len(granted) > 0
}

// dataFolder returns the outermost folder around dir, below the top of the server's code, that holds only data, or "".
func (sub *subject) dataFolder(dir string) (found string) {
	if sub.scan.Artifact == nil {
		return ""
	}
	for top := sub.scan.Artifact.Dir; dir != top && paths.Within(dir, top); dir = filepath.Dir(dir) {
		if _, others, err := carry.Files(dir, anyFile, nil); err != nil || len(others) > 0 || fileio.Real(dir) != dir {
			break
		}
		found = dir
	}
	return found
}

// dataIn returns a test for the server's own files in the user's copy of a folder of its code.
func (sub *subject) dataIn(inside string, places []least.Place) func(string) bool {
	// In its own package, that is all that the release lacks. Elsewhere, it is what the scan saw it write.
	release := ""
	if rest, isPython := carry.InPackages(inside); sub.scan.Artifact != nil && sub.scan.Artifact.Dir != "" &&
		paths.Within(inside, fetch.Inside) {
		if own, ok := strings.CutPrefix(rest+"/", sub.target.Package+"/"); ok && !isPython {
			release = filepath.Join(sub.scan.Artifact.Dir, own)
		} else if dir := filepath.Join(sub.scan.Artifact.Dir, rest); isPython && rest != "" && fileio.IsDir(dir) {
			release = dir
		}
	}
	return func(file string) bool {
		top, _, _ := strings.Cut(file, "/")
		return release != "" && !fileio.Exists(release, top) || slices.ContainsFunc(places, func(p least.Place) bool {
			seen, _, _ := strings.Cut(strings.TrimPrefix(p.Path, inside+"/"), "/")
			return top == seen || p.Varies && path.Ext(seen) != "" && path.Ext(top) == path.Ext(seen)
		})
	}
}
