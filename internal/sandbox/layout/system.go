package layout

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/base/fileio"
	"belljar/internal/evidence"
	"belljar/internal/sandbox"
	"belljar/internal/sandbox/initproc"
)

// systemPaths is all that a sandbox sees of the host by default: programs,
// libraries, and the public parts of /etc that they need. None of it can
// hold a secret or a registry's address.
var systemPaths = []string{
	"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store", "/gnu/store",
	"/etc/alternatives", "/etc/ld.so.cache", "/etc/ld-musl-*.path",
	"/etc/ssl/certs", "/etc/ssl/cert.pem", "/etc/ssl/ca-bundle.pem", "/etc/ssl/openssl.cnf",
	"/etc/pki/tls/certs", "/etc/pki/tls/cert.pem", "/etc/pki/tls/openssl.cnf", "/etc/pki/ca-trust",
	"/etc/ca-certificates/extracted", "/var/lib/ca-certificates", "/etc/crypto-policies",
	"/etc/fonts", "/var/cache/fontconfig", "/etc/chromium.d", "/etc/java-*", "/etc/java",
	"/etc/localtime", "/etc/os-release", "/etc/mime.types", "/etc/services", "/etc/protocols",
	"/sys/devices/system/cpu",
}

// Devices are the only ones in a sandbox, apart from its own terminals.
var Devices = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"}

// base lays out what every sandbox has: this machine's system, or else an image's.
func (b *builder) base(spec sandbox.Spec) error {
	switch {
	case spec.Image != "" && spec.Root == "":
		// Only the engine knows what is in it.
		for _, path := range systemPaths {
			b.Quiet[path] = true
		}
	case spec.Root == "":
		if err := b.system(spec.Files); err != nil {
			return err
		}
	default:
		b.root.kind, b.root.source = bindMount, spec.Root
		if err := b.root.makeRoom(); err != nil {
			return fmt.Errorf("cannot use the image: %w", err)
		}
		b.root.unseal()
		b.Writable = append(b.Writable, "/")
		b.root.put("tmp", &node{kind: folder})
	}
	b.root.put("proc", &node{kind: proc})
	dev := b.root.put("dev", &node{kind: folder})
	dev.put("shm", &node{kind: folder})
	dev.put("pts", &node{kind: folder})
	for _, path := range Devices {
		if _, err := os.Stat(path); err == nil { // a slim container may lack some
			dev.put(filepath.Base(path), &node{kind: device, source: path, file: true})
		}
	}
	for name, to := range map[string]string{
		"fd": "/proc/self/fd", "ptmx": "pts/ptmx",
		"stdin": "/proc/self/fd/0", "stdout": "/proc/self/fd/1", "stderr": "/proc/self/fd/2",
	} {
		dev.put(name, &node{kind: made, file: true, made: initproc.File{Path: "/dev/" + name, Link: to}})
	}
	b.Writable = append(b.Writable, "/dev")
	if spec.Nested {
		b.Writable = append(b.Writable, "/proc") // for a new namespace's uid_map
	}
	return nil
}

func (b *builder) system(files []evidence.File) error {
	for _, path := range expand(systemPaths) {
		folder := path + "/"
		if strings.HasPrefix(path, "/etc/") && slices.ContainsFunc(files, func(f evidence.File) bool { return strings.HasPrefix(f.Path, folder) }) {
			continue // the sandbox has its own, such as a sinkhole's certificates
		}
		if n := systemNode(path); n != nil {
			if err := b.place(path, n); err != nil {
				return err
			}
		}
	}
	return nil
}

// expand replaces each path with a * in its last name by those that it matches. It lists a folder only once.
func expand(patterns []string) (found []string) {
	listed := map[string][]os.DirEntry{}
	for _, pattern := range patterns {
		dir, name := filepath.Split(pattern)
		if !strings.Contains(name, "*") {
			found = append(found, pattern)
			continue
		}
		if listed[dir] == nil {
			listed[dir], _ = os.ReadDir(dir)
		}
		for _, entry := range listed[dir] {
			if matches, _ := filepath.Match(name, entry.Name()); matches {
				found = append(found, dir+entry.Name())
			}
		}
	}
	return found
}

// maxCopied is the size up to which copying a file is quicker than mounting it.
const maxCopied = 16 << 10

// systemNode returns the cheapest way to show a path of this machine, or nil if it leads nowhere.
func systemNode(path string) *node {
	info, err := os.Stat(path)
	if err != nil {
		return nil
	}
	source := fileio.Real(path)
	if source != path && strings.HasPrefix(source, "/usr/") {
		// Relative, so that bubblewrap can follow it while it builds.
		to, _ := filepath.Rel(filepath.Dir(path), source)
		return &node{kind: link, source: to, file: !info.IsDir()}
	}
	// Copy only what every user may read, or root would pass on its own access.
	if info.Mode().IsRegular() && info.Mode()&0o004 != 0 && info.Size() <= maxCopied {
		if data, err := os.ReadFile(source); err == nil {
			return &node{kind: made, file: true, quiet: true, made: initproc.File{Path: path, Mode: 0o444, Data: data}}
		}
	}
	return &node{kind: bindMount, source: source, file: !info.IsDir()}
}

// systemFiles stand in for the files of /etc that would tell of this machine's users.
func systemFiles(spec sandbox.Spec, user User) []evidence.File {
	name := "user"
	if i := slices.IndexFunc(spec.Env, func(pair string) bool { return strings.HasPrefix(pair, "USER=") }); i >= 0 {
		if given := spec.Env[i][len("USER="):]; given != "" && !strings.ContainsAny(given, ":\n") {
			name = given
		}
	}
	passwd := fmt.Sprintf("%s:x:%d:%d::%s:/bin/sh\n", name, user.UID, user.GID, cmp.Or(spec.Home, "/tmp"))
	group := fmt.Sprintf("%s:x:%d:\n", name, user.GID)
	if user.UID != 0 && name != "root" {
		passwd = "root:x:0:0:root:/root:/bin/sh\n" + passwd
		group = "root:x:0:\n" + group
	}
	return []evidence.File{
		{Path: "/etc/passwd", Data: []byte(passwd + "nobody:x:65534:65534:nobody:/nonexistent:/usr/sbin/nologin\n")},
		{Path: "/etc/group", Data: []byte(group + "nogroup:x:65534:\n")},
		{Path: "/etc/nsswitch.conf", Data: []byte("passwd: files\ngroup: files\nhosts: files dns\n")},
	}
}
