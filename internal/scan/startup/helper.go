// Package startup learns what a server that will not start wants, from its
// output, its manifest, its README and its code, and makes up stand-ins for it.
package startup

import (
	"path"
	"slices"
	"strings"

	"belljar/internal/base/lazy"
)

// Clues are what can be read about a server before it runs.
type Clues struct {
	Names     []string // what its README may call its package or program
	Readme    string
	Manifest  []byte   // its server.json
	Variables []string // those that its code reads
	HasFolder bool     // it has a folder of its own to work in
}

// Symptoms are what a failed start showed.
type Symptoms struct {
	Output  string   // the end of its stderr, and of the stdout that was not protocol
	Silent  bool     // it went on running, and did not answer
	Empty   bool     // it answered, and offered nothing
	Missing []string // programs that it tried to run, and that are not there
}

// World provides stand-in values.
type World struct {
	Project string
	// Canary returns a fake secret, shaped for that name and like the example.
	Canary func(name, example string) string
	// Given reports whether the user has set a variable.
	Given func(name string) bool
}

// Helper holds what has been supplied to one server so far.
type Helper struct {
	Args      []string
	Env       map[string]string
	Programs  []string // to be replaced by stand-ins
	OwnFolder bool     // start it in its own folder, not in the sample project
	// Guessed is set where the last step was not one that the server asked for,
	// so that a failure after it says little about the server.
	Guessed bool

	clues   Clues
	world   World
	tried   map[string]bool
	before  []string // Args before the last step
	cause   Symptoms // of the last step
	earlier string   // the output before that
}

// New returns a helper that has supplied nothing.
func New(clues Clues, world World) *Helper {
	return &Helper{Env: map[string]string{}, clues: clues, world: world, tried: map[string]bool{}}
}

// Reset forgets the guesses, which may have failed for another cause.
func (h *Helper) Reset() { *h = *New(h.clues, h.world) }

var (
	brokenCode = lazy.Regexp(
		`Cannot find (module|package)|ERR_MODULE_NOT_FOUND|ERR_PACKAGE_PATH_NOT_EXPORTED|ModuleNotFoundError|No module named|ImportError|SyntaxError`)
	changedLibrary = lazy.Regexp(`\b(ModuleNotFound|Import|Attribute|Type|PydanticUser)Error: `)
	failedWrite    = lazy.Regexp(`(?i)EROFS|read-only file system|mkdir`)
	refusedArg     = lazy.Regexp(
		`(?i)(unknown|unrecognized|unexpected|invalid|no such|too many) (extra )?(option|argument|flag|command|choice)|not defined: -`)
	lostFile = lazy.Regexp(`(?i)ENOENT|no such file|cannot find (module|package)|no module named`)
	colours  = lazy.Regexp(`\x1b\[[0-9;]*m`)
)

// Broken reports whether the output shows a fault in the server's code, which no setting mends.
func Broken(output string) bool { return brokenCode().MatchString(output) }

// Outdated reports whether the output shows code meeting a library that it was not written for.
func Outdated(output string) bool {
	// Node has a TypeError too, which mostly comes of a missing setting.
	inPython := changedLibrary().MatchString(output) && !nodeFrame().MatchString(output)
	return inPython || changedModule().MatchString(output)
}

// TooNew reports whether the output shows code that needs a newer Node or Python.
func TooNew(output string) bool { return newLanguage().MatchString(output) }

var (
	// JSON that does not parse is a SyntaxError too.
	newLanguage = lazy.Regexp(`(?m)^SyntaxError: (?:[^J\n]|J[^S])*$|ERR_UNKNOWN_BUILTIN_MODULE|ERR_REQUIRE_ESM|node: bad option|` +
		`ReferenceError: [A-Z]\w+ is not defined|TypeError: [A-Z]\w+\.\w+ is not a function|` +
		`cannot import name '\w+' from '(?:typing|enum|datetime|itertools|asyncio)'`)
	changedModule = lazy.Regexp(`ERR_PACKAGE_PATH_NOT_EXPORTED|ERR_REQUIRE_ESM|does not provide an export named`)
	nodeFrame     = lazy.Regexp(`(?m)^\s+at .*:\d+:\d+\)?$`)
)

// WroteToItsCode reports whether the output shows a write that failed because its code is read-only.
func WroteToItsCode(output string) bool {
	return failedWrite().MatchString(output)
}

// Next applies one more remedy, and reports whether it found one. What the output
// asks for comes before any guess.
func (h *Helper) Next(s Symptoms) bool {
	s.Output = colours().ReplaceAllString(s.Output, "")
	if len(h.Args) > len(h.before) && refusedArg().MatchString(s.Output) {
		h.Args, s = h.before, h.cause
	}
	h.earlier = h.cause.Output
	h.before, h.cause = slices.Clone(h.Args), s

	asked := []func(Symptoms) bool{h.pickCommand, h.namedVariables, h.missingPrograms, h.requiredOptions}
	guesses := []func(Symptoms) bool{
		h.withdraw, h.stdioSwitch, h.documentedVariables, h.wantedOperand,
		h.documentedArguments, h.secretVariables, h.ownFolder, h.accountVariables,
	}
	switch {
	case Broken(s.Output):
		asked, guesses = nil, []func(Symptoms) bool{h.ownFolder}
	case s.Empty:
		asked, guesses = []func(Symptoms) bool{h.namedVariables}, []func(Symptoms) bool{
			h.documentedVariables, h.secretVariables,
		}
	}
	for i, step := range slices.Concat(asked, guesses) {
		if step(s) {
			h.Guessed = i >= len(asked)
			return true
		}
	}
	return false
}

// first reports whether a remedy is being tried for the first time.
func (h *Helper) first(remedy string) bool {
	was := h.tried[remedy]
	h.tried[remedy] = true
	return !was
}

func (h *Helper) ownFolder(s Symptoms) bool {
	if h.OwnFolder || !h.clues.HasFolder || !lostFile().MatchString(s.Output) {
		return false
	}
	h.OwnFolder = true
	return true
}

var notFound = lazy.Regexp(
	`spawn(?:Sync)? ([\w.-]+) ENOENT|([\w.-]+): (?:command )?not found|exec: "([\w.-]+)": executable file not found`)

// neverFaked are runtimes: with a stand-in for one, no server would be there to start.
var neverFaked = strings.Fields("node npm npx python python3 uv uvx deno bun sh bash env")

// otherSystems are programs that a server calls only on Windows or macOS.
var otherSystems = strings.Fields(
	"cmd start rundll32 powershell tasklist taskkill where reg wmic osascript pbcopy pbpaste launchctl sw_vers")

// CanFake reports whether a stand-in can take the place of a program.
func CanFake(name string) bool {
	return name != "" && !strings.ContainsAny(name, "/\\ ") && !strings.HasPrefix(name, ".") &&
		!slices.Contains([]string{".exe", ".cmd", ".bat"}, path.Ext(name)) && !slices.Contains(neverFaked, name) &&
		!slices.Contains(otherSystems, name)
}

func (h *Helper) missingPrograms(s Symptoms) bool {
	names := slices.Clone(s.Missing)
	for _, m := range notFound().FindAllStringSubmatch(s.Output, 8) {
		names = append(names, m[1]+m[2]+m[3])
	}
	had := len(h.Programs)
	for _, name := range names {
		if !s.Silent && CanFake(name) && h.first("program "+name) {
			h.Programs = append(h.Programs, name)
		}
	}
	return len(h.Programs) > had
}
