package catalog

// Confined is what an agent needs to work inside a wall. Its paths are patterns that start with ~, and
// are laid out in a private home. A setting is a path of keys in its configs, each of which may be a pattern.
type Confined struct {
	ID    string   // its name for --agent
	Hosts []string // its API and sign-in
	// URLs are the settings and $VARIABLES by which the user points it at another API.
	URLs []string

	// Variables are passed to it. A * never covers a secret that one of its hardened servers gets.
	Variables []string
	// VariableFiles hold more of them, and also those of its servers. VariableSettings name more.
	VariableFiles    []string `toml:"variable_files"`
	VariableSettings []string `toml:"variable_settings"`
	Sets             map[string]string

	// State is where it may write to its private home. None of that is ever obeyed outside the wall.
	State []string
	// Copies are the JSON and TOML files that hold both its state and what it runs. It gets copies of its own.
	// Resets are the settings in them that are taken from the user's file at each start.
	Copies    []string
	Resets    []string
	Overrides []Override
	// Approvals is the list, in a copy, of a project's servers that it starts unasked. The hardened ones are
	// added, since it would save the user's answer in the project's settings, which it cannot change.
	Approvals struct{ File, Key string }
	// SignIn are the files that are kept the same inside and outside, as a refresh ends the old token.
	SignIn []string `toml:"sign_in"`
	// Shares are folders of mere data, which it changes in place. PROJECT is the
	// project's path, with a dash for each character that is no letter or digit.
	Shares []string
	// Reads are the user's own additions, which it sees read-only.
	Reads []string
}

// Override changes a setting in a copy, where that would not work inside a wall.
type Override struct {
	File, Key string
	From      []string // the values that are replaced; "" for none
	To        any
	Unless    string // a setting that it cannot stand beside
}
