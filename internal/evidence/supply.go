package evidence

// Supply is what a package's manifest and the advisory databases say of it.
type Supply struct {
	Description string `json:"description,omitempty"`
	License     string `json:"license,omitempty"`
	Repository  string `json:"repository,omitempty"`
	Homepage    string `json:"homepage,omitempty"`
}
