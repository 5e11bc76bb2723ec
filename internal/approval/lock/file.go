package lock

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"belljar/internal/approval/jsonfile"
	"belljar/internal/base/fileio"
	"belljar/internal/evidence"
	"belljar/internal/judge/drift"
)

// DefaultFile is the lock file's name.
const DefaultFile = "belljar.lock"

var format = jsonfile.Format{
	Name: "lock file", Version: 2, Limit: 128 << 20,
	Remedy: "restore it from version control, or move it away and run 'belljar pin'",
}

// File is a lock file.
type File struct {
	Version int   `json:"version"`
	Servers []Pin `json:"servers"`
}

// Load reads a lock file, and refuses one that is damaged or newer. For a
// missing one the error is fs.ErrNotExist.
func Load(path string) (*File, error) {
	var f File
	if err := format.Read(path, &f); err != nil {
		return nil, err
	}
	if f.Servers == nil {
		return nil, format.Damaged(path, `it has no list of "servers"`)
	}
	for i := range f.Servers {
		pin := &f.Servers[i]
		if pin.Name == "" {
			return nil, format.Damaged(path, fmt.Sprintf("server %d has no name", i+1))
		}
		if f.IsServersOnly() && pin.Start.Known() {
			pin.Start.ServersOnly = true // which outlasts the file's version
		}
		// Formatters and merges may reorder a file without changing what it says.
		for _, definitions := range [][]drift.Definition{pin.Surface.Tools, pin.Surface.Prompts, pin.Surface.Templates, pin.Resources} {
			for j, d := range definitions {
				definitions[j] = drift.Define(drift.Encode(d))
			}
			drift.Sort(definitions)
		}
		if pin.Variants != nil {
			pin.Variants.tidy()
		}
		if pin.Seen.Surface != "" && pin.SurfaceDigest != pin.Surface.Digest() || pin.Seen.Surface == "" && pin.SurfaceDigest != "" {
			return nil, format.Damaged(path, fmt.Sprintf("the surface of %q does not match its digest", pin.Name))
		}
	}
	return &f, nil
}

// IsServersOnly reports whether the file is of a version that could hold no skill, plugin or hook.
func (f *File) IsServersOnly() bool { return f.Version < 2 }

// IsNewer reports whether Load refused a file because a newer belljar wrote it.
func IsNewer(err error) bool { return errors.Is(err, jsonfile.ErrNewer) }

// Write saves a lock file that holds just these pins.
func Write(path string, pins ...Pin) error {
	pins = append([]Pin{}, pins...)
	for i := range pins {
		pins[i].rememberTexts()
		pins[i].Extension = pins[i].Extension.withoutTexts()
	}
	slices.SortStableFunc(pins, func(a, b Pin) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Target, b.Target))
	})
	return format.Write(path, File{Version: format.Version, Servers: pins}, 0o644)
}

// WriteCache is Write for a pin that can be made again. It does not wait for the disk.
func WriteCache(path string, pin Pin) error {
	return format.WriteCache(path, File{Version: format.Version, Servers: []Pin{pin}}, 0o600)
}

// Holds reports whether the file at path is just what Write would make of the pin.
func Holds(path string, pin Pin) bool {
	return format.Holds(path, File{Version: format.Version, Servers: []Pin{pin}})
}

// Find returns the first pin of that name, or nil.
func (f *File) Find(name string) *Pin {
	if at := slices.IndexFunc(f.Servers, func(p Pin) bool { return p.Name == name }); at >= 0 {
		return &f.Servers[at]
	}
	return nil
}

// Match returns the pin, or nil, for each of the servers, as Identify gives them. No pin serves two.
// Names are not unique, as two agents may use one for different servers, and
// not constant, as a folder is checked out under any.
// dir is the lock file's folder.
func (f *File) Match(dir string, servers []Pin) []*Pin {
	matches, taken := make([]*Pin, len(servers)), map[*Pin]bool{}
	for _, same := range []func(pinned, now *Pin) bool{
		func(a, b *Pin) bool { return a.Name == b.Name && a.Starts(b.Target) },
		func(a, b *Pin) bool { return a.Name == b.Name && a.wraps(b.Target) },
		func(a, b *Pin) bool { return a.Name == b.Name && !ofTwoConfigs(a, b) && !ofTwoFolders(a, b, dir) },
		func(a, b *Pin) bool {
			return a.Starts(b.Target) && (a.Kind != evidence.KindHook || a.PartOf == b.PartOf)
		},
	} {
		for i := range servers {
			for j := 0; j < len(f.Servers) && matches[i] == nil; j++ {
				if pin := &f.Servers[j]; pin.Kind == servers[i].Kind && same(pin, &servers[i]) && !taken[pin] {
					matches[i], taken[pin] = pin, true
				}
			}
		}
	}
	return matches
}

// ofTwoFolders reports parts of two folders that are both still there, and so not of one that has moved.
func ofTwoFolders(pinned, now *Pin, dir string) bool {
	return pinned.InFolder() && now.InFolder() && pinned.Start.Target != now.Start.Target && fileio.IsDir(localPath(pinned.Start.Target, dir))
}

func ofTwoConfigs(a, b *Pin) bool {
	return a.Start.From != "" && b.Start.From != "" && a.Start.From != b.Start.From
}
