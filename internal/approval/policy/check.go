package policy

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"time"
)

// Check says what is wrong with a policy's values, if anything.
func (p *Policy) Check() error {
	for _, l := range p.lists() {
		for _, value := range l.grants.Values() {
			if err := l.check(value); err != nil {
				return fmt.Errorf("%s: %w", l.key, err)
			}
		}
	}
	if err := p.checkRequests(); err != nil {
		return err
	}
	if p.Preset != "" && p.Preset != Browser {
		return fmt.Errorf("preset: there is no preset %q; the only one is %q", p.Preset, Browser)
	}
	for _, dir := range []string{p.Config, p.State, p.Cache} {
		if dir != "" && !filepath.IsAbs(dir) {
			return fmt.Errorf("%q, a folder of belljar's own, is not an absolute path; run 'belljar harden' again", dir)
		}
	}
	const most = int64(time.Hour/time.Second) * 24 * 365
	for _, n := range []int64{p.Limits.MemoryMiB, int64(p.Limits.Processes), p.Limits.CPUSeconds, p.Limits.WallSeconds} {
		if n < 0 || n > most {
			return fmt.Errorf("limits: %d is out of range; 0 means no limit", n)
		}
	}
	return nil
}

func checkPath(text string) error {
	first, _, _ := strings.Cut(text, "/")
	switch {
	case strings.ContainsRune(text, 0), strings.Contains(strings.TrimPrefix(text, Project), "${"):
		return fmt.Errorf("%q is not a path; the only variable is %s, at the start", text, Project)
	case first != Project && first != "~" && !path.IsAbs(text) && !filepath.IsAbs(text):
		return fmt.Errorf("%q must start with /, ~/ or %s", text, Project)
	}
	return nil
}

func checkUse(text string) error {
	if text == Git || text == SSHAgent || text == Keychain || checkPath(text) == nil {
		return nil
	}
	return fmt.Errorf("%q is unknown; name %s, %s, %s, or the full path of a socket", text, Git, SSHAgent, Keychain)
}

func checkKind(kind string) error {
	if kind != Writing {
		return fmt.Errorf("there is no kind of tool %q; the only one is %q", kind, Writing)
	}
	return nil
}

func checkTool(name string) error {
	if name == "" {
		return errors.New("a tool's name is empty")
	}
	return nil
}
