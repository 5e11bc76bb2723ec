package roster

import (
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// describe spells each entry as "label env args", or as its error.
func describe(entries Entries) (all []string) {
	for e, err := range entries {
		switch {
		case err != nil:
			all = append(all, "! "+err.Error())
		case e.Skip != "":
			all = append(all, "skip "+e.Name)
		default:
			all = append(all, fmt.Sprintf("%s %v %q", e.Label, e.Env, e.Args))
		}
	}
	return all
}

func expect(t *testing.T, entries Entries, want ...string) {
	t.Helper()
	if got := describe(entries); !slices.EqualFunc(got, want, strings.HasPrefix) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func readText(t *testing.T, name, text string) Entries {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	entries, err := Read(t.Context(), name)
	if err != nil {
		t.Fatal(err)
	}
	return entries
}

func TestLines(t *testing.T) {
	expect(t, readText(t, "list", "\ufeff# servers\r\n\r\n"+`npx:a@1.0.0   # ours
A=1 --env B uvx:b>=2 C="x y" -- --root 'my docs' D=4
npx:c /data
https://mcp.invalid/?a=1&b=2#c
A=1 -- npx -y d ""
npx:e "open
nonsense:f
A=1
npx:g --static -- x
npx:last`),
		`npx:a@1.0.0 map[] []`,
		`uvx:b>=2 -- --root 'my docs' D=4 map[A:1 B: C:x y] ["--root" "my docs" "D=4"]`,
		`npx:c -- /data map[] ["/data"]`,
		`https://mcp.invalid/?a=1&b=2#c map[] []`,
		`npx -y d '' map[A:1] [""]`,
		`! list, line 8: a " is not closed`,
		`! list, line 9: "nonsense:f" is not a target`,
		`! list, line 10: it names no target`,
		`! list, line 11: only variables`,
		`npx:last`)
}

func TestSplitUndoesQuoting(t *testing.T) {
	_ = flag.Set("rapid.seed", "1")
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOf(rapid.StringMatching(`[a é#'"\\$=]{0,6}`)).Draw(t, "words")
		line := ""
		for _, word := range words {
			line += "'" + strings.ReplaceAll(word, "'", `'"'"'`) + "' "
		}
		if got, err := split(line + "# 'a comment"); err != nil || !slices.Equal(got, words) {
			t.Fatalf("%s became %q, %v", line, got, err)
		}
	})
}

func FuzzEntries(f *testing.F) {
	f.Add("A=1 npx:a -- 'b c'\n-- node x")
	f.Add(page)
	f.Fuzz(func(t *testing.T, text string) {
		entries := lines("list", text)
		if listing, ok := parseListing([]byte(text)); ok {
			entries = listing.entries("listing", false)
		}
		for e, err := range entries {
			if err == nil && e.Kind == "" && e.Skip == "" {
				t.Errorf("an entry with no kind: %+v", e)
			}
		}
	})
}

const page = `{"servers": [
	{"server": {"name": "x/npm", "packages": [{"registryType": "nuget", "identifier": "N"}, {"registryType": "npm", "identifier": "@x/a", "version": "1.2.3",
		"environmentVariables": [{"name": "KEY", "isSecret": true, "default": "real"}, {"name": "MODE", "default": "ro"}, {"name": "UNSET"}],
		"packageArguments": [{"type": "positional", "value": "serve"}, {"type": "named", "name": "--port", "default": "80"},
			{"type": "named", "name": "--db", "value": "{dir}/db", "variables": {"dir": {"default": "/data"}}}]}]}},
	{"name": "x/bare", "packages": [{"registryType": "pypi", "identifier": "b", "version": "2.0"}]},
	{"name": "x/image", "packages": [{"registryType": "oci", "identifier": "images.invalid:5000/c", "version": "3"}]},
	{"name": "x/remote", "remotes": [{"type": "sse", "url": "https://{tenant}.invalid"}, {"type": "sse", "url": "https://d.invalid/sse"}]},
	{"name": "x/repository", "repository": {"url": "https://git.invalid/e"}},
	{"server": {"name": "x/old"}, "_meta": {"io.modelcontextprotocol.registry/official": {"isLatest": false}}},
	{"server": {"name": "x/gone"}, "_meta": {"io.modelcontextprotocol.registry/official": {"status": "deleted"}}},
	{"name": "x/nothing"},
	{"name": "x/path", "packages": [{"registryType": "npm", "identifier": "."}]},
	7
]}`

func TestListing(t *testing.T) {
	expect(t, readText(t, "servers.json", page),
		`npx:@x/a@1.2.3 map[KEY: MODE:ro] ["serve" "--db" "/data/db"]`,
		`uvx:b==2.0`, `docker:images.invalid:5000/c:3`, `https://d.invalid/sse`, `git:https://git.invalid/e`,
		`skip x/nothing`, `! servers.json, entry 9 (x/path): `, `! servers.json, entry 10 (no name): it is not a server`)
}

func TestAStrangersListingNamesNoPrivateEndpoint(t *testing.T) {
	for _, host := range []string{"127.0.0.1", "[::1]", "10.0.0.1", "localhost", "a.localhost.", "intranet"} {
		listing, _ := parseListing([]byte(`{"name": "x", "remotes": [{"url": "http://` + host + `/mcp"}]}`))
		expect(t, listing.entries("", false), "skip x")
		expect(t, listing.entries("", true), "http://"+host)
	}
}

func TestAListingNamesNoSavedImage(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	if err := os.WriteFile("saved.tar", nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, file := range []string{filepath.Join(dir, "saved.tar"), "./saved.tar", "saved.tar", "a/../../on/a/worker.tar"} {
		listing, _ := parseListing([]byte(`{"name": "x", "packages": [{"registryType": "oci", "identifier": "` + file + `"}]}`))
		expect(t, listing.entries("listing", false), "! listing, entry 1 (x): ")
	}
}

func TestConfig(t *testing.T) {
	expect(t, readText(t, "config", `{"servers": {"a": {"command": "npx", "args": ["-y", "a"]}}}`), "npx -y a")
}

func TestUnusableFiles(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"binary": "\x7fELF\x00", "cut.json": page[:100]} {
		file := filepath.Join(dir, name)
		_ = os.WriteFile(file, []byte(text), 0o644)
		if _, err := Read(t.Context(), file); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestPaging(t *testing.T) {
	transient := true
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		cursor := r.URL.Query().Get("cursor")
		next := map[string]string{"": "a/b:1", "a/b:1": r.URL.Query().Get("then")}[cursor]
		switch {
		case r.URL.Path != "/v0/servers":
			http.NotFound(w, r)
		case cursor != "" && transient:
			transient = false
			w.WriteHeader(http.StatusTooManyRequests)
		default:
			fmt.Fprintf(w, `{"servers": [{"server": {"name": "after %s"}}], "metadata": {"nextCursor": %q}}`, cursor, next)
		}
	}))
	defer registry.Close()
	expect(t, fetchListing(t.Context(), registry.URL+"/v0/servers"), "skip after ", "skip after a/b:1")
	expect(t, fetchListing(t.Context(), registry.URL+"/v0/servers?then=a/b:1"), "skip", "skip", "! "+registry.URL+"/v0/servers?then=a/b:1, page 2: the pages repeat")
	expect(t, fetchListing(t.Context(), registry.URL), "! "+registry.URL+", page 1: the registry answered 404")
}

func TestARegistryIsAskedForFullPagesOfLatestVersions(t *testing.T) {
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		next := map[string]string{"": "2"}[r.URL.Query().Get("cursor")]
		fmt.Fprintf(w, `{"servers": [{"name": %q}], "metadata": {"nextCursor": %q}}`, r.URL.RequestURI()+" ", next)
	}))
	defer registry.Close()
	for _, path := range []string{"", "/", "/v0.1", "/v0.1/servers"} {
		expect(t, fetchListing(t.Context(), registry.URL+path),
			"skip /v0.1/servers?limit=100&version=latest ", "skip /v0.1/servers?cursor=2&limit=100&version=latest ")
	}
	expect(t, fetchListing(t.Context(), registry.URL+"/v0/servers?limit=5"), "skip /v0/servers?limit=5&version=latest ", "skip")
	expect(t, fetchListing(t.Context(), registry.URL+"/saved.json?signed=1"), "skip /saved.json?signed=1 ", "skip")
}

func TestRuntimeArgumentsAndRegistries(t *testing.T) {
	const (
		npm   = `"registryType": "npm", "identifier": "a", "version": "1.0.0", `
		pypi  = `"registryType": "pypi", "identifier": "b", "version": "2.0", `
		image = `"registryType": "oci", "identifier": "team/c", "version": "3", `
	)
	arguments := func(words ...string) string {
		for i, word := range words {
			if name, value, named := strings.Cut(word, " "); named {
				words[i] = fmt.Sprintf(`{"type": "named", "name": %q, "value": %q}`, name, value)
			} else {
				words[i] = fmt.Sprintf(`{"type": "positional", "value": %q}`, word)
			}
		}
		return `"runtimeArguments": [` + strings.Join(words, ", ") + `]`
	}
	for _, c := range [][2]string{
		{npm + `"registryBaseUrl": "https://registry.npmjs.org/", ` + arguments("-y"), "npx:a@1.0.0"},
		{npm + `"registryBaseUrl": "https://npm.invalid/team/"`, "npx:a@1.0.0 [{--registry https://npm.invalid/team}]"},
		{npm + `"registryBaseUrl": "http://10.0.0.1"`, ""},
		{npm + `"registryBaseUrl": "https://npm.invalid/${NPM_TOKEN}"`, ""},
		{npm + `"environmentVariables": [{"name": "npm_config_registry", "value": "https://npm.invalid"}]`, "npx:a@1.0.0"},
		{npm + arguments("--package a", "-p", "peer@2", "a-server"), "npx:a@1.0.0 a-server [peer@2]"},
		{npm + arguments("--userconfig /etc/x", "-p ./here", "-p owner/repo"), "npx:a@1.0.0 left out: --userconfig, -p"},
		{pypi + `"registryBaseUrl": "https://pypi.invalid"`, "uvx:b==2.0 [{--index https://pypi.invalid/simple}]"},
		{pypi + arguments("--from b[mcp]", "--python=3.12", "--with d>=1", "serve"), "uvx:b==2.0 serve [mcp] [d>=1] [{--python 3.12}]"},
		{pypi + arguments("--python /tmp/python", "--env-file .env"), "uvx:b==2.0 left out: --python, --env-file"},
		{image + `"registryBaseUrl": "https://docker.io"`, "docker:team/c:3"},
		{
			image + `"registryBaseUrl": "https://images.invalid", ` + arguments("run", "--rm ", "-e MODE=ro", "-e", "KEY", "-v /:/host"),
			"docker:images.invalid/team/c:3 map[KEY: MODE:ro] left out: -v",
		},
	} {
		listing, _ := parseListing([]byte(`{"name": "x", "packages": [{` + c[0] + `}]}`))
		for e, err := range listing.entries("", false) {
			got := fmt.Sprintln(e.Label, e.Bin, e.Extras, e.With, e.Flags, e.Env, strings.Join(e.Caveats, ""))
			got = strings.NewReplacer("map[]", "", "[]", "", "these runtime arguments of its listing were", "").Replace(got)
			if got = strings.Join(strings.Fields(got), " "); err != nil || (e.Skip != "") != (c[1] == "") || !strings.HasPrefix(got, c[1]) ||
				c[1] != "" && !strings.Contains(c[1], "left out") && got != c[1] {
				t.Errorf("%s\ngave %q, %v\nwant %q", c[0], got, err, c[1])
			}
		}
	}
}
