package agents

import (
	"fmt"
	"slices"

	"belljar/internal/agents/document"
)

// remoteKeys are the keys that bridging an entry may change.
var remoteKeys = []string{
	"url", "httpUrl", "serverUrl", "uri", "headers", "http_headers", "env_http_headers", "bearer_token_env_var",
	"requestOptions",
	"oauth", "type", "transportType", "transport", "command", "cmd", "args", "env", "envs", "environment", "env_vars",
}

// bridge turns a remote entry into a local one that reaches the same server.
func (s *Server) bridge(e *rewriter, belljar string, args []string) {
	env, forwarded := &document.Node{Kind: document.Map}, []string{}
	for i, header := range s.headers {
		name := fmt.Sprint(headerVariable, i+1)
		env.Add(&document.Node{Kind: document.String, Key: name, Text: header.Text})
		args = append(args, "--header", header.Key+": $"+name)
	}
	for _, header := range s.node.Get("env_http_headers").All() {
		args, forwarded = append(args, "--header", header.Key+": ${"+header.Text+"}"), append(forwarded, header.Text)
	}
	if name := s.node.Get("bearer_token_env_var").Value(); name != "" {
		args, forwarded = append(args, "--header", "Authorization: Bearer ${"+name+"}"), append(forwarded, name)
	}
	if s.typed {
		args = append(args, "--transport", s.Transport)
	}
	args = append(args, s.URL)

	local, command, last, envKey := "stdio", "command", "args", "env"
	if s.section() == "extensions" {
		command, envKey = "cmd", "envs"
	}
	if s.node.Get("type").Value() == "remote" {
		local, last, envKey = "local", command, "environment"
		e.set(document.NewList(append([]string{belljar}, args...)...), s.urlNode().Key, command)
	} else {
		e.set(document.NewString(belljar), s.urlNode().Key, command)
		e.set(document.NewList(args...), command, "args")
	}
	if len(env.All()) > 0 {
		e.set(env, last, envKey)
	}
	if len(forwarded) > 0 {
		e.set(document.NewList(forwarded...), last, "env_vars")
	}
	for _, key := range remoteKeys[:slices.Index(remoteKeys, "type")] {
		e.delete(key)
	}
	for _, key := range s.unusedRemoteKeys() {
		e.delete(key)
	}
	for _, key := range []string{"type", "transportType", "transport"} {
		if s.node.Get(key) != nil {
			e.set(document.NewString(local), "", key)
		}
	}
}

func (s *Server) unbridge(e *rewriter, original *Server) (*document.Document, error) {
	after := s.node.First("command", "cmd").Key
	for _, key := range slices.Concat(remoteKeys, original.unusedRemoteKeys()) {
		if was := original.node.Get(key); was != nil && !document.Equal(was, s.node.Get(key)) {
			e.set(was, after, key)
		}
	}
	// A token may have been renewed since.
	for i, header := range original.headers {
		at := slices.IndexFunc(s.env, func(n *document.Node) bool { return n.Key == fmt.Sprint(headerVariable, i+1) })
		if at >= 0 && s.env[at].Text != header.Text {
			keys := []string{"requestOptions", "headers"}
			if n := original.node.First("headers", "http_headers"); n != nil {
				keys = []string{n.Key}
			}
			e.set(document.NewString(s.env[at].Text), "", append(keys, header.Key)...)
		}
	}
	for _, key := range remoteKeys {
		if original.node.Get(key) == nil {
			e.delete(key)
		}
	}
	return e.doc, e.err
}
