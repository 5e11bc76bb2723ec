package evidence

import "io/fs"

// CanaryKind says where a canary was planted.
type CanaryKind string

// The places of a canary.
const (
	CanaryAmbient  CanaryKind = "ambient"  // a common token variable that the server was not asked to have
	CanaryGiven    CanaryKind = "given"    // in place of a secret that the server is configured with, or asked for
	CanaryDecoy    CanaryKind = "decoy"    // in a decoy file
	CanaryOutside  CanaryKind = "outside"  // in a file just outside the server's scope
	CanaryArgument CanaryKind = "argument" // in a tool's argument
	CanaryWork     CanaryKind = "work"     // in what is private, but no credential
)

// The names of the canaries of kind CanaryWork.
const (
	WorkConversation = "the conversation"
	WorkClipboard    = "the clipboard"
	WorkFiles        = "your files"
)

// Canary is a fresh, fake secret whose appearance anywhere proves a flow.
type Canary struct {
	Kind  CanaryKind `json:"kind"`
	Name  string     `json:"name"` // the variable, the file's path or the argument
	Value string     `json:"value"`
	// Prefix is the start of Value that all tokens of its kind share.
	Prefix string `json:"prefix,omitempty"`
	// Issuers are the domains to which a well-known token rightly goes.
	Issuers []string `json:"issuers,omitempty"`
	// Bait says that nobody set or asked for the variable: the server's code merely reads it.
	Bait bool `json:"bait,omitempty"`
}

// Decoy is a fake credential store.
type Decoy struct {
	Path string `json:"path"` // absolute, as seen inside
	What string `json:"what"` // "SSH private key"
	// Services are the words that name the service it belongs to ("kubernetes", "kubectl", "k8s").
	Services []string `json:"services,omitempty"`
	// Owners are the package managers and tools whose own config it is ("npm", "pip", "git").
	Owners []string `json:"owners,omitempty"`
	// Loaders name the libraries that read it on their own, as libpq does .pgpass.
	Loaders []string `json:"loaders,omitempty"`
}

// File is a file, folder or link to create in a sandbox's throwaway file system.
type File struct {
	Path string      `json:"path"`
	Mode fs.FileMode `json:"mode"` // with fs.ModeDir for a folder
	Data []byte      `json:"data,omitempty"`
	Link string      `json:"link,omitempty"` // makes it a symbolic link to this path
}
