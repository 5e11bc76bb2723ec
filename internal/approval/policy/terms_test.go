package policy

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"belljar/internal/base/fileio"
)

func termsOf(value any) Terms {
	t := Terms{}
	t.addFields("", reflect.ValueOf(value))
	return t
}

// fill gives a value of any type some content.
func fill(t *testing.T, v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		v.SetString("x")
	case reflect.Int, reflect.Int64:
		v.SetInt(1)
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(t, v.Index(0))
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(t, v.Elem())
	case reflect.Map:
		key, item := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		fill(t, key)
		fill(t, item)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key, item)
	case reflect.Struct:
		fill(t, v.Field(0))
	default:
		t.Fatalf("teach fill about %s", v.Type())
	}
}

func TestNoFieldEscapesAReview(t *testing.T) {
	exempt := []string{"Target", "Settled", "Confirmed", "Notes", "Path"}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Policy]()) {
		var p Policy
		fill(t, reflect.ValueOf(&p).Elem().FieldByIndex(field.Index))
		with, without := termsOf(p), termsOf(Policy{})
		noticed := len(with.beyond(without, "/"))+len(without.beyond(with, "/")) > 0
		if noticed == slices.Contains(exempt, field.Name) {
			t.Errorf("a change of %s is noticed: %v", field.Name, noticed)
		}
	}
}

func TestAnUnknownKeyMustNotChange(t *testing.T) {
	type binding struct{ Name, Host string }
	type later struct {
		Routes []binding `toml:"routes"`
	}
	all := []Terms{{}, termsOf(later{[]binding{{"T", "a.invalid"}}}), termsOf(later{[]binding{{"T", "b.invalid"}}})}
	for i, now := range all {
		for j, was := range all {
			if changes := now.beyond(was, "/"); (len(changes) == 0) != (i == j) {
				t.Errorf("%v after %v: %q", now, was, changes)
			}
		}
	}
}

func TestOnlyWideningNeedsAReview(t *testing.T) {
	root := fileio.Real(t.TempDir())
	for _, dir := range []string{"docs/api", ".git", "docs/.ssh"} {
		must(t, os.MkdirAll(filepath.Join(root, dir), 0o755))
	}
	must(t, os.Symlink(".git", filepath.Join(root, "link")))
	must(t, os.WriteFile(filepath.Join(root, "server.key"), nil, 0o600))
	parse := func(text string) Terms {
		p, err := Parse([]byte("version = 1\n" + strings.NewReplacer("P", Project, ";", "\n").Replace(text)))
		must(t, err)
		return termsOf(p)
	}
	for _, c := range [][3]string{
		{`env = ["A", "B"]`, `env = ["B"] # why`, ""},
		{`env = ["A"]`, `env = ["A", "B"]`, "env gains B"},
		{`write = ["P"]`, `read = ["P"]`, ""},
		{`read = ["P"]`, `write = ["P"]`, "write gains"},
		{`write = ["P"]`, `write = ["P/docs/api"];save = ["P/docs"]`, ""},
		{`write = ["P"]`, `write = ["P/.git"]`, "write gains"},
		{`write = ["P"]`, `write = ["P/link"]`, "write gains"},
		{`write = ["P"]`, `write = ["P/.."]`, "write gains"},
		{`read = ["P"]`, `read = ["P/docs/.ssh"]`, "read gains"},
		{`read = ["P"]`, `read = ["P/server.key"]`, "read gains"},
		{`write = ["P"];read = ["P/docs"]`, `write = ["P"]`, "docs becomes writable"},
		{`write = ["P"];read = ["P/docs"]`, `write = ["P/docs/api"]`, "write gains"},
		{`write = ["P"];read = ["P/docs"]`, `read = ["P/docs"]`, ""},
		{`hosts = ["*"]`, `hosts = ["a.invalid:443", "*.b.invalid"]`, ""},
		{`hosts = ["*"]`, `hosts = ["a.invalid:22"]`, "hosts gains"},
		{`hosts = ["*"]`, `hosts = ["192.0.2.1"]`, "hosts gains"},
		{`hosts = ["*"]`, `hosts = ["localhost"]`, "hosts gains"},
		{`hosts = ["*.a.invalid"]`, `hosts = ["*"]`, "hosts gains"},
		{`hosts = ["*.a.invalid"]`, `hosts = ["*.ba.invalid"]`, "hosts gains"},
		{`hosts = ["*"];except_hosts = ["a.invalid"]`, `hosts = ["a.invalid"];except_hosts = ["a.invalid"]`, "hosts gains"},
		{`secrets = ["T=a.invalid", "T=b.invalid"]`, `secrets = ["T=a.invalid"]`, ""},
		{`secrets = ["T=a.invalid"]`, `secrets = ["T"]`, ""},
		{`secrets = ["T=a.invalid"]`, `secrets = ["T=a.invalid field:text"]`, "secrets gains"},
		{`secrets = ["T=a.invalid"]`, ``, "gets the real T"},
		{`secrets = ["T"]`, `secrets = ["T"];held = ["T"]`, "held gains T"},
		{`secrets = ["T"];held = ["T"]`, `secrets = ["T"]`, ""},
		{`held = ["T"]`, ``, ""},
		{`env = ["U"];secrets = ["T"]`, `env = ["U"];secrets = ["T"];held = ["U"]`, "held gains U"},
		{`env = ["T"]`, `env = ["T"];secrets = ["T=a.invalid"]`, ""},
		{`env = ["T"]`, `env = ["T"];held = ["T"]`, ""},
		{`env = ["T"];secrets = ["T=a.invalid"]`, `env = ["T"];secrets = ["T=a.invalid", "T=b.invalid"]`, "secrets gains"},
		{`hosts = ["a.invalid"]`, `hosts = ["a.invalid"];limited_hosts = ["a.invalid"];requests = ["GET a.invalid/x"]`, ""},
		{`limited_hosts = ["*.a.invalid"]`, `limited_hosts = ["*.a.invalid"];requests = ["GET b.a.invalid/x"]`, "requests gains"},
		{`limited_hosts = ["a.invalid"];requests = ["GET a.invalid/x"]`, `limited_hosts = ["a.invalid"]`, ""},
		{`limited_hosts = ["a.invalid"]`, `limited_hosts = ["a.invalid"];requests = ["* a.invalid/**"]`, "requests gains"},
		{`limited_hosts = ["a.invalid"]`, ``, "limited_hosts loses"},
		{`deny = ["a"]`, `deny = ["a", "b"]`, ""},
		{`confirm = ["a"]`, ``, "confirm loses a"},
		{``, `limits.memory_mib = 512;limits.cpu_seconds = 9`, ""},
		{``, `limits.memory_mib = 0`, "memory_mib changes from 8192 to none"},
		{``, `limits.processes = 10000`, "processes changes"},
		{`lock = "a.lock"`, ``, "lock changes"},
		{`digest = "1"`, `digest = "2"`, "digest changes"},
	} {
		got := strings.Join(parse(c[1]).beyond(parse(c[0]), root), "; ")
		if !strings.Contains(got, c[2]) || c[2] == "" && got != "" {
			t.Errorf("%s, then %s: got %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestOnlyWhatAnAgentFillsInMayDiffer(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		literal := rapid.StringMatching(`[-/.=+(\[][a-z./ ]{0,6}`)
		head, tail, value := literal.Draw(t, "head"), literal.Draw(t, "tail"), rapid.String().Draw(t, "value")
		references := []string{"${A}", "${A:-b}", "$A", "${env:A}", "{env:A}", "${{ secrets.A }}"}
		written := head + rapid.SampledFrom(references).Draw(t, "reference") + tail
		if !MayBecome(written, head+value+tail) || MayBecome(written, "x"+head+value+tail) {
			t.Errorf("%q, filled in with %q", written, value)
		}
		if MayBecome(head, head+tail) {
			t.Errorf("%q became %q", head, head+tail)
		}
	})
}

func TestATeamPolicyNamesNoMachine(t *testing.T) {
	t.Setenv("HOME", "/home/ada")
	p := Policy{
		Target:  "node /home/ada/shop/a.js",
		Read:    Grants{{Value: "/home/ada/shop/docs", Why: "it reads /home/ada/shop/docs"}, {Value: "/home/ada/wiki"}},
		Write:   Grants{{Value: Project}, {Value: "/home/ada/.notes"}, {Value: "/mnt/ada", Off: true}},
		Configs: Grants{{Value: "/home/ada/shop/.mcp.json"}},
	}.ForTeam("/home/ada/shop", "/home/ada/shop/web", "/home/ada/wiki")
	want := []string{Project + "/docs", Project + "/../wiki", Project + "/web", "~/.notes"}
	got := append(p.Read.Values(), p.Write.Values()...)
	if !slices.Equal(got, want) || strings.Contains(string(p.TOML()), "ada") {
		t.Errorf("want %q in\n%s", want, p.TOML())
	}
}

func TestAnArchiveCannotClaimAnotherClonesApprovals(t *testing.T) {
	dir := fileio.Real(t.TempDir())
	for file, text := range map[string]string{
		"main/.git/worktrees/w/gitdir": dir + "/w/.git\n",
		"w/.git":                       "gitdir: " + dir + "/main/.git/worktrees/w\n",
		"copy/.git":                    "gitdir: " + dir + "/main/.git/worktrees/w\n",
		"other/.git":                   "gitdir: " + dir + "/main/.git\n",
	} {
		must(t, fileio.Write(filepath.Join(dir, file), []byte(text), 0o600))
	}
	for name, want := range map[string]bool{"w": true, "copy": false, "other": false, "main/sub": false} {
		if got := approvalsFile("", dir+"/"+name) == approvalsFile("", dir+"/main"); got != want {
			t.Errorf("%s shares the approvals: %v", name, got)
		}
	}
}
