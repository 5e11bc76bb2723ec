// Package builtin is the wall that needs nothing installed: belljar makes the
// namespaces itself, and init the mounts. It needs Linux 5.12 and user
// namespaces, which on Ubuntu 24.04 take an AppArmor profile.
package builtin

// Name is the wall's name.
const Name = "builtin"
