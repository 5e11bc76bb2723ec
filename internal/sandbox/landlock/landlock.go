// Package landlock is the wall that needs no namespaces, and no system call that Docker's default profile withholds.
//
// Landlock lets the command open nothing, and seccomp hands init's broker every call that names a file, a socket or a
// process. The broker looks paths up in a view, so the command sees the tree that the other walls would have mounted.
//
// It shares the machine's process ids and its user, and its TCP ports are real ones on the
// loopback. It cannot run an image, nest namespaces, or use System V IPC. docs/walls.md has all its gaps.
package landlock

// Name is the wall's name.
const Name = "landlock"
