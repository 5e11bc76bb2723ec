// Package cargo downloads the crates of a Rust project, and says how to build it.
package cargo

import (
	"context"
	"os"
	"path"
	"path/filepath"

	"github.com/pelletier/go-toml/v2"

	"belljar/internal/acquire/fetch"
	"belljar/internal/acquire/project"
	"belljar/internal/acquire/toolchain"
	"belljar/internal/base/fileio"
	"belljar/internal/evidence"
	"belljar/internal/sandbox/gateway"
	"belljar/internal/target"
)

// Builder is the fetch.Builder for Rust.
type Builder struct{ fetch.Compiled }

// smallCrate is fetched first, to learn which hosts the registry uses. The
// target's own manifest cannot be used for that: it could name any host.
const smallCrate = "[package]\nname = \"ask\"\nversion = \"0.0.0\"\n[lib]\npath = \"Cargo.toml\"\n[dependencies]\nitoa = \"1\"\n"

// CacheKey adds the binary, which the cached build step names.
func (b Builder) CacheKey(s fetch.SourceJob) []any {
	return append(b.Compiled.CacheKey(s), project.RustBin(s.FS, s.Dir, s.Bin))
}

// InstallProject runs cargo fetch.
func (Builder) InstallProject(ctx context.Context, s fetch.SourceJob) (*fetch.Tree, error) {
	rustc, err := toolchain.Find("rustc")
	var sysroot string
	if err == nil {
		sysroot, err = toolchain.Ask(ctx, nil, rustc, "--print", "sysroot")
	}
	if err != nil {
		return nil, fetch.MissingTool("Rust", "build this server", err)
	}
	tree := &fetch.Tree{Runtime: filepath.Join(sysroot, "bin", "cargo")}
	var tools toolchain.Set
	if err := tools.Add(tree.Runtime); err != nil {
		return nil, err
	}
	home := "CARGO_HOME=" + path.Join(fetch.Inside, fetch.Downloads)
	if err := fileio.Write(filepath.Join(s.TreeDir, fetch.Downloads, "config.toml"), cargoSources(), 0o644); err != nil {
		return nil, err
	}
	registry := &fetch.Registry{
		Proxy: gateway.ProxyFromEnvironment(), Env: []string{home, "CARGO_RESOLVER_INCOMPATIBLE_RUST_VERSIONS=fallback"},
	}
	asking := registry.Spec(&tools)
	asking.Env = append(asking.Env, "CARGO_NET_RETRY=0")
	asking.Files = append(asking.Files, evidence.File{Path: fetch.DownloadHome + "/Cargo.toml", Data: []byte(smallCrate)})
	hosts, err := s.RunLearningHosts(ctx, asking, tree.Runtime, "fetch", "--quiet")
	if err == nil {
		spec := fetch.WithoutShell(registry.Spec(&tools, hosts...), s.Dir)
		err = s.Run(ctx, spec, tree.Runtime, "fetch", "--quiet", "--target", "host-tuple")
	}
	if err != nil {
		return nil, s.Failed("cargo", err)
	}
	crates, _ := filepath.Glob(filepath.Join(s.TreeDir, fetch.Downloads, "registry", "src", "*", "*", "Cargo.toml"))
	for _, file := range crates {
		var crate struct {
			Package struct{ Name, Version string }
		}
		if data, err := fileio.Read(file, fetch.MaxSettings); err == nil && toml.Unmarshal(data, &crate) == nil {
			tree.Dependencies = append(tree.Dependencies, evidence.Dependency{
				Ecosystem: evidence.Crates, Name: crate.Package.Name, Version: crate.Package.Version,
			})
		}
	}
	bin, out := project.RustBin(s.FS, s.Dir, s.Bin), fetch.InSource(fetch.Built+"/cargo")
	build := []string{"cargo", "build", "--offline", "--quiet", "--ignore-rust-version", "--bin", bin}
	for _, feature := range s.Request.Extras {
		build = append(build, "--features", feature)
	}
	command := target.Join(build) + " && " +
		target.Join([]string{"mv", path.Join(out, "debug", bin), fetch.InSource(fetch.Binary)}) + " && rm -r " + out
	env := []string{home, "CARGO_TARGET_DIR=" + out, "CARGO_PROFILE_DEV_DEBUG=0", "CARGO_INCREMENTAL=0"}
	tree.Steps = []fetch.Step{s.BuildStep(command, env)}
	return tree, nil
}

// cargoSources returns the mirrors that the user's cargo config names, and none of its other settings.
func cargoSources() []byte {
	home, _ := os.UserHomeDir()
	dir := os.Getenv("CARGO_HOME")
	if dir == "" {
		dir = filepath.Join(home, ".cargo")
	}
	var config struct {
		Source map[string]map[string]string `toml:"source,omitempty"`
	}
	data, _ := fileio.ReadText(filepath.Join(dir, "config.toml"), fetch.MaxSettings)
	_ = toml.Unmarshal(data, &config)
	data, _ = toml.Marshal(config)
	return data
}
