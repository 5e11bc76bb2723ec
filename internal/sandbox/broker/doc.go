// Package broker makes a confined command's file calls for it, if the rules allow them.
//
// The seccomp listener stops each call that opens a file or changes a name. The broker copies
// the arguments, holds the file that they lead to, judges that file, and then acts on what it
// holds. The kernel never reads the path again, so no thread can swap it after the check, and
// calls are handled one at a time, so no link or folder can be swapped either.
//
// It runs in the sandbox's init, on a thread with the command's user and no capabilities, and so
// sees no more of this machine than the command does.
//
// It leaves alone: reading a file's metadata, setting its times and group, and running a program.
// It binds and connects sockets where Landlock cannot tell the command's own from others.
//
// Behind a wall with no namespaces it has a view, and stands in for them. It then sees the whole machine,
// and gets every call that names a file, a socket or a process. The files named view_* hold that part.
package broker
