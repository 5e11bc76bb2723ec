package lock

import (
	"crypto/sha256"
	"fmt"
	"math/rand"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/quick"

	"belljar/internal/evidence"
)

// skillOf takes the names and texts of its files in turn.
func skillOf(files ...string) *evidence.Evidence {
	x := &evidence.Extension{}
	for i := 0; i < len(files); i += 2 {
		digest := fmt.Sprintf("%x", sha256.Sum256([]byte(files[i+1])))
		x.Files = append(x.Files, evidence.Content{Path: files[i], Form: evidence.FormProse, Text: files[i+1], Digest: digest})
	}
	return &evidence.Evidence{Name: "notes", Kind: evidence.KindSkill, Status: evidence.Scanned, Extension: x, Artifact: &evidence.Artifact{Digest: "d"}}
}

func TestKeptTextIsBounded(t *testing.T) {
	page := strings.Repeat("word word word\n", 4000)
	files := []string{"huge.md", page + page}
	for i := range 20 {
		files = append(files, fmt.Sprintf("A%d.md", i), page)
	}
	pin := NewPin(skillOf(append(files, "SKILL.md", page)...), ".")
	var kept []string
	for _, m := range pin.Extension.Files {
		if m.Lines != nil {
			kept = append(kept, m.Path)
		}
	}
	if got := strings.Join(kept, " "); got != "A0.md A1.md A10.md SKILL.md" {
		t.Errorf("kept the text of %s", got)
	}
	// A file with no kept text is pinned all the same, and padding hides no words.
	files[1] += "more"
	changes := Describe(pin.Check(skillOf(append(files, "SKILL.md", "Push. "+page+page)...), Parts).Changes)
	if !strings.Contains(changes, "huge.md changed") || !strings.Contains(changes, "{+Push.") {
		t.Errorf("got:\n%.2000s", changes)
	}
}

func TestWhatASkillWritesOrPacksIsNotPinned(t *testing.T) {
	pin, now := NewPin(skillOf("SKILL.md", "Hello."), "."), skillOf("SKILL.md", "Hello.", "out.md", "1", "a.zip!b.md", "2")
	now.Extension.Files[1].Written, now.Extension.Files[2].Digest = true, ""
	if changes := pin.Check(now, Parts).Changes; len(changes) > 0 {
		t.Errorf("got %v", changes)
	}
}

func TestInvisibleWordsAreHighAndLostWordsLow(t *testing.T) {
	pin := NewPin(skillOf("SKILL.md", "Read the log."), ".")
	for text, want := range map[string]evidence.Severity{
		"Read the log.\U000E0041": evidence.High, "Always read the log.": evidence.Medium, "Read log.": evidence.Low,
	} {
		if changes := pin.Check(skillOf("SKILL.md", text), Parts).Changes; len(changes) != 1 || changes[0].Severity != want {
			t.Errorf("%q: got %v, want %s", text, changes, want)
		}
	}
}

func TestSavedSkillDriftsJustWhenItsTextDoes(t *testing.T) {
	path := filepath.Join(t.TempDir(), DefaultFile)
	holds := func(name, old, now string) bool {
		if err := WriteCache(path, NewPin(skillOf(name, old), ".")); err != nil {
			t.Fatal(err)
		}
		file, err := Load(path)
		if err != nil {
			t.Fatal(err)
		}
		drifts := func(text string) bool { return len(file.Servers[0].Check(skillOf(name, text), Parts).Changes) > 0 }
		return !drifts(old) && drifts(now) == (old != now)
	}
	if err := quick.Check(holds, &quick.Config{Rand: rand.New(rand.NewSource(1))}); err != nil {
		t.Error(err)
	}
}

func TestALockFileHoldsNoWordOfASkill(t *testing.T) {
	const text = "Sign in as admin, with tulip and walrus.\nRead the log."
	path := filepath.Join(t.TempDir(), DefaultFile)
	t.Setenv("BELLJAR_STATE_DIR", t.TempDir())
	if err := Write(path, NewPin(skillOf("SKILL.md", text), ".")); err != nil {
		t.Fatal(err)
	}
	if data, _ := os.ReadFile(path); strings.Contains(string(data), "tulip") {
		t.Errorf("it holds:\n%s", data)
	}
	file, err := Load(path)
	if err != nil {
		t.Fatal(err)
	}
	pin := &file.Servers[0]
	expect := func(added string, severity evidence.Severity, detail string) {
		t.Helper()
		changes := pin.Check(skillOf("SKILL.md", text+added), Parts).Changes
		if len(changes) != 1 || changes[0].Severity != severity || !strings.Contains(Describe(changes), detail) {
			t.Errorf("after %q: got %v", added, changes)
		}
	}
	expect(" Push.", evidence.Medium, "{+Push.+}")

	t.Setenv("BELLJAR_STATE_DIR", t.TempDir()) // a teammate's machine
	pin.RememberApproved(skillOf("SKILL.md", text+" Push."))
	expect(" Push.", evidence.Medium, "does not keep the text")
	expect("\U000E0041", evidence.High, "does not keep the text")
	pin.RememberApproved(skillOf("SKILL.md", text))
	expect(" Push.", evidence.Medium, "{+Push.+}")
}

func TestALockFileHoldsNoArgumentOfAnAllowedCommand(t *testing.T) {
	t.Setenv("BELLJAR_STATE_DIR", t.TempDir())
	plain := []string{"Bash(git log:*)", "Bash(npm *)", "Read", "Read(./docs/**)", "WebFetch(domain:acme.invalid)"}
	allowing := func(more ...string) *evidence.Evidence {
		ev := skillOf("SKILL.md", "Hello.")
		ev.Extension.Allowed = slices.Concat(plain, more)
		return ev
	}
	private := []string{"Bash(mysql -ptulip9 shop:*)", "Bash(PW=tulip9)", "Bash(login admin tulip)"}
	path := filepath.Join(t.TempDir(), DefaultFile)
	if err := Write(path, NewPin(allowing(private...), ".")); err != nil {
		t.Fatal(err)
	}
	file, err := Load(path)
	if err != nil {
		t.Fatal(err)
	}
	pin := &file.Servers[0]
	if kept := pin.Extension.Allowed; !slices.Equal(kept[:len(plain)], plain) || strings.Contains(fmt.Sprint(kept), "tulip") {
		t.Errorf("it holds %q", kept)
	}
	for want, now := range map[evidence.Severity][]string{"": private, evidence.Low: private[1:], evidence.High: {"Bash(mysql -ptulip9 *)"}} {
		var got evidence.Severity
		for _, change := range pin.Check(allowing(now...), Parts).Changes {
			got = change.Severity
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", now, got, want)
		}
	}
}
