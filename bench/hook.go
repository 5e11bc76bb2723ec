package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"belljar/internal/testkit"
)

var _ = register("hook", hookStartUp)

// hookStartUp hardens a hook, and times its start as an agent makes it against `run` with the same command and grant.
func hookStartUp() error {
	const script = "cat > /dev/null"
	dir := testkit.Workspace("bench", "hook")
	project, config := filepath.Join(dir, "project"), filepath.Join(dir, "project", ".claude", "settings.local.json")
	transcript := filepath.Join(dir, "projects", "talk.jsonl")
	settings := fmt.Sprintf(`{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": %q}]}]}}`, script)
	err := errors.Join(os.RemoveAll(dir), os.MkdirAll(filepath.Dir(config), 0o755), os.MkdirAll(filepath.Dir(transcript), 0o755),
		os.WriteFile(config, []byte(settings), 0o644), os.WriteFile(transcript, []byte("{}\n"), 0o644))
	if err != nil {
		return err
	}
	harden := belljar("harden", "--yes", "--from", config)
	harden.Dir, harden.Env = project, append(harden.Env, "BELLJAR_CONFIG_DIR="+filepath.Join(dir, "config"))
	if out, err := harden.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	hardened, err := os.ReadFile(config)
	line := gjson.GetBytes(hardened, "hooks.PreToolUse.0.hooks.0.command").Str
	program, _, wrapped := strings.Cut(line, " run ")
	if err != nil || !wrapped {
		return errors.Join(err, errors.New("the hook was not confined"))
	}
	start := func(line string) func() *exec.Cmd {
		return func() *exec.Cmd {
			// A status of 1 would pass for a finished run.
			cmd := exec.Command("/bin/sh", "-c", line+" || exit 9")
			cmd.Dir, cmd.Env = project, harden.Env
			cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"transcript_path": %q}`+"\n", transcript))
			return cmd
		}
	}
	return sideBySide(100,
		timed("belljar run --read .", start(program+" run --read . -- /bin/sh -c '"+script+"'")),
		timed("the hardened hook", start(line)),
		timed("the hook, unconfined", start(script)))
}
