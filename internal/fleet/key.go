package fleet

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"

	"belljar/internal/target"
)

// serverKey is what makes two targets the same server, whatever their version,
// spelling or place. Databases hold digests of its JSON, so it must never change:
// keep the names and the order, and tag any new field omitzero.
type serverKey struct {
	Kind       string
	Name       string
	Label      string // always empty
	Named      bool
	Package    string
	Version    string // always empty
	Bin        string
	Extras     []string
	With       []string
	Path       string
	URL        string
	WithFiles  []string        `json:",omitzero"`
	ExtraIndex string          `json:",omitzero"`
	Inline     bool            `json:",omitzero"`
	Part       string          `json:",omitzero"`
	Trigger    *target.Trigger `json:",omitzero"`
	Subdir     string
	Registry   string
	Script     string
	Args       []string
	Env        map[string]string
	Dir        string
	Headers    map[string]string
	Transport  string
	EngineArgs []string
	Bridge     *struct{} // always nil
	Confined   bool
	Policy     string
	Entries    []struct{} // always nil
	Caveats    []string
	Skip       string    // always empty
	Err        *struct{} // always nil: an entry with an error is not queued
}

// keyOf returns the key of a target that holds no secret.
func keyOf(t target.Target) serverKey {
	key := serverKey{
		Kind: string(t.Kind), Name: t.Name, Named: t.Named, Package: t.Unversioned(), Bin: t.Bin,
		Extras: t.Extras, With: t.With,
		Path: t.Path, URL: t.URL, WithFiles: t.WithFiles, ExtraIndex: t.ExtraIndex, Inline: t.Inline, Subdir: t.Subdir,
		Registry: t.Registry, Script: t.Script, Args: t.Args, Env: t.Env, Headers: t.Headers, Transport: t.Transport,
		EngineArgs: t.EngineArgs, Confined: t.Confined, Policy: t.Policy, Caveats: t.Caveats, Part: t.Part,
	}
	if t.Trigger != nil {
		key.Trigger = &target.Trigger{File: t.Trigger.File} // with its name; what it runs is its version
	}
	if t.Traits().Command {
		key.Dir = t.Dir // only a command's words depend on the folder
	}
	return key
}

// digest fingerprints plain data.
func digest(values ...any) string {
	h := sha256.New()
	_ = json.NewEncoder(h).Encode(values) // plain data always encodes
	return hex.EncodeToString(h.Sum(nil)[:16])
}
