package run

import (
	"crypto/x509"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/crypto/x509roots/fallback/bundle"

	"belljar/internal/acquire"
	"belljar/internal/base/fileio"
	"belljar/internal/evidence"
	"belljar/internal/sandbox"
	"belljar/internal/sandbox/gateway"
)

const (
	maxBundle = 8 << 20
	// extraBundle adds to Node's own authorities, so it need not repeat the system's.
	extraBundle   = "/etc/belljar-authorities.pem"
	extraVariable = "NODE_EXTRA_CA_CERTS"
	dirVariable   = "SSL_CERT_DIR"
	certificates  = "/etc/ssl/certs"
)

// trust is the certificate authorities that a server would trust without the token proxy.
type trust struct {
	system []byte
	user   []byte // from the files that its variables name
	dirs   []string
}

// trustOf takes a server's variables. An image's name files inside it, so there the user's own count.
func trustOf(env []string, isImage bool) (t trust) {
	if isImage {
		env = os.Environ()
	}
	for _, path := range gateway.Bundles() {
		if t.system == nil {
			t.system = readBundle(path)
		}
	}
	for _, path := range namedFiles(env) {
		t.user = append(t.user, missingFrom(t.user, readBundle(path))...)
	}
	for _, pair := range env {
		if dirs, ok := strings.CutPrefix(pair, dirVariable+"="); ok {
			t.dirs = filepath.SplitList(dirs)
		}
	}
	return t
}

// readBundle returns only a file's certificates, as it may also hold a key.
func readBundle(path string) []byte {
	data, _ := fileio.Read(path, maxBundle)
	return onlyCertificates(data)
}

func onlyCertificates(data []byte) (all []byte) {
	const begin, end = "-----BEGIN CERTIFICATE-----", "-----END CERTIFICATE-----"
	for _, block := range strings.Split(string(data), begin)[1:] {
		if body, _, ok := strings.Cut(block, end); ok && !strings.Contains(body, "-----") {
			all = append(all, begin+body+end+"\n"...)
		}
	}
	return all
}

// roots returns the authorities by which the proxy verifies real servers: the user's, and none that came with the server.
func (t trust) roots() *x509.CertPool {
	pool, err := x509.SystemCertPool()
	if err != nil {
		pool = x509.NewCertPool()
	}
	if os.Getenv("SSL_CERT_FILE") != "" { // that takes the place of the system's, but not for Node
		pool.AppendCertsFromPEM(t.system)
	}
	// Node and certifi bring Mozilla's list, so their servers work on a machine that has none.
	for root := range bundle.Roots() {
		if len(t.system) > 0 || runtime.GOOS != "linux" {
			break
		} else if certificate, err := x509.ParseCertificate(root.Certificate); err == nil {
			pool.AddCertWithConstraint(certificate, root.Constraint)
		}
	}
	pool.AppendCertsFromPEM(t.user)
	for _, dir := range t.dirs {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			pool.AppendCertsFromPEM(readBundle(filepath.Join(dir, entry.Name())))
		}
	}
	return pool
}

// extend has a sandbox trust one more authority, by every way that a scan's sandbox trusts the sinkhole. Most of
// these replace a client's own list, so the bundle holds all that any of them had.
func (t trust) extend(spec *sandbox.Spec, plan *acquire.Plan, authority []byte) {
	add := func(path string, parts ...[]byte) {
		spec.Files = append(spec.Files, evidence.File{Path: path, Mode: 0o444, Data: slices.Concat(parts...)})
	}
	all := slices.Concat(authority, t.system, missingFrom(t.system, t.user))
	if plan.Root != "" {
		t.user = slices.Concat(t.user, imageFiles(plan.Root, namedFiles(spec.Env)...))
		own := imageFiles(plan.Root, append(gateway.Bundles(), "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem")...)
		all = append(all, missingFrom(all, slices.Concat(own, t.user))...)
	} else if plan.Workshop == nil && fileio.IsDir(certificates) {
		// The rest of that folder stays, for programs that look an authority up by its hash.
		spec.Mounts = append(spec.Mounts, sandbox.Mount{Source: fileio.Real(certificates), Target: certificates})
	}
	link := func(path string) { spec.Files = append(spec.Files, evidence.File{Path: path, Link: gateway.Bundle}) }
	for _, list := range sandbox.CertifiLists(spec.Mounts) {
		all = append(all, missingFrom(all, readBundle(list.Source))...)
		link(list.Target)
	}
	for _, list := range plan.Authorities {
		if all = append(all, missingFrom(all, onlyCertificates(list.Data))...); list.Path != gateway.Bundle {
			link(list.Path)
		}
	}
	add(gateway.Bundle, all)
	for _, path := range gateway.Bundles()[1:] {
		link(path)
	}
	add(extraBundle, authority, t.user)
	for _, name := range gateway.TrustVariables() {
		if name == extraVariable {
			spec.Env = append(spec.Env, name+"="+extraBundle)
		} else if name != dirVariable {
			spec.Env = append(spec.Env, name+"="+gateway.Bundle)
		}
	}
}

// missingFrom returns the certificates of more that a bundle lacks. Python parses the whole file for each client.
func missingFrom(known, more []byte) (missing []byte) {
	const end = "-----END CERTIFICATE-----\n"
	had := map[string]bool{}
	for block := range strings.SplitAfterSeq(string(known), end) {
		had[block] = true
	}
	for block := range strings.SplitAfterSeq(string(more), end) {
		if !had[block] {
			had[block], missing = true, append(missing, block...)
		}
	}
	return missing
}

// imageFiles reads an image's own authorities, without following a link out of it.
func imageFiles(dir string, paths ...string) (all []byte) {
	for _, path := range paths {
		if f, err := os.OpenInRoot(dir, strings.TrimPrefix(path, "/")); err == nil {
			data, _ := io.ReadAll(io.LimitReader(f, maxBundle))
			all = append(all, missingFrom(all, onlyCertificates(data))...)
			_ = f.Close()
		}
	}
	return all
}

// namedFiles returns the files of authorities that some variables name.
func namedFiles(env []string) (files []string) {
	for _, pair := range env {
		name, path, _ := strings.Cut(pair, "=")
		if name != dirVariable && slices.Contains(gateway.TrustVariables(), name) && !slices.Contains(files, path) {
			files = append(files, path)
		}
	}
	return files
}
