package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"belljar/internal/approval/policy"
	"belljar/internal/base/fileio"
	"belljar/internal/run"
	_ "belljar/internal/run/headstart" // starts init before this command is reached
	"belljar/internal/run/outside"
	"belljar/internal/target"
)

var _ = register(newRunCommand)

func newRunCommand() *cobra.Command {
	var (
		opts      run.Options
		file      string
		agent     string
		grants    grantFlags
		headers   []string
		transport string
		hook      string
	)
	cmd := &cobra.Command{
		Use:   "run [flags] (TARGET [-- ARG...] | -- COMMAND ARG...)",
		Short: "Start a server for real, confined to what it is granted",
		Long: `Run starts a server, or any command, with nothing but what its policy and the flags
grant: no other file, variable or host. It speaks over stdin and stdout as the
server does, so it can take the server's place in an agent's config.

With a pin, from the policy, --lock or ./belljar.lock, tools that are new or changed
are withheld. A remote server is bridged to stdio. Each denial is explained on
stderr and kept for 'belljar log'.

With --agent, the command is a coding agent. It gets the project, its own state, its API
and git's identity. Its hardened servers and hooks start outside, each under its own policy.

It exits as the server does, or with 2 where it refuses to start it.`,
		Example: `  belljar run --policy files.toml npx:@modelcontextprotocol/server-filesystem -- ~/notes
  belljar run --read . --allow-host api.example.com --pass-env SERVICE_TOKEN -- node server.js
  belljar run --agent claude-code -- claude
  belljar run --secret SERVICE_TOKEN=api.example.com -- node server.js
  belljar run --header 'Authorization: Bearer ${SERVICE_TOKEN}' https://mcp.example.com/mcp`,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if outside.IsInside() && hook == "" {
				return askOutside(cmd)
			}
			run.WarmUp()
			if cmd.Flags().Changed("agent") && hook == "" {
				if opts.Agent, err = newAgent(cmd, agent, args); err != nil {
					return err
				}
			}
			opts.Load = func() (p policy.Policy, err error) {
				p = policy.Policy{Limits: policy.DefaultLimits}
				if cmd.Flags().Changed("policy") {
					if p, err = policy.Load(file); err != nil {
						return p, err
					}
				}
				if err = grants.each(p.Grant); opts.Agent != nil {
					opts.Agent.Grant(&p)
				}
				return p, err
			}
			opts.Vault = &run.Vault{}
			if hook != "" {
				return runHook(cmd, hook, args, opts)
			}
			opts.Target = func(p policy.Policy) (target.Target, error) {
				filled, err := opts.Vault.Fill(cmd.Context(), p, args, headers)
				if err != nil {
					return target.Target{}, err
				}
				t, err := runTarget(cmd, filled[0], filled[1], p)
				if t.Label = opts.Vault.Mask(t.Label); transport != "auto" {
					t.Transport = transport
				}
				return t, err
			}
			if opts.Policy, err = opts.Load(); err != nil {
				return err
			}
			if err := opts.Policy.Folders.Use(); err != nil {
				return err
			}
			// The policy is read again later, from whatever folder the server starts in.
			file = opts.Policy.Path
			if err := run.EnterProject(opts.Policy, os.Args[slices.Index(os.Args, cmd.Name())+1:]); err != nil {
				return err
			}
			t, err := opts.Target(opts.Policy)
			if err != nil {
				return err
			}
			if err := run.CheckGiven(t, grants.secrets); err != nil {
				return err
			}
			code, err := run.Run(cmd.Context(), t, opts)
			if err == nil && code != 0 {
				return exitCode(code)
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&file, "policy", "", "the policy: a `file`, or the name of one that harden wrote")
	flags.StringVar(&agent, "agent", "", "confine a whole coding agent, by its `name`: claude-code, codex or gemini")
	flags.StringVar(&hook, "hook", "", "the command is an agent's hook at this `event`: pass its streams and status through, and let it read its transcript")
	flags.StringVar(&opts.Lock, "lock", "", "the lock `file` that pins the server")
	flags.BoolVar(&opts.Offline, "offline", false, "use only the download cache")
	grants.bind(cmd)
	headerFlag(cmd, &headers)
	interpreterFlag(cmd)
	choiceFlag(cmd, &transport, "transport", "how to reach a remote server", "auto", "http", "sse")
	wallFlag(cmd, &opts.Sandbox)
	return cmd
}

func runTarget(cmd *cobra.Command, args, headers []string, p policy.Policy) (target.Target, error) {
	if len(args) == 0 || len(args) > 1 && cmd.ArgsLenAtDash() != 0 && cmd.ArgsLenAtDash() != 1 {
		return target.Target{}, errors.New("name one target, or a command after --; see 'belljar run --help'")
	}
	var targets []target.Target
	var err error
	if cmd.ArgsLenAtDash() == 0 && !cmd.Flags().Changed("interpreter") {
		targets = append(targets, run.Command(args, p))
	} else if targets, err = namedTargets(cmd, args, nil); err != nil {
		return target.Target{}, err
	}
	for i := range headers {
		if headers[i], err = run.ExpandHeader(headers[i]); err != nil {
			return target.Target{}, err
		}
	}
	err = addHeaders(targets, headers)
	return targets[0], err
}

// grantFlags are the flags by which run and allow grant things.
type grantFlags struct {
	read, write, save, keep, use, hosts, byCall, callbacks, env []string

	stored, unguarded, logArguments []string
	secrets, held, requests         []string
}

func (g *grantFlags) bind(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&g.read, "read", nil, "let it read this `folder` or file")
	flags.StringArrayVar(&g.write, "write", nil, "let it read and change this `folder` or file; one that ends in / is created")
	flags.StringArrayVar(&g.save, "save", nil, "let it create files in this `folder`, and read only those")
	flags.StringArrayVar(&g.keep, "keep", nil, "let it add files to this `folder` of its own code; they go to its private state")
	flags.StringArrayVar(&g.use, "use", nil, "let it use this `thing` of yours: git, ssh-agent, keychain, or a socket by its path")
	flags.StringArrayVar(&g.stored, "stored", nil, "let it be given the secret of this `name`, from 'belljar secret'")
	flags.StringArrayVar(&g.unguarded, "unguarded", nil,
		"let its results pass unchecked for this `kind`: secrets, characters or orders")
	flags.StringArrayVar(&g.logArguments, "log-arguments", nil,
		"keep the arguments of this `tool` in the call log, without secrets; * for all")
	flags.StringArrayVar(&g.hosts, "allow-host", nil, "let it connect to `HOST[:PORT]`; *.HOST is a wildcard, and the ports default to 80 and 443")
	flags.StringArrayVar(&g.byCall, "hosts-by-call", nil,
		"let this `tool` reach the public host that a call names, for that call")
	flags.StringArrayVar(&g.callbacks, "callback-port", nil,
		"let your browser reach its listener on this `port` after a call, to sign in")
	flags.StringArrayVar(&g.secrets, "secret", nil,
		"let it use a secret at a host without getting it: `NAME=HOST[:PORT]`, and a place if not an authentication header")
	flags.StringArrayVar(&g.held, "hold", nil, "let it have the real value of the bound secret of this `name`")
	flags.StringArrayVar(&g.requests, "allow-request", nil,
		"let it make this `request`, like 'GET api.example.com/items/*'; the host then gets none but those")
	flags.StringArrayVar(&g.env, "pass-env", nil, "pass it the variable of this `name`")
}

// each calls add with every grant and the key of its list in a policy.
func (g *grantFlags) each(add func(key, value string) error) error {
	return g.eachAsGiven(func(key, value string) (err error) {
		if isPathList(key) {
			value, err = grantedPath(value, key == "write")
		}
		for _, more := range policy.Implied(key, value) {
			err = cmp.Or(err, add(more[0], more[1]))
		}
		if err != nil {
			return err
		}
		return add(key, value)
	})
}

func isPathList(key string) bool { return key == "read" || key == "write" || key == "save" }

func (g *grantFlags) eachAsGiven(add func(key, value string) error) error {
	for _, list := range []struct {
		key    string
		values []string
	}{
		{"stored", g.stored}, {"unguarded", g.unguarded}, {"log_arguments", g.logArguments},
		{"read", g.read}, {"write", g.write}, {"save", g.save}, {"keep", g.keep}, {"use", g.use}, {"hosts", g.hosts},
		{"hosts_by_call", g.byCall}, {"callback_ports", g.callbacks}, {"env", g.env},
		{"secrets", g.secrets}, {"held", g.held}, {"requests", g.requests},
	} {
		for _, value := range list.values {
			if err := add(list.key, value); err != nil {
				return err
			}
		}
	}
	return nil
}

// grantedPath spells a flag's path as a policy does. No shell has expanded it where an agent starts belljar.
func grantedPath(value string, write bool) (string, error) {
	if strings.HasPrefix(value, policy.Project) {
		return value, nil
	}
	home, _ := os.UserHomeDir()
	path, err := filepath.Abs(policy.Expand(value, "", home))
	if err == nil && write && strings.HasSuffix(value, "/") {
		_ = os.MkdirAll(path, 0o755)
	}
	newFile := write && filepath.Ext(path) != "" && fileio.IsDir(filepath.Dir(path))
	if err == nil && (value == "" || !fileio.Exists(path) && !newFile) {
		err = fmt.Errorf("cannot grant %q: there is no such folder or file; check the path, or create it first", value)
	}
	return path, err
}
