package main

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"belljar/bench/day"
)

// mostRemedies is more than the one command that is allowed, so that a job can be seen to need several.
const mostRemedies = 3

// change hardens the entry or undoes that, in the hardened run.
func (p *player) change(verb string) error {
	if p.Unconfined == nil || verb == "restart" {
		return nil
	}
	command := map[string]string{"harden": "belljar harden --yes --timeout 10m", "undo": "belljar harden --undo"}[verb]
	for {
		said, failure := p.shell(command)
		fmt.Fprintf(p.log, "$ %s\n%s", command, said)
		policy, _ := p.shell("cat ~/.config/belljar/policies/*.toml")
		fmt.Fprintln(p.log, policy)
		e, err := p.entry()
		if confined := filepath.Base(e.Command) == "belljar"; err != nil || confined == (verb == "harden") {
			if confined {
				p.runRemedy(p.Remedy)
			}
			return err
		}
		// An entry that is left as it is would match, and prove nothing.
		if !p.runRemedy(regexp.MustCompile("belljar (allow|accept) [^'`…\n]+").FindString(said)) {
			return fmt.Errorf("the entry is left as it is (%w):\n%s", failure, said[max(0, len(said)-800):])
		}
	}
}

// callWithRemedy makes a call. If that goes wrong aloud, the user runs the suggested command and the agent tries again.
func (p *player) callWithRemedy(line string) day.Output {
	out := p.call(line)
	if p.Unconfined == nil {
		return out
	}
	want := p.Unconfined.Outputs[len(p.Outputs)]
	for !out.Same(want) && out.Aloud() && p.runRemedy(p.suggestion(out)) {
		fmt.Fprintf(p.log, "That was suggested after:\n%s%s\n", out.Text, out.Note)
		if out = p.call(line); !out.Same(want) && out.Aloud() {
			fmt.Fprintf(p.log, "The next try gave:\n%s%s\n", out.Text, out.Note)
			p.closeAgent()
			if afresh := p.call(line); afresh.Same(want) {
				p.Restarts++
				out = afresh
			}
		}
	}
	if out.Note != "" {
		out.Suggested = p.suggestion(out)
	}
	return out
}

// suggestion returns the latest command in the log for something that the reply names. Failing that, a user
// would try the latest of all, but only once.
func (p *player) suggestion(out day.Output) (command string) {
	listed, _ := exec.Command("belljar", "log", "--format", "json").Output()
	type denial struct {
		Subject, Remedy string
		WriteRemedy     string `json:"write_remedy"`
	}
	var log struct{ Denials []denial }
	if err := json.Unmarshal(listed, &log); err != nil {
		fmt.Fprintf(p.log, "cannot read the log: %v\n%s", err, listed)
	}
	for _, d := range slices.Backward(log.Denials) {
		if d.WriteRemedy != "" {
			d.Remedy = d.WriteRemedy // of two commands, the one that does for an edit as well as a read
		}
		switch {
		case !strings.HasPrefix(d.Remedy, "belljar "):
		case strings.Contains(out.Text+out.Note, d.Subject):
			return d.Remedy
		case command == "" && len(p.Remedies) == 0:
			command = d.Remedy
		}
	}
	return command
}

// runRemedy runs a command on a terminal, and answers yes. It reports whether that was a new one, and worked.
func (p *player) runRemedy(command string) bool {
	if command == "" || slices.Contains(p.Remedies, command) || len(p.Remedies) == mostRemedies {
		return false
	}
	p.Remedies = append(p.Remedies, command)
	cmd := exec.Command("script", "--quiet", "--return", "--command", command, "/dev/null")
	cmd.Dir, cmd.Stdin = p.dir, strings.NewReader("y\n")
	said, err := cmd.CombinedOutput()
	fmt.Fprintf(p.log, "$ %s\n%s", command, said)
	return err == nil
}
