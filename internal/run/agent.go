package run

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"belljar/internal/agents"
	"belljar/internal/approval/policy"
	"belljar/internal/base/appdir"
	"belljar/internal/base/fileio"
	"belljar/internal/base/homedir"
	"belljar/internal/base/hostlist"
	"belljar/internal/base/paths"
	"belljar/internal/catalog"
	"belljar/internal/run/agenthome"
	"belljar/internal/run/outside"
	"belljar/internal/target"
)

// Agent is a coding agent that is to be confined. All that it can have started
// outside its sandbox is read here, before it starts, and is never read again.
type Agent struct {
	client    *agents.Client
	inventory *agents.Inventory // of all agents, whose entries must all stay as they are
	named     []string          // the configs that its command line names
	project   string
	self      string // this program

	entries   []entry
	variables map[string]string // its own
	withheld  []string          // the secrets of its hardened servers and hooks
	hidden    []string          // the real paths of the configs with such a secret that it does without
	standIns  map[string][]byte // by real path, what it reads in the place of the others, of which it gets no copy

	home     *agenthome.Home
	exit     *outside.Listener
	writable []string // the real paths that it can change, by itself or through a server; known once its view is
	limits   offLimits
	held     heldBack
}

// NewAgent reads the configs of the agent with an id, which a command is to start in the working folder.
func NewAgent(id string, command []string) (*Agent, error) {
	client, err := agents.ConfinedClient(id)
	if err != nil {
		return nil, err
	} else if runtime.GOOS != "linux" {
		return nil, errors.New("an agent can be confined only on Linux; elsewhere, confine its servers with 'belljar harden'")
	}
	machine := agents.ThisMachine()
	a := &Agent{client: client, project: fileio.Real(machine.Dir)}
	if a.self, err = os.Executable(); err != nil {
		return nil, err
	}
	if err := a.checkProject(machine); err != nil {
		return nil, err
	}
	for _, file := range machine.Files(client, client.Confined.VariableFiles...) {
		text, _ := fileio.ReadText(file.Path, 1<<20)
		variables, line := target.ParseEnvFile(string(text), os.Getenv)
		if line > 0 {
			return nil, fmt.Errorf("line %d of %s is not NAME=VALUE; correct it, and quote a value that has spaces", line, file.Path)
		}
		for name, value := range variables {
			machine.Env[name] = cmp.Or(machine.Env[name], value)
		}
	}
	if a.inventory, err = agents.Load(machine, nil); err != nil {
		return nil, err
	}
	a.addOtherConfigs(command)
	a.findEntries()
	a.findVariables()
	a.findConfigsWithSecrets()
	return a, nil
}

// checkProject refuses a folder whose grant would free the home, or the agent's own files.
func (a *Agent) checkProject(machine *agents.Machine) error {
	isOwn := slices.ContainsFunc(machine.Protected(), func(file string) bool {
		// Agents keep work trees in their folders.
		return paths.Within(a.project, fileio.Real(file)) && !strings.Contains(a.project, "/worktrees/")
	})
	if homedir.IsIn(a.project) || isOwn || IsSensitive(a.project) || holdsCredentials(a.project) {
		return fmt.Errorf("%s is no project: it holds your settings or credentials; start %s in a project's folder",
			a.project, a.client.Name)
	}
	return nil
}

// findVariables picks the agent's own from the user's.
func (a *Agent) findVariables() {
	c, env := a.client.Confined, a.inventory.Machine.Env
	patterns := slices.Concat(c.Variables, catalog.Words("home", "terminal"))
	for _, setting := range c.VariableSettings {
		patterns = append(patterns, a.inventory.OwnSettings(a.client, setting)...)
	}
	a.variables = map[string]string{}
	for name, value := range env {
		fits := func(pattern string) bool { matches, _ := path.Match(pattern, name); return matches }
		// Inside, its files are at their usual places.
		moves := slices.ContainsFunc(a.client.Moves, func(m catalog.Move) bool { return m.Variable == name })
		if !moves && (slices.Contains(patterns, name) || slices.ContainsFunc(patterns, fits) && !a.isWithheld(value)) {
			a.variables[name] = value
		}
	}
	own := slices.Collect(maps.Values(a.variables))
	for name, value := range a.inventory.Environment(a.client) {
		if slices.Contains(patterns, name) {
			own = append(own, value) // it reads this from the copy of its settings
		}
	}
	a.withheld = slices.DeleteFunc(a.withheld, func(value string) bool { return slices.Contains(own, value) })
}

// Grant adds to a policy what the agent needs.
func (a *Agent) Grant(p *policy.Policy) {
	if p.Name = a.client.Confined.ID; p.Path == "" {
		p.Limits.MemoryMiB = 0 // its builds may need all that there is
	}
	if !p.Read.Has(policy.Project) && !p.Read.Has(a.project) {
		p.Write.Add(policy.Project, "")
	}
	p.Use.Add(policy.Git, "")
	for _, name := range slices.Sorted(maps.Keys(a.variables)) {
		_ = p.Grant("env", name)
	}
	for _, host := range a.client.Confined.Hosts {
		p.Hosts.Add(host, "")
	}
	for _, from := range a.client.Confined.URLs {
		addresses := a.inventory.OwnSettings(a.client, from)
		if name, isVariable := strings.CutPrefix(from, "$"); isVariable {
			addresses = []string{a.inventory.Machine.Env[name]}
		}
		for _, address := range addresses {
			if u, err := url.Parse(address); err == nil && u.Hostname() != "" && !strings.Contains(u.Host, "*") {
				port, _ := strconv.Atoi(u.Port())
				_ = p.Grant("hosts", hostlist.Spell(u.Hostname(), port))
			}
		}
	}
}

// stateDir is one for each project, so that nothing that it is led to do in one lasts into another.
func (a *Agent) stateDir() string {
	return filepath.Join(appdir.State(), "agents", fmt.Sprintf("%s-%.8x", a.client.Confined.ID, sha256.Sum256([]byte(a.project))))
}

// limitsFile is where its servers find what they may not change for it.
func (a *Agent) limitsFile() string {
	return filepath.Join(a.stateDir(), fmt.Sprintf("off-limits-%s.json", filepath.Base(filepath.Dir(a.exit.Path))))
}

// open prepares the agent's home and its way out, until end is called.
func (a *Agent) open(s *session) (end func(), err error) {
	a.home = &agenthome.Home{Dir: a.stateDir(), Client: a.client, Machine: a.inventory.Machine, Clean: a.clean, Approved: a.approved()}
	if err := a.home.Open(); err != nil {
		return nil, err
	}
	if a.exit, err = outside.Listen(a.offered()); err != nil {
		_, _ = a.home.Close()
		return nil, fmt.Errorf("preparing the socket for its servers: %w; check that the temporary folder can be written", err)
	}
	a.reportEntries(s)
	ctx, stop := context.WithCancel(context.Background())
	exchanged := make(chan struct{})
	go func() {
		defer close(exchanged)
		for ticks := time.Tick(time.Second); ; {
			select {
			case <-ticks:
				_ = a.home.ExchangeSignIn() // it is tried again, and reported at the end
			case <-ctx.Done():
				return
			}
		}
	}()
	return func() {
		stop()
		<-exchanged
		a.exit.Close()
		_ = os.Remove(a.limitsFile())
		a.held.release()
		lost, err := a.home.Close()
		for _, what := range lost {
			s.sayText(a.client.Name + " changed " + what + ". That is not kept; to keep it, make the change outside belljar")
		}
		if err != nil {
			s.sayText(err.Error())
		}
	}, nil
}
