package evidence

// Remote is what was learned about an HTTP endpoint.
type Remote struct {
	URL       string `json:"url"` // secrets masked
	Transport string `json:"transport"`
}
