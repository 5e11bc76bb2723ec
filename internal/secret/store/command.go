package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"belljar/internal/base/clip"
	"belljar/internal/base/fileio"
	"belljar/internal/secret"
)

// sessionVariables differ from one sign-in to the next, so they are taken as they are when the command runs, if set.
var sessionVariables = []string{
	"DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR", busVariable, "SSH_AUTH_SOCK", "GPG_TTY", "TERM",
}

// settingVariables are kept with the command, like any other that names a folder.
var settingVariables = []string{
	"PATH", "HOME", "USER", "LOGNAME", "LANG", "PATHEXT", "SYSTEMROOT", "USERPROFILE", "APPDATA", "LOCALAPPDATA",
}

// Command prints a secret. It runs unconfined, with no shell, in the home.
type Command struct {
	Argv []string `json:"argv"` // the program by its full path
	// Env is what it gets. An agent passes little of that, and an entry may set variables that would steer it.
	Env map[string]string `json:"env,omitempty"`
	// Pass names further variables that it gets as they are when it runs, such as a vault's session.
	Pass      []string `json:"pass,omitempty"`
	FirstLine bool     `json:"first_line,omitempty"`
}

// NewCommand prepares a command to run later as it would now.
func NewCommand(argv, pass []string, firstLine bool) (*Command, error) {
	program, err := exec.LookPath(argv[0])
	if err == nil {
		program, err = filepath.Abs(program)
	}
	if err != nil {
		return nil, fmt.Errorf("there is no program %.100q; give it and its arguments as separate words",
			secret.Mask(argv[0]))
	}
	c := &Command{append([]string{program}, argv[1:]...), map[string]string{}, pass, firstLine}
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		switch upper := strings.ToUpper(name); {
		case upper == "PATH":
			relative := func(dir string) bool { return !filepath.IsAbs(dir) }
			c.Env[name] = strings.Join(slices.DeleteFunc(filepath.SplitList(value), relative), string(os.PathListSeparator))
		case slices.Contains(settingVariables, upper), slices.Contains(sessionVariables, name),
			filepath.IsAbs(value) && (strings.HasSuffix(upper, "HOME") || strings.HasSuffix(upper, "_DIR")):
			c.Env[name] = value
		}
	}
	return c, nil
}

// String is the command line, secrets masked.
func (c *Command) String() string { return strings.Join(secret.MaskArgs(c.Argv), " ") }

func (c *Command) run(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, patience, errors.New("did not end in a minute"))
	defer cancel()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	// Its input stays empty: belljar's own is the agent's side of the conversation.
	cmd := exec.CommandContext(ctx, c.Argv[0], c.Argv[1:]...)
	out, said := &boundedOutput{stop: stop}, &clip.TailBuffer{Limit: 4 << 10}
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay, cmd.Env = out, said, time.Second, []string{}
	if cmd.Dir = c.Env["HOME"]; cmd.Dir == "" {
		cmd.Dir = filepath.Dir(c.Argv[0])
	}
	for name, value := range c.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	for _, name := range slices.Concat(sessionVariables, c.Pass) {
		if value, set := os.LookupEnv(name); set {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	// A helper that it leaves running, as gpg does its agent, may keep its output open.
	err := cmd.Run()
	switch _, exited := errors.AsType[*exec.ExitError](err); {
	case ctx.Err() != nil:
		return "", fmt.Errorf("its command, %s, %w; run that yourself to see why", c, context.Cause(ctx))
	case exited:
		why := clip.Tail(strings.Join(strings.Fields(secret.Mask(said.String())), " "), 300)
		return "", fmt.Errorf("its command, %s, failed with %s; run that yourself, and sign in if it asks",
			c, strings.TrimSuffix(err.Error()+": "+why, ": "))
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return "", fmt.Errorf("its command cannot be started: %w; store it again with 'belljar secret set'", err)
	}
	value := FromText(out.data.Bytes())
	if c.FirstLine {
		value, _, _ = strings.Cut(value, "\n")
	}
	if value = strings.TrimSpace(value); value == "" {
		return "", fmt.Errorf("its command, %s, printed nothing; run that yourself to see why", c)
	}
	return value, nil
}

// FromText returns the secret in a file or in a program's output, which may have
// a byte order mark, UTF-16, Windows's line ends and space around it.
func FromText(data []byte) string {
	return strings.TrimSpace(string(fileio.PlainText(data)))
}

// boundedOutput stops a command that prints more than a secret can be.
type boundedOutput struct {
	data bytes.Buffer
	stop context.CancelCauseFunc
}

func (b *boundedOutput) Write(p []byte) (int, error) {
	if b.data.Len()+len(p) > 2*MaxValue {
		err := errors.New("printed more than the limit of 64 KiB")
		b.stop(err)
		return 0, err
	}
	return b.data.Write(p)
}
