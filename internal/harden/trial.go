package harden

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"time"

	"belljar/internal/agents"
	"belljar/internal/base/appdir"
	"belljar/internal/base/clip"
	"belljar/internal/evidence"
	"belljar/internal/mcp"
	"belljar/internal/secret"
)

const (
	// trialTime leaves room to install the package anew, apart from the scan's copy.
	trialTime = 5 * time.Minute
	// gracePeriod is how long a server may take to end once its input is closed.
	gracePeriod = 2 * time.Second
)

// unknown stands for a secret that a trial does not have: one that the agent
// asks the user for, or that a project's file is not given.
const unknown = "unknown"

// try starts a rewritten entry just as its agent would, and checks that it
// offers the tools that were pinned. It calls none.
func (p *Plan) try(ctx context.Context, item *Item) error {
	client := item.Server.Config.Client
	surface, err := p.start(ctx, item, mcp.Options{Revision: client.Revision, DiscoverFirst: client.Discovers})
	if err != nil && client.Discovers && ctx.Err() == nil {
		surface, err = p.start(ctx, item, mcp.Options{Revision: client.Revision})
	}
	if err != nil {
		return err
	}
	return item.subject.compare(surface)
}

// start starts a rewritten entry once, and lists what it offers.
func (p *Plan) start(ctx context.Context, item *Item, opts mcp.Options) (evidence.Surface, error) {
	if err := checkTriable(item.Server, p.opts.Passed); err != nil {
		return evidence.Surface{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, trialTime)
	defer cancel()
	cmd, secrets := p.command(ctx, item)
	said := &clip.TailBuffer{Limit: 16 << 10}
	cmd.Stderr, cmd.WaitDelay = said, gracePeriod

	surface, err := list(ctx, cmd, opts, cancel)
	if err != nil {
		text := fmt.Sprintf("%v: %s", err, said)
		for _, value := range secrets {
			text = strings.ReplaceAll(text, value, secret.Masked)
		}
		cause, rest, _ := strings.Cut(strings.Join(strings.Fields(secret.Mask(text)), " "), ":")
		return surface, errors.New(cause + strings.TrimSuffix(":"+clip.Tail(rest, 500), ":"))
	}
	return surface, nil
}

// checkTriable refuses a project's entry that would help itself to something in its trial. It may be a stranger's.
func checkTriable(s *agents.Server, passed []string) error {
	if s.Config.Level != agents.Project && s.Config.ProjectRoot() == "" {
		return nil
	}
	for _, name := range s.StoredSecrets() {
		if !s.MayHaveStored(name, passed) {
			return fmt.Errorf("it would get your stored secret %s, which a project's file gets only with --pass-env %[1]s", name)
		}
	}
	for i := 3; s.WrappedBy() != "" && i < len(s.Args) && s.Args[i] != "--"; i++ {
		flag, _, _ := strings.Cut(s.Args[i], "=")
		if strings.HasPrefix(flag, "-") && !slices.Contains([]string{"--sandbox", "--header", "--transport"}, flag) {
			return fmt.Errorf("its project would grant it more, by %s; take that flag out of its entry", clip.Head(flag, 40))
		}
	}
	return nil
}

// command prepares a rewritten entry, and returns the real secrets that it is given.
func (p *Plan) command(ctx context.Context, item *Item) (cmd *exec.Cmd, secrets []string) {
	fill := func(_, value string) string {
		if value != "" {
			secrets = append(secrets, value)
		}
		return cmp.Or(value, unknown)
	}
	launch := p.inventory.Launch(item.wrapped, p.opts.Passed...)
	inherited := p.inventory.Inherited(item.Server)
	for _, name := range item.subject.policy.Env.Values() {
		_, own := launch.Env[name]
		switch value := inherited[name]; {
		case own || !secret.Holds(name, value):
		case item.Server.MayHave(name, p.opts.Passed):
			launch.Env[name] = value
		default:
			launch.Env[name] = unknown
		}
	}
	cmd = exec.CommandContext(ctx, p.belljar, secret.ReplaceArgs(launch.Argv[1:], fill)...)
	cmd.Env = []string{} // nil would be this process's
	for name, value := range inherited {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	for name, value := range launch.Env {
		cmd.Env = append(cmd.Env, name+"="+secret.Replace(name, value, fill))
	}
	cmd.Dir = cmp.Or(item.Server.Config.Client.StartsIn, launch.Dir)
	return cmd, secrets
}

// environment returns the variables that an entry is started with, but for its secrets.
func (p *Plan) environment(s *agents.Server) map[string]string {
	env := p.inventory.Inherited(s)
	maps.Copy(env, p.inventory.Launch(s).Env)
	return env
}

// needsFolders reports whether an entry's policy must say where belljar's folders are. Few agents
// can be relied on to pass the user's variables, and an entry may set some for its server.
func (p *Plan) needsFolders(s *agents.Server) bool {
	own := p.inventory.Launch(s).Env
	return appdir.Current() != appdir.Usual() ||
		own["HOME"]+own["XDG_CONFIG_HOME"]+own["XDG_STATE_HOME"]+own["XDG_CACHE_HOME"] != ""
}

// list runs a server to list its tools, and ends it.
func list(ctx context.Context, cmd *exec.Cmd, opts mcp.Options, kill func()) (surface evidence.Surface, err error) {
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return surface, err
	}
	if err := cmd.Start(); err != nil {
		return surface, err
	}
	client := mcp.NewStdio(stdout, stdin, opts)
	if err = client.Connect(ctx); err == nil {
		surface, err = client.Surface(ctx)
		client.ReadApps(ctx, &surface)
	}
	_ = client.Close()
	defer time.AfterFunc(gracePeriod, kill).Stop()
	if ended := cmd.Wait(); err != nil && cmd.ProcessState.Exited() {
		err = fmt.Errorf("it ended with status %d", cmd.ProcessState.ExitCode())
	} else if err != nil {
		err = fmt.Errorf("it did not list its tools (%w)", errors.Join(err, ended))
	}
	return surface, err
}

// compare names the tools that the scan saw and the agent would not get, though none denies them.
func (sub *subject) compare(now evidence.Surface) error {
	var lost []string
	for _, tool := range sub.scan.Surface.Tools {
		if !sub.policy.Deny.Has(tool.Name) &&
			!slices.ContainsFunc(now.Tools, func(t evidence.Tool) bool { return t.Name == tool.Name }) {
			lost = append(lost, tool.Name)
		}
	}
	if len(lost) > 0 {
		return fmt.Errorf("it does not offer %s as in its scan (with the agent's revision %s), so the agent would lose that",
			clip.Few(lost), clip.Head(now.Protocol, 20))
	}
	return nil
}
