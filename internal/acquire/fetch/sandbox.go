package fetch

import (
	"slices"
	"time"

	"belljar/internal/acquire/toolchain"
	"belljar/internal/base/fileio"
	"belljar/internal/evidence"
	"belljar/internal/sandbox"
	"belljar/internal/sandbox/gateway"
)

// The places that a download sandbox has, besides Inside.
const (
	DownloadHome  = "/home/download"
	ArchiveInside = "/opt/archive" // the folder of the release's archive
	downloadCA    = DownloadHome + "/ca.pem"
)

// downloadLimits are wide: only the package manager runs under them.
var downloadLimits = sandbox.Limits{
	Memory: 4 << 30, Disk: 8 << 30, FileSize: 2 << 30, OpenFiles: 16384, Processes: 1024, Wall: 15 * time.Minute,
}

// Spec returns a sandbox that reaches only the registry and the further hosts,
// with the user's CA and registry sign-in. No code of a target may run in it.
// The caller adds the command and its folders.
func (r *Registry) Spec(tools *toolchain.Set, hosts ...string) sandbox.Spec {
	spec := sandbox.Spec{
		Home:    DownloadHome,
		Dir:     DownloadHome,
		Env:     append([]string{"HOME=" + DownloadHome, "PATH=" + tools.Path(), "LANG=C.UTF-8", "NO_COLOR=1"}, r.Env...),
		Mounts:  tools.Mounts(),
		Limits:  downloadLimits,
		Network: gateway.Config{Mode: gateway.AllowList, Allow: append(r.Hosts(), hosts...), Trusted: true, Proxy: r.Proxy},
		Files:   slices.Clone(r.Files),
	}
	for _, folder := range r.Folders {
		spec.Mounts = append(spec.Mounts, sandbox.Mount{Source: folder})
	}
	if bundle := r.bundle(); len(bundle) > 0 {
		spec.Files = append(spec.Files, evidence.File{Path: downloadCA, Mode: 0o644, Data: bundle})
		for _, name := range []string{
			"NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "PIP_CERT", "CARGO_HTTP_CAINFO", "GIT_SSL_CAINFO",
		} {
			spec.Env = append(spec.Env, name+"="+downloadCA)
		}
	}
	return spec
}

// OfflineSpec returns a download sandbox with no network and no sign-in.
func OfflineSpec(tools *toolchain.Set) sandbox.Spec {
	return sandbox.Spec{
		Home: DownloadHome, Dir: DownloadHome, Mounts: tools.Mounts(), Limits: downloadLimits,
		Env: []string{"HOME=" + DownloadHome, "PATH=" + tools.Path(), "LANG=C.UTF-8"},
	}
}

// WithoutShell returns a download sandbox in a folder of the source. It has no shell
// and no git: package managers run a local or git dependency's scripts even with scripts off.
func WithoutShell(spec sandbox.Spec, dir string) sandbox.Spec {
	spec.Dir = InSource(dir)
	for _, program := range []string{"/bin/sh", "/usr/bin/git", "/usr/local/bin/git"} {
		if fileio.Exists(program) {
			spec.Mounts = append(spec.Mounts, sandbox.Mount{Target: fileio.Real(program), Mode: sandbox.Masked})
		}
	}
	return spec
}
