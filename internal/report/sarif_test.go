package report

import (
	"encoding/json"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"belljar/internal/evidence"
	"belljar/internal/judge"
)

func sarifRun(t *testing.T, r *Report) *sarif.Run {
	t.Helper()
	text := render(t, r, "sarif", Style{})
	log, err := sarif.FromString(text)
	if err != nil {
		t.Fatal(err)
	}
	// The library validates its own encoding, which spells out these optional fields even when empty.
	run := log.Runs[0]
	run.Language, run.Tool.Driver.Language, run.NewlineSequences = "en-US", "en-US", []string{"\n"}
	if err := log.Validate(); err != nil {
		t.Fatal(err)
	}
	// Nothing of ours may have escaped that check by being unknown to the library.
	var ours, checked any
	encoded, _ := json.Marshal(log)
	_ = errors.Join(json.Unmarshal([]byte(text), &ours), json.Unmarshal(encoded, &checked))
	requireWithin(t, "log", ours, checked)
	return run
}

// requireWithin requires every field of part to be in whole, but for those of property bags.
func requireWithin(t *testing.T, path string, part, whole any) {
	switch part := part.(type) {
	case map[string]any:
		for key, value := range part {
			if other, ok := whole.(map[string]any)[key]; !ok {
				t.Errorf("%s.%s is not SARIF", path, key)
			} else if key != "properties" {
				requireWithin(t, path+"."+key, value, other)
			}
		}
	case []any:
		for i, item := range part {
			requireWithin(t, path, item, whole.([]any)[i])
		}
	}
}

func TestSARIFSuitsCodeScanning(t *testing.T) {
	r := everything()
	twin := r.Servers[1]
	twin.Name = "another thief"
	r.Servers = append(r.Servers, twin)
	run := sarifRun(t, r)
	if len(run.Results) < 3 || *run.Invocations[0].ExecutionSuccessful {
		t.Fatalf("got %d results, and success despite a failed server", len(run.Results))
	}
	fingerprints := map[string]bool{"": true}
	for _, result := range run.Results {
		place := result.Locations[0].PhysicalLocation
		uri, err := url.Parse(*place.ArtifactLocation.URI)
		if err != nil || uri.Scheme != "" || !filepath.IsLocal(uri.Path) || *place.Region.StartLine < 1 {
			t.Errorf("%s is at %s", *result.RuleID, *place.ArtifactLocation.URI)
		}
		fingerprint := result.PartialFingerprints["primaryLocationLineHash"]
		if fingerprints[fingerprint] {
			t.Errorf("%s has the fingerprint %q", *result.RuleID, fingerprint)
		}
		fingerprints[fingerprint] = true
		if *run.Tool.Driver.Rules[result.RuleIndex].ID != *result.RuleID || strings.Contains(*result.Message.Text, "](") {
			t.Errorf("%s has a wrong rule index or a link: %s", *result.RuleID, *result.Message.Text)
		}
	}
	sarifRun(t, build(nil, Options{}))
}

func TestAnAcceptedFindingIsNoResult(t *testing.T) {
	r := everything()
	before := len(sarifRun(t, r).Results)
	f := &r.Servers[1].Findings[0]
	f.Suppressed = &Suppression{Reason: "it is meant so"}
	run := sarifRun(t, r)
	for _, result := range run.Results {
		if len(result.Suppressions) > 0 {
			t.Errorf("%s would stay open", *result.RuleID)
		}
	}
	if len(run.Results) != before-1 || !strings.Contains(render(t, r, "sarif", Style{}), "it is meant so") {
		t.Errorf("got %d results of %d, or lost the acceptance", len(run.Results), before)
	}
}

func TestSARIFPlaces(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	if err := os.WriteFile(".mcp.json", nil, 0o644); err != nil {
		t.Fatal(err)
	}
	inSource := Finding{Evidence: []Proof{{Kind: "source", File: "src/a.js", Line: 9}}}
	for name, c := range map[string]struct {
		ev   evidence.Evidence
		want Place
	}{
		"local code":             {evidence.Evidence{Artifact: &evidence.Artifact{Dir: filepath.Join(dir, "server")}}, Place{"server/src/a.js", 9}},
		"code elsewhere":         {evidence.Evidence{Name: "..", Artifact: &evidence.Artifact{Dir: filepath.Dir(dir)}}, Place{"mcp-servers/server", 0}},
		"a package in a config":  {evidence.Evidence{Entries: []evidence.Entry{{File: filepath.Join(dir, ".mcp.json"), Line: 4}}}, Place{".mcp.json", 4}},
		"a package, named alone": {evidence.Evidence{Name: "@scope/name"}, Place{"mcp-servers/scope-name", 0}},
	} {
		if got := placeOf(&Server{Name: c.ev.Name, Detail: detailOf(judge.Assess(&c.ev))}, inSource); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestSARIFMessagesHoldNoPlaceholderOrLink(t *testing.T) {
	got := sarifMessage(`{0} [here](1)`, `{"a": 1}`)["text"]
	if want := `{{0}} [here]\(1)` + "\n" + `{{"a": 1}}`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWhatAnArchiveHoldsIsPlacedAtIt(t *testing.T) {
	t.Chdir(t.TempDir())
	const archive = "two (1).zip"
	if err := os.WriteFile(archive, nil, 0o644); err != nil {
		t.Fatal(err)
	}
	var all []*judge.Assessment
	for _, ev := range []evidence.Evidence{
		{Name: "alone", Kind: evidence.KindSkill, Target: archive},
		{Name: "kit", Kind: evidence.KindPlugin, Target: archive + " (plugins/kit)"},
		{Name: "kit:Stop", Kind: evidence.KindHook, PartOf: "kit", Target: "echo done"},
	} {
		ev.Extension, ev.Artifact = &evidence.Extension{}, &evidence.Artifact{Dir: t.TempDir()}
		all = append(all, judge.Assess(&ev))
	}
	for _, s := range withHomes(Build(all, Options{}).Servers) {
		if got := placeOf(&s, Finding{Evidence: []Proof{{Kind: "source", File: "run.sh", Line: 2}}}); got != (Place{File: archive}) {
			t.Errorf("%s is at %v", s.Name, got)
		}
	}
}
