package lock

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/base/appdir"
	"belljar/internal/base/fileio"
	"belljar/internal/base/lazy"
	"belljar/internal/evidence"
)

// A lock file is committed, and a password in a skill's prose has no shape to mask it by. So the file
// keeps a text's digest, and the words, which only serve to show a change, stay in the user's state folder.

// withoutTexts returns a copy that is fit to commit.
func (x *Extension) withoutTexts() *Extension {
	if x == nil {
		return nil
	}
	bare := *x
	bare.Files, bare.Allowed = slices.Clone(x.Files), committableRules(x.Allowed)
	for i, m := range bare.Files {
		if m.Form != evidence.FormLink {
			bare.Files[i].Lines = nil
		}
	}
	return &bare
}

// plainRule matches a rule of allowed-tools that holds no command's arguments: a tool, with at most a path, a domain,
// or a program and its subcommand. It also matches what committableRules makes of any other.
var plainRule = lazy.Regexp(`^[^(]*(?:\((?:[\w./*~${}-]*(?: [a-z][a-z-]*)?(?:[: ]\*)?|` +
	`domain:[\w.*-]+|sha256:[0-9a-f]{64})\))?$`)

// committableRules puts a digest in the place of each command that could hold a password.
func committableRules(rules []string) []string {
	rules = slices.Clone(rules)
	for i, rule := range rules {
		if !plainRule().MatchString(rule) {
			tool, _, _ := strings.Cut(rule, "(")
			rules[i] = fmt.Sprintf("%s(sha256:%x)", tool, sha256.Sum256([]byte(rule)))
		}
	}
	return rules
}

// recalledRules spells out those of a pin's rules that a fresh scan still has.
func recalledRules(pinned, now []string) []string {
	pinned, digests := slices.Clone(pinned), committableRules(now)
	for i, rule := range pinned {
		if at := slices.Index(digests, rule); at >= 0 {
			pinned[i] = now[at]
		}
	}
	return pinned
}

// textFile hashes the digest again, since a lock file may come from anyone.
func textFile(digest string) string {
	return filepath.Join(appdir.State(), "texts", fmt.Sprintf("%x", sha256.Sum256([]byte(digest))))
}

// rememberTexts keeps the words of a pin's texts. Without them a change is still drift, so a failure is no error.
func (p *Pin) rememberTexts() {
	if p.Extension == nil {
		return
	}
	for _, m := range p.Extension.Files {
		m.remember()
	}
}

func (m Member) remember() {
	file := textFile(m.Digest)
	isNew := m.Lines != nil && m.Form == evidence.FormProse && !fileio.Exists(file)
	if isNew && os.MkdirAll(filepath.Dir(file), 0o700) == nil {
		data, _ := json.Marshal(m.Lines)
		_ = fileio.WriteCache(file, data, 0o600)
	}
}

// recalled returns a member with its words, if this user has pinned or verified them.
func (m Member) recalled() Member {
	const escaped = 6 // the most bytes that JSON makes of one
	if m.Lines == nil && m.Form == evidence.FormProse {
		data, err := fileio.Read(textFile(m.Digest), escaped*maxFileText)
		if err == nil && json.Unmarshal(data, &m.Lines) != nil {
			m.Lines = nil
		}
	}
	return m
}

// RememberApproved keeps the words of those of a scan's texts that are as they were pinned,
// so that a change can be shown on a machine other than the one that pinned them.
func (p *Pin) RememberApproved(ev *evidence.Evidence) {
	now := extensionOf(ev)
	if now == nil || p.Extension == nil {
		return
	}
	now.keepText(maxPinText)
	for _, m := range now.Files {
		isSame := func(pinned Member) bool { return pinned.Digest == m.Digest }
		if m.Lines != nil && slices.ContainsFunc(p.Extension.Files, isSame) {
			m.remember()
		}
	}
}
