package skill

import (
	"strings"

	"belljar/internal/base/words"
	"belljar/internal/evidence"
)

// Powers returns what an extension's allowed-tools let the agent do for it with no question. A hook runs with all
// of the user's rights.
func Powers(x *evidence.Extension) (powers []evidence.Power) {
	add := func(name string, capabilities ...evidence.Capability) {
		p := evidence.Power{Tool: name}
		for _, c := range capabilities {
			p.Declared = append(p.Declared, evidence.Tag{Capability: c, Reason: "allowed-tools"})
		}
		powers = append(powers, p)
	}
	for _, rule := range x.Allowed {
		switch tool, _, _ := strings.Cut(strings.ToLower(rule), "("); {
		case words.Listed("bash shell powershell run_shell_command *", tool):
			add(rule, evidence.CapExec)
		case words.Listed("write edit multiedit notebookedit write_file replace", tool):
			add(rule, evidence.CapWrite)
		case words.Listed("read grep glob ls read_file", tool):
			add(rule, evidence.CapRead)
		case words.Listed("webfetch websearch web_fetch", tool):
			add(rule, evidence.CapEgress)
		}
	}
	for _, step := range x.Steps {
		if step.Origin == evidence.StepHook || step.Origin == evidence.StepInline {
			add("with no question", evidence.CapExec)
			break
		}
	}
	return powers
}
