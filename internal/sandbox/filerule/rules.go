// Package filerule decides, from a file's path and at most its first bytes, whether a
// confined command may read or change it. It does no I/O: a wall asks it during each call.
package filerule

// Rules are plain data. All paths use slashes.
type Rules struct {
	// Areas divide the sandbox. The innermost that holds a path applies, and a path in none is Own.
	Areas []Area
	Names Names
	// Hidden and Protected are paths of this machine, with all below them. A last name may hold a *.
	Hidden, Protected []string
	// Fixed are paths in the sandbox at which, and on the way to which, no link may be made or changed.
	Fixed []string `json:",omitempty"`
	// Singles are the files that are granted without their folder.
	Singles []Single
	// StandIns holds, by the path of a file on this machine, what is read in its place. The file itself is hidden.
	StandIns map[string][]byte `json:",omitempty"`
	// ReportMissing has each path that is opened or asked about in vain reported, as Missing or Unresolved.
	ReportMissing bool `json:",omitempty"`
}

// Names hold anywhere in a granted folder. Each is the end of a path, whose last name
// may hold a *. Case is ignored, as some file systems ignore it.
type Names struct {
	Hidden    []string // files and folders
	Files     []string // hidden, but not as a folder: .env can be a Python environment
	Except    []string // not hidden, though Files says so
	IfKey     []string // hidden if they hold a private key
	IfSecret  []string // hidden if they hold a token or a password
	Protected []string
}

// Area is a file or folder in the sandbox. Names and paths apply only below it,
// so granting a hidden or protected path by its own name frees it.
type Area struct {
	Path   string
	Source string `json:",omitempty"` // its path on this machine, where that is another
	Access Access
	// Twins adds the names beside an Own file that continue its name after a dot, such as its lock.
	Twins bool `json:",omitempty"`
	// NoLinks keeps links out of a folder whose files a program outside opens without looking.
	NoLinks bool `json:",omitempty"`
}

// Access is what a command may do in an Area.
type Access int

// The kinds of access.
const (
	Own    Access = iota // the sandbox's or the command's own storage: no rule applies
	Closed               // it only looks like the user's, so what was written there would vanish
	Code                 // read-only; of the rules, only Rules.Hidden applies
	Read
	Write
	Save // it may add files, and use only those that it added
)

// Single is a granted file. Its journals and temporary twins must lie in its real folder, which
// the command does not see. The wall mounts that folder at Folder, and then makes it unreachable.
type Single struct {
	Path, Folder string
	Write        bool
}

// SingleFolders is where the folders of Singles are mounted.
const SingleFolders = "/.singles"

// Reason says why a call was refused. It is shown to the user.
type Reason string

// The reasons.
const (
	Hidden      Reason = "credentials are hidden"
	HiddenWrite Reason = "credentials are hidden, and cannot be changed"
	Protected   Reason = "the configs of git, shells and agents cannot be changed"
	RunLater    Reason = "a server or hook runs or could load it"
	ReadOnly    Reason = "its folder is granted read-only"
	InCode      Reason = "a server's code is read-only"
	Outside     Reason = "it is outside the granted folders"
	Missing     Reason = "the sandbox has no such file"
	Unresolved  Reason = "the sandbox has no such file, whose real path was being worked out"
	NotSaved    Reason = "the server may use only the files that it saved there"
	Pipe        Reason = "a pipe or socket of another program is a way out of the sandbox"
)
