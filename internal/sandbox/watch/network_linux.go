package watch

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"net/netip"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"belljar/internal/evidence"
)

const (
	dnsPort     = 53
	maxContacts = 1 << 12
	maxMessages = 1024 // the kernel sends no more in one call
)

type destination struct {
	host string
	port int
}

func destinationOf(e evidence.Event) destination { return destination{cmp.Or(e.Host, e.Addr), e.Port} }

// contact is the process that last addressed a destination.
type contact struct {
	by *process
	// deferred is the event of a UDP connect. That sends nothing, and libraries do it to sort
	// addresses or learn their own, so it is emitted only once a packet follows.
	deferred *evidence.Event
}

// address is a socket address: an IP address with its port, a Unix socket's name, or neither.
type address struct {
	ip   netip.AddrPort
	name string // begins with @ if it is abstract
}

func parseAddress(raw []byte, sending bool) address {
	if len(raw) < 3 {
		return address{}
	}
	switch family := binary.NativeEndian.Uint16(raw); {
	// For connect, AF_UNSPEC disconnects; for an IPv4 send, it means AF_INET.
	case len(raw) >= 8 && (family == unix.AF_INET || family == unix.AF_UNSPEC && sending):
		return address{ip: netip.AddrPortFrom(netip.AddrFrom4([4]byte(raw[4:8])), binary.BigEndian.Uint16(raw[2:]))}
	case len(raw) >= 24 && family == unix.AF_INET6:
		return address{
			ip: netip.AddrPortFrom(netip.AddrFrom16([16]byte(raw[8:24])).Unmap(), binary.BigEndian.Uint16(raw[2:])),
		}
	case family == unix.AF_UNIX && raw[2] == 0:
		return address{name: "@" + string(bytes.TrimRight(raw[3:], "\x00"))}
	case family == unix.AF_UNIX:
		name, _, _ := bytes.Cut(raw[2:], []byte{0})
		return address{name: string(name)}
	}
	return address{}
}

func (c call) address(at, size uint64, sending bool) (address, error) {
	length := min(int(int32(size)), unix.SizeofSockaddrUnix)
	if at == 0 || length <= 0 {
		return address{}, nil
	}
	raw, err := c.bytes(at, length)
	return parseAddress(raw, sending), err
}

// proto tells a datagram socket from a stream.
func (c call) proto() string {
	var name [32]byte
	socket := "/proc/" + strconv.Itoa(c.thread) + "/fd/" + strconv.Itoa(int(int32(c.args[0])))
	if n, err := unix.Getxattr(socket, "system.sockprotoname", name[:]); err == nil &&
		!bytes.Contains(name[:n], []byte("TCP")) {
		return "udp"
	}
	return "tcp"
}

func (c call) sendMessages(count uint32) error {
	const size = unix.SizeofMsghdr + 8 // of struct mmsghdr
	for i := range uint64(min(count, maxMessages)) {
		header, err := c.bytes(c.args[1]+i*size, 12)
		if err == nil {
			err = c.noteContact(binary.NativeEndian.Uint64(header), uint64(binary.NativeEndian.Uint32(header[8:])), true)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// noteContact records a connect, or a send to an address.
func (c call) noteContact(at, size uint64, sending bool) error {
	to, err := c.address(at, size, sending)
	if !to.ip.IsValid() {
		return c.unixSocket(evidence.EventConnect, to.name, err)
	}
	event := evidence.Event{
		Kind: evidence.EventConnect, Proto: c.proto(),
		Host: c.network.NameOf(to.ip.Addr()), Addr: to.ip.Addr().String(), Port: int(to.ip.Port()),
	}
	if event.Host != "" {
		event.Addr = "" // the gateway invented this address for a name
	}
	c.network.Expect(event.Proto, to.ip)

	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.contacts) >= maxContacts {
		clear(c.contacts)
	}
	t := &contact{by: c.by()}
	c.contacts[destinationOf(event)] = t
	if event.Port == dnsPort {
		c.resolver = t.by
	}
	switch {
	case event.Port == dnsPort && to.ip.Addr().IsLoopback():
		// The gateway emits the DNS query itself.
	case event.Proto == "udp" && !sending:
		t.deferred = &event
	default:
		c.emit(t.by, event)
	}
	return nil
}

func (c call) bind() error {
	on, err := c.address(c.args[1], c.args[2], false)
	if !on.ip.IsValid() {
		return c.unixSocket(evidence.EventBind, on.name, err)
	}
	event := evidence.Event{
		Kind: evidence.EventBind, Proto: c.proto(), Addr: on.ip.Addr().String(), Port: int(on.ip.Port()),
	}
	c.network.Release(on.ip.Port())
	// Any client's datagram socket is bound to no port in particular.
	if event.Proto == "tcp" || event.Port != 0 {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.emit(c.by(), event)
	}
	return nil
}

func (c call) unixSocket(kind evidence.EventKind, name string, err error) error {
	// The C library asks for its name-service cache before every look-up.
	if err != nil || name == "" || name == "/var/run/nscd/socket" {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	f := file{path: name, real: name}
	if !strings.HasPrefix(name, "@") {
		if f, err = c.locate(operand{dir: cwd}, name, true); err != nil {
			return err
		}
	}
	event := f.event(kind)
	event.Proto = "unix"
	c.emit(c.by(), event)
	return nil
}

// Relay emits one of the gateway's events, with the process that caused it.
func (w *Watcher) Relay(event evidence.Event) {
	w.mu.Lock()
	defer w.mu.Unlock()
	t := w.contacts[destinationOf(event)]
	switch {
	case event.Kind == evidence.EventDNS:
		w.emit(w.resolver, event)
	case t == nil:
		w.emit(nil, event)
	default:
		if t.deferred != nil && event.Proto == "udp" {
			w.emit(t.by, *t.deferred)
			t.deferred = nil
		}
		w.emit(t.by, event)
	}
}
