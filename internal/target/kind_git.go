package target

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"path"
	"strings"

	"belljar/internal/secret"
)

// Git is a git repository.
const Git Kind = "git"

type gitKind struct{ defaults }

func (gitKind) traits() Traits {
	return Traits{kind: Git, usage: "git:URL", schemes: "git", NeedsWall: true}
}

func (gitKind) accept(v Visitor) { v.Git() }

func (gitKind) parse(scheme, rest, dir string) (Target, error) {
	if strings.HasPrefix(rest, "//") {
		rest = scheme + ":" + rest // git://HOST/PATH is itself the address
	}
	return gitSpec(rest, dir)
}

func (gitKind) name(t *Target) string {
	return secret.Mask(path.Base(cmp.Or(t.Subdir, strings.TrimSuffix(t.URL, ".git"))))
}

func (gitKind) format(t *Target) string {
	return "git:" + secret.Mask(t.URL) + prefixed("#", t.Version)
}

func (gitKind) pinned(t *Target) bool {
	return len(t.Version) >= 7 && strings.Trim(t.Version, "0123456789abcdef") == ""
}

func isGitURL(spec string) bool {
	scheme, rest, _ := strings.Cut(spec, ":")
	path, _, _ := strings.Cut(rest, "#")
	switch scheme {
	case "git", "ssh", "github", "gitlab", "bitbucket":
		return rest != ""
	case "http", "https":
		return strings.HasSuffix(path, ".git") || strings.HasPrefix(path, "//github.com/") && strings.Count(path, "/") == 4
	}
	return rest != "" && (strings.HasPrefix(scheme, "git+") || strings.HasPrefix(scheme, "git@"))
}

// gitSpec reads URL[#REF], and pip's git+URL[@REF][#subdirectory=DIR].
func gitSpec(spec, dir string) (Target, error) {
	address, fragment, _ := strings.Cut(strings.TrimPrefix(spec, "git+"), "#")
	t := Target{Kind: Git, Version: fragment}
	if options, err := url.ParseQuery(fragment); err == nil && strings.Contains(fragment, "=") {
		t.Version, t.Subdir = "", options.Get("subdirectory")
	}
	scheme, rest, _ := strings.Cut(address, ":")
	if host := map[string]string{"github": "github.com", "gitlab": "gitlab.com", "bitbucket": "bitbucket.org"}[scheme]; host != "" {
		address, scheme = "https://"+host+"/"+rest, "https"
	}
	valid := false
	switch scheme {
	case "http", "https", "ssh", "git", "file":
		_, rest, _ = strings.Cut(address, "://")
		host, path, _ := strings.Cut(rest, "/")
		if at := strings.LastIndexByte(path, '@'); at > 0 && path[at-1] != '/' && strings.HasPrefix(spec, "git+") {
			address, t.Version = strings.TrimSuffix(address, path[at:]), path[at+1:]
		}
		valid = path != "" && (host != "" || scheme == "file") && !strings.HasPrefix(host, "-") &&
			!strings.Contains(host, "@-")
	default:
		if user, host, ok := strings.Cut(scheme, "@"); ok && rest != "" {
			valid = isName(user, "-._") && isName(host, "-.") && rest[0] != '-'
		} else if _, err := os.Stat(resolve(address, dir)); err == nil && address != "" {
			address, valid = resolve(address, dir), true
		}
	}
	if !valid || strings.ContainsFunc(address, func(r rune) bool { return r < ' ' }) {
		return Target{}, fmt.Errorf("%s is not a git repository; write git:https://HOST/PATH, with #REF if you like",
			quote(spec))
	}
	if t.Version != "" && !isName(t.Version, "-._/+@") || !consistsOf(t.Subdir, "-._/") ||
		strings.Contains(t.Version+"/"+t.Subdir, "..") {
		return Target{}, fmt.Errorf("%s does not end in a branch, tag or commit; write git:URL#REF", quote(spec))
	}
	t.URL = address
	return t, nil
}
