// Package policy says what a confined server may reach. It reads,
// writes and amends policy files.
package policy

import (
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/base/appdir"
	"belljar/internal/base/hostlist"
	"belljar/internal/base/hostpath"
	"belljar/internal/judge"
	"belljar/internal/judge/least"
	"belljar/internal/judge/score"
	"belljar/internal/secret"
	"belljar/internal/secret/binding"
)

// Version is the version of the file format.
const Version = 1

// Grant is one entry of a list, with the reason for it.
type Grant = least.Grant

// Grants is one list of a policy.
type Grants = least.Grants

// See package least.
const (
	Project = least.Project
	Browser = least.Browser

	Git      = least.Git
	SSHAgent = least.SSHAgent
	Keychain = least.Keychain
)

// Policy is all that one server is granted. Whatever it does not name is denied.
type Policy struct {
	Name   string `toml:"name"`
	Target string `toml:"target"` // what was scanned, secrets masked

	// Package, Release and Digest pin the code of a package, image or module.
	Package string `toml:"package"`
	Release string `toml:"release"`
	Digest  string `toml:"digest"`
	// Grade is that of the scan, which an organisation's ceiling may bound.
	Grade string `toml:"grade"`
	// Lock is the lock file that pins the server's tools, relative to the policy.
	Lock   string `toml:"lock"`
	Preset string `toml:"preset"`
	// Folders are belljar's own, where the variables that an agent passes would not lead to them.
	appdir.Folders

	Read  Grants `toml:"read"`
	Write Grants `toml:"write"`
	// Keep holds the places in its own code, or in the home, where it stores files. Those go to its private state.
	Keep Grants `toml:"keep"`
	// Save holds folders in which it may create files, and of which it reads only those.
	Save Grants `toml:"save"`
	// Use holds what else of the user's it may use: Git, SSHAgent, Keychain, or the path of a socket.
	Use Grants `toml:"use"`

	Hosts Grants `toml:"hosts"`
	// Except holds hosts that no wildcard in Hosts covers.
	Except Grants `toml:"except_hosts"`
	// ByCall holds the tools that get the public hosts which a call names, for that call.
	ByCall Grants `toml:"hosts_by_call"`
	// Callbacks holds the loopback ports on which the user's browser may reach the server.
	Callbacks Grants `toml:"callback_ports"`
	Env       Grants `toml:"env"`

	// Secrets holds bindings. A secret that has one, and is not in Held, reaches the server as a placeholder.
	// Neither list grants a host or a variable.
	Secrets Grants `toml:"secrets"`
	Held    Grants `toml:"held"`
	// Limited holds the hosts that get only what Requests names.
	Limited  Grants `toml:"limited_hosts"`
	Requests Grants `toml:"requests"`

	// Configs holds the files whose entries start the server, and Settled what those named
	// when the policy was written. What the user adds to such an entry is granted too.
	Configs Grants `toml:"configs"`
	Settled Grants `toml:"settled"`

	Deny    Grants `toml:"deny"`
	Confirm Grants `toml:"confirm"`
	// DenyNew holds the kinds of tool that `update` adds to Deny when they are new or changed. There is one: Writing.
	DenyNew Grants `toml:"deny_new"`
	// Confirmed holds the tools that `allow` took out of Confirm, so that `revoke` can put them back.
	Confirmed Grants `toml:"confirmed"`
	Limits    Limits `toml:"limits"`

	// Stored names the user's stored secrets that it may be given. Where they come from is not a policy's to say.
	Stored Grants `toml:"stored"`
	// Unguarded names the checks of its results that are not made.
	Unguarded Grants `toml:"unguarded"`
	// LogArguments holds the tools whose arguments the call log keeps, or EveryTool.
	LogArguments Grants `toml:"log_arguments"`

	// Notes are printed at the top of the file.
	Notes []string `toml:"-"`
	// Path is the file that it was loaded from.
	Path string `toml:"-"`
}

// Limits bound the server's whole process tree. Zero means no limit.
type Limits struct {
	MemoryMiB   int64 `toml:"memory_mib"`
	Processes   int   `toml:"processes"`
	CPUSeconds  int64 `toml:"cpu_seconds"`
	WallSeconds int64 `toml:"wall_seconds"`
}

// DefaultLimits stop a runaway server, and leave room for a browser.
var DefaultLimits = Limits{MemoryMiB: 8192, Processes: 4096}

// Least returns the least policy under which an assessed server does its work.
func Least(a *judge.Assessment) Policy {
	needs := a.Needs
	p := Policy{
		Name: a.Name, Target: a.Target, Preset: needs.Preset, Limits: DefaultLimits, Notes: needs.Notes,
		Read: needs.Read, Write: needs.Write, Keep: needs.Keep, Hosts: needs.Hosts, Except: needs.Except,
		Env: needs.Env, Deny: needs.Deny, Confirm: needs.Confirm, Save: needs.Save, Use: needs.Use,
		ByCall: needs.ByCall, Callbacks: needs.Callbacks, Secrets: needs.Secrets, Held: needs.Held,
	}
	p = p.Clone() // the caller may amend it
	// Code that comes from elsewhere is pinned. The user's own is theirs to edit.
	if code := a.Artifact; code != nil && code.Published {
		p.Package, p.Release, p.Digest = code.Name, code.Version, code.Digest
	} else if code != nil && code.Image {
		p.Digest = code.Digest
	}
	return p
}

// GradeOf returns the grade that a policy records of a scan, or "" if that has none.
func GradeOf(a *judge.Assessment) string {
	if a.Score == nil {
		return ""
	}
	return score.Grade(a.Score.Value)
}

// list describes one of a policy's lists.
type list struct {
	key, about string
	always     bool // written even when it is empty
	grants     *Grants
	check      func(string) error
}

func (p *Policy) lists() []list {
	return []list{
		{
			"read", "Folders and files that it may read. " + Project + " is the folder that the agent starts it in.",
			true, &p.Read, checkPath,
		},
		{
			"write", "Folders and files that it may read and change. It also has a private home of its own.", true,
			&p.Write, checkPath,
		},
		{
			"keep", "Where it stores files, in its own code or in the home; those are kept in its private state.",
			false, &p.Keep, checkPath,
		},
		{"save", "Folders in which it may create files. It can read only those that it made.", false, &p.Save, checkPath},
		{"use", "What else of yours it may use: git, ssh-agent, keychain, or a socket by its path.", false, &p.Use, checkUse},
		{"hosts", "HOST[:PORT] that it may connect to; with no port, 80 and 443.", true, &p.Hosts, hostlist.Check},
		{"except_hosts", "Hosts that no wildcard above covers.", false, &p.Except, hostlist.Check},
		{"hosts_by_call", "Tools that get the public host which a call names, for that call.", false, &p.ByCall, checkTool},
		{"callback_ports", "Its ports that your browser may reach after a call, to sign in.",
			false, &p.Callbacks, hostlist.CheckRange},
		{"env", "Variables that it is passed.", true, &p.Env, least.CheckVariable},
		{"secrets", "It gets a placeholder for each of these. The real value is put in only at this host and place.",
			false, &p.Secrets, binding.Check},
		{"held", "Secrets that it gets as they are, whatever is bound.", false, &p.Held, binding.CheckName},
		{"limited_hosts", "Hosts that get only the requests below.", false, &p.Limited, binding.CheckLimited},
		{"requests", "What those hosts may get: METHOD HOST/PATH, where * is one segment and ** the rest.",
			false, &p.Requests, binding.CheckRule},
		{"deny", "Tools that are withheld and refused.", true, &p.Deny, checkTool},
		{"deny_new", "The kinds of new or changed tool that 'belljar update' denies.", false, &p.DenyNew, checkKind},
		{"confirm", "Tools that ask you first. Where nobody can be asked, they are refused.", true, &p.Confirm, checkTool},
		{"confirmed", "Tools that you took out of confirm with 'belljar allow'.", false, &p.Confirmed, checkTool},
		{"stored", "Secrets from 'belljar secret' that it may be given.", false, &p.Stored, secret.CheckStoredName},
		{
			"unguarded", "What its results are not checked for: secrets, characters or orders.", false, &p.Unguarded, checkGuard,
		},
		{"log_arguments", "Tools whose arguments the call log keeps; * for all.", false, &p.LogArguments, checkTool},
		{"configs", "The configs that start it. Variables and folders that you add to its entry are granted.",
			false, &p.Configs, checkPath},
		{"settled", "Variables and arguments of its entry that only the lists above grant.", false, &p.Settled, checkTool},
	}
}

// Writing is the kind of every tool that is not known only to read.
const Writing = "writing"

// Expand turns one of a policy's paths into a path of this machine.
func Expand(text, project, home string) string {
	switch first, rest, _ := strings.Cut(text, "/"); first {
	case Project:
		return filepath.Join(project, rest)
	case "~":
		return filepath.Join(home, rest)
	}
	return filepath.Clean(hostpath.Here.Outside(text)) // a scan on Windows sees C:\ as /mnt/c
}

// Grant puts a value in force in the list with the given key, if it is fit for that list.
func (p *Policy) Grant(key, value string) error {
	l := p.describe(key)
	if err := l.check(value); err != nil {
		return err
	}
	l.grants.Add(value, "")
	return nil
}

func (p *Policy) describe(key string) list {
	lists := p.lists()
	return lists[slices.IndexFunc(lists, func(l list) bool { return l.key == key })]
}
