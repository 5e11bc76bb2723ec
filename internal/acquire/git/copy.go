package git

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"path/filepath"

	"belljar/internal/acquire/archive"
	"belljar/internal/acquire/fetch"
)

// Packed is a commit that another belljar has fetched.
type Packed struct {
	Release *fetch.Release
	Files   []byte // a tar.gz file
}

// Pack is for that other belljar to call.
func Pack(r *fetch.Release) (Packed, error) {
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	w := tar.NewWriter(zipped)
	err := errors.Join(w.AddFS(os.DirFS(filepath.Dir(r.Code()))), w.Close(), zipped.Close())
	return Packed{r, out.Bytes()}, err
}

// Import is Fetch where get does the fetching.
func Import(req fetch.Request, get func() (Packed, error)) (*fetch.Release, error) {
	req, cached := lookUp(req)
	if cached != nil {
		return cached, nil
	}
	packed, err := get()
	if err != nil {
		return nil, err
	}
	tmp, err := fetch.NewScratch()
	if err != nil {
		return nil, err
	}
	defer tmp.Remove()
	file := filepath.Join(tmp.Dir, "commit.tar.gz")
	if err := os.WriteFile(file, packed.Files, 0o600); err != nil {
		return nil, err
	}
	_, err = archive.Unpack(file, filepath.Join(tmp.Dir, "code"), archive.Default)
	if err = errors.Join(err, os.Remove(file)); err != nil {
		return nil, err
	}
	if err := packed.Release.Keep(tmp); err != nil {
		return nil, err
	}
	return packed.Release, fetch.Index(packed.Release, req)
}
