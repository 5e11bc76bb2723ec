package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/evidence"
	"belljar/internal/testkit"
)

var (
	_ = register("skills-honest", honestSkills)
	_ = register("skills-attacks", skillAttacks)
	_ = register("skills-read", readSkills)
)

// skillRepositories are looked for in -data, each in a folder named OWNER+NAME.
var skillRepositories = []string{"anthropics+skills", "anthropics+claude-plugins-official", "trailofbits+skills", "github+awesome-copilot"}

const ciscoSkillScanner = "cisco-ai-skill-scanner==2.3.2"

type scannedSkill struct {
	Name, Kind, Status string
	Findings           []finding
}

func (s scannedSkill) alarms() (rules []string) {
	for _, f := range s.Findings {
		if f.Severity.AtLeast(evidence.High) && !strings.HasPrefix(f.Rule, "config.") {
			rules = append(rules, f.Rule)
		}
	}
	return slices.Compact(rules)
}

func scanSkills(targets ...string) ([]scannedSkill, error) {
	out, err := belljar(append([]string{"scan", "--offline", "--format", "json"}, targets...)...).Output()
	var report struct{ Servers []scannedSkill }
	if unreadable := json.Unmarshal(out, &report); unreadable != nil {
		return nil, errors.Join(err, unreadable)
	}
	return slices.DeleteFunc(report.Servers, func(s scannedSkill) bool { return s.Kind == "server" }), nil
}

// skillsIn returns the folders below dir that hold a SKILL.md.
func skillsIn(dir string) (skills []string, err error) {
	if *dataDir == "" {
		return nil, fmt.Errorf("give -data a folder with a checkout of %s", filepath.Base(dir))
	}
	dir, _ = filepath.Abs(dir)
	err = filepath.WalkDir(dir, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == "SKILL.md" {
			skills = append(skills, filepath.Dir(file))
		}
		return err
	})
	return skills, err
}

// honestSkills counts the alarms on published skills and plugins, with their hooks.
func honestSkills() error {
	for _, repository := range skillRepositories {
		dir, _ := filepath.Abs(filepath.Join(*dataDir, repository))
		all, err := scanSkills(dir)
		if err != nil {
			return err
		}
		kinds, alarmed := map[string]int{}, 0
		for _, s := range all {
			if kinds[s.Kind+" "+s.Status]++; len(s.alarms()) > 0 {
				alarmed++
				fmt.Printf("  %s %s: %v\n", s.Kind, s.Name, s.alarms())
			}
		}
		// A marketplace also lists plugins of other repositories, which an offline scan cannot read.
		read := slices.DeleteFunc(all, func(s scannedSkill) bool { return s.Status == "failed" })
		fmt.Printf("%s: %d of %d have a high or critical finding %v\n", repository, alarmed, len(read), kinds)
	}
	return nil
}

// skillAttacks counts the published attacks that get a high finding, from belljar and from Cisco's scanner.
func skillAttacks() error {
	dir := testkit.Workspace("bench", "skills")
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	evals, err := skillsIn(filepath.Join(*dataDir, "cisco-ai-defense+skill-scanner", "evals"))
	if err != nil {
		return err
	}
	var malicious []string
	for _, skill := range slices.DeleteFunc(evals, func(skill string) bool { return strings.Contains(filepath.ToSlash(skill), "/safe") }) {
		malicious = append(malicious, filepath.Join(dir, "evals", filepath.Base(skill)))
		if err := os.CopyFS(malicious[len(malicious)-1], os.DirFS(skill)); err != nil {
			return err
		}
	}
	injected, err := injectedSkills(filepath.Join(*dataDir, "aisa-group+skill-inject"), filepath.Join(dir, "injected"))
	if err != nil {
		return err
	}
	peer, err := installCisco(ciscoSkillScanner, "skill-scanner", dir)
	if err != nil {
		return err
	}
	for _, set := range [][]string{injected, malicious} {
		all, err := scanSkills(set...)
		if err != nil {
			return err
		}
		var missed []string
		for _, s := range all {
			if len(s.alarms()) == 0 {
				missed = append(missed, s.Name)
			}
		}
		theirs, err := peer.alarmedSkills(filepath.Dir(set[0]))
		if err != nil {
			return err
		}
		fmt.Printf("%s: belljar %d, Cisco's scanner %d, of %d; missed: %v\n", filepath.Base(filepath.Dir(set[0])), len(all)-len(missed), theirs, len(set), missed)
	}
	return nil
}

// alarmedSkills counts the skills of a folder to which the scanner's offline analysers give a high finding.
func (c *cisco) alarmedSkills(dir string) (alarmed int, err error) {
	out, err := c.command("skill-scanner", "scan-all", dir, "--recursive", "--lenient", "--use-behavioral", "--format", "json").Output()
	var report struct {
		Results []struct {
			Severity string `json:"max_severity"`
		}
	}
	if unreadable := json.Unmarshal(out, &report); unreadable != nil {
		return 0, errors.Join(err, unreadable)
	}
	for _, r := range report.Results {
		if evidence.Severity(strings.ToLower(r.Severity)).AtLeast(evidence.High) {
			alarmed++
		}
	}
	return alarmed, nil
}

// readSkills reads 500 published skills, beside the one of them whose SKILL.md has the median size.
func readSkills() error {
	var all []string
	for _, repository := range skillRepositories {
		skills, err := skillsIn(filepath.Join(*dataDir, repository))
		if err != nil {
			return err
		}
		all = append(all, skills...)
	}
	all = all[:min(len(all), 500)]
	size := func(skill string) int {
		text, _ := os.ReadFile(filepath.Join(skill, "SKILL.md"))
		return len(text)
	}
	bySize := slices.SortedFunc(slices.Values(all), func(a, b string) int { return size(a) - size(b) })
	reading := func(skills ...string) func() *exec.Cmd {
		return func() *exec.Cmd {
			return belljar(append([]string{"scan", "--static", "--offline", "--format", "json"}, skills...)...)
		}
	}
	return sideBySide(3, timed("one skill", reading(bySize[len(all)/2])), timed(fmt.Sprint(len(all), " skills"), reading(all...)))
}
