package pypi

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"belljar/internal/acquire/fetch"
	"belljar/internal/acquire/toolchain"
	"belljar/internal/base/fileio"
	"belljar/internal/base/homedir"
	"belljar/internal/base/lazy"
	"belljar/internal/base/words"
	"belljar/internal/evidence"
	"belljar/internal/sandbox/gateway"
)

const (
	publicIndex = "https://pypi.org/simple"
	publicFiles = "https://files.pythonhosted.org"
)

// index is one place that has packages.
type index struct {
	address   string // a URL with its sign-in, or a folder
	isFlat    bool   // one list of archives, as for --find-links
	isDefault bool
}

// indexes are a manager's settings as a download sandbox gets them: with a sign-in in each address that has one.
type indexes struct {
	all      []index // as uv asks them
	vars     variables
	files    []map[string]any
	named    []string // the hosts that only the entry names
	registry *fetch.Registry
}

var namedIndex = lazy.Regexp(`^([\w.-]+)=(.*)$`)

func (m *manager) loadIndexes() (x *indexes, err error) {
	x = &indexes{vars: variables{}}
	vars := maps.Clone(m.vars)
	if m.isForPip || !hasUV() {
		if err := addPipIndexes(vars); err != nil {
			return nil, err
		}
	}
	add := func(name, address string, i index, byEntry bool) string {
		var failed error
		i.address, failed = m.withLogin(name, address, i.isFlat, byEntry)
		err = cmp.Or(err, failed)
		if x.all = append(x.all, i); byEntry {
			x.named = append(x.named, fetch.Host(i.address))
		}
		return i.address
	}
	for variable := range strings.FieldsSeq(indexVariables) {
		kind := index{isFlat: variable == "UV_FIND_LINKS", isDefault: words.Listed("UV_DEFAULT_INDEX UV_INDEX_URL", variable)}
		for _, address := range vars[variable] {
			name := ""
			if parts := namedIndex().FindStringSubmatch(address); parts != nil {
				name, address = parts[1], parts[2]
			}
			address = add(name, address, kind, m.entry[variable] != nil)
			x.vars[variable] = append(x.vars[variable], strings.TrimPrefix(name+"="+address, "="))
		}
	}
	for _, settings := range m.files {
		x.files = append(x.files, withAddresses(settings, add))
	}
	x.order(m.noIndex || m.inFiles("no-index") == true)
	x.registry = x.newRegistry(m)
	return x, err
}

// withAddresses returns a uv.toml in which each index has the address that add gives it.
func withAddresses(
	settings map[string]any, add func(name, address string, i index, byEntry bool) string,
) map[string]any {
	settings = maps.Clone(settings)
	for _, key := range []string{"find-links", "index", "extra-index-url", "index-url"} {
		kind := index{isFlat: key == "find-links", isDefault: key == "index-url"}
		if address, ok := settings[key].(string); ok {
			settings[key] = add("", address, kind, false)
		}
		items, _ := settings[key].([]any)
		var rewritten []any
		for _, item := range items {
			address, _ := item.(string)
			table, isTable := item.(map[string]any)
			switch table = maps.Clone(table); {
			case !isTable:
				rewritten = append(rewritten, add("", address, kind, false))
			case table["explicit"] != true: // those serve only a project that names them
				name, _ := table["name"].(string)
				address, _ = table["url"].(string)
				table["url"] = add(name, address,
					index{isFlat: table["format"] == "flat", isDefault: table["default"] == true}, false)
				rewritten = append(rewritten, table)
			}
		}
		if items != nil {
			settings[key] = append([]any{}, rewritten...)
		}
	}
	return settings
}

// order puts the first default index last, and drops the others.
func (x *indexes) order(noIndex bool) {
	last := index{address: publicIndex, isDefault: true}
	if at := slices.IndexFunc(x.all, func(i index) bool { return i.isDefault }); at >= 0 {
		last = x.all[at]
	}
	x.all = append(slices.DeleteFunc(x.all, func(i index) bool { return i.isDefault }), last)
	x.all = slices.DeleteFunc(x.all, func(i index) bool { return noIndex && !i.isFlat })
}

// Registry returns the indexes, with their sign-ins.
func (m *manager) Registry() (*fetch.Registry, error) {
	x, err := m.loaded()
	if err != nil {
		return nil, err
	}
	return x.registry, nil
}

func (x *indexes) newRegistry(m *manager) *fetch.Registry {
	r := &fetch.Registry{
		Proxy:   gateway.ProxyFromEnvironment(),
		CAFiles: []string{os.Getenv("PIP_CERT"), os.Getenv("REQUESTS_CA_BUNDLE"), m.getenv("SSL_CERT_FILE")},
		Env: []string{
			"UV_PYTHON_DOWNLOADS=never", "UV_LINK_MODE=copy", "UV_HTTP_TIMEOUT=180", "PIP_DISABLE_PIP_VERSION_CHECK=1",
			"XDG_CONFIG_HOME=" + fetch.DownloadHome + "/0", "XDG_CONFIG_DIRS=" + fetch.DownloadHome + "/1",
		},
	}
	for _, i := range x.all {
		if fetch.Host(i.address) == "" {
			r.Folders = append(r.Folders, i.address)
		} else if r.URLs = append(r.URLs, i.address); fetch.Host(i.address) == fetch.Host(publicIndex) {
			r.OtherURLs = append(r.OtherURLs, publicFiles)
		}
	}
	for name, values := range x.vars {
		separator := map[bool]string{true: ",", false: " "}[name == "UV_FIND_LINKS"]
		r.Env = append(r.Env, name+"="+strings.Join(values, separator))
	}
	strategy := m.vars.get("UV_INDEX_STRATEGY")
	if m.isForPip {
		strategy = "unsafe-best-match" // as pip does
	}
	for name, value := range map[string]string{
		"UV_INDEX_STRATEGY": strategy, "UV_INSECURE_HOST": m.vars.get("UV_INSECURE_HOST"),
	} {
		if value != "" {
			r.Env = append(r.Env, name+"="+value)
		}
	}
	return r
}

// configFiles returns the uv.toml files of a download sandbox. Unless it is to choose versions, they hold only
// the indexes. metadata is what builds have shown of source distributions, which uv may not build itself.
func (x *indexes) configFiles(choosing bool, metadata []any) (files []evidence.File) {
	for i, settings := range append(slices.Clip(x.files), nil, nil)[:2] {
		passed := map[string]any{}
		for key, value := range settings {
			if words.Listed(indexKeys, key) || choosing {
				passed[key] = value
			}
		}
		if stated, _ := passed["dependency-metadata"].([]any); i == 0 && len(metadata) > 0 {
			passed["dependency-metadata"] = slices.Concat(stated, metadata)
		}
		data, _ := toml.Marshal(passed) // it was read from TOML
		files = append(files, evidence.File{
			Path: fetch.DownloadHome + []string{"/0", "/1"}[i] + "/uv/uv.toml", Mode: 0o600, Data: data,
		})
	}
	return files
}

// withLogin returns an index's address with the sign-in that uv or pip would find for it. Neither prints that,
// and a download sandbox has no file of the user's. A project's index gets none of the user's by its name.
func (m *manager) withLogin(name, address string, isFlat, byEntry bool) (string, error) {
	s := m.req.Settings
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		folder := fileio.Real(m.path(strings.TrimPrefix(address, "file://")))
		if !isFlat || !fileio.IsDir(folder) || homedir.IsIn(folder) {
			return "", fetch.Refuse("the index "+address, "is neither on the web nor a folder of archives for --find-links")
		}
		if byEntry {
			return folder, s.MayRead("--find-links", folder)
		}
		return folder, nil
	}
	isProjects := byEntry && s.Source != ""
	login := func(field string) string {
		variable := "UV_INDEX_" + strings.ToUpper(strings.NewReplacer("-", "_", ".", "_").Replace(name)) + field
		if isProjects {
			return s.Env[variable]
		}
		return m.getenv(variable)
	}
	user, password := login("_USERNAME"), login("_PASSWORD")
	if user+password == "" && (!isProjects || u.Scheme == "https" && u.Port() == "") {
		netrc, _ := fileio.ReadText(m.path(cmp.Or(m.getenv("NETRC"), "~/.netrc")), fetch.MaxSettings)
		user, password = netrcLogin(string(netrc), u.Hostname())
	}
	if u.User == nil && user+password != "" {
		u.User = url.UserPassword(user, password)
	}
	return u.String(), nil
}

func hasUV() bool {
	_, err := toolchain.Find("uv")
	return err == nil
}

// pipIndexes prints the indexes that pip would use, its default included.
const pipIndexes = `from pip._internal.commands import create_command
o, _ = create_command("install").parse_args([])
print(o.index_url, *o.extra_index_urls)`

// askPip uses the user's Python outside any virtual environment: the
// active one may be the target's, whose start-up hooks must not run here.
var askPip = sync.OnceValue(func() []string {
	python, err := toolchain.Find("python3")
	if err != nil {
		return nil
	}
	out, _ := toolchain.Ask(context.Background(), nil, fileio.Real(python), "-B", "-c", pipIndexes)
	return strings.Fields(out)
})

// addPipIndexes fills in, from pip's own settings, the indexes that no variable or flag names.
func addPipIndexes(vars variables) error {
	urls := askPip()
	if len(urls) == 0 && !hasUV() {
		return errors.New("neither uv nor Python with pip is installed; install uv to fetch Python packages")
	}
	if len(urls) > 0 && vars["UV_INDEX_URL"] == nil {
		vars["UV_INDEX_URL"] = urls[:1]
	}
	if len(urls) > 1 && vars["UV_EXTRA_INDEX_URL"] == nil {
		vars["UV_EXTRA_INDEX_URL"] = urls[1:]
	}
	return nil
}
