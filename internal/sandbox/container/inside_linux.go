package container

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/hashicorp/yamux"

	"belljar/internal/base/fileio"
	"belljar/internal/base/paths"
	"belljar/internal/base/version"
	"belljar/internal/evidence"
	"belljar/internal/sandbox/container/mirror"
	"belljar/internal/sandbox/layout"
)

// helpersKeptFor is how long the cache volume keeps a Linux build that is not used.
const helpersKeptFor = 30 * 24 * time.Hour

// broughtFiles holds the files that were brought. It is set before any other job is asked for.
var broughtFiles = map[string]evidence.File{}

// Serve does these jobs, and those of every workshop, until the caller hangs up.
func Serve(jobs map[string]Job) (err error) {
	if caller, err = yamux.Server(pipes{os.Stdin, os.Stdout}, muxConfig()); err != nil {
		return err
	}
	all := map[string]Job{
		jobSetUp: NewJob(setUp), jobLook: NewJob(look), jobLocate: NewJob(locate), jobStore: NewJob(store),
		jobOwn: NewJob(own),
	}
	maps.Copy(all, jobs)
	for {
		stream, err := caller.Accept()
		if err != nil {
			return nil
		}
		go func() {
			defer stream.Close()
			if r, _ := receive[request](stream); r.Verb == verbMirror {
				receiveFolder(stream, r)
			} else {
				do(context.Background(), stream, r, all[r.Text])
			}
		}()
	}
}

// receiveFolder takes turns with other workshops that have the same volume.
func receiveFolder(stream net.Conn, r request) {
	var to mirror.Destination
	if json.Unmarshal(r.Body, &to) == nil {
		_ = os.Chmod(to.Dir, 0o755)
		_ = fileio.Locked(func() error { return to.Receive(stream) }, path.Join(to.Dir, "file")) // the sender hears of a failure
	}
}

func setUp(_ context.Context, f setUpRequest) (any, error) {
	if f.Version != version.String() {
		return nil, fmt.Errorf("the Linux build of belljar is release %s, and this one %s; install both from one release",
			version.String(), f.Version)
	}
	if f.Probe != "" && !fileio.Exists(stateFolder, f.Probe) {
		return nil, errors.New("the engine has another folder of that name")
	}
	err := keepHelper(f.Folder, f.Helper)
	for _, pair := range f.Env {
		name, value, _ := strings.Cut(pair, "=")
		err = cmp.Or(err, os.Setenv(name, value))
	}
	for _, file := range f.Files {
		// One that cannot be made, as below a file, is missed like one that is not there.
		switch _ = os.MkdirAll(path.Dir(file.Path), 0o755); {
		case file.Mode.IsDir():
			_ = os.Mkdir(file.Path, 0o755)
		case file.Data != nil || !fileio.Exists(file.Path):
			_ = os.Remove(file.Path)
			_ = os.WriteFile(file.Path, file.Data, cmp.Or(file.Mode, 0o644))
			broughtFiles[fileio.Real(file.Path)] = file
		}
	}
	return nil, cmp.Or(err, os.MkdirAll(f.Dir, 0o755), os.Chdir(f.Dir))
}

// keepHelper gives the running helper its lasting name, and removes those that have long been unused.
func keepHelper(folder, id string) error {
	kept := path.Join(helpersFolder, id)
	if folder != id && os.Rename(path.Join(helpersFolder, folder), kept) != nil {
		_ = os.RemoveAll(path.Join(helpersFolder, folder)) // another belljar got there first
	}
	err := os.Chtimes(kept, time.Time{}, time.Now())
	entries, _ := os.ReadDir(helpersFolder)
	for _, entry := range entries {
		if info, failed := entry.Info(); failed == nil && time.Since(info.ModTime()) > helpersKeptFor {
			_ = os.RemoveAll(path.Join(helpersFolder, entry.Name()))
		}
	}
	return err
}

// locate returns "" for a file of the image. The engine would follow a link on its own machine, so none is left.
func locate(ctx context.Context, l location) (string, error) {
	resolved, err := filepath.EvalSymlinks(l.Path)
	switch file, brought := broughtFiles[resolved]; {
	case err != nil:
		return "", err
	case paths.Within(resolved, l.Volumes...) && l.Public:
		return resolved, makePublic(resolved)
	case paths.Within(resolved, l.Volumes...):
		return resolved, nil
	case brought:
		return store(ctx, file.Data)
	}
	return "", nil
}

// makePublic lets a sandbox's user read code. Only the engine's owner can reach its volumes.
func makePublic(root string) error {
	return filepath.Walk(root, func(file string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		if need := info.Mode()&0o100>>6 | 0o004; info.Mode()&need != need {
			return os.Chmod(file, info.Mode().Perm()|need)
		}
		return nil
	})
}

// store keeps a file in the cache volume, and returns its path.
func store(_ context.Context, data []byte) (string, error) {
	file := fmt.Sprintf("%s/files/%x", cacheFolder, sha256.Sum256(data))
	if fileio.Exists(file) {
		return file, nil
	}
	return file, fileio.Write(file, data, 0o755)
}

// own gives the server's state to the user that it runs as.
func own(_ context.Context, user layout.User) (any, error) {
	root, err := os.OpenRoot(stateFolder)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return nil, fs.WalkDir(root.FS(), ".", func(name string, _ fs.DirEntry, err error) error {
		if err == nil {
			_ = root.Lchown(name, user.UID, user.GID) // the server may be running for another agent, and remove files
		}
		return nil
	})
}
