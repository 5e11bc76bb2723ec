// Package initcmd says how belljar starts itself again as a sandbox's init, and can do so early.
//
// It imports next to nothing, so that Go initialises it well before the rest of belljar.
package initcmd

// Argument is the only argument of a process that is to act as init.
const Argument = "--belljar-init"

// ControlFD is the descriptor on which init finds its socket to the supervisor.
const ControlFD = 3
