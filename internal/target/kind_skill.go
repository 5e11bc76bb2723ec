package target

import (
	"os"
	"path/filepath"
	"strings"

	"belljar/internal/acquire/project"
	"belljar/internal/base/fileio"
	"belljar/internal/evidence"
)

// Skill is a folder with a SKILL.md, or one Markdown file that an agent loads as a command or a subagent.
const Skill Kind = "skill"

type skillKind struct{ defaults }

func (skillKind) traits() Traits {
	return Traits{kind: Skill, usage: "a skill", NeedsWall: true, Extension: evidence.KindSkill}
}

func (skillKind) claims(path string, isDir bool) bool {
	if isDir {
		// A server's project may bring a skill too, which is found when the folder is searched.
		return (fileio.Exists(path, "SKILL.md") || fileio.Exists(path, "skill.md")) && !project.IsServer(os.DirFS(path))
	}
	return hasExtension(path, ".md")
}

func (skillKind) name(t *Target) string {
	if root := t.SkillRoot(); hasExtension(root, ".md") {
		return fileStem(root)
	}
	return filepath.Base(t.SkillRoot())
}

// SkillRoot returns a skill's folder, also where its SKILL.md was named, or its one file.
func (t *Target) SkillRoot() string {
	if strings.EqualFold(filepath.Base(t.Path), "SKILL.md") {
		return filepath.Dir(t.Path)
	}
	return t.Path
}
