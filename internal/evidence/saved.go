package evidence

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// Version is the version of the saved form. Raise it when a scan starts to record
// something new or in another way: a fleet then runs its servers again.
const Version = 2

// maxSaved bounds the unpacked size of saved evidence. A scan's limits on events keep it well below.
const maxSaved = 2 << 30

type saved struct {
	Version  int       `json:"version"`
	Evidence *Evidence `json:"evidence"`
}

// Save writes the evidence as compressed JSON. What Load returns is judged just as the original is.
func (ev *Evidence) Save(w io.Writer) error {
	packer := gzip.NewWriter(w)
	encoder := json.NewEncoder(packer)
	encoder.SetEscapeHTML(false) // keeps raw JSON as the server wrote it
	return errors.Join(encoder.Encode(saved{Version, ev}), packer.Close())
}

// Load reads what Save wrote.
func Load(r io.Reader) (*Evidence, error) {
	var s saved
	unpacked, err := gzip.NewReader(r)
	if err == nil {
		err = json.NewDecoder(io.LimitReader(unpacked, maxSaved)).Decode(&s)
	}
	if err == nil {
		_, err = io.Copy(io.Discard, io.LimitReader(unpacked, maxSaved)) // the checksum comes last
	}
	switch {
	case s.Version > Version:
		return nil, fmt.Errorf("the saved evidence has version %d, and this belljar reads version %d; upgrade belljar",
			s.Version, Version)
	case err != nil:
		return nil, fmt.Errorf("the saved evidence is damaged: %w; scan the server again", err)
	case s.Version < 1 || s.Evidence == nil:
		return nil, errors.New("this is not saved evidence; scan the server again")
	}
	return s.Evidence, nil
}
