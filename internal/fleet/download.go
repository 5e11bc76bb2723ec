package fleet

import (
	"context"
	"fmt"
	"net/url"
	"strings"

	"belljar/internal/base/netzone"
	"belljar/internal/target"
)

// checkDownload refuses a listed registry or repository whose name leads into a private network.
// Git, a package manager or a container engine will connect there, so only a look-up can be judged.
func checkDownload(ctx context.Context, t target.Target) error {
	address := t.Registry
	if t.Kind == target.Git {
		address = t.URL
	} else if host, _, nested := strings.Cut(t.Package, "/"); t.Kind == target.Image && nested && isHost(host) {
		address = "https://" + host
	}
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" {
		return nil //nolint:nilerr // the download reports a bad address
	}
	if err := netzone.OnlyPublic().Check(ctx, u); err != nil {
		return fmt.Errorf("its listing names %s: %w; if you mean that host, put the target in a list file", u.Host, err)
	}
	return nil
}

// isHost tells a registry from a user's name at the start of an image's, as container engines do.
func isHost(first string) bool { return strings.ContainsAny(first, ".:") || first == "localhost" }
