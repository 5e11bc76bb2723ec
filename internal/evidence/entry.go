package evidence

// Entry is one server entry of an agent's config, as written, secrets masked.
type Entry struct {
	Name  string `json:"name"`
	Agent string `json:"agent"`
	File  string `json:"file"`
	Line  int    `json:"line,omitempty"`
}
