package acquire

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/base/fileio"
	"belljar/internal/base/lazy"
	"belljar/internal/secret"
)

const (
	maxSettings = 64 << 20
	// maxUnnamed is the size up to which a file with a plain name is searched for a private key.
	maxUnnamed = 256 << 10
	// Values shorter than shortestSecret are kept: they are numbers or switches, which the file's syntax may need.
	shortestSecret = 6
	filler         = "xxxxxxxxxxxxxxxx"
)

var (
	settingsName  = lazy.Regexp(`(?i)conf|setting|secret|cred|token|key|auth|account|cookie|session|env|compose|passw`)
	dotenvValue   = lazy.Regexp(`(?m)^([#\s]*(?:export +)?[\w.-]+ *[=:] *)(?:"[^"]*"|'[^']*'|\S.{5,})`)
	settingsTypes = strings.Fields(".json .jsonc .yaml .yml .toml .ini .cfg .conf .properties .txt .pem .key")
)

// redactSettings returns the text of a settings or key file with filler for each
// secret, or nil if it is no such file or holds none. The server can still read its other settings.
func redactSettings(path string, entry fs.DirEntry) []byte {
	name, ext := entry.Name(), filepath.Ext(entry.Name())
	named := settingsName().MatchString(name) && !strings.HasPrefix(name, "tsconfig") &&
		!strings.HasPrefix(name, "tokenizer")
	switch {
	case !entry.Type().IsRegular():
		return nil
	case name == "token.pickle" || ext == ".p12" || ext == ".pfx" || ext == ".session":
		return []byte{} // not text, and all secret
	case !slices.Contains(settingsTypes, ext) && (!named || ext != name):
		return nil
	}
	if !named {
		limit := int64(maxUnnamed)
		if ext == ".pem" || ext == ".key" {
			limit = maxSettings
		}
		if text, _ := fileio.ReadText(path, limit); !bytes.Contains(text, []byte("PRIVATE KEY-----")) {
			return nil
		}
	}
	text, err := fileio.ReadText(path, maxSettings)
	if err != nil {
		return []byte{} // what cannot be searched is not shown
	}
	redacted := secret.Replace("", string(text), func(_, value string) string {
		if len(value) < shortestSecret || json.Valid([]byte(strings.TrimRight(value, ",}]"))) && len(value) < 16 {
			return value
		}
		return filler
	})
	if redacted == string(text) {
		return nil
	}
	return []byte(redacted)
}

// WithoutSecrets returns a settings, key or .env file with filler for each secret, or nil
// if the file can be shown as it is.
func WithoutSecrets(path string, entry fs.DirEntry) []byte {
	if !isDotenv(entry) {
		return redactSettings(path, entry)
	}
	text, _ := fileio.ReadText(path, maxSettings)
	return append([]byte{}, dotenvValue().ReplaceAll(text, []byte("${1}"+filler))...)
}
