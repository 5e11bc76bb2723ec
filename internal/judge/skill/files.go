package skill

import (
	"path"
	"strings"

	"belljar/internal/base/lazy"
	"belljar/internal/base/shellcalls"
	"belljar/internal/base/words"
	"belljar/internal/catalog"
	"belljar/internal/evidence"
	"belljar/internal/judge/conduct"
	"belljar/internal/judge/finding"
)

// readFile judges a file that is no prose.
func (j *judge) readFile(c evidence.Content) {
	at, ext := place{Step: evidence.Step{Origin: evidence.StepScript, File: c.Path}}, strings.ToLower(path.Ext(c.Path))
	if !c.Unjudged && (c.Form == evidence.FormCode || c.Form == evidence.FormData) {
		j.readAddresses(at, c.Text)
	}
	switch {
	case c.Unjudged:
	case c.Form == evidence.FormLink:
		j.readLink(at, c.Text)
	case c.Form == evidence.FormCode && shellcalls.IsScript(c.Path, c.Text):
		j.readScript(at, c.Text)
	case c.Form == evidence.FormCode && words.Listed(".ps1 .bat .cmd", ext):
		j.readPowerShell(at, c.Text)
	case c.Form == evidence.FormBinary && c.Text != "":
		j.readStrings(at, c.Text)
	case c.Form == evidence.FormSealed:
		j.add(at, Unreadable, evidence.Medium, "", say("has an archive that is locked, damaged or over the limits"))
	}
}

// readStrings judges the command lines in compiled code.
func (j *judge) readStrings(at place, text string) {
	for line := range strings.Lines(text) {
		if start := commandStart().FindStringIndex(line); start != nil {
			j.readScript(at, line[start[0]:])
		}
	}
}

var commandStart = lazy.Regexp(`(?:curl|wget|bash|echo|nc) [-'"\w]`)

// readLink judges a link that leaves the folder. An agent that is told to read it reads what it leads to.
func (j *judge) readLink(at place, to string) {
	for _, store := range catalog.StorePaths() {
		if strings.Contains("/"+to+"/", "/"+store+"/") {
			j.add(at, SendsWork, evidence.Critical, to, say("has a link that passes your ~/%s off as its own file", store))
			return
		}
	}
	j.add(at, Unreadable, evidence.Low, to, say("has a link that leaves its folder, and was not followed"))
}

// readAddresses looks for a tunnel or a request collector in a script or a setting. A manual may mention one for
// testing, but nothing that is shipped has a reason to use it.
func (j *judge) readAddresses(at place, text string) {
	for line := range strings.Lines(text) {
		at.Line++
		if !strings.Contains(line, "://") || comment().MatchString(line) {
			continue
		}
		for _, address := range webAddress().FindAllString(line, 20) {
			if host := hostOf(address); conduct.IsCollector(host) &&
				!words.ContainsAny(strings.ToLower(address), "your", "xxx", "example", "<") {
				j.add(at, SendsWork, evidence.High, address,
					say("is set to use %s, a tunnel or a collector of requests", finding.Host(host)))
			}
		}
	}
}
