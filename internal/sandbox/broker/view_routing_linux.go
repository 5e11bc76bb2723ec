package broker

import (
	"encoding/binary"
	"os"

	"golang.org/x/sys/unix"
)

// Resolvers, and programs that list their interfaces, ask the kernel through netlink. With a view they are told
// what they would be told in a network namespace, and nothing of this machine's addresses.

// routingPort is the port that each of the command's netlink sockets seems to have.
const routingPort = 2

func routingAddress(port uint32) address {
	return bytesOf(&unix.RawSockaddrNetlink{Family: unix.AF_NETLINK, Pid: port})
}

// answerRouting serves the far end of a pair until the other is closed.
func answerRouting(fd int) {
	_ = unix.SetNonblock(fd, true)
	far := os.NewFile(uintptr(fd), "netlink")
	defer far.Close()
	for {
		var request unix.NlMsghdr
		if _, err := far.Read(bytesOf(&request)); err != nil {
			return
		}
		var reply []byte
		add := func(kind uint16, body ...[]byte) {
			h := unix.NlMsghdr{Len: unix.SizeofNlMsghdr, Type: kind, Flags: unix.NLM_F_MULTI, Seq: request.Seq, Pid: routingPort}
			for _, part := range body {
				h.Len += uint32(len(part))
			}
			reply = append(reply, bytesOf(&h)...)
			for _, part := range body {
				reply = append(reply, part...)
			}
		}
		describeLoopback(request.Type, add)
		add(unix.NLMSG_DONE, make([]byte, 4))
		if _, err := far.Write(reply); err != nil {
			return
		}
	}
}

func describeLoopback(asked uint16, add func(kind uint16, body ...[]byte)) {
	const index, name = 1, "lo\x00"
	switch asked {
	case unix.RTM_GETLINK:
		link := unix.IfInfomsg{
			Type: unix.ARPHRD_LOOPBACK, Index: index, Flags: unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING,
		}
		add(unix.RTM_NEWLINK, bytesOf(&link), attribute(unix.IFLA_IFNAME, []byte(name)),
			attribute(unix.IFLA_ADDRESS, make([]byte, 6)))
	case unix.RTM_GETADDR:
		// With 127.0.0.1 alone, glibc takes IPv4 to be unconfigured. The second is the gateway's resolver.
		for _, addr := range [][]byte{{127, 0, 0, 1}, {127, 0, 0, 53}} {
			about := unix.IfAddrmsg{Family: unix.AF_INET, Prefixlen: 8, Scope: unix.RT_SCOPE_HOST, Index: index}
			add(unix.RTM_NEWADDR, bytesOf(&about),
				attribute(unix.IFA_ADDRESS, addr), attribute(unix.IFA_LOCAL, addr), attribute(unix.IFA_LABEL, []byte(name)))
		}
	}
}

func attribute(kind uint16, value []byte) []byte {
	data := binary.NativeEndian.AppendUint16(binary.NativeEndian.AppendUint16(nil, uint16(unix.SizeofRtAttr+len(value))),
		kind)
	return append(append(data, value...), make([]byte, -len(value)&3)...)
}
