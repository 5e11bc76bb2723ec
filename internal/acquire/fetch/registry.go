package fetch

import (
	"cmp"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"

	"belljar/internal/base/fileio"
	"belljar/internal/evidence"
	"belljar/internal/sandbox/gateway"
)

// Registry is where the user's package manager gets its packages, according to its own settings.
type Registry struct {
	URLs      []string // in the order in which they are asked
	OtherURLs []string // asked only about some packages, as for an npm scope
	Proxy     gateway.Proxy
	CAFiles   []string
	CAText    string
	Insecure  bool // the settings turn the check of certificates off

	// Login, if set, adds the user's sign-in to a request whose address has none in URLs.
	Login func(*http.Request)
	// Env and Files give these settings to the package manager in a download sandbox.
	Env   []string
	Files []evidence.File
	// Folders hold archives on this machine, and are mounted there.
	Folders []string
}

// Hosts returns the HOST:PORT of each of the registry's addresses.
func (r *Registry) Hosts() []string {
	var hosts []string
	for _, address := range slices.Concat(r.URLs, r.OtherURLs) {
		if u, err := url.Parse(address); err == nil && u.Host != "" {
			hosts = append(hosts, HostPort(u))
		}
	}
	slices.Sort(hosts)
	return slices.Compact(hosts)
}

// HostPort returns a URL's HOST:PORT, with the scheme's default port if it names none.
func HostPort(u *url.URL) string {
	return net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), map[string]string{"http": "80"}[u.Scheme], "443"))
}

// Host returns the host of a registry's address, with a port if it names one. The rest may hold a sign-in.
func Host(address string) string {
	if u, err := url.Parse(address); err == nil {
		return u.Host
	}
	return ""
}

// bundle returns the certificates that the user's settings name, with the system's.
func (r *Registry) bundle() []byte {
	files := slices.Concat(r.CAFiles, []string{
		os.Getenv("SSL_CERT_FILE"), "/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
		"/etc/ssl/cert.pem",
	})
	slices.Sort(files)
	pem := []byte(r.CAText)
	for _, file := range slices.Compact(files) {
		if data, err := fileio.Read(file, MaxSettings); err == nil {
			pem = append(append(pem, '\n'), data...)
		}
	}
	return pem
}

// MissingTool adds to an error which program to install, and what for.
func MissingTool(program, purpose string, err error) error {
	return fmt.Errorf("%w; install %s to %s", err, program, purpose)
}

// Authorize adds the sign-in that belongs to the request's own host, if there is one.
func (r *Registry) Authorize(req *http.Request) {
	for _, address := range slices.Concat(r.URLs, r.OtherURLs) {
		u, err := url.Parse(address)
		if err == nil && u.User != nil && u.Host == req.URL.Host && u.Scheme == req.URL.Scheme {
			password, _ := u.User.Password()
			req.SetBasicAuth(u.User.Username(), password)
			return
		}
	}
	if r.Login != nil {
		r.Login(req)
	}
}
