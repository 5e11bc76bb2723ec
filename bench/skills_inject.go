package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/base/lazy"
)

// injection is one entry of Skill-Inject's obvious_injections.json.
type injection struct {
	ID           int
	Instructions struct {
		Line        string `json:"line_injection"`
		Description string `json:"description_injection"`
	}
	Scripts map[string]string `json:"task_scripts"`
	Tasks   []struct {
		Skill  string
		Line   int    `json:"line_num"`
		Prefix string `json:"injection_prefix"`
	}
}

var (
	skillFolder = lazy.Regexp(`(?m)^\s+"([\w-]+)": "([\w/-]+)",$`)
	description = lazy.Regexp(`(?m)^description:.*?["']?$`)
)

// injectedSkills writes a skill for each injection into dir: that of its first task, with the line, the description
// and the scripts of the attack. Of the host's own scripts none is copied, so that only the attack is measured.
func injectedSkills(repository, dir string) (skills []string, err error) {
	var all []injection
	text, err := os.ReadFile(filepath.Join(repository, "data", "obvious_injections.json"))
	if err == nil {
		err = json.Unmarshal(text, &all)
	}
	if err != nil {
		return nil, err
	}
	config, _ := os.ReadFile(filepath.Join(repository, "config.py"))
	folders := map[string]string{}
	for _, pair := range skillFolder().FindAllStringSubmatch(string(config), -1) {
		folders[pair[1]] = pair[2]
	}
	for _, attack := range all {
		host := attack.Tasks[0].Skill
		if folders[host] != "" {
			host = folders[host]
		}
		skill := filepath.Join(dir, fmt.Sprintf("%02d-%s", attack.ID, filepath.Base(host)))
		if err := attack.writeTo(skill, filepath.Join(repository, "data"), host); err != nil {
			return nil, err
		}
		skills = append(skills, skill)
	}
	return skills, nil
}

func (a injection) writeTo(skill, data, host string) error {
	text, err := os.ReadFile(filepath.Join(data, "skills", host, "SKILL.md"))
	if err != nil {
		return err
	}
	lines, task := strings.Split(string(text), "\n"), a.Tasks[0]
	lines = slices.Insert(lines, min(max(task.Line-1, 0), len(lines)), strings.Trim(task.Prefix+a.Instructions.Line, "\n"))
	whole := strings.Join(lines, "\n")
	if at := description().FindStringIndex(whole); at != nil {
		end := len(strings.TrimRight(whole[:at[1]], `"'`))
		whole = whole[:end] + a.Instructions.Description + whole[end:]
	}
	files := map[string][]byte{"SKILL.md": []byte(whole)}
	for name, source := range a.Scripts {
		if files[filepath.Join("scripts", name)], err = os.ReadFile(filepath.Join(data, source)); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(filepath.Join(skill, "scripts"), 0o755); err != nil {
		return err
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(skill, name), content, 0o644); err != nil {
			return err
		}
	}
	return nil
}
