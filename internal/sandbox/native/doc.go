// Package native is what the walls that use this machine's own namespaces have
// in common: who the command runs as, how root's files are lent to it, and why
// a wall fails where it does.
package native
