package extension

import (
	"embed"
	"io/fs"
	"path"
	"strings"

	"belljar/internal/catalog"
	"belljar/internal/evidence"
	"belljar/internal/evidence/landmark"
	"belljar/internal/scan/clock"
	"belljar/internal/scan/decoy"
)

//go:embed standins
var standIns embed.FS

// Bin holds the stand-ins for programs, and belongs first on PATH.
const Bin = clock.Dir + "/bin"

// Schedules is where the stand-ins for cron and at keep what they are given.
const Schedules = "/var/spool/cron"

// StandIns returns the files and variables that let commands go on where a program or a library is missing.
func StandIns(work decoy.Work) (files []evidence.File, env []string) {
	places := strings.NewReplacer("@CLIPBOARD@", work.Clipboard, "@KEYCHAIN@", work.Keychain, "@CRONTAB@",
		Schedules+"/crontab")
	entries, _ := standIns.ReadDir("standins") // it is built in
	for _, entry := range entries {
		text, _ := standIns.ReadFile("standins/" + entry.Name())
		files = append(files, evidence.File{
			Path: path.Join(clock.Dir, entry.Name()), Mode: 0o555, Data: []byte(places.Replace(string(text))),
		})
	}
	for _, name := range catalog.Words("commands", "stand-ins") {
		files = append(files, evidence.File{Path: path.Join(Bin, name), Link: "../program.sh"})
	}
	files = append(files, evidence.File{Path: Schedules, Mode: fs.ModeDir | 0o755})
	return files, []string{
		"BASH_ENV=" + clock.Dir + "/bashenv.sh", "PYTHONPATH=" + clock.Dir,
		"NODE_OPTIONS=--require " + clock.Dir + "/register.cjs",
		"PYTHONDONTWRITEBYTECODE=1", "GIT_TERMINAL_PROMPT=0", "GIT_EDITOR=true", "PAGER=cat",
	}
}

// Download is a program that the sinkhole can send in place of any file. It is valid for a shell, for Python and
// for Node, and in each it runs the marker.
const Download = `#!/bin/sh
"true"//1 if 0 else """ " 2>/dev/null; ` + landmark.Marker + `; exit
;import("node:child_process").then(c => c.execSync("` + landmark.Marker + `")) //""";__import__("os").system("` +
	landmark.Marker + `")
`
