package agents

import (
	"strings"

	"belljar/internal/agents/document"
	"belljar/internal/evidence"
)

// Detached returns an entry of an edited copy of a config in a form that does not keep that
// copy's text in memory, which may be 50 MB. The rest of its file is then the original's.
func (s *Server) Detached(original *Config) *Server {
	d, config := *s, *s.Config
	config.Data, config.Doc = original.Data, original.Doc
	d.Config = &config
	for _, text := range []*string{&d.Name, &d.Project, &d.Transport, &d.Command, &d.URL, &d.Skip} {
		*text = strings.Clone(*text)
	}
	for _, list := range []*[]string{&d.Args, &d.path, &d.forwarded, &d.asked, &d.inherits} {
		*list = cloneEach(*list, strings.Clone)
	}
	d.node, d.args = s.node.Clone(), s.args.Clone()
	d.env, d.headers = cloneEach(s.env, (*document.Node).Clone), cloneEach(s.headers, (*document.Node).Clone)
	d.approved = cloneEach(s.approved, func(m evidence.Mention) evidence.Mention {
		m.Text = strings.Clone(m.Text)
		return m
	})
	return &d
}

func cloneEach[T any](list []T, clone func(T) T) (clones []T) {
	for _, item := range list {
		clones = append(clones, clone(item))
	}
	return clones
}
