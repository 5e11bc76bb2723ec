package roster

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"belljar/internal/base/fileio"
	"belljar/internal/sandbox/gateway"
	"belljar/internal/secret"
	"belljar/internal/target"
)

// listingItem is one item of a listing: a server.json, wrapped or bare, and the registry's notes.
type listingItem struct {
	Server *server
	server
	Meta struct {
		Official struct {
			Status   string
			IsLatest *bool
		} `json:"io.modelcontextprotocol.registry/official"`
	} `json:"_meta"`
}

type server struct {
	Name       string
	Packages   []serverPackage
	Remotes    []struct{ Type, URL string }
	Repository struct{ URL, Subfolder string }
}

type serverPackage struct {
	RegistryType, Identifier, Version      string
	OlderType                              string `json:"registry_type"`
	RegistryBaseURL                        string
	RuntimeArguments                       []input
	PackageArguments, EnvironmentVariables []input
}

// input is an argument or a variable.
type input struct {
	Type, Name, Value, Default string
	IsRequired, IsSecret       bool
	Variables                  map[string]input
}

func (l *listingItem) current() bool {
	notes := l.Meta.Official
	return notes.Status != "deleted" && (notes.IsLatest == nil || *notes.IsLatest)
}

func (l *listingItem) describesServer() bool {
	s := cmp.Or(l.Server, &l.server)
	return s.Name != "" && len(s.Packages)+len(s.Remotes) > 0
}

// target picks the form of a server in which a scan sees most: a package, else an
// endpoint, else its repository. One with none that can be scanned is skipped.
func (s *server) target(local bool) (t target.Target, err error) {
	if s.Name == "" {
		return t, errors.New("it has no name")
	}
	defer func() { t.Name, t.Named, t.Dir, t.OnlyPublic = s.Name, false, "", !local }()
	for _, p := range s.Packages {
		if spec := p.spec(); spec != "" && p.isReachable(local) {
			return p.target(spec)
		}
	}
	for _, remote := range s.Remotes {
		if mayContact(remote.URL, local) {
			t, err = target.Endpoint(remote.URL)
			t.Transport = map[string]string{"sse": "sse", "streamable-http": "http"}[remote.Type]
			return t, err
		}
	}
	if mayContact(s.Repository.URL, local) {
		t, err = target.Parse("git:" + s.Repository.URL)
		t.Subdir = s.Repository.Subfolder
		return t, err
	}
	return target.Target{
		Label: s.Name, Skip: "its listing has no public npm, PyPI or OCI package, no public endpoint and no repository",
	}, nil
}

// spec writes the package as a target, or returns "" if its registry is not supported.
func (p *serverPackage) spec() string {
	name := p.Identifier
	versioned := func(separator string) string {
		if p.Version == "" || p.Version == "latest" {
			return name
		}
		return name + separator + p.Version
	}
	switch strings.ToLower(strings.TrimSpace(cmp.Or(p.RegistryType, p.OlderType))) {
	case "npm":
		return "npx:" + versioned("@")
	case "pypi":
		return "uvx:" + versioned("==")
	case "oci":
		if name = p.image(); strings.ContainsAny(name[strings.LastIndex(name, "/")+1:], ":@") {
			return "docker:" + name
		}
		return "docker:" + versioned(":")
	}
	return ""
}

func (p *serverPackage) target(spec string) (target.Target, error) {
	t, err := target.Parse(spec)
	if err != nil {
		return t, err
	}
	// Package runners also take paths, and a stranger's listing may not name this machine's files.
	if t.Package == "" || t.Kind == target.Image && isPath(t.Package) {
		return t, fmt.Errorf("%.80q is not the name of a package", p.Identifier)
	}
	t.Env = map[string]string{}
	for _, v := range p.EnvironmentVariables {
		switch value := v.text(); {
		case !isVariable(v.Name) || t.Traits().Package && steersInstall(v.Name):
		case v.IsSecret:
			t.Env[v.Name] = ""
		case value != "":
			t.Env[v.Name] = value
		}
	}
	p.useRegistry(&t)
	p.useRuntime(&t)
	for _, arg := range p.PackageArguments {
		t.Args = append(t.Args, arg.words()...)
	}
	return t, nil
}

// isPath reports whether an image's name could be taken for a saved image, here or on a worker.
func isPath(image string) bool {
	return slices.Contains(strings.Split(image, "/"), "..") || fileio.Exists(image)
}

// text is the input's value with its {variables} filled in, or nothing where the user must supply it.
func (in input) text() string {
	value := cmp.Or(in.Value, in.Default)
	for name, v := range in.Variables {
		filled := cmp.Or(v.Value, v.Default)
		if v.IsSecret {
			filled = secret.Placeholder(name)
		}
		if filled == "" && strings.Contains(value, "{"+name+"}") {
			return ""
		}
		value = strings.ReplaceAll(value, "{"+name+"}", filled)
	}
	return value
}

// words leaves out an argument with no value: the scan supplies what a server asks for.
func (in input) words() []string {
	value := in.text()
	if in.IsSecret {
		value = secret.Placeholder(strings.TrimLeft(cmp.Or(in.Name, "TOKEN"), "-"))
	}
	switch {
	case value == "" || !in.IsRequired && in.Value == "":
		return nil
	case in.Type == "named":
		return []string{in.Name, value}
	}
	return []string{value}
}

// mayContact reports whether a listed address is a whole http(s) URL that a worker may contact.
func mayContact(address string, local bool) bool {
	u, err := url.Parse(address)
	return err == nil && IsURL(address) && !strings.Contains(address, "{") && (local || !isPrivate(u.Hostname()))
}

func isPrivate(host string) bool {
	if addr, err := netip.ParseAddr(host); err == nil {
		return !gateway.Public(addr)
	}
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	return !strings.Contains(host, ".") || strings.HasSuffix(host, ".localhost")
}
