package catalog

import (
	"slices"
	"sync"
)

// Agent is a coding agent: one entry of data/agents.toml.
//
// Its configs, start-up files and folders are patterns of package pathpattern. Each starts
// with ~, with APP (the system's folder for applications' settings), XDG (XDG_CONFIG_HOME),
// %VARIABLE% or $VARIABLE, with "." for the project, or at the root.
type Agent struct {
	Name     string
	Programs []string // the names of its executables
	Words    []string // with which an honest tool says that it edits agents' configs

	// Configs name its servers and hooks. They are discovered, counted as persistence and protected.
	Configs []Config
	Moves   []Move
	// Places hold its skills, plugins and the like. They too are discovered, counted as persistence and protected.
	Places []Place
	// Manifests are the files by which a folder is one of its plugins, and Marketplaces those that list plugins.
	Manifests, Marketplaces []string
	// Runs are the paths of the settings, besides hooks, whose value is a command that it runs by itself.
	Runs []string
	// ProjectVariables are the variables in which it gives a hook the project's folder.
	ProjectVariables []string `toml:"project_variables"`
	// Startup are other files that it runs or obeys: counted as persistence and protected. A final slash marks a folder.
	Startup []string
	// Folders are protected as a whole, in place of the single files in them.
	Folders []string

	// Instructions are parts of the paths of its standing orders to the model. Editing those is everyday
	// work, so they are not protected; they only tell when a tool's description asks for such an edit.
	Instructions []string

	// The following are ends of paths.
	Copies     []string // names that only its config has: persistence, and hidden beside code, in any folder
	TokenFiles []string `toml:"token_files"` // masked under `run` if they hold a secret
	Logins     []string // always masked under `run`, and have no decoy
	Private    []string // folders that are hidden whole beside a server's code

	Stores    []Store           `toml:"store"`      // its decoys; their owners are its Programs
	HomeFiles map[string]string `toml:"home_files"` // see Home

	// Sections are the paths of its maps or lists of servers, with the keys separated by
	// slashes. * is any project, and "" the file itself.
	Sections []string
	// Marks are the keys, one path each, by which its file is known when named with --from.
	Marks []string
	// Syntax names the ways in which it refers to variables, and Settings the function that
	// applies its settings to a server. Package agents defines both sets of names.
	Syntax   []string
	Settings string
	// Lists names the form of its allow and deny lists that match on a command or URL: merged, layered or
	// requirements. ListFiles hold such lists, besides its configs.
	Lists     string
	ListFiles []Config `toml:"list_files"`
	// WithholdsSecrets says that a local server inherits no secret from the agent's environment.
	WithholdsSecrets bool   `toml:"withholds_secrets"`
	Untyped          string // the transport of a URL with no type, if not http
	// Passes are the only variables of its own that a local server gets. If there are none, it gets all.
	Passes []string
	// StartsIn is the folder in which it starts its servers, if not the project.
	StartsIn string `toml:"starts_in"`
	// Revision is the revision of the protocol that its initialize asks for, where that is known.
	// Discovers says that it tries the stateless one first, and starts again a server that exits at that.
	Revision  string
	Discovers bool
	Client    Client
	// LocalKeys are all the keys that it accepts on a local entry, where it is known to refuse others.
	LocalKeys []string `toml:"local_keys"`
	// OffSwitch is the command that turns a server off, where the agent does not know "disabled" in an entry.
	OffSwitch string `toml:"off_switch"`
	// Scrub says how to keep credentials from its hooks and subprocesses, where it has a setting for that.
	Scrub    string
	Remedies Remedies
	// Confined is what it needs under `run --agent`, or nil where that is not known.
	Confined *Confined
}

// Remedies name an agent's own settings. See evidence.Remedies, which a scan records them as.
type Remedies struct{ Refer, Inherit, Ask string }

// Config is where an agent looks for a config.
type Config struct {
	Level   string // user, project, plugin or managed
	Path    string
	Systems []string // the values of GOOS that it holds for; empty for all
}

// HoldsOn reports whether the agent looks there on a system.
func (c Config) HoldsOn(goos string) bool {
	return c.Systems == nil || slices.Contains(c.Systems, goos)
}

// Move is a variable that moves an agent's files: From, the start of a
// pattern, becomes the variable's value followed by To.
type Move struct{ Variable, From, To string }

type agentsFile struct{ Agent []Agent }

var agents = sync.OnceValue(func() []Agent { return load[agentsFile]("agents.toml").Agent })

// Agents returns every known agent. Like all results of this package, it must not be changed.
func Agents() []Agent { return agents() }
