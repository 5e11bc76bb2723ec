package target

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"belljar/internal/base/fileio"
	"belljar/internal/base/words"
)

// npxValueFlags are the flags of npx and its like that take a value.
const npxValueFlags = "-p --package -c --call --registry --cache --userconfig --prefix --loglevel --node-options " +
	"-w --workspace --shell --allow-build --reporter --before --script-shell --min-release-age --tag " +
	"--min-release-age-exclude --enjoy-by --reg --globalconfig --omit --include --install-strategy --os --cpu --libc " +
	"--ca --cafile --proxy --https-proxy --noproxy --maxsockets --fetch-timeout --fetch-retries --logs-dir --logs-max " +
	"--fetch-retry-mintimeout --fetch-retry-maxtimeout --replace-registry-host --allow-git --allow-scripts"

// readNPXFlags also knows the settings of one scope or host, such as --@team:registry.
func readNPXFlags(args []string) (flags, []string) {
	return readFlagsFunc(args, func(name string) bool {
		return words.Listed(npxValueFlags, name) || strings.HasPrefix(name, "--@") || strings.HasPrefix(name, "--//")
	})
}

// runner unwraps the programs that fetch a server and start it.
func (c *command) runner(name string, args []string) (Target, error) {
	switch name {
	case "npx", "pnpx", "bunx":
		flags, rest := readNPXFlags(args)
		return c.npx(name, flags, rest)
	case "npm", "pnpm", "yarn", "bun":
		before, rest := readNPXFlags(args)
		if len(rest) > 0 && words.Listed("npm/exec npm/x pnpm/dlx yarn/dlx bun/x", name+"/"+rest[0]) {
			after, rest := readNPXFlags(rest[1:])
			if name == "npm" && len(rest) > 1 && rest[1] == "--" {
				rest = slices.Delete(slices.Clone(rest), 1, 2)
			}
			return c.npx(name, append(before, after...), rest)
		}
	case "uvx":
		flags, rest := readFlags(args, uvValueFlags)
		return c.uvx(name, flags, rest)
	case "uv", "pipx":
		before, rest := readFlags(args, uvValueFlags)
		tool := name == "pipx"
		if len(rest) > 0 && rest[0] == "tool" {
			tool, rest = true, rest[1:]
		}
		if len(rest) > 0 && rest[0] == "run" {
			after, rest := readFlags(rest[1:], uvValueFlags)
			if tool {
				return c.uvx(name, append(before, after...), rest)
			}
			return c.uvRun(append(before, after...), rest)
		}
	case "poetry", "pdm":
		// They start a project's program as uv does.
		if flags, rest := readFlags(args, "-C --directory -P -p --project"); len(rest) > 1 && rest[0] == "run" &&
			!strings.HasPrefix(rest[1], "-") {
			if project := resolve(flags.last("-C", "--directory", "-P", "-p", "--project"), c.dir); fileio.Exists(project,
				"pyproject.toml") {
				c.dir = project
				return inProject(project, rest[1:]), nil
			}
		}
	case "go":
		return c.goRun(args), nil
	case "cargo":
		return c.cargoRun(args), nil
	case "docker", "podman", "nerdctl":
		return c.container(name, args)
	}
	return c.plain(), nil
}

func (c *command) npx(runner string, flags flags, rest []string) (Target, error) {
	if call := flags.last("-c", "--call"); call != "" {
		rest = splitQuoted(call)
	}
	if len(rest) == 0 {
		return c.plain(), nil
	}
	t, err := c.fromPackages(flags.values("-p", "--package"), rest, npmSpec)
	t.Registry = flags.last("--registry")
	t.Runner = cmp.Or(map[string]string{"npm": "npx", "pnpx": "pnpm", "bunx": "bun"}[runner], runner)
	t.Flags = flags.except("-p --package -c --call -y --yes")
	return t, err
}

// fromPackages reads "PACKAGE ARG..." or, where flags named the packages, "PROGRAM ARG...".
func (c *command) fromPackages(specs, rest []string, read func(spec, dir string) (Target, error)) (Target, error) {
	if len(specs) == 0 {
		t, err := read(rest[0], c.dir)
		t.Args = slices.Clone(rest[1:])
		return t, err
	}
	if !isName(rest[0], "-._") {
		return Target{}, fmt.Errorf("%s is not the name of a package's program; check the command", quote(rest[0]))
	}
	// The package that is named like the program is the server.
	main := max(0, slices.IndexFunc(specs, func(spec string) bool { return strings.Contains(spec, rest[0]) }))
	for _, spec := range specs {
		if _, err := read(spec, c.dir); err != nil {
			return Target{}, err
		}
	}
	t, err := read(specs[main], c.dir)
	t.Bin, t.Args = rest[0], slices.Clone(rest[1:])
	t.With = append(t.With, slices.Concat(specs[:main], specs[main+1:])...)
	return t, err
}
