// Package inject has a thread that waits for a seccomp listener make other system calls than it asked for.
//
// A listener can make most calls in a thread's place, but cannot change its program or working folder.
// For those few, the thread is traced for a moment. Its own filter and Landlock rules bind what it is
// made to do, so nothing here is trusted to contain it.
package inject
