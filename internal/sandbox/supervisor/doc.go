// Package supervisor is the side of a sandbox that the command cannot reach.
// It tells init what to do, runs the gateway and the watcher, and holds the
// tree to its limits. Every process wall uses it.
package supervisor
