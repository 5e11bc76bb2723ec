package npm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"belljar/internal/acquire/fetch"
	"belljar/internal/acquire/toolchain"
	"belljar/internal/base/clip"
	"belljar/internal/base/words"
	"belljar/internal/evidence"
	"belljar/internal/sandbox/gateway"
)

const publicRegistry = "https://registry.npmjs.org"

// loaded is a manager's settings, with those that only npm can tell.
type loaded struct {
	all      config
	known    map[string]any // every setting that this npm has
	registry *fetch.Registry
}

var asked sync.Map

// askNPM returns what npm says of its settings, given the user's own file. It is asked once.
func askNPM(userconfig string) (map[string]any, error) {
	once, _ := asked.LoadOrStore(userconfig, sync.OnceValues(func() (known map[string]any, err error) {
		npm, err := toolchain.Find("npm")
		if err != nil {
			return nil, fetch.MissingTool("Node.js with npm", "fetch npm packages", err)
		}
		// The switches keep npm from writing a log, and from making its cache folder in the user's home.
		out, err := toolchain.Ask(context.Background(), nil, npm, "config", "list", "--json", "--logs-max=0",
			"--no-update-notifier", "--cache", "/", "--userconfig="+userconfig)
		if err == nil {
			err = json.Unmarshal([]byte(out), &known)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot read npm's settings: %w; check that 'npm config list' works", err)
		}
		return known, nil
	}))
	return once.(func() (map[string]any, error))()
}

func (m *manager) load() (*loaded, error) {
	known, err := askNPM(m.userconfig)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(m.unlisted)) {
		// A setting that npm lacks, such as one of pnpm's, has no effect on npx either.
		if _, has := known[name]; has && m.own[name] == nil && !m.req.IsPinned() {
			return nil, fetch.Refuse(name+" in "+m.unlisted[name], "is not a setting that belljar knows")
		}
	}
	builtIn, _ := known["registry"].(string)
	file, _ := known["globalconfig"].(string)
	global, err := readNpmrc(m.path(cmp.Or(m.all.get("globalconfig"), file, os.DevNull)))
	if err != nil {
		return nil, err
	}
	l := &loaded{all: config{"registry": {builtIn}}, known: known}
	l.all.overlay(global.expanded(m.lookup))
	l.all.overlay(m.all)
	l.registry = l.newRegistry(m)
	return l, nil
}

// Registry returns the registries and sign-ins. What it gives a sandbox includes the settings that choose versions.
func (m *manager) Registry() (*fetch.Registry, error) {
	l, err := m.loaded()
	if err != nil {
		return nil, err
	}
	return l.registry, nil
}

func (l *loaded) newRegistry(m *manager) *fetch.Registry {
	c := l.all
	address := func(name string) string {
		if c.isOn(name) {
			return c.get(name)
		}
		return ""
	}
	r := &fetch.Registry{
		URLs:     []string{c.get("registry")},
		Proxy:    gateway.ProxyFromEnvironment(),
		CAFiles:  []string{m.path(c.get("cafile")), os.Getenv("NODE_EXTRA_CA_CERTS")},
		CAText:   strings.Join(c["ca"], "\n"),
		Insecure: c.get("strict-ssl") == "false",
		Login:    c.authorize,
		Files:    l.files(m.req),
	}
	r.Proxy.HTTP = cmp.Or(address("proxy"), r.Proxy.HTTP)
	r.Proxy.HTTPS = cmp.Or(address("https-proxy"), address("proxy"), r.Proxy.HTTPS)
	r.Proxy.Except = cmp.Or(strings.Join(c["noproxy"], ","), r.Proxy.Except)
	for name := range c {
		if isRegistry(name) && name != "registry" {
			r.OtherURLs = append(r.OtherURLs, c.get(name))
		}
	}
	return r
}

// files returns the .npmrc of a download sandbox.
func (l *loaded) files(req fetch.Request) []evidence.File {
	return []evidence.File{{Path: fetch.DownloadHome + "/.npmrc", Mode: 0o600, Data: l.passed(req).npmrc()}}
}

// passed returns the settings that a download gets. One that belljar does not know is
// passed on too: it is the user's own, and npm knows what to do with it.
func (l *loaded) passed(req fetch.Request) config {
	passed := config{}
	for name, values := range l.all {
		_, known := l.known[name]
		decides := known && !words.Listed(neutral+" "+routing+" "+shaping+" "+unsupported, name)
		if isRegistry(name) || isLogin(name) || name == "strict-ssl" || decides && !req.IsPinned() {
			passed[name] = values
		}
	}
	if !req.Before.IsZero() && !passed.cutsOffBefore(req.Before) {
		passed.overlay(config{"before": {req.Before.UTC().Format(time.RFC3339)}})
	}
	return passed
}

// cutsOffBefore reports whether the settings are already stricter than a date. One that cannot be read is.
func (c config) cutsOffBefore(date time.Time) bool {
	if c.isOn("before") {
		day, err := time.Parse(time.DateOnly, fmt.Sprintf("%.10s", c.get("before")))
		return err != nil || day.Before(date)
	}
	age, err := time.ParseDuration(c.get("min-release-age") + "h")
	return c.isOn("min-release-age") && (err != nil || time.Now().Add(-24*age).Before(date))
}

// authorize adds the sign-in with the longest prefix of the request's address, as npm does.
func (c config) authorize(req *http.Request) {
	for prefix := "//" + req.URL.Host + req.URL.Path; strings.Count(prefix, "/") > 2; {
		prefix = prefix[:strings.LastIndexByte(prefix, '/')]
		login := func(field string) string { return cmp.Or(c.get(prefix+"/:"+field), c.get(prefix+":"+field)) }
		switch {
		case login("_authToken") != "":
			req.Header.Set("Authorization", "Bearer "+login("_authToken"))
		case login("_auth") != "":
			req.Header.Set("Authorization", "Basic "+login("_auth"))
		case login("username") != "":
			password, _ := base64.StdEncoding.DecodeString(login("_password"))
			req.SetBasicAuth(login("username"), string(password))
		default:
			continue
		}
		return
	}
}

// packument is what an npm registry says of a package.
type packument struct {
	Tags     map[string]string `json:"dist-tags"`
	Time     map[string]any    `json:"time"`
	Versions map[string]struct {
		Deprecated any `json:"deprecated"` // a reason, though some have a boolean
		Dist       struct {
			Tarball      string          `json:"tarball"`
			Integrity    string          `json:"integrity"`
			Shasum       string          `json:"shasum"`
			Attestations json.RawMessage `json:"attestations"`
		} `json:"dist"`
	} `json:"versions"`
}

// List reads the package's packument. Only the full one has dates, so that is read for a request that has one.
func (m *manager) List(ctx context.Context, c *fetch.Client, req fetch.Request) ([]*fetch.Release, error) {
	l, err := m.loaded()
	if err != nil {
		return nil, err
	}
	accept := "application/vnd.npm.install-v1+json, application/json; q=0.8"
	if !req.Before.IsZero() {
		accept = "application/json"
	}
	page, err := c.Page(ctx, l.all.registryFor(req.Name)+"/"+strings.ReplaceAll(req.Name, "/", "%2f"), accept)
	if errors.Is(err, fetch.ErrNotFound) {
		return nil, req.NotFound()
	} else if err != nil {
		return nil, err
	}
	var p packument
	if err := json.Unmarshal(page.Body, &p); err != nil {
		return nil, fmt.Errorf("the registry's entry for %s cannot be read: %w; check npm's registry setting", req.Name, err)
	}
	var releases, tagged []*fetch.Release
	for _, version := range slices.Sorted(maps.Keys(p.Versions)) {
		v := p.Versions[version]
		r := &fetch.Release{
			Version: version, File: "package.tgz", URL: l.onOwnRegistry(v.Dist.Tarball),
			Provenance: bytes.Contains(v.Dist.Attestations, []byte("provenance")),
		}
		r.Integrity, _, _ = strings.Cut(v.Dist.Integrity, " ")
		r.Integrity = cmp.Or(r.Integrity, fetch.Integrity("sha1", v.Dist.Shasum))
		r.Released, _ = time.Parse(time.RFC3339, fmt.Sprint(p.Time[version]))
		if reason, _ := v.Deprecated.(string); reason != "" || v.Deprecated == true {
			r.Deprecated = clip.Head(cmp.Or(reason, "no reason given"), 300)
		}
		if version == cmp.Or(p.Tags[req.Version], p.Tags["latest"]) {
			tagged = append(tagged, r)
		} else {
			releases = append(releases, r)
		}
	}
	return append(releases, tagged...), nil
}

// onOwnRegistry does what npm does with a mirror that lists the public registry's addresses.
func (l *loaded) onOwnRegistry(tarball string) string {
	if rest, ok := strings.CutPrefix(tarball, publicRegistry+"/"); ok {
		return strings.TrimSuffix(l.all.get("registry"), "/") + "/" + rest
	}
	return tarball
}
