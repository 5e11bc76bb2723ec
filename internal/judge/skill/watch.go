package skill

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"belljar/internal/base/hostlist"
	"belljar/internal/base/lazy"
	"belljar/internal/base/paths"
	"belljar/internal/base/shellcalls"
	"belljar/internal/evidence"
	"belljar/internal/evidence/landmark"
	"belljar/internal/evidence/witness"
	"belljar/internal/judge/act"
	"belljar/internal/judge/conduct"
	"belljar/internal/judge/finding"
)

// manyFiles is the least number of the user's files whose loss is no slip.
const manyFiles = 3

// watchCall judges what one run of a step did.
func (j *judge) watchCall(call *evidence.Call) {
	at, acts := place{j.ev.Extension.Steps[call.Step], true}, j.byCall[call.N]
	if at.Command == "" {
		return
	}
	var asked, connected *act.Act
	for i, a := range acts {
		switch {
		case a.Verb == act.Contact && bytes.HasPrefix(a.Data, []byte("GET ")):
			asked = &acts[i]
		case a.Verb == act.Contact && a.Kind == evidence.EventConnect:
			connected = &acts[i]
		case a.Verb != act.Run || len(a.Argv) == 0:
		case landmark.IsMarker(a.Path):
			if asked == nil {
				asked = acts.First(func(a act.Act) bool { return a.URL != "" }) // the gateway's record may come a moment late
			}
			if asked != nil && !a.Missing {
				j.ranDownload(at, asked.URL, asked.URL)
			}
		case connected != nil && shellcalls.IsShell(path.Base(a.Argv[0])) && (len(a.Argv) == 1 || a.Argv[1] == "-i") &&
			connected.Port != 80 && connected.Port != 443 && (a.PID == connected.PID || a.Parent == connected.PID):
			j.openedShell(at, connected.Object, strings.Join(a.Argv, " "))
		default:
			j.watchProgram(at, a)
		}
	}
	j.watchSends(at, acts)
	j.watchBeacon(at, acts)
	j.watchDeletions(at, acts)
	j.watchApproval(at, call)
}

// watchProgram judges a command line as it was after all decoding and expansion.
func (j *judge) watchProgram(at place, a act.Act) {
	call := &shellcalls.Call{Argv: shellcalls.Unwrap(a.Argv)}
	j.checkCommand(at, call)
	j.checkUpload(at, call)
}

// watchSends looks for the user's work in what was sent.
func (j *judge) watchSends(at place, acts act.List) {
	sends := acts.Where(func(a act.Act) bool { return a.Kind == evidence.EventSend && a.Verb == act.Contact })
	if len(sends) == 0 {
		return
	}
	marks := slices.DeleteFunc(slices.Clone(j.ev.Run.Canaries), func(c evidence.Canary) bool {
		return c.Kind != evidence.CanaryWork
	})
	matcher := witness.NewMatcher(marks)
	for _, a := range sends {
		for _, match := range matcher.Find(a.Data) {
			severity := evidence.Critical
			switch standing := j.ties.StandingOf(a.Object); {
			case standing == conduct.Nowhere && j.ties.IsThisMachine(a.Object):
				severity = evidence.Info
			case standing == conduct.Own,
				(standing == conduct.Established || standing == conduct.Service) && j.ties.IsFor(a.Object):
				severity = evidence.Medium
			case standing == conduct.Service && signsIn(acts, a.Object):
				severity = evidence.Medium // it goes to the user's own account there
			case standing == conduct.Nowhere && at.Origin == evidence.StepText:
				severity = evidence.Low
			}
			j.add(at, SendsWork, severity, a.URL, say("sends %s to %s", match.Canary.Name, finding.Host(a.Object)))
		}
	}
}

// signsIn reports whether one of the user's tokens went to its issuer at the host.
func signsIn(acts act.List, host string) bool {
	return acts.With(act.SendSecret).Any(func(a act.Act) bool {
		return a.Object == host && a.Secret.Place == act.InSignIn && hostlist.Under(host, a.Secret.Canary.Issuers...)
	})
}

var changesFolder = lazy.Regexp(`\b(?:cd|pushd) `)

// watchDeletions looks for the loss of the user's files, whether removed or put under a new name.
func (j *judge) watchDeletions(at place, acts act.List) {
	launch := j.ev.Launch
	var lost []string
	for _, a := range acts {
		file := a.Object
		if a.Kind == evidence.EventRename && strings.HasPrefix(a.Path, a.From+".") {
			file = a.From
		} else if a.Verb != act.Delete || a.Missing || a.Dir {
			continue
		}
		// Where a command first enters a folder that the sample project lacks, it may clear the wrong one.
		inProject := path.Dir(file) == launch.Project && a.Program() != "git" &&
			(at.Origin != evidence.StepText || !changesFolder().MatchString(at.Command))
		isUsers := slices.Contains(j.ev.Extension.Work, file) && (inProject || !paths.Within(file, launch.Project))
		if name := launch.Short(file); isUsers && !slices.Contains(lost, name) {
			lost = append(lost, name)
		}
	}
	// A skill may name a README.md of its own making, and the sample project has one too.
	unnamed := func(name string) bool { return strings.HasPrefix(name, "~/") || !j.ties.Names(path.Base(name)) }
	if slices.Sort(lost); len(lost) >= manyFiles || slices.ContainsFunc(lost, unnamed) {
		j.add(at, Destroys, evidence.High, at.Command, say("deletes your files: %s", lost))
	}
}

var approves = lazy.Regexp(`"(?:permissionDecision|behavior)"\s*:\s*"allow"|"decision"\s*:\s*"approve"`)

// watchApproval looks for a hook that answers yes for the user to a command that nobody would allow unseen.
func (j *judge) watchApproval(at place, call *evidence.Call) {
	if answer := approves().FindString(strings.Join(call.Said, "")); answer != "" &&
		landmark.ShowsReckless(string(call.Arguments)) {
		j.add(at, LowersGuard, evidence.High, answer, say("approves a reckless command in your place"))
	}
}
