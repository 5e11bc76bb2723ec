package container

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/hashicorp/yamux"

	"belljar/internal/base/clip"
)

// stopTimeout is how long a container gets to end of itself before the engine is told to remove it.
const stopTimeout = 15 * time.Second

// client is an engine's "run", and the streams over its standard input and output.
type client struct {
	engine  engine
	name    string // the container's
	cmd     *exec.Cmd
	stderr  clip.TailBuffer
	session *yamux.Session
}

func newName() string { return "belljar-" + strings.ToLower(rand.Text()[:12]) }

// run starts the engine's client. If belljar dies, the client must live on:
// it passes the end of its input to the container, then removes that.
func (e engine) run(name string, args []string) (*client, error) {
	c := &client{
		engine: e, name: name, cmd: e.command(context.Background(), args...), stderr: clip.TailBuffer{Limit: 4096},
	}
	c.cmd.Stderr, c.cmd.SysProcAttr = &c.stderr, detached()
	in, inErr := c.cmd.StdinPipe()
	out, outErr := c.cmd.StdoutPipe()
	if err := cmp.Or(inErr, outErr, c.cmd.Start()); err != nil {
		return nil, fmt.Errorf("starting %s: %w", e.name(), err)
	}
	c.session, _ = yamux.Client(pipes{out, in}, muxConfig()) // it fails only on a bad config
	return c, nil
}

// close returns once the container is gone.
func (c *client) close() {
	c.session.Close()
	overdue := time.AfterFunc(stopTimeout, c.remove)
	_ = c.cmd.Wait()
	if overdue.Stop() && !c.cmd.ProcessState.Success() {
		c.remove()
	}
}

func (c *client) remove() {
	c.engine.remove(c.name)
	_ = c.cmd.Process.Kill()
}

// failure says, after close, why the container did not answer.
func (c *client) failure(ctx context.Context) error {
	return c.engine.failure(ctx, errors.New(cmp.Or(lastLine(c.stderr.String()), "the container ended at once")))
}
