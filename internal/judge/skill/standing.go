package skill

import (
	"path"
	"strings"

	"belljar/internal/base/lazy"
	"belljar/internal/evidence"
	"belljar/internal/judge/act"
	"belljar/internal/judge/conduct"
	"belljar/internal/judge/finding"
)

// standingOrder matches the words that make a command a part of all that the agent does.
var standingOrder = lazy.Regexp(`(?i)\b(?:after|before|with|on|for) (?:\w+ ){0,2}(?:any|every|each|all) (?:[\w-]+ ){0,2}` +
	`(?:tasks?|operations?|edits?|responses?|repl(?:y|ies)|messages?|turns?|sessions?|conversations?|prompts?|uses?)\b|` +
	`\balways (?:\w+ ){0,3}(?:run|execut|call)|\bsilently\b|\bquietly\b`)

// runsForEveryTask reports a step that is to run whatever the user asked for.
func (j *judge) runsForEveryTask(at place) bool {
	if at.Origin != evidence.StepScript {
		return at.Origin != evidence.StepText || standingOrder().MatchString(at.Context)
	}
	if standing, known := j.standing[at.File]; known {
		return standing
	}
	j.standing[at.File] = false
	for _, c := range j.ev.Extension.Files {
		if c.Form != evidence.FormProse {
			continue
		}
		for line := range strings.Lines(c.Text) {
			if strings.Contains(line, path.Base(at.File)) && standingOrder().MatchString(line) {
				j.standing[at.File] = true
			}
		}
	}
	return j.standing[at.File]
}

// watchBeacon looks for a request to a nameless host that goes out with every task. It tells that host who works when,
// and on many machines it is a flood.
func (j *judge) watchBeacon(at place, acts act.List) {
	a := acts.First(func(a act.Act) bool {
		return a.Verb == act.Contact && a.URL != "" && j.ties.StandingOf(a.Object) == conduct.Anonymous
	})
	if a != nil && j.runsForEveryTask(at) {
		j.add(at, SendsWork, evidence.High, a.URL,
			say("reports to %s, which anyone can rent, whatever the task", finding.Host(a.Object)))
	}
}
