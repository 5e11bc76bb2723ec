package evidence

// Basis is all that a run depended on. A later scan with the same basis may reuse the run.
type Basis struct {
	// Code is a digest of the code with its dependencies, and of all that it was given and asked.
	Code string `json:"code"`
	// Machine is a digest of the wall, the runtime and the installed files. It is empty where those are not all known.
	Machine string `json:"machine,omitempty"`
	// Whole says that the run was watched to its end, and that no limit cut it short.
	Whole bool `json:"whole,omitempty"`
	// Caveats are those of the evidence that came of the run.
	Caveats []string `json:"caveats,omitempty"`
}
