package harden

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"

	"belljar/internal/agents/document"
	"belljar/internal/base/fileio"
	"belljar/internal/secret/store"
)

// sealedCopy takes the place of a backup, which would else keep in plain text what has gone to the keychain.
type sealedCopy struct {
	Version int           `json:"version"`
	Sealed  *store.Sealed `json:"sealed_by_belljar"`
}

// readCopy returns a step's copy of the config if that is in plain text, and else what it is sealed in, if anything.
func (s step) readCopy(dir string) ([]byte, *store.Sealed) {
	data, err := fileio.Read(filepath.Join(dir, filepath.Base(s.Copy)), 2*document.MaxSize)
	if err == nil && digest(data) == s.Before {
		return data, nil
	}
	var file sealedCopy
	if json.Unmarshal(data, &file) != nil || file.Version != 1 {
		return nil, nil
	}
	return nil, file.Sealed
}

// before returns the config as it was before a step.
func (h *history) before(dir string, s step) (data []byte, err error) {
	data, sealed := s.readCopy(dir)
	if sealed != nil {
		if data, err = sealed.Open(context.Background()); err != nil {
			return nil, fmt.Errorf("%s was left as it is, since its backup cannot be opened: %w; if that is "+
				"for good, take 'belljar run … --' out of its entries by hand", h.Name, err)
		}
	}
	if digest(data) != s.Before {
		return nil, fmt.Errorf("a backup of %s in %s is missing or damaged; take 'belljar run … --' "+
			"out of its entries by hand", h.Name, dir)
	}
	return data, nil
}

// sealCopies encrypts the backups of one config, each in one step.
func sealCopies(ctx context.Context, dir string) error {
	h, err := readHistory(dir)
	for i := 0; err == nil && i < len(h.Steps); i++ {
		if data, _ := h.Steps[i].readCopy(dir); data != nil {
			var sealed *store.Sealed
			if sealed, err = store.Seal(ctx, "backup of "+filepath.Base(h.Name), data); err == nil {
				text, _ := json.Marshal(sealedCopy{1, sealed})
				err = fileio.Write(filepath.Join(dir, filepath.Base(h.Steps[i].Copy)), append(text, '\n'), 0o600)
			}
		}
	}
	return err
}

// keysOf returns a function that takes the keys of a history's copies out of the keychain, once those are gone.
func (h *history) keysOf(dir string) (discard func()) {
	var all []*store.Sealed
	for _, s := range h.Steps {
		_, sealed := s.readCopy(dir)
		all = append(all, sealed)
	}
	return func() {
		for _, sealed := range all {
			sealed.Discard(context.Background())
		}
	}
}
