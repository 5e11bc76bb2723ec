package filerule

import (
	"slices"
	"strings"

	"belljar/internal/secret"
)

// This is not gitrepo.ParseConfig, which reads values as git does, and stops where git would. A copy that a
// server edits and writes back must keep every byte, comments and damaged lines too, so this only cuts lines.

// setting is one line of a git config, with the lines that continue it.
type setting struct {
	text       string // as written
	section    string // in lower case, with no subsection
	header     string // the whole header above it
	key, value string // the key in lower case; both empty for a header, a comment or a blank line
}

func settingsOf(config string) (all []setting) {
	var s setting
	for line := range strings.Lines(config) {
		if s.text += line; strings.HasSuffix(strings.TrimRight(line, "\r\n"), `\`) && len(s.text) < len(config) {
			continue
		}
		rest := strings.TrimSpace(strings.TrimPrefix(s.text, "\ufeff"))
		if end := strings.IndexByte(rest, ']'); end > 0 && rest[0] == '[' {
			s.header, rest = rest[:end+1], strings.TrimSpace(rest[end+1:])
			s.section = strings.ToLower(s.header[1 : 1+strings.IndexAny(s.header[1:], " \t.]")])
		}
		if rest != "" && rest[0] != '#' && rest[0] != ';' {
			key, value, _ := strings.Cut(rest, "=")
			s.key, s.value = strings.ToLower(strings.TrimSpace(key)), strings.TrimSpace(value)
		}
		all = append(all, s)
		s = setting{section: s.section, header: s.header}
	}
	if s.text != "" {
		s.key = "continued past the end"
		all = append(all, s)
	}
	return all
}

// WithoutCredentials returns a git config without its tokens and passwords. A URL keeps its host and path.
func WithoutCredentials(config []byte) []byte {
	var clean strings.Builder
	for _, s := range settingsOf(string(config)) {
		text := withoutUsers(s.text)
		named := s.key == "extraheader" || s.section != "user" && s.section != "branch" && s.key != "url" &&
			secret.MaskValue(s.key, withoutUsers(s.value)) != withoutUsers(s.value)
		inHelper := s.section == "credential" && strings.Contains(s.value, "password=") || s.key == "smtppass"
		switch {
		case !named && !inHelper && (s.section == "branch" || secret.Mask(text) == text):
			clean.WriteString(text)
		case strings.HasPrefix(strings.TrimLeft(text, "\ufeff \t"), "["):
			clean.WriteString(secret.Mask(withoutUsers(s.header)) + "\n")
		case s.key == "url":
			clean.WriteString(secret.Mask(text))
		}
	}
	return []byte(clean.String())
}

// withoutUsers takes user:password@ out of URLs. Over HTTP, a user name alone can be a token.
func withoutUsers(text string) string {
	parts := strings.Split(text, "://")
	for i := 1; i < len(parts); i++ {
		host := parts[i][:strings.IndexAny(parts[i]+"/", "/ \t\n\"")]
		scheme := strings.ToLower(parts[i-1])
		web := strings.HasSuffix(scheme, "http") || strings.HasSuffix(scheme, "https")
		if at := strings.LastIndexByte(host, '@'); at >= 0 && (web || strings.Contains(host[:at], ":")) {
			parts[i] = parts[i][at+1:]
		}
	}
	return strings.Join(parts, "://")
}

// HarmlessChange reports whether a git config differs from an older one only in what everyday
// commands write, and neither runs a program nor sends the user's pushes elsewhere.
// Only in a repository that the command made itself may it set a remote.
func HarmlessChange(before, after []byte, own bool) bool {
	if string(WithoutCredentials(before)) != string(before) {
		return false // the new one was made from the copy, and lacks them
	}
	others := func(config []byte) (lines []string) {
		for _, s := range settingsOf(string(config)) {
			if !s.harmless(own) {
				lines = append(lines, s.header+s.text)
			}
		}
		return lines
	}
	return slices.Equal(others(before), others(after))
}

// harmless accepts only lines so plain that git cannot read them in another way.
func (s setting) harmless(own bool) bool {
	line := strings.TrimSpace(s.text)
	quoted, _ := strings.CutPrefix(strings.ToLower(s.header), "["+s.section)
	plainHeader := quoted == "]" ||
		strings.HasPrefix(quoted, ` "`) && strings.HasSuffix(quoted, `"]`) && strings.Count(quoted, `"`) == 2
	switch {
	case !plainHeader || strings.ContainsAny(line, "\\\r\x00"):
		return false
	case line == s.header || line == "":
		return true
	case line[0] == '[' || strings.ContainsAny(line, `"#;`):
		return false
	}
	switch s.section + "." + s.key {
	case "branch.merge", "branch.rebase", "user.name", "user.email":
		return true
	case "branch.remote":
		return !strings.ContainsAny(s.value, ":/")
	case "core.repositoryformatversion", "core.filemode", "core.bare", "core.logallrefupdates", "core.symlinks",
		"core.ignorecase", "core.precomposeunicode", "extensions.objectformat", "remote.fetch":
		return own
	case "remote.url":
		return own && !strings.Contains(s.value, "::")
	}
	return false
}
