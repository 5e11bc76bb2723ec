package ceiling

import (
	"flag"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestAForbiddenPackageIsReadInEachOfItsSpellings(t *testing.T) {
	_ = flag.Set("rapid.seed", "1")
	rapid.Check(t, func(t *rapid.T) {
		form := rapid.SampledFrom([][3]string{ // a kind, its names, and what stands before a release
			{npm, `(@[a-z]+/)?[a-z*-]+`, "@"}, {pyPI, `[a-z*_.]+`, "=="}, {pyPI, `[a-z]+`, "@"},
			{image, `([a-z]+\.invalid(:5000)?/)?[a-z*]+`, ":"}, {"", `(@[a-z]+/)?[a-z]+`, "@"},
		}).Draw(t, "form")
		name := rapid.StringMatching(form[1]).Draw(t, "name")
		release := rapid.StringMatching(`([0-9]\.[0-9*])?`).Draw(t, "release")
		text := strings.TrimSuffix(strings.TrimPrefix(form[0]+":", ":")+name+form[2]+release, form[2])
		if kind, gotName, gotRelease := splitPackage(text); kind != form[0] || gotName != name || gotRelease != release {
			t.Fatalf("%s is read as %q %q %q", text, kind, gotName, gotRelease)
		}
	})
}
