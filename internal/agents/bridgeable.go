package agents

import (
	"errors"
	"fmt"
	"slices"

	"belljar/internal/agents/document"
	"belljar/internal/base/words"
	"belljar/internal/catalog"
	"belljar/internal/secret"
)

// checkBridgeable refuses a remote entry that would not be the same server, or would not load, as a local one.
func (s *Server) checkBridgeable(url string) error {
	const next = "; to confine it all the same, take that out, sign in with 'belljar login' if need be, and " +
		"run harden again"
	for _, n := range s.node.All() {
		if !isUnset(n) && (n.Key == "oauth" || !slices.Contains(remoteKeys, n.Key) && s.isRemoteOnly(n.Key)) {
			return fmt.Errorf("only the agent can apply its setting %s, and only to a remote entry%s", secret.Mask(n.Key), next)
		}
	}
	options := slices.DeleteFunc(slices.Clone(s.node.Get("requestOptions").All()), func(n *document.Node) bool {
		return n.Key == "headers"
	})
	switch {
	case secret.Mask(url) != url:
		return errors.New("its URL holds a secret, which other users could read on a command line; move it to " +
			"a header if you can")
	case len(options) > 0 || s.node.First("env", "envs", "environment", "env_vars", "env_keys").All() != nil:
		return errors.New("it has settings that only the agent can apply" + next)
	}
	return nil
}

// isUnset reports whether a setting says nothing. An empty map under "oauth" asks for a sign-in, and
// false under a key such as "sslVerify" changes the connection.
func isUnset(n *document.Node) bool {
	if slices.Contains([]string{"oauth", "auth"}, n.Key) {
		return n.False() || n.Is(document.Null)
	}
	return n.Text == "" && len(n.All()) == 0 || n.Is(document.Null)
}

// isRemoteOnly reports whether the entry's agent would ignore or refuse a key on a local entry.
func (s *Server) isRemoteOnly(key string) bool {
	if local := s.Config.Client.LocalKeys; local != nil {
		return !slices.Contains(local, key)
	}
	return namesRemoteSetting(key)
}

func namesRemoteSetting(key string) bool {
	return words.Split(key).Holds(catalog.Words("names", "remote-setting")...)
}

// unusedRemoteKeys returns the keys that say nothing, and that a local entry must not have.
func (s *Server) unusedRemoteKeys() (keys []string) {
	for _, n := range s.node.All() {
		if isUnset(n) && !slices.Contains(remoteKeys, n.Key) && s.isRemoteOnly(n.Key) {
			keys = append(keys, n.Key)
		}
	}
	return keys
}

// StrayKey returns a key of a bridged entry that only a remote one may have, or "".
func (s *Server) StrayKey() string {
	for _, n := range s.node.All() {
		if !slices.Contains(s.Args, "--") && s.Config.Client.LocalKeys != nil && s.isRemoteOnly(n.Key) &&
			namesRemoteSetting(n.Key) {
			return secret.Mask(n.Key)
		}
	}
	return ""
}
