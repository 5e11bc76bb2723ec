package broker

import (
	"encoding/binary"
	"net/netip"
	"os"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// With a view, the broker makes each socket, and keeps a copy for as long as it may have to act on it.
// Docker's default profile withholds the call that would fetch one later.

// maxSockets bounds the sockets that are known at once.
const maxSockets = 1 << 14

// socket is one of the command's, as it takes it to be.
type socket struct {
	family      int
	datagrams   bool // it is really one end of a pair
	copy, far   int  // the broker's copy and the pair's other end, or -1
	local, peer address
	aimed       address // where its datagrams were last sent
	port        int     // the real one, if it is bound for TCP
	listening   bool
}

type socketTable struct {
	sync.Mutex
	byInode map[uint64]*socket
	sweepAt int
}

// letGo closes the broker's copies, without which the socket ends when the command closes it.
func (s *socket) letGo() {
	for _, fd := range []*int{&s.copy, &s.far} {
		if *fd >= 0 {
			unix.Close(*fd)
		}
		*fd = -1
	}
}

// known returns the socket in the first argument, or nil if the broker did not make it.
func (c *call) known() (*socket, error) {
	var stat unix.Stat_t
	if unix.Fstatat(c.proc, descriptorPath(int(c.thread), c.int(0)), &stat, 0) != nil {
		return nil, unix.EBADF
	} else if stat.Mode&unix.S_IFMT != unix.S_IFSOCK {
		return nil, unix.ENOTSOCK
	}
	return c.sockets.byInode[stat.Ino], nil
}

// sweep forgets the sockets that the command has closed. It looks twice, as one can pass to a new child meanwhile.
func (b *Broker) sweep() {
	closed := map[uint64]bool{}
	for inode := range b.sockets.byInode {
		closed[inode] = true
	}
	for look := 0; look < 2 && len(closed) > 0; look++ {
		for _, pid := range b.View.Mark.Processes() {
			for _, inode := range socketsOf(pid) {
				delete(closed, inode)
			}
		}
	}
	for inode := range closed {
		b.sockets.byInode[inode].letGo()
		delete(b.sockets.byInode, inode)
	}
	b.sockets.sweepAt = 2 * len(b.sockets.byInode)
}

func socketsOf(pid int) (inodes []uint64) {
	dir := "/proc/" + strconv.Itoa(pid) + "/fd/"
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		link, _ := os.Readlink(dir + entry.Name())
		if number, ok := strings.CutPrefix(link, "socket:["); ok {
			inode, _ := strconv.ParseUint(strings.TrimSuffix(number, "]"), 10, 64)
			inodes = append(inodes, inode)
		}
	}
	return inodes
}

// bound returns those of the command's open TCP sockets that are bound, and to an address that fits.
func (b *Broker) bound(fits func(netip.AddrPort) bool) (found []*socket) {
	for swept := false; ; swept, found = true, nil {
		for _, s := range b.sockets.byInode {
			if s.port != 0 && s.copy >= 0 && fits(s.local.internet()) {
				found = append(found, s)
			}
		}
		if swept || len(found) == 0 {
			return found
		}
		b.sweep()
	}
}

func (s *socket) findPort() {
	switch bound, _ := unix.Getsockname(s.copy); bound := bound.(type) {
	case *unix.SockaddrInet4:
		s.port = bound.Port
	case *unix.SockaddrInet6:
		s.port = bound.Port
	}
}

// accepts reports whether the socket listens on its real port. After a shutdown, any program could take that.
func (s *socket) accepts() bool {
	s.findPort()
	on, err := unix.GetsockoptInt(s.copy, unix.SOL_SOCKET, unix.SO_ACCEPTCONN)
	return err == nil && on != 0
}

// Ports maps each port on which the command listens at its loopback to the real one, on 127.0.0.1.
func (b *Broker) Ports() map[int]int {
	b.sockets.Lock()
	defer b.sockets.Unlock()
	ports := map[int]int{}
	for _, s := range b.bound(func(at netip.AddrPort) bool { return isLocal(at.Addr()) }) {
		if s.accepts() {
			ports[int(s.local.internet().Port())] = s.port
		}
	}
	return ports
}

func isLocal(addr netip.Addr) bool { return addr.IsLoopback() || addr.IsUnspecified() }

// internet returns an IP address with its port, which is not valid for another kind of address.
func (a address) internet() netip.AddrPort {
	switch {
	case a.family() == unix.AF_INET && len(a) >= 8:
		return netip.AddrPortFrom(netip.AddrFrom4([4]byte(a[4:])), binary.BigEndian.Uint16(a[2:]))
	case a.family() == unix.AF_INET6 && len(a) >= 24:
		return netip.AddrPortFrom(netip.AddrFrom16([16]byte(a[8:])).Unmap(), binary.BigEndian.Uint16(a[2:]))
	}
	return netip.AddrPort{}
}

// addressOf spells an IP address as a socket of this family has it.
func (s *socket) addressOf(addr netip.Addr, port int) address {
	a := binary.BigEndian.AppendUint16(binary.NativeEndian.AppendUint16(nil, uint16(s.family)), uint16(port))
	long := addr.As16()
	if s.family == unix.AF_INET {
		return append(append(a, long[12:]...), make([]byte, 8)...)
	}
	return append(append(append(a, 0, 0, 0, 0), long[:]...), 0, 0, 0, 0)
}
