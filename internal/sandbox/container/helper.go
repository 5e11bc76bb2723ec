package container

import (
	"archive/tar"
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strconv"
	"time"

	"belljar/internal/base/ownpath"
	"belljar/internal/sandbox/loader"
)

// helpersFolder holds, in the cache volume, a folder for each Linux build of belljar that was brought there.
const helpersFolder = cacheFolder + "/helpers"

// helper is the Linux build of belljar, with its libraries if it is not static.
type helper struct {
	id    string
	files []string // on this machine: the program, then the libraries
}

func findHelper(arch string) (helper, error) {
	binary, own, err := linuxBinary(runtime.GOOS, arch)
	if err != nil {
		return helper{}, err
	}
	h := helper{files: []string{binary}}
	if own {
		h.files = append(h.files, loader.Libraries()...)
	}
	sum := sha256.New()
	for _, file := range h.files {
		info, err := os.Stat(file)
		if err != nil {
			return h, fmt.Errorf("the Linux build of belljar cannot be read: %w; check %s", err, BinaryVariable)
		}
		fmt.Fprintln(sum, file, info.Size(), info.ModTime().UnixNano())
	}
	h.id = fmt.Sprintf("%.8x", sum.Sum(nil))
	return h, nil
}

// in returns the paths of its files in a folder of the helpers.
func (h helper) in(folder string) []string {
	paths := []string{path.Join(helpersFolder, folder, "belljar")}
	for i := range h.files[1:] {
		paths = append(paths, path.Join(helpersFolder, folder, "library-"+strconv.Itoa(i)))
	}
	return paths
}

// upload copies the helper into the cache volume, and returns its folder there. That has a name of its
// own, so that none starts half a program; the workshop that is started from it renames it.
func (h helper) upload(ctx context.Context, e engine, img image) (string, error) {
	name := newName()
	var data bytes.Buffer
	archive := tar.NewWriter(&data)
	for _, dir := range []string{"helpers/", "helpers/" + name + "/"} {
		_ = archive.WriteHeader(&tar.Header{Name: dir, Typeflag: tar.TypeDir, Mode: 0o755, ModTime: time.Now()})
	}
	for i, inside := range h.in(name) {
		contents, err := os.ReadFile(h.files[i])
		if err != nil {
			return "", err
		}
		_ = archive.WriteHeader(&tar.Header{Name: inside[len(cacheFolder)+1:], Mode: 0o755, Size: int64(len(contents))})
		_, _ = archive.Write(contents)
	}
	// The container is never started. It is the only way into a volume that needs nothing of the image.
	args := append([]string{"create", "--name", name, "--label", "belljar=workshop", "--pull", "never",
		"--network", "none",
		"--mount", mountOption("type=volume", "source="+cacheVolume(), "target="+cacheFolder)}, e.userNamespace()...)
	_, err := e.ask(ctx, nil, append(args, "--entrypoint", "/none", img.digest)...)
	defer e.remove(name)
	if err = errors.Join(err, archive.Close()); err == nil {
		_, err = e.ask(ctx, &data, "cp", "-", name+":"+cacheFolder)
	}
	if err != nil {
		return "", e.failure(ctx, err)
	}
	return name, nil
}

// linuxBinary finds the belljar that is to be the supervisor inside.
func linuxBinary(system, arch string) (path string, own bool, err error) {
	if path := setting(BinaryVariable); path != "" {
		path, err = filepath.Abs(path)
		return path, false, err
	}
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	if err != nil || system == "linux" {
		return self, true, err
	}
	// The machine's own architecture runs even where the image's is emulated.
	for _, arch := range []string{runtime.GOARCH, arch} {
		if path := ownpath.LinuxBuild(self, arch); path != "" {
			return path, false, nil
		}
	}
	path = filepath.Join(filepath.Dir(self), "belljar-linux-"+arch)
	return "", false, unavailable("it needs a Linux build of belljar at "+path,
		"copy it there from the Linux release, or name it in "+BinaryVariable)
}
