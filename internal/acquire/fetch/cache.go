package fetch

import (
	"cmp"
	"crypto"
	_ "crypto/sha1" // old npm releases have no better checksum
	"crypto/sha256"
	_ "crypto/sha512" // npm's usual checksum
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"belljar/internal/acquire/archive"
	"belljar/internal/base/appdir"
	"belljar/internal/base/clip"
	"belljar/internal/base/fileio"
)

// The cache holds a folder for each archive, named by its digest, and an index
// from what was asked for to a release. Folders appear by rename and are never
// changed, so any number of belljars can share it.
const (
	cacheVersion = "v1"
	maxRecord    = 8 << 20
)

// MaxSettings bounds a package manager's settings file.
const MaxSettings = 8 << 20

func cacheDir(elem ...string) string {
	return filepath.Join(append([]string{appdir.Cache(), cacheVersion}, elem...)...)
}

func key(parts ...any) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return fmt.Sprintf("%x", sum[:12])
}

func (r *Release) dir() string { return cacheDir("packages", key(r.Digest)) }

// Archive returns the path of the downloaded archive.
func (r *Release) Archive() string { return filepath.Join(r.dir(), "archive", r.File) }

// indexFile keeps apart what a name stands for under different settings. A digest means the same under all.
func indexFile(req Request) string {
	asked := []any{string(req.Ecosystem), req.Name, cmp.Or(req.Digest, req.Version)}
	if req.Digest == "" && req.Manager != nil {
		asked = append(asked, req.Manager.Key(), req.Asked())
	}
	return cacheDir("index", key(asked...)+".json")
}

// Cached returns the cached answer to a request, or nil.
func Cached(req Request) *Release {
	var r Release
	if readJSON(indexFile(req), &r) != nil || !r.isIntact() {
		return nil
	}
	return &r
}

// Index records the release as the answer to a request, and under its own version and digests.
func Index(r *Release, asked Request) error {
	byDigest := cmp.Or(r.Integrity, r.Digest)
	for _, by := range [][2]string{{asked.Version, ""}, {r.Version, ""}, {"", r.Digest}, {"", byDigest}} {
		req := asked
		req.Version, req.Digest = by[0], by[1]
		if err := writeJSON(indexFile(req), r); err != nil {
			return err
		}
	}
	return nil
}

// store calls save to write the archive, then verifies it, unpacks it and sets the digest.
func (r *Release) store(save func(file string) error) error {
	if r.File != filepath.Base(r.File) || !filepath.IsLocal(r.File) {
		return fmt.Errorf("the registry gives %s a file name that is not one: %q", r.Name, clip.Head(r.File, 80))
	}
	tmp, err := NewScratch()
	if err != nil {
		return err
	}
	defer tmp.Remove()
	file := filepath.Join(tmp.Dir, "archive", r.File)
	if err := os.Mkdir(filepath.Dir(file), 0o755); err != nil {
		return err
	}
	if err := save(file); err != nil {
		return err
	}
	if err := r.verify(file); err != nil {
		return err
	}
	if r.Caveats, err = archive.Unpack(file, filepath.Join(tmp.Dir, "code"), archive.Default); err != nil {
		return err
	}
	r.Size = sizeOf(filepath.Join(tmp.Dir, "code"))
	return r.Keep(tmp)
}

func (r *Release) verify(file string) error {
	sum, err := hashFile(file, crypto.SHA256)
	if err != nil {
		return err
	}
	r.Digest = fmt.Sprintf("sha256:%x", sum)
	if name, _, _ := strings.Cut(r.Integrity, "-"); algorithms[name] != 0 && !hasIntegrity(file, r.Integrity) {
		return fmt.Errorf("the download of %s does not match the registry's checksum; try again, "+
			"and tell the registry's owner if it stays so", r.File)
	}
	return nil
}

// Matches reports whether one of the digests, in npm's form or in that of Release.Digest, is the archive's.
func (r *Release) Matches(digests []string) bool {
	return slices.ContainsFunc(digests, func(digest string) bool {
		return digest == r.Digest || hasIntegrity(r.Archive(), digest)
	})
}

var algorithms = map[string]crypto.Hash{"sha1": crypto.SHA1, "sha256": crypto.SHA256, "sha512": crypto.SHA512}

func hasIntegrity(file, integrity string) bool {
	name, want, _ := strings.Cut(integrity, "-")
	if algorithms[name] == 0 {
		return false
	}
	sum, err := hashFile(file, algorithms[name])
	return err == nil && base64.StdEncoding.EncodeToString(sum) == want
}

func hashFile(file string, algorithm crypto.Hash) ([]byte, error) {
	f, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	sum := algorithm.New()
	_, err = io.Copy(sum, f)
	return sum.Sum(nil), err
}

func readJSON(path string, into any) error {
	data, err := fileio.Read(path, maxRecord)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

func writeJSON(path string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return fileio.Write(path, data, 0o644)
}

// EntryDir returns the cache's folder for whatever the inputs identify, such as a digest, and marks it as in use.
func EntryDir(inputs ...any) string {
	dir := cacheDir("packages", key(inputs...))
	// The folder's time tells Trim that it is in use. A read-only cache still serves.
	_ = os.Chtimes(dir, time.Time{}, time.Now())
	return dir
}

// SaveRecord keeps a record in the cache's index.
func SaveRecord(name string, record any) error {
	return writeJSON(cacheDir("index", key(name)+".json"), record)
}

// LoadRecord reads such a record, and reports whether there is one.
func LoadRecord(name string, record any) bool {
	return readJSON(cacheDir("index", key(name)+".json"), record) == nil
}

// ReadFile reads a regular file of a package, unless it is too large.
func ReadFile(fsys fs.FS, name string) ([]byte, error) {
	if info, err := fs.Stat(fsys, name); err != nil || !info.Mode().IsRegular() || info.Size() > maxIndex {
		return nil, cmp.Or(err, fs.ErrInvalid)
	}
	return fs.ReadFile(fsys, name)
}
