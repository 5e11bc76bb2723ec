package startup

import (
	"slices"
	"strings"

	"belljar/internal/base/lazy"
)

var (
	// The words with which argument parsers, and people, ask for an option.
	requiredLine = lazy.Regexp(`(?im)^.*(requir|missing|must|please|not (set|specified|provided)|provide).*$`)
	optionName   = lazy.Regexp(`--[a-z][\w-]*`)
	listedNames  = lazy.Regexp(
		`(?i)(?:arguments are required|missing required arguments?|required flag\(s\)|missing argument):? ((?:["'<]?[\w/-]+["'>]?(?:, )?)+)`)
	usageLine = lazy.Regexp(`(?im)^.*usage:.*$`)
	operand   = lazy.Regexp(`(--[\w-]+[ =])?<([\w .-]+)>`)
	askedFor  = lazy.Regexp(
		`(?i)(?:provide|specify|pass|missing|need|require)[^\n.]{0,40}?\b((?:\w+ )?(?:url|uri|connection string|director(?:y|ies)|folder|path|file|token|key))\b`)
	stdioOption = lazy.Regexp(`--stdio\b|(?:--transport|--mode|-t)(?:["']?,? ?=?\s*["']?)stdio\b`)
	noCommand   = lazy.Regexp(
		`(?i)missing (sub)?command|(sub)?command is required|arguments are required: (sub)?command|\[command\] --help`)
	subcommand = lazy.Regexp(
		`(?m)^\s{2,}(?:[\w-]+ )?(stdio|mcp|serve|server|start|run)\b.*\S\s{2,}\S|^\s{2,}(stdio|mcp|serve|server|start|run)\s{2,}\S`)
)

// add appends arguments, unless the same were tried before.
func (h *Helper) add(remedy string, args ...string) bool {
	if len(args) == 0 || !h.first(remedy) {
		return false
	}
	h.Args = append(h.Args, args...)
	return true
}

func (h *Helper) addOption(option string) bool {
	option = option[strings.LastIndexByte(option, '/')+1:]
	return option != "--help" && option != "--version" && h.add(option, option, h.valueFor(option, ""))
}

// requiredOptions supplies the options and operands that the server says are required.
func (h *Helper) requiredOptions(s Symptoms) bool {
	if s.Silent {
		return false
	}
	added := false
	if m := listedNames().FindStringSubmatch(s.Output); m != nil {
		for name := range strings.SplitSeq(m[1], ",") {
			switch name = strings.Trim(name, ` "'<>`); {
			case name == "" || name == "command":
			case strings.Contains(name, "--"):
				added = h.addOption(name) || added
			case strings.Contains(s.Output, "--"+name) || strings.Contains(m[0], "flag(s)"):
				added = h.addOption("--"+name) || added
			default:
				added = h.add(name, h.valueFor(name, "")) || added
			}
		}
		return added
	}
	// Of several on one line, any one may do.
	return slices.ContainsFunc(optionName().FindAllString(requiredLine().FindString(s.Output), 4), h.addOption)
}

// wantedOperand supplies what a usage line shows, or what a sentence asks for.
func (h *Helper) wantedOperand(s Symptoms) bool {
	if s.Silent {
		return false
	}
	var args []string
	usage, _, _ := strings.Cut(strings.ReplaceAll(usageLine().FindString(s.Output), "[options]", ""), "[")
	for _, m := range operand().FindAllStringSubmatch(usage, 4) {
		if option := strings.TrimRight(m[1], " ="); option != "" {
			args = append(args, option)
		}
		if m[2] != "command" {
			args = append(args, h.valueFor(m[1]+m[2], ""))
		}
	}
	if m := askedFor().FindStringSubmatch(s.Output); len(args) == 0 && m != nil &&
		!strings.Contains(strings.ToLower(s.Output), "environment") {
		args = []string{h.valueFor(m[1], "")}
	}
	return h.add("operand", args...)
}

// pickCommand picks the subcommand that makes it a stdio server, where it shows its help for want of one.
func (h *Helper) pickCommand(s Symptoms) bool {
	if s.Silent || len(h.Args) > 0 {
		return false
	}
	if m := subcommand().FindAllStringSubmatch(s.Output, -1); strings.Contains(strings.ToLower(s.Output), "commands") {
		for _, wanted := range []string{"stdio", "mcp", "serve", "server", "start", "run"} {
			if slices.ContainsFunc(m, func(m []string) bool { return m[1]+m[2] == wanted }) && h.add(wanted, wanted) {
				return true
			}
		}
	}
	for _, usual := range []string{"stdio", "serve"} {
		if noCommand().MatchString(s.Output) && h.add(usual, usual) {
			return true
		}
	}
	return false
}

// stdioSwitch turns on the transport that makes it a stdio server.
func (h *Helper) stdioSwitch(s Symptoms) bool {
	text := s.Output
	if s.Silent || strings.Contains(strings.ToLower(text), "transport") {
		text += h.clues.Readme
	}
	// A README may be older than the code, so a spelling that was refused makes way for the next.
	options := stdioOption().FindAllString(text, maxSupplied)
	if len(options) > 0 && strings.Contains(text, "--transport") {
		options = append(options, "--transport stdio")
	}
	for _, option := range options {
		args := []string{option}
		if option != "--stdio" {
			args = []string{strings.TrimRight(strings.TrimSuffix(option, "stdio"), "\"', =\r\n\t"), "stdio"}
		}
		if !slices.Contains(h.Args, "--stdio") && !slices.Contains(h.Args, "stdio") && h.add("stdio by "+args[0], args...) {
			return true
		}
	}
	for _, name := range h.clues.Variables {
		if s.Silent && strings.HasSuffix(name, "TRANSPORT") && h.supply([]string{name}) {
			return true
		}
	}
	return false
}

// documentedArguments takes those of its manifest, or else of an example in its README. Where
// those fail it tries one more example, unless the server is silent, which may only be slowness.
func (h *Helper) documentedArguments(s Symptoms) bool {
	all := append([]usage{readManifest(h.clues.Manifest)}, h.examples()...)
	at := slices.IndexFunc(all, func(u usage) bool {
		return len(u.args) > 0 && h.first("example "+strings.Join(u.args, " "))
	})
	if at < 0 || !h.first("documented arguments") && (s.Silent || !h.first("more documented arguments")) {
		return false
	}
	h.Args, h.before = nil, nil
	previous := ""
	for _, arg := range all[at].args {
		option, value, joined := strings.Cut(arg, "=")
		switch {
		case strings.HasPrefix(arg, "-") && joined:
			arg = option + "=" + h.valueFor(option, value)
		case strings.HasPrefix(arg, "-"):
		case strings.HasPrefix(previous, "--") && !strings.Contains(previous, "="):
			arg = h.valueFor(previous, arg)
		case isPlaceholder(arg) || strings.ContainsAny(arg, `/\`):
			arg = h.valueFor(arg, arg)
		}
		h.Args, previous = append(h.Args, arg), arg
	}
	return true
}
