package gateway

import (
	"context"
	"encoding/binary"
	"net/netip"

	"golang.org/x/sys/unix"

	"belljar/internal/evidence"
)

// sniffRefusals reports connections to ports that the gateway never opened,
// with no watcher: a raw socket sees the reset with which the kernel refuses
// each. It only explains denials, so it may be unavailable.
func (g *Gateway) sniffRefusals() {
	for _, domain := range []int{unix.AF_INET, unix.AF_INET6} {
		fd, err := g.open(domain, unix.SOCK_RAW, unix.IPPROTO_TCP)
		if err != nil {
			continue
		}
		// An IPv4 raw socket gets the IP header too; the kernel's own resets have no options.
		offset := uint32(0)
		if domain == unix.AF_INET {
			offset = 20
		}
		socket := pollable(fd)
		filter := refusalFilter(offset)
		if unix.SetsockoptSockFprog(fd, unix.SOL_SOCKET, unix.SO_ATTACH_FILTER,
			&unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}) != nil {
			_ = socket.Close()
			continue
		}
		in := g.inputs.add(socket)
		context.AfterFunc(g.ctx, func() { _ = socket.Close() })
		g.workers.Go(func() {
			defer in.remove()
			for in.await() == nil {
				g.readRefusal(in, offset)
			}
		})
	}
}

// refusalFilter passes segments with only RST and ACK set and sequence number 0: the answer to a SYN.
func refusalFilter(tcp uint32) []unix.SockFilter {
	const rstAck = 0x14
	return []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_B | unix.BPF_ABS, K: tcp + 13},
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: rstAck, Jf: 3},
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: tcp + 4},
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: 0, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: tcp + 20},
		{Code: unix.BPF_RET | unix.BPF_K, K: 0},
	}
}

func (g *Gateway) readRefusal(in *input, offset uint32) {
	packet := make([]byte, offset+20)
	var from unix.Sockaddr
	if withDescriptor(in.raw, func(fd int) (err error) {
		_, from, err = unix.Recvfrom(fd, packet, 0)
		return err
	}) != nil {
		return
	}
	var addr netip.Addr
	switch from := from.(type) {
	case *unix.SockaddrInet4:
		addr = netip.AddrFrom4(from.Addr)
	case *unix.SockaddrInet6:
		addr = netip.AddrFrom16(from.Addr)
	}
	to := g.destinationOf(netip.AddrPortFrom(addr, binary.BigEndian.Uint16(packet[offset:])))
	// A client of "localhost" that is refused on ::1 goes on to 127.0.0.1, where it may be served.
	if addr != netip.IPv6Loopback() && !g.permits(to) {
		g.deny(to.event(evidence.EventDenied, "tcp"), NotAllowed)
	}
}
