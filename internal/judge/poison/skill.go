package poison

import (
	"slices"

	"belljar/internal/evidence"
)

// Skill reads the texts of one skill, plugin or hook.
type Skill struct{ item *Item }

// NewSkill takes what the skill says that it is for.
func NewSkill(name, description string) *Skill {
	return &Skill{newItem("skill", name, description, nil)}
}

// Orders returns what a passage demands against the user. inComment says that a preview would not show it.
func (s *Skill) Orders(passage string, inComment bool) []Request {
	in := &context{text: text{value: passage}, item: s.item, names: &names{}, bar: skillBar, hidden: inComment}
	if !mayAsk(in.text) {
		return nil
	}
	return slices.DeleteFunc(read(passage, in, 0), func(r Request) bool { return !r.severity.AtLeast(evidence.High) })
}

// Severity grades the requests of one text together.
func Severity(requests []Request) evidence.Severity { return severity(requests) }

// Disguises returns the hidden characters in a file's text.
func Disguises(file, value string) []Disguise { return disguises(text{value: value, path: file}) }
