package policy

import (
	"fmt"
	"maps"
	"os"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"belljar/internal/base/fileio"
	"belljar/internal/base/hostlist"
	"belljar/internal/base/paths"
	"belljar/internal/base/plainjson"
	"belljar/internal/catalog"
)

// Terms are what a person approves of a team policy: each of its keys that has a value, and the keys below.
// They are the same on every machine. The values of a key are sorted.
type Terms map[string][]string

// The terms that come from the entries and from the pin.
const (
	termCommand  = "command"  // the arguments after the policy, as a JSON list
	termSettings = "settings" // see agents.Server.AsWritten
	termRegistry = "registry"
	termTree     = "tree"
	termTools    = "tools"
)

// direction says which changes to a term need no new review.
type direction int

const (
	fixed     direction = iota // none; this holds for every key that is not listed
	granting                   // fewer values
	denying                    // more values
	bounding                   // a lower number, where none means no bound
	unrelated                  // any, since it has no bearing on what the server gets
)

var directions = map[string]direction{
	"read": granting, "write": granting, "keep": granting, "save": granting, "use": granting, "preset": granting,
	"hosts": granting, "hosts_by_call": granting, "callback_ports": granting, "env": granting,
	"stored": granting, "unguarded": granting, "log_arguments": granting,
	"secrets": granting, "held": granting, "requests": granting, "limited_hosts": denying,
	termCommand: granting, termSettings: granting,
	"deny": denying, "deny_new": denying, "confirm": denying, "except_hosts": denying,
	"limits.memory_mib": bounding, "limits.processes": bounding, "limits.cpu_seconds": bounding,
	"limits.wall_seconds": bounding,
	// Only a policy with configs grants by what is settled, and a team policy has none.
	"target": unrelated, "settled": unrelated, "confirmed": unrelated,
}

// addFields finds a policy's keys by reflection, so that a new one cannot be left out of a review.
func (t Terms) addFields(prefix string, v reflect.Value) {
	for field, value := range v.Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("toml"), ",")
		if key == "-" || !field.IsExported() || value.IsZero() {
			continue
		} else if key == "" && !field.Anonymous {
			key = field.Name
		}
		switch plain := value.Interface().(type) {
		case Grants:
			t.add(prefix+key, plain.Values()...)
		case string:
			t.add(prefix+key, plain)
		default:
			if value.Kind() == reflect.Struct {
				t.addFields(strings.TrimPrefix(prefix+key+".", "."), value)
			} else {
				t.add(prefix+key, asJSON(plain))
			}
		}
	}
}

func asJSON(value any) string {
	data, err := plainjson.Marshal(value)
	if err != nil {
		return fmt.Sprintf("%#v", value)
	}
	return string(data)
}

func (t Terms) add(key string, values ...string) {
	if len(values) > 0 && directions[key] != unrelated {
		t[key] = slices.Compact(slices.Sorted(slices.Values(slices.Concat(t[key], values))))
	}
}

// beyond describes each way in which the terms exceed approved ones. root is the project's folder.
func (t Terms) beyond(approved Terms, root string) (changes []string) {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(t)), maps.Keys(approved))
	for _, key := range slices.Compact(slices.Sorted(slices.Values(keys))) {
		now, was := t[key], approved[key]
		switch directions[key] {
		case granting:
			for _, value := range now {
				if !approved.covers(key, value, root) {
					changes = append(changes, key+" gains "+Show(key, value))
				}
			}
		case denying:
			for _, value := range was {
				if !slices.Contains(now, value) {
					changes = append(changes, key+" loses "+value)
				}
			}
		default:
			if !slices.Equal(now, was) && (directions[key] != bounding || bound(now) > bound(was)) {
				changes = append(changes, fmt.Sprintf("%s changes from %s to %s", key, orNone(was), orNone(now)))
			}
		}
	}
	for _, name := range t.handedOver(approved) {
		changes = append(changes, "the server gets the real "+name+", which is no longer in secrets")
	}
	// A path in read keeps a part of a writable folder from being changed.
	for _, value := range approved["read"] {
		inside := slices.ContainsFunc(t["write"], func(dir string) bool { return mayHold(dir, value, root) })
		if inside && !slices.Contains(t["read"], value) && !slices.Contains(approved["write"], value) {
			changes = append(changes, value+" becomes writable")
		}
	}
	return changes
}

func mayHold(dir, file, root string) bool {
	home, _ := os.UserHomeDir()
	return paths.Within(fileio.Real(Expand(file, root, home)), fileio.Real(Expand(dir, root, home)))
}

func orNone(values []string) string {
	if len(values) == 0 {
		return "none"
	}
	return strings.Join(values, ", ")
}

func bound(values []string) uint64 {
	n, err := strconv.ParseUint(strings.Join(values, " "), 10, 64)
	if err != nil {
		return ^uint64(0)
	}
	return n
}

// covers reports whether the terms grant at least as much as one value does.
func (t Terms) covers(key, value, root string) bool {
	switch key {
	case "read", "write", "save":
		wider := t["write"]
		if key != "write" {
			wider = slices.Concat(wider, t[key])
		}
		// What lies in a read-only part of a writable folder is not writable.
		readOnly := func(dir string) bool {
			return key != "read" && mayHold(dir, value, root) && !slices.Contains(wider, dir)
		}
		return slices.Contains(wider, value) || !slices.ContainsFunc(t["read"], readOnly) &&
			slices.ContainsFunc(wider, func(dir string) bool { return isPlainSubfolder(value, dir, root) })
	case "secrets", "held", "requests":
		return slices.Contains(t[key], value) || t.onlyNarrowedBy(key, value)
	case "hosts":
		return slices.ContainsFunc(t[key], func(wide string) bool { return hostlist.Covers(wide, value, t["except_hosts"]) })
	}
	return slices.Contains(t[key], value)
}

// isPlainSubfolder reports whether granting sub in place of dir only narrows. It need not: a grant frees
// the hidden or protected file that it names, and the sandbox does not protect names above a grant.
func isPlainSubfolder(sub, dir, root string) bool {
	rest, inProject := strings.CutPrefix(sub, Project+"/")
	folder, names := Expand(sub, root, ""), catalog.Sensitive()
	isSensitive := func(name string) bool {
		first, _, _ := strings.Cut(name, "/")
		return slices.ContainsFunc(strings.Split(strings.ToLower(rest), "/"), func(part string) bool {
			same, _ := path.Match(strings.ToLower(first), part)
			return same
		})
	}
	return inProject && sub == path.Clean(sub) && paths.Within(sub, path.Clean(dir)) &&
		fileio.IsDir(folder) && fileio.Real(folder) == folder &&
		!slices.ContainsFunc(slices.Concat([]string{".*"}, names.Masked, names.Protected), isSensitive)
}
