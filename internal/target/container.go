package target

import (
	"slices"
	"strings"

	"belljar/internal/base/words"
)

// containerSwitches are the long flags of "docker run" that take no value.
const containerSwitches = "--rm --interactive --tty --detach --init --privileged --read-only --publish-all --quiet " +
	"--no-healthcheck --oom-kill-disable --sig-proxy --disable-content-trust --use-api-socket --replace --rmi " +
	"--env-host --http-proxy --no-hosts --read-only-tmpfs --tls-verify --help"

// shortSwitches are the letters of its short flags that take none.
const shortSwitches = "itdPq"

// container unwraps "docker run".
func (c *command) container(engine string, args []string) (Target, error) {
	_, rest := readFlags(args, "-H --host -c --context --config -l --log-level --connection --url")
	if len(rest) > 0 && rest[0] == "container" {
		rest = rest[1:]
	}
	if len(rest) == 0 || rest[0] != "run" {
		return c.plain(), nil
	}
	flags, rest := readFlagsFunc(rest[1:], func(name string) bool {
		if strings.HasPrefix(name, "--") {
			return !words.Listed(containerSwitches, name)
		}
		return strings.Trim(name, "-"+shortSwitches) != ""
	})
	if len(rest) == 0 {
		return c.plain(), nil
	}
	t, err := imageSpec(rest[0])
	t.Runner, t.Bin, t.Args = engine, flags.last("--entrypoint"), slices.Clone(rest[1:])
	// A container gets only the variables that are passed on to it.
	t.Env = map[string]string{}
	for _, f := range flags {
		// In a group such as -itv, the last letter takes the value.
		if last := len(f.Name) - 1; last > 1 && f.Value != "" && strings.Trim(f.Name[1:last], shortSwitches) == "" {
			t.EngineArgs, f.Name = append(t.EngineArgs, f.Name[:last], ""), "-"+f.Name[last:]
		}
		if f.Name == "--env-file" {
			t.Caveats = []string{"it was not given the variables of the command's --env-file"}
		}
		if f.Name != "-e" && f.Name != "--env" {
			t.EngineArgs = append(t.EngineArgs, f.Name, f.Value)
			continue
		}
		name, value, given := strings.Cut(f.Value, "=")
		if !given {
			value, _ = c.lookup(name)
		}
		t.Env[name] = value
	}
	return t, err
}

// Volume is a folder or file of the host that a container is given.
type Volume struct {
	Host, Inside string
	ReadOnly     bool
}

// Volumes returns the host paths that an Image's command mounts.
func (t *Target) Volumes() []Volume {
	var volumes []Volume
	for pair := range slices.Chunk(t.EngineArgs, 2) {
		var v Volume
		switch pair[0] {
		case "-v", "--volume":
			drive := ""
			if isWindowsPath(pair[1]) {
				drive = pair[1][:2]
			}
			parts := append(strings.Split(pair[1][len(drive):], ":"), "", "")
			v = Volume{drive + parts[0], parts[1], slices.Contains(strings.Split(parts[2], ","), "ro")}
		case "--mount":
			for field := range strings.SplitSeq(pair[1], ",") {
				switch key, value, _ := strings.Cut(field, "="); key {
				case "source", "src":
					v.Host = value
				case "target", "destination", "dst":
					v.Inside = value
				case "readonly", "ro":
					v.ReadOnly = value != "false"
				}
			}
		}
		if isLocal(v.Host) && v.Inside != "" {
			v.Host = resolve(v.Host, t.Dir)
			volumes = append(volumes, v)
		}
	}
	return volumes
}
