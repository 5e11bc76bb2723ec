package gateway

import (
	"encoding/binary"
	"errors"
	"fmt"

	"golang.org/x/sys/unix"
)

const loopbackIndex = 1

// addRoutes makes every address local, so that all connections end inside the sandbox.
func addRoutes(open SocketFunc) error {
	fd, err := open(unix.AF_NETLINK, unix.SOCK_RAW, unix.NETLINK_ROUTE)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	if err := ask(fd, unix.RTM_NEWROUTE, localDefault(unix.AF_INET)); err != nil {
		return fmt.Errorf("adding a route: %w", err)
	}
	// A kernel without IPv6 has nothing to route.
	_ = ask(fd, unix.RTM_NEWROUTE, localDefault(unix.AF_INET6))

	// With 127.0.0.1 as the only address, glibc takes IPv4 to be unconfigured and refuses look-ups.
	address := encode(unix.IfAddrmsg{Family: unix.AF_INET, Prefixlen: 8, Scope: unix.RT_SCOPE_HOST, Index: loopbackIndex},
		unix.RtAttr{Len: 8, Type: unix.IFA_LOCAL}, resolver().Addr().As4())
	if err := ask(fd, unix.RTM_NEWADDR, address); err != nil {
		return fmt.Errorf("adding the resolver's address: %w", err)
	}
	return nil
}

func localDefault(family uint8) []byte {
	return encode(unix.RtMsg{Family: family, Table: unix.RT_TABLE_LOCAL, Protocol: unix.RTPROT_BOOT, Scope: unix.RT_SCOPE_HOST, Type: unix.RTN_LOCAL},
		unix.RtAttr{Len: 8, Type: unix.RTA_OIF}, uint32(loopbackIndex))
}

func encode(parts ...any) (data []byte) {
	for _, part := range parts {
		data = must(binary.Append(data, binary.NativeEndian, part))
	}
	return data
}

// ask sends one netlink request and reads its acknowledgement.
func ask(fd int, kind uint16, body []byte) error {
	header := unix.NlMsghdr{
		Len: uint32(unix.SizeofNlMsghdr + len(body)), Type: kind,
		Flags: unix.NLM_F_REQUEST | unix.NLM_F_ACK | unix.NLM_F_CREATE,
	}
	// With an explicit destination the kernel checks the sender's rights alone, not those of the socket's maker.
	if err := unix.Sendto(fd, encode(header, body), 0, &unix.SockaddrNetlink{Family: unix.AF_NETLINK}); err != nil {
		return err
	}
	reply := make([]byte, 512)
	n, err := unix.Read(fd, reply)
	if err != nil || n < unix.SizeofNlMsghdr+4 {
		return errors.Join(err, errors.New("no answer from the kernel"))
	}
	if code := unix.Errno(-int32(binary.NativeEndian.Uint32(reply[unix.SizeofNlMsghdr:]))); code != 0 &&
		code != unix.EEXIST {
		return code
	}
	return nil
}
