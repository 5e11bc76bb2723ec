package harden

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/approval/lock"
	"belljar/internal/approval/policy"
	"belljar/internal/base/fileio"
)

// record is a server's policy and pin.
type record struct {
	path   string // of the policy
	policy policy.Policy
	pin    lock.Pin
	stored bool // the policy is on disk already
	pinned bool // and so is the pin
	loose  bool // it is to have no pin

	// For a team policy: its project, the folder that the server starts in, and see pathsAbove.
	root, startsIn string
	above          []string

	edits      []func(*policy.File) error // what a stored policy still lacks
	passedOver []string                   // the names that were taken by other policies
}

// newRecord derives a server's policy and pin, and finds them a name. No file
// is ever overwritten: it may hold the user's edits, or pin another config's
// server. One that was written for this very server is used again.
func newRecord(sub *subject, taken map[string]bool, settle func(*policy.Policy)) record {
	r := record{policy: policy.Least(sub.scan), root: sub.root, startsIn: fileio.Real(sub.target.Dir)}
	r.pin, r.above = lock.NewPin(sub.scan.Evidence, r.dir()), pathsAbove(sub.target, r.root)
	for _, name := range slices.Sorted(slices.Values(sub.bridgeEnv)) {
		r.policy.Env.Add(name, "its headers may refer to it")
	}
	r.policy.Grade = policy.GradeOf(sub.scan)
	if settle(&r.policy); sub.noPin {
		r.loose = true
	}
	if sub.repairs != "" {
		return r.inPlaceOf(sub.repairs)
	}
	r.findName(fileName(sub.target.Name), taken)
	return r
}

// findName gives the record the first name that is free, or whose policy it can use again.
func (r *record) findName(base string, taken map[string]bool) {
	for n, name := 1, base; ; n, name = n+1, fmt.Sprintf("%s-%d", base, n+1) {
		r.path, r.policy.Name, r.policy.Lock = filepath.Join(r.dir(), name+".toml"), name, name+".lock"
		// A project may have put a link there, through which the pin would overwrite a file of the user's.
		if _, err := os.Readlink(filepath.Join(r.dir(), r.policy.Lock)); taken[r.path] || err == nil && r.root != "" {
			continue
		}
		if r.loose {
			r.unpin()
		}
		if old, ok := r.earlier(); ok && !r.loose {
			if grade := r.policy.Grade; grade != old.Grade {
				r.edits = append(r.edits, func(f *policy.File) error { return f.SetGrade(grade) })
			}
			r.policy, r.stored, r.pinned = old, true, r.hasTreeIn(old.LockPath())
		} else if fileio.Exists(r.path) {
			r.passedOver = append(r.passedOver, name)
			continue
		}
		taken[r.path] = true
		return
	}
}

// earlier returns the policy at the record's path, if it pins the same code
// and tools, and grants all that the server needs.
func (r *record) earlier() (policy.Policy, bool) {
	old, err := policy.Load(r.path)
	now := r.asSaved()
	if err != nil || old.Target != now.Target {
		return old, false
	}
	pins, err := lock.Load(old.LockPath())
	if err != nil || len(pins.Servers) != 1 {
		return old, false
	}
	covers := func(has, needs policy.Grants) bool {
		return !slices.ContainsFunc(needs.Values(), func(value string) bool { return !has.Has(value) })
	}
	pin := pins.Servers[0]
	return old, pin.SurfaceDigest == r.pin.SurfaceDigest && r.pin.Artifact.HasDigest(pin.Artifact.Digest) &&
		covers(slices.Concat(old.Read, old.Write), now.Read) && covers(old.Write, now.Write) &&
		covers(old.Stored, now.Stored) &&
		covers(old.Hosts, now.Hosts) && covers(old.Env, now.Env) && covers(old.Deny, now.Deny) &&
		(old.GoesAnywhere() || covers(old.ByCall, now.ByCall)) && settles(old, now)
}

// hasTreeIn reports whether a lock file holds the dependencies that were scanned. If not, its pin is replaced.
func (r *record) hasTreeIn(path string) bool {
	pins, err := lock.Load(path)
	return err == nil && len(pins.Servers) == 1 && pins.Servers[0].Artifact.TreeDigest() == r.pin.Artifact.TreeDigest()
}

// inPlaceOf returns the record for an entry whose policy or pin has gone missing. What is left of them stays.
func (r record) inPlaceOf(path string) record {
	name := strings.TrimSuffix(filepath.Base(path), ".toml")
	r.path, r.policy.Path, r.policy.Name, r.policy.Lock = path, path, name, name+".lock"
	if old, err := policy.Load(path); err == nil {
		r.policy, r.stored = old, true
	}
	r.pinned = fileio.Exists(r.policy.LockPath())
	return r
}

// change adds a value to the list with the given key.
func (r *record) change(key, value, why string) {
	r.policy.List(key).Add(value, why)
	r.edits = append(r.edits, func(f *policy.File) error { return f.Add(key, value, why) })
}

// drop takes a value out of the list with the given key.
func (r *record) drop(key, value string) {
	list := r.policy.List(key)
	*list = slices.DeleteFunc(*list, func(g policy.Grant) bool { return g.Value == value })
	r.edits = append(r.edits, func(f *policy.File) error { return f.Remove(key, value) })
}

// create writes what is missing: the pin and then the policy, so that no policy is ever without its pin.
func (r *record) create() error {
	if r.policy.Path = r.path; !r.pinned || r.knowsMoreAgents() {
		if err := lock.Write(r.policy.LockPath(), r.pin); err != nil {
			return err
		}
	}
	if r.stored {
		return nil
	}
	if r.root != "" {
		return fileio.Write(r.path, r.asSaved().TOML(), 0o644)
	}
	return fileio.Write(r.path, r.policy.TOML(), 0o600)
}

// knowsMoreAgents reports a stored pin of the same surface that was made from one listing alone.
func (r *record) knowsMoreAgents() bool {
	pins, err := lock.Load(r.policy.LockPath())
	if err != nil || len(pins.Servers) != 1 {
		return false
	}
	old := pins.Servers[0]
	return old.Variants == nil && r.pin.Variants != nil && old.SurfaceDigest == r.pin.SurfaceDigest &&
		old.Artifact.TreeDigest() == r.pin.Artifact.TreeDigest()
}

// complete adds to a stored policy what it lacks.
func (r *record) complete() error {
	if !r.stored {
		return nil
	}
	return amend(r.path, append(r.edits, func(f *policy.File) error { return f.SetFolders(r.policy.Folders) })...)
}

// amend edits a stored policy, and keeps the user's comments and changes.
func amend(path string, edits ...func(*policy.File) error) error {
	file, err := policy.Open(path)
	if err == nil {
		err = file.CheckTrust() // saving it would accept all the rest, unseen
	}
	if err != nil {
		return err
	}
	before := file.Text
	for _, edit := range edits {
		if err := edit(file); err != nil {
			return err
		}
	}
	if bytes.Equal(file.Text, before) {
		return nil
	}
	return file.Save()
}

// fileName makes a name that is safe as a file's, in a command and on any file system.
func fileName(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	})
	name = strings.Join(words, "-")
	return cmp.Or(name[:min(len(name), 60)], "server")
}
