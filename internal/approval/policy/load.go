package policy

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"belljar/internal/agents"
	"belljar/internal/approval/jsonfile"
	"belljar/internal/base/appdir"
	"belljar/internal/base/fileio"
	"belljar/internal/target"
)

const (
	maxFile = 1 << 20
	// maxBrackets bounds nesting, which the TOML parser follows by recursion.
	maxBrackets = 10_000
)

// Dir is where the user's policies are kept, out of every confined server's reach.
func Dir() string { return filepath.Join(appdir.Config(), "policies") }

// Locate returns the file that a name stands for: a policy in Dir, one of the project, or else a path.
func Locate(name string) string {
	if stored := filepath.Join(Dir(), name+".toml"); !strings.ContainsAny(name, `/\`) && fileio.Exists(stored) {
		return stored
	}
	if file := agents.TeamPolicyFile(name); file != "" {
		return locateTeam(file)
	} else if !strings.ContainsAny(name, `/\`) {
		if root := RootAround(".", name+".toml"); root != "" {
			return filepath.Join(root, agents.TeamFolder, name+".toml")
		}
	}
	if abs, err := filepath.Abs(name); err == nil {
		return abs
	}
	return name
}

// Load reads a policy, by its name in Dir or by its path. One that came with a
// repository and has not been accepted is an *UntrustedError.
func Load(name string) (Policy, error) {
	f, err := Open(name)
	if err != nil {
		return Policy{}, err
	}
	if err := f.CheckTrust(); err != nil {
		return Policy{}, err
	}
	if f.Root() != "" {
		f.Folders = f.Review().folders
	}
	return f.Policy, nil
}

// File is a policy together with its text, so that it can be amended in place.
type File struct {
	Policy
	Text []byte

	opened []byte // the text before the edits
	edits  []amendment
	team   team
}

// Open reads a policy, trusted or not.
func Open(name string) (*File, error) {
	if name == "" {
		return nil, errors.New("the policy's name is empty; name a file, or a policy that harden wrote")
	}
	path := Locate(name)
	text, err := fileio.ReadText(path, maxFile)
	switch {
	case errors.Is(err, fs.ErrNotExist) && RootOf(path) != "":
		return nil, fmt.Errorf("there is no policy %s; start your agent in the project, and see 'belljar status' there", path)
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("there is no policy %s; write one with 'belljar policy TARGET > FILE'", path)
	case err != nil:
		return nil, fmt.Errorf("reading the policy: %w", err)
	}
	f := &File{Text: text, opened: text}
	f.Policy, err = Parse(text)
	if f.Path = path; err == nil && f.Root() != "" {
		err = f.openTeam()
	}
	if err != nil {
		return nil, fmt.Errorf("the policy %s cannot be used: %w", path, err)
	}
	return f, nil
}

// Parse reads a policy's text. An unknown key is an error, since it may be a misspelt restriction.
func Parse(text []byte) (Policy, error) {
	file := struct {
		Version int `toml:"version"`
		Policy
	}{Policy: Policy{Limits: DefaultLimits}}
	if err := Decode(text, Version, &file); errors.Is(err, jsonfile.ErrNewer) {
		return Policy{}, err
	} else if err != nil {
		return Policy{}, fmt.Errorf("%w; correct it, or write it again with 'belljar policy'", err)
	}
	return file.Policy, file.Check()
}

// Decode reads TOML of at most the given version into value, which must have a field for every key.
func Decode(text []byte, version int, value any) error {
	if bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{")) > maxBrackets {
		return fmt.Errorf("it has more than %d brackets", maxBrackets)
	}
	var head struct {
		Version int `toml:"version"`
	}
	switch err := toml.Unmarshal(text, &head); {
	case err != nil:
		return explain(err)
	case head.Version > version:
		return fmt.Errorf("it has version %d, %w, which reads version %d; upgrade belljar",
			head.Version, jsonfile.ErrNewer, version)
	case head.Version < 1:
		return fmt.Errorf("it does not say 'version = %d'", version)
	}
	return explain(toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(value))
}

func explain(err error) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return fmt.Errorf("line %d: unknown key %s", line, strings.Join(unknown.Errors[0].Key(), "."))
	}
	if damaged, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := damaged.Position()
		cause := strings.TrimPrefix(damaged.Error(), "toml: ")
		if strings.HasPrefix(cause, "cannot decode") {
			cause = "the value is of the wrong type"
		}
		return fmt.Errorf("line %d: %s", line, cause)
	}
	return err
}

// LockPath returns the lock file that the policy names, or "".
func (p *Policy) LockPath() string { return p.beside(p.Lock) }

func (p *Policy) beside(file string) string {
	if file == "" || filepath.IsAbs(file) {
		return file
	}
	return filepath.Join(filepath.Dir(p.Path), file)
}

// Command returns the line that runs one of belljar's commands on this policy.
func (p *Policy) Command(command string, args ...string) string {
	name := p.Path
	if short, ok := strings.CutSuffix(filepath.Base(name), ".toml"); ok && filepath.Dir(name) == Dir() &&
		!strings.HasPrefix(short, "-") {
		name = short
	}
	line := "belljar " + command
	for _, word := range append([]string{name}, args...) {
		// Join leaves a shell to expand these, but ${project} and *.HOST are belljar's own.
		quoted := target.Join([]string{word})
		if quoted == word && strings.ContainsAny(word, "$*") {
			quoted = "'" + word + "'"
		}
		line += " " + quoted
	}
	return line
}
