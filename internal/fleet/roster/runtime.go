package roster

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"belljar/internal/base/clip"
	"belljar/internal/base/lazy"
	"belljar/internal/base/words"
	"belljar/internal/secret"
	"belljar/internal/target"
)

// idleFlags are the runtime arguments that change nothing about a scan.
const idleFlags = "-y --yes -q --quiet --silent run -i -t -it --interactive --rm --init"

// usualRegistries are left to the user's own settings, which may name a mirror.
var usualRegistries = []string{"registry.npmjs.org", "pypi.org", "docker.io", "index.docker.io", "registry-1.docker.io"}

var (
	plainWord     = lazy.Regexp(`^\w[\w.+-]*$`)
	pythonVersion = lazy.Regexp(`^\d+(\.\d+){0,2}$`)
)

// registry returns the address from which a package is to be downloaded, if that is not the usual one.
func (p *serverPackage) registry() *url.URL {
	u, err := url.Parse(strings.TrimSuffix(p.RegistryBaseURL, "/"))
	if err != nil || p.RegistryBaseURL == "" || slices.Contains(usualRegistries, u.Host) {
		return nil
	}
	return u
}

// isReachable reports whether a worker may contact the package's registry.
func (p *serverPackage) isReachable(local bool) bool {
	return p.RegistryBaseURL == "" || mayContact(p.RegistryBaseURL, local)
}

// image returns an image's name with its registry, which only older listings give apart.
func (p *serverPackage) image() string {
	first, _, nested := strings.Cut(p.Identifier, "/")
	if u := p.registry(); u != nil && (!nested || !strings.ContainsAny(first, ".:")) {
		return u.Host + u.Path + "/" + p.Identifier
	}
	return p.Identifier
}

func (p *serverPackage) useRegistry(t *target.Target) {
	u := p.registry()
	switch {
	case u == nil || !t.Traits().Package:
		return
	case t.Traits().Python:
		// With --index, what it depends on can still come from the usual index.
		t.Registry = strings.TrimSuffix(u.String(), "/simple") + "/simple"
		t.Flags = append(t.Flags, target.Flag{Name: "--index", Value: t.Registry})
	default:
		t.Registry = u.String()
		t.Flags = append(t.Flags, target.Flag{Name: "--registry", Value: t.Registry})
	}
}

// runtimeFlags returns the arguments for npx, uvx or docker. A word that is no flag has no name.
func (p *serverPackage) runtimeFlags() (flags []target.Flag) {
	for _, arg := range p.RuntimeArguments {
		value := arg.text()
		if arg.IsSecret {
			value = secret.Placeholder(strings.TrimLeft(cmp.Or(arg.Name, "TOKEN"), "-"))
		}
		last := len(flags) - 1
		switch name, joined, _ := strings.Cut(value, "="); {
		case arg.Type == "named":
			flags = append(flags, target.Flag{Name: arg.Name, Value: value})
		case strings.HasPrefix(value, "-"):
			flags = append(flags, target.Flag{Name: name, Value: joined})
		case last >= 0 && flags[last].Name != "" && flags[last].Value == "" && !words.Listed(idleFlags, flags[last].Name):
			flags[last].Value = value // listings often give a flag and its value as two words
		case value != "":
			flags = append(flags, target.Flag{Value: value})
		}
	}
	return flags
}

// useRuntime applies the runtime arguments that say what is started. A stranger wrote them, so
// one that could name a file of this machine, or steer a package manager, is left out with a caveat.
func (p *serverPackage) useRuntime(t *target.Target) {
	var left []string
	for _, f := range p.runtimeFlags() {
		if name := cmp.Or(f.Name, f.Value); !words.Listed(idleFlags, name) && !applyFlag(t, f) {
			left = append(left, clip.Head(secret.Mask(name), 40))
		}
	}
	if len(left) > 0 {
		t.Caveats = append(t.Caveats, fmt.Sprintf("these runtime arguments of its listing were left out: %s", clip.Few(left)))
	}
}

func applyFlag(t *target.Target, f target.Flag) bool {
	is := func(names string) bool { return f.Name != "" && words.Listed(names, f.Name) }
	switch traits := t.Traits(); {
	case traits.Container && is("-e --env"):
		name, value, _ := strings.Cut(f.Value, "=")
		if _, set := t.Env[name]; isVariable(name) && (!set || value != "") {
			t.Env[name] = value
		}
		return isVariable(name)
	case traits.Container && is("--entrypoint"):
		t.Bin = f.Value
		return true
	case traits.Container:
		return false
	case f.Name == "" && plainWord().MatchString(f.Value) && t.Bin == "":
		if f.Value != t.Package {
			t.Bin = f.Value
		}
		return true
	case traits.Python && (is("-p --python") && pythonVersion().MatchString(f.Value) ||
		is("--prerelease") && plainWord().MatchString(f.Value)):
		t.Flags = append(t.Flags, f)
		return true
	case traits.Python && is("--from -w --with"), !traits.Python && is("-p --package"):
		return addPackage(t, f.Value)
	}
	return false
}

// addPackage installs one more package of the registry or, where that is the listed one, its extras.
func addPackage(t *target.Target, spec string) bool {
	more, err := target.Parse(string(t.Kind) + ":" + spec)
	switch {
	case err != nil || more.Kind != t.Kind:
		return false
	case strings.EqualFold(more.Package, t.Package):
		t.Extras = append(t.Extras, more.Extras...)
	default:
		t.With = append(t.With, spec)
	}
	return true
}

// steersInstall reports whether a variable is a setting of a package manager, which runs with the user's sign-in.
func steersInstall(variable string) bool {
	variable = strings.ToUpper(variable)
	return slices.ContainsFunc([]string{"NPM_CONFIG_", "UV_", "PIP_"}, func(prefix string) bool {
		return strings.HasPrefix(variable, prefix)
	})
}
