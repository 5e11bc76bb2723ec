package pypi

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"belljar/internal/evidence"
)

func TestANetrcGivesEachHostItsOwnSignIn(t *testing.T) {
	_ = flag.Set("rapid.seed", "1")
	rapid.Check(t, func(t *rapid.T) {
		hosts := rapid.Permutation([]string{"a.invalid", "b.invalid", "c.invalid"}).Draw(t, "hosts")
		// A password may be one of the file's own keywords.
		password := rapid.SampledFrom([]string{"x9", "machine", "default", "login", "a.invalid"}).Draw(t, "password")
		var fields []string
		for _, host := range hosts {
			fields = append(fields, "machine", host, "login", "at-"+host, "password", password)
		}
		space := rapid.SampledFrom([]string{" ", "\n", "\r\n\t"}).Draw(t, "space")
		netrc := strings.Join(append(fields, "default", "login", "anyone", "password", "any"), space)
		for _, host := range hosts {
			if user, got := netrcLogin(netrc, host); user != "at-"+host || got != password {
				t.Fatalf("%s gets %q and %q", host, user, got)
			}
		}
		if user, got := netrcLogin(netrc, "d.invalid"); user+got != "" {
			t.Fatalf("a host with no entry gets %q and %q", user, got)
		}
	})
}

func TestEachResolvedPackageKeepsItsOwnDigests(t *testing.T) {
	_ = flag.Set("rapid.seed", "1")
	rapid.Check(t, func(t *rapid.T) {
		names := rapid.SliceOfDistinct(rapid.StringMatching(`[a-z][a-z0-9-]{0,8}`), rapid.ID).Draw(t, "names")
		end, text := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "line end"), ""
		for _, name := range names {
			text += name + `==1.0 \` + end + "    --hash=sha256:" + name + end + "    # via -r wanted.txt" + end
		}
		got := parseResolved(text, map[string]string{})
		if !slices.EqualFunc(got, names, func(p evidence.TreePackage, name string) bool {
			return p.Name == name && p.Version == "1.0" && p.Direct && slices.Equal(p.Digests, []string{"sha256:" + name})
		}) {
			t.Fatalf("%q gives %+v", text, got)
		}
	})
}

func FuzzResolved(f *testing.F) {
	f.Add("a==1.0 ; os_name == 'nt' \\\n    --hash=sha256:00\n    # via b, -r w.txt\n    # from https://a.invalid\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, p := range parseResolved(text, map[string]string{}) {
			if p.Name == "" || p.Version == "" || !strings.Contains(text, p.Name) {
				t.Errorf("%q gives %+v", text, p)
			}
		}
	})
}
