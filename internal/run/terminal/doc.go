// Package terminal gives a confined agent a terminal of its own.
//
// A wall starts its command in a new session, so the user's terminal is not the controlling one: /dev/tty does not
// open, and a resize or ^C reaches no child. So belljar starts itself inside the sandbox, opens a new terminal there,
// runs the agent in the foreground of that, and copies between the two.
package terminal

// Argument is the first of the arguments that make belljar do so. The agent's command follows it.
const Argument = "__belljar-terminal"
