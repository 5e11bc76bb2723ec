// Package netzone keeps the addresses that another party chooses, as by a redirect or a DNS answer,
// from leading belljar's own requests into the user's machine or network.
package netzone

import (
	"fmt"
	"net/netip"
	"syscall"

	"belljar/internal/base/hostlist"
)

// Zone is how near an address is.
type Zone int

// The zones.
const (
	Unknown Zone = iota
	Public
	Private
	Loopback
	LinkLocal // where clouds keep their metadata services
)

// Of returns the zone of an address.
func Of(addr netip.Addr) Zone {
	switch addr = hostlist.Plain(addr); {
	case addr.IsLoopback() || addr.IsUnspecified():
		return Loopback
	case addr.IsLinkLocalUnicast():
		return LinkLocal
	case hostlist.Public(addr):
		return Public
	}
	return Private
}

// RefusedError is for an address that a request may not go to.
type RefusedError struct{ Addr netip.Addr }

func (e *RefusedError) Error() string {
	return fmt.Sprintf("it led to the private address %s, which was refused", e.Addr)
}

// Control is for a net.Dialer. It judges the very address that is dialled, so no second DNS answer can pass it.
func Control(allows func(netip.Addr) bool) func(network, address string, _ syscall.RawConn) error {
	return func(_, address string, _ syscall.RawConn) error {
		to, err := netip.ParseAddrPort(address)
		if err == nil && !allows(to.Addr()) {
			return &RefusedError{to.Addr().Unmap()}
		}
		return err
	}
}
