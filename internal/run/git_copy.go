package run

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"belljar/internal/acquire/gitrepo"
	"belljar/internal/base/fileio"
	"belljar/internal/base/paths"
	"belljar/internal/base/words"
	"belljar/internal/sandbox"
	"belljar/internal/sandbox/filerule"
)

const maxSettings = 4 << 20

// settingsCopy is one of git's files as the server sees it. A copy can leave
// credentials out, and keeps following the file when an editor replaces that.
type settingsCopy struct {
	from, to string
	clean    func([]byte) []byte // nil for a file that is no config
}

// withoutSignIns cleans a config of the user's. That is no part of any grant, so more goes
// than from a repository's: also the settings that say how to get a credential.
func withoutSignIns(text []byte) []byte {
	config, damaged := gitrepo.ParseConfig(string(text))
	if text = config.WithoutCredentials().Text(); damaged != nil {
		return append(text, "[the original is damaged here\n"...) // git is to refuse it, as it does unconfined
	}
	return text
}

// coverConfig lays a copy without credentials over a config in a git folder that the rules do not know by its name.
func (g *gitSettings) coverConfig(file string) error {
	file = fileio.Real(file)
	inGit := slices.ContainsFunc(g.view.repositories, func(r gitrepo.Repository) bool {
		return paths.Within(file, r.Common)
	})
	known := isNamedAsGits(file) && words.Listed(obeyedInGit, filepath.Base(file))
	done := slices.ContainsFunc(g.view.copies, func(c settingsCopy) bool { return c.from == file })
	if !inGit || known || done || g.view.grantsByName(file) {
		return nil
	}
	if text := readSettings(file); bytes.Equal(text, filerule.WithoutCredentials(text)) {
		return nil
	}
	return g.mountCopy(place{file, file}, filerule.WithoutCredentials)
}

func readSettings(file string) []byte {
	text, _ := fileio.Read(file, maxSettings)
	return text
}

// showCopy shows a copy of a file that the server does not see otherwise.
func (g *gitSettings) showCopy(file place, clean func([]byte) []byte) error {
	if info, err := os.Stat(file.outside); err != nil || !info.Mode().IsRegular() || g.view.shows(file.inside) {
		return nil
	}
	if holdsCredentials(fileio.Real(file.outside)) {
		return nil
	}
	// It may be a link into a granted folder of dotfiles, where the server could replace it by a link of its own.
	g.view.obey(file.outside)
	return g.mountCopy(file, clean)
}

func (g *gitSettings) mountCopy(file place, clean func([]byte) []byte) error {
	name := fmt.Sprintf("%.8x", sha256.Sum256([]byte(file.outside)))
	c := settingsCopy{file.outside, filepath.Join(g.stateDir(), "git", name), clean}
	if err := c.refresh(); errors.Is(err, fs.ErrPermission) && fileio.IsDir(filepath.Dir(c.to)) {
		return nil // git could not read it unconfined either
	} else if err != nil {
		return fmt.Errorf("copying git's settings from %s: %w; check that file, "+
			"and that belljar's state folder can be written", c.from, err)
	}
	g.view.copies = append(g.view.copies, c)
	g.view.mounts = append(g.view.mounts, sandbox.Mount{Source: c.to, Target: file.inside})
	return nil
}

func (c settingsCopy) refresh() error {
	if err := os.MkdirAll(filepath.Dir(c.to), 0o700); err != nil {
		return err
	}
	data, err := fileio.Read(c.from, maxSettings)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if c.clean != nil {
		data = c.clean(data)
	}
	if old, err := os.ReadFile(c.to); err == nil && bytes.Equal(old, data) {
		return nil
	}
	return os.WriteFile(c.to, data, 0o600) // in place, or the mount would keep the old file
}

// refreshCopies brings the user's changes to git's settings into a running sandbox.
func (n *needs) refreshCopies() {
	for _, c := range n.copies {
		_ = c.refresh() // the last good copy stays
	}
}
