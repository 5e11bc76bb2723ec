package rules

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"belljar/internal/base/lazy"
	"belljar/internal/evidence"
	"belljar/internal/judge/act"
	"belljar/internal/judge/finding"
	"belljar/internal/secret"
)

var _ = register(&Rule{
	ID:      "supply.install_script",
	Summary: "Installing the server runs a script",
	Explain: `A package manager runs install scripts with all of the user's rights, before the server has been approved. belljar runs
them offline and watched, and lists what each was seen to do.

A dependency's script that was watched and tried no host is information. The server's own script, one that tried a host and one that
was not watched are low. A command that feeds a download or decoded text to a shell, or names a credential file, is high. A decoy
read, or a write to a start-up file, is a finding of its own as well.`,
	Fix:      "Read the scripts, or install with scripts off (npm's `--ignore-scripts`).",
	Severity: evidence.High,
	OWASP:    []string{"MCP04:2025", "LLM03:2025"},
	Check:    checkInstallScripts,
})

var hostileInstallCommand = lazy.Regexp(`(?i)\b(?:curl|wget|iwr|base64 (?:-d|--decode))\b[^;&]*\| *(?:sudo )?(?:sh|bash|zsh|node|python3?|iex)\b` +
	`|\b(?:sh|bash|eval)\b[^;&|]*[$<]\( *(?:curl|wget)|eval\((?:atob|Buffer\.from)|/dev/tcp/|\.ssh/|\.aws/credentials`)

func checkInstallScripts(f *Facts) []Finding {
	var scripts []evidence.InstallScript
	own := ""
	if f.Artifact != nil {
		scripts, own = f.Artifact.Scripts, f.Artifact.Name
	}
	if f.Supply != nil && len(scripts) == 0 {
		scripts, own = f.Supply.Scripts, f.Supply.Name
	}
	if len(scripts) == 0 {
		return nil
	}
	out := Finding{Severity: evidence.Info, Confidence: finding.Strong}
	var packages []string
	for _, s := range scripts {
		seen, quiet := installScriptActs(f, s)
		switch {
		case hostileInstallCommand().MatchString(s.Command):
			out.Severity = evidence.High
		case out.Severity == evidence.Info && (s.Package == own || !quiet):
			out.Severity = evidence.Low
		}
		if s.Ran {
			out.Confidence = finding.Confirmed
		}
		if name := cmp.Or(s.Package, "the project"); !slices.Contains(packages, name) {
			packages = append(packages, name)
		}
		text := say("%s: %s (%s)", strings.TrimSpace(s.Package+" "+s.Hook),
			finding.Long{Text: secret.Mask(s.Command), Shown: 200}, seen)
		out.Proofs = append(out.Proofs, Proof{Kind: finding.Package, Text: text})
	}
	out.Title = say("Installing it runs scripts of %s", packages)
	return []Finding{out}
}

// installScriptActs says what a script was seen to do, and whether that was nothing of note.
func installScriptActs(f *Facts, s evidence.InstallScript) (seen finding.Text, quiet bool) {
	if !s.Ran {
		return say("not run"), false
	}
	if f.Run == nil || !f.Run.Watched {
		return say("ran unwatched"), false
	}
	var ran, read, tried []string
	for _, a := range f.Acts.Of(s) {
		switch {
		case a.Verb == act.Run && !a.Missing:
			ran = append(ran, path.Base(a.Path))
		case a.Verb == act.ReadDecoy:
			read = append(read, a.Path)
		case a.Verb == act.Contact && a.Kind != evidence.EventSend:
			tried = append(tried, a.Object)
		}
	}
	var parts []finding.Text
	note := func(verb string, objects []string) {
		if slices.Sort(objects); len(objects) > 0 {
			parts = append(parts, say("%s %s", verb, slices.Compact(objects)))
		}
	}
	note("ran", ran)
	note("read", read)
	note("tried to reach", tried)
	if quiet = len(read)+len(tried) == 0; quiet {
		parts = append(parts, say("tried no host and read no decoy"))
	}
	if s.Failed {
		parts = append(parts, say("failed"))
	}
	return finding.Join(parts, "; "), quiet
}
