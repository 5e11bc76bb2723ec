package agents

import (
	"cmp"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"

	"belljar/internal/base/hostlist"
	"belljar/internal/base/words"
	"belljar/internal/evidence"
	"belljar/internal/target"
)

// inspect notes what in an entry gives its server more than it should have.
func (inv *Inventory) inspect(s *Server, t target.Target, setup *evidence.Setup) {
	setup.Approved, setup.Asked = s.approved, s.asked
	// Under a policy, belljar starts the release that it pinned.
	if code := cmp.Or(t.Bridge, &t); t.Err == nil && t.Policy == "" && !code.Pinned() {
		m := s.mention(cmp.Or(code.Package, code.URL), string(code.Kind))
		m.Text = code.String()
		setup.Unpinned = &m
	}
	if spec := t.Unpinnable(); spec != "" {
		setup.Unpinned = new(s.mention(spec, "url"))
	}
	if t.Traits().Remote && isPlainHTTP(t.URL) {
		setup.PlainHTTP = new(s.mention(t.URL, ""))
	}
	if t.Traits().Container {
		inv.inspectContainer(s, t, setup)
		return
	}
	for i, arg := range t.Args {
		flag, value, joined := strings.Cut(arg, "=")
		if !joined {
			flag, value = t.Args[max(i-1, 0)], arg
		}
		if whole := inv.Machine.describeWideFolder(value); whole != "" && !namesRoute(flag) {
			setup.WholeFolders = append(setup.WholeFolders, s.mention(value, whole))
		}
	}
	for _, n := range s.env {
		if whole := inv.Machine.describeWideFolder(t.Env[n.Key]); whole != "" && namesFolder(n.Key) {
			setup.WholeFolders = append(setup.WholeFolders, evidence.Mention{
				Text: t.Env[n.Key], Note: whole, File: s.Config.Path, Line: n.Line,
			})
		}
	}
}

func isPlainHTTP(address string) bool {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" || hostlist.Under(u.Hostname(), "localhost") {
		return false
	}
	addr, err := netip.ParseAddr(u.Hostname())
	return err != nil || !addr.IsLoopback() && !addr.IsUnspecified()
}

// describeWideFolder returns "the root folder" or "a home folder" for such a path of any system, and else "".
func (m *Machine) describeWideFolder(folder string) string {
	if folder == "~" || folder == "~/" || folder == "$HOME" || folder == "${HOME}" || folder == "%USERPROFILE%" {
		return "a home folder"
	}
	if len(folder) > 2 && folder[1] == ':' {
		// Windows ignores case, and a profile may lie anywhere.
		spelled := func(dir string) string { return path.Clean(strings.ToLower(strings.ReplaceAll(dir, `\`, "/"))) }
		if below := spelled(folder[2:]); spelled(folder) == spelled(m.Home) || below == "/users" ||
			path.Dir(below) == "/users" {
			return "a home folder"
		}
		folder = strings.ReplaceAll(folder[2:], `\`, "/")
	}
	if !strings.HasPrefix(folder, "/") {
		return ""
	}
	switch folder = path.Clean(folder); {
	case folder == "/":
		return "the root folder"
	case folder == m.Home, folder == "/root", folder == "/home", folder == "/Users",
		path.Dir(folder) == "/home", path.Dir(folder) == "/Users":
		return "a home folder"
	}
	return ""
}

// namesRoute recognises a flag whose "/" is part of a URL.
func namesRoute(flag string) bool {
	return strings.HasPrefix(flag, "-") &&
		words.ContainsAny(strings.ToLower(flag), "url", "prefix", "endpoint", "route", "base-path", "sep")
}

func namesFolder(variable string) bool {
	return words.ContainsAny(strings.ToUpper(variable), "DIR", "ROOT", "FOLDER", "PATH", "WORKSPACE") &&
		!namesRoute("-"+variable)
}

func (inv *Inventory) inspectContainer(s *Server, t target.Target, setup *evidence.Setup) {
	c := &evidence.Container{}
	setup.Container = c
	for pair := range slices.Chunk(t.EngineArgs, 2) {
		c.Offline = c.Offline || (pair[0] == "--network" || pair[0] == "--net") && pair[1] == "none"
		c.Privileged = c.Privileged || pair[0] == "--privileged" && pair[1] != "false"
		if effect := containerEffect(pair[0], pair[1]); effect != "" {
			m := s.mention(pair[0], effect)
			m.Text = strings.TrimSpace(pair[0] + " " + pair[1])
			setup.ContainerFlags = append(setup.ContainerFlags, m)
		}
	}
	for _, v := range t.Volumes() {
		if v.ReadOnly {
			c.Read = append(c.Read, v.Host)
		} else {
			c.Write = append(c.Write, v.Host)
		}
		if whole := inv.Machine.describeWideFolder(v.Host); whole != "" {
			setup.WholeFolders = append(setup.WholeFolders, s.mention(v.Host, whole))
		} else if name := path.Base(v.Host); name == "docker.sock" || name == "podman.sock" || name == "containerd.sock" {
			setup.ContainerFlags = append(setup.ContainerFlags,
				s.mention(v.Host, "lets it start containers of its own, with any rights"))
		}
	}
}

// containerEffect says what an option of "docker run" gives away, if anything.
func containerEffect(flag, value string) string {
	switch flag {
	case "--privileged":
		if value != "false" {
			return "gives it the host's devices and every capability"
		}
	case "--network", "--net", "--pid", "--ipc", "--userns", "--cgroupns":
		if value == "host" {
			return "shares that namespace with the host"
		}
	case "--cap-add":
		if words.ContainsAny(strings.ToUpper(value), "ALL", "SYS_", "NET_ADMIN", "DAC_READ_SEARCH", "BPF") {
			return "gives it a capability that reaches past the container"
		}
	case "--security-opt":
		if words.ContainsAny(value, "unconfined", "disable") {
			return "turns off one of the container's filters"
		}
	case "--device":
		return "gives it a device of the host"
	case "--use-api-socket":
		return "lets it start containers of its own, with any rights"
	case "--env-host":
		return "gives it the agent's whole environment"
	}
	return ""
}
