package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"belljar/internal/agents"
	"belljar/internal/approval/pinning"
	"belljar/internal/base/homedir"
	"belljar/internal/base/paths"
	"belljar/internal/evidence"
	"belljar/internal/report"
	"belljar/internal/target"
)

// aboutPersonalPins says what a lock file holds that is not the project's and was not asked for by name, or returns "".
func (f *scanFlags) aboutPersonalPins(cmd *cobra.Command, all []*evidence.Evidence, done pinning.Pinned, lockFile string) string {
	if len(f.from)+cmd.Flags().NArg() > 0 {
		if done.KeptDiscovered == 0 {
			return ""
		}
		return fmt.Sprintf("%s also keeps %s from a 'belljar pin' with no target, which may be your personal ones; "+
			"to be rid of those, remove it and pin again", lockFile, report.Plural(done.KeptDiscovered, "pin"))
	}
	outside, configs := splitByProject(all)
	if outside == 0 {
		return ""
	}
	text := fmt.Sprintf("%d of %s came from configs outside this project, so keep %s to yourself. ",
		outside, report.Plural(done.Count, "pin"), lockFile)
	if len(configs) == 0 {
		return text + "The project has nothing of its own to pin"
	}
	again := f.request(cmd)
	again.Add("from", configs...)
	// Pinning keeps other pins, so the file has to go first.
	text += "To pin only the project's"
	if others := done.Kept - done.KeptDiscovered; others > 0 {
		text += fmt.Sprintf(" (and then pin again the %s that you named earlier)", report.Plural(others, "target"))
	}
	return text + ": " + target.Join([]string{"rm", lockFile}) + " && " + again.String()
}

// splitByProject counts the pinned targets that none of the project's files names, and returns the files that name any.
func splitByProject(all []*evidence.Evidence) (outside int, configs []string) {
	dir, _ := os.Getwd()
	for _, ev := range all {
		own := false
		for _, e := range ev.Entries {
			level := agents.Level(e.Level)
			if level != agents.Project && (level != agents.Plugin || homedir.IsIn(dir) || !paths.Within(e.File, dir)) {
				continue
			}
			own = true
			file, err := filepath.Rel(dir, e.File)
			if err != nil {
				file = e.File
			}
			if !slices.Contains(configs, file) {
				configs = append(configs, file)
			}
		}
		if !own && ev.Status == evidence.Scanned {
			outside++
		}
	}
	return outside, configs
}
