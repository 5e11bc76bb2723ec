package broker

import (
	"bytes"
	"errors"
	"math/rand/v2"

	"golang.org/x/sys/unix"
)

// The command never holds a real datagram socket, as no filter can see to where sendmsg sends. It gets one end of
// a SOCK_SEQPACKET pair, which ignores addresses. The broker tells the gateway where each was meant to go.

const (
	maxDatagram = 1 << 16
	maxVectors  = 1024
	// The sizes of struct msghdr and struct mmsghdr.
	headerSize, entrySize = 56, 64
)

// header is the start of the kernel's struct msghdr.
type header struct {
	name           uint64
	nameSize, _    uint32
	vectors, count uint64
}

// vector is the kernel's struct iovec.
type vector struct{ base, size uint64 }

func (s *socket) makePair(flags int) error {
	const firstEphemeral, ephemerals = 32768, 28000
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|flags, 0)
	if err != nil {
		return err
	}
	if s.copy = pair[0]; s.family == unix.AF_NETLINK {
		s.local, s.aimed = routingAddress(routingPort), routingAddress(0)
		go answerRouting(pair[1])
		return nil
	}
	s.far, s.local = pair[1], s.addressOf(s.anyAddress(), firstEphemeral+rand.IntN(ephemerals))
	return nil
}

func (c *call) connectDatagrams(s *socket, to address) error {
	if to.family() == unix.AF_UNSPEC || s.family == unix.AF_NETLINK {
		s.peer = nil
		return nil
	}
	if err := c.aimAt(s, to); err != nil {
		return err
	}
	// As where every address is local, it sends from the one that it sends to.
	s.peer, s.local = s.aimed, s.addressOf(to.internet().Addr(), int(s.local.internet().Port()))
	return nil
}

func (c *call) aimAt(s *socket, to address) error {
	at := to.internet()
	if !at.IsValid() || s.family == unix.AF_INET && !at.Addr().Is4() {
		return unix.EAFNOSUPPORT
	}
	if to = s.addressOf(at.Addr(), int(at.Port())); bytes.Equal(to, s.aimed) {
		return nil
	}
	s.aimed = to
	return c.ask(aim, s.far, at)
}

func (c *call) send(s *socket) error {
	flags := c.int(3)
	if c.number == unix.SYS_SENDMSG {
		flags = c.int(2)
	}
	switch {
	case flags&unix.MSG_FASTOPEN != 0:
		return unix.EOPNOTSUPP // it would connect; programs fall back, as where the kernel has it off
	case s == nil || s.far < 0:
		return errContinue // no socket that the command holds sends to an address
	case c.number == unix.SYS_SENDTO:
		return c.returns(c.sendDatagram(s, c.args[4], c.args[5], []vector{{c.args[1], c.args[2]}}))
	case c.number == unix.SYS_SENDMSG:
		return c.returns(c.sendMessage(s, c.args[1]))
	}
	count := min(int(uint32(c.args[2])), maxVectors)
	for i := range count {
		entry := c.args[1] + uint64(i)*entrySize
		n, err := c.sendMessage(s, entry)
		if err == nil {
			err = put(c, new(uint32(n)), entry+headerSize)
		}
		if err != nil && i == 0 {
			return err
		} else if err != nil {
			return c.returns(i, nil)
		}
	}
	return c.returns(count, nil)
}

// message copies a header and its vectors from the caller.
func (c *call) message(at uint64) (h header, vectors []vector, err error) {
	if err := c.read(bytesOf(&h), at); err != nil {
		return h, nil, err
	} else if h.count > maxVectors {
		return h, nil, unix.EMSGSIZE
	}
	vectors = make([]vector, h.count)
	for i := 0; i < len(vectors) && err == nil; i++ {
		err = c.read(bytesOf(&vectors[i]), h.vectors+16*uint64(i))
	}
	return h, vectors, err
}

func (c *call) sendMessage(s *socket, at uint64) (int, error) {
	h, vectors, err := c.message(at)
	if err != nil {
		return 0, err
	}
	return c.sendDatagram(s, h.name, uint64(h.nameSize), vectors)
}

func (c *call) sendDatagram(s *socket, name, nameSize uint64, vectors []vector) (n int, err error) {
	to := s.peer
	if name != 0 && nameSize != 0 {
		if to, err = c.address(name, nameSize); err != nil {
			return 0, err
		}
	} else if to == nil {
		return 0, unix.EDESTADDRREQ
	}
	var data []byte
	for _, v := range vectors {
		if v.size >= uint64(maxDatagram-len(data)) {
			return 0, unix.EMSGSIZE
		}
		data = append(data, make([]byte, v.size)...)
		if err := c.read(data[len(data)-int(v.size):], v.base); err != nil {
			return 0, err
		}
	}
	if err := c.aimAt(s, to); err != nil {
		return 0, err
	}
	_ = unix.Send(s.copy, data, unix.MSG_DONTWAIT|unix.MSG_NOSIGNAL) // a datagram may be lost
	return len(data), nil
}

// receiveDatagram gives the address that a reply seems to come from, which resolvers check.
func (c *call) receiveDatagram(s *socket) (err error) {
	const nameSizeOffset, controlSizeOffset = 8, 40
	if s == nil || !s.datagrams {
		return errContinue
	}
	flags, h, vectors, nameSizeAt := c.int(3), header{name: c.args[4]}, []vector{{c.args[1], c.args[2]}}, c.args[5]
	if c.number == unix.SYS_RECVMSG {
		flags = c.int(2)
	}
	if c.number != unix.SYS_RECVFROM {
		if h, vectors, err = c.message(c.args[1]); err != nil {
			return err
		}
		nameSizeAt = c.args[1] + nameSizeOffset
	}
	data := make([]byte, maxDatagram)
	size, _, err := unix.Recvfrom(s.copy, data, flags&unix.MSG_PEEK|unix.MSG_DONTWAIT)
	if errors.Is(err, unix.EAGAIN) && flags&(unix.MSG_DONTWAIT|unix.MSG_ERRQUEUE) == 0 &&
		c.blocks(s.copy, unix.SO_RCVTIMEO) {
		return errLater
	} else if err != nil {
		return err
	}
	n := 0
	for _, v := range vectors {
		part := data[n : n+int(min(v.size, uint64(size-n)))]
		err, n = errors.Join(err, c.write(part, v.base)), n+len(part)
	}
	if h.name != 0 {
		err = errors.Join(err, c.putAddress(s.aimed, h.name, nameSizeAt))
	}
	tail := struct {
		controlSize [2]uint32
		flags       uint32
	}{}
	if n < size {
		tail.flags = unix.MSG_TRUNC
	}
	if flags&unix.MSG_TRUNC != 0 {
		n = size
	}
	if c.number != unix.SYS_RECVFROM {
		err = errors.Join(err, put(c, &tail, c.args[1]+controlSizeOffset))
	}
	if c.number == unix.SYS_RECVMMSG {
		return c.returns(1, errors.Join(err, put(c, new(uint32(n)), c.args[1]+headerSize)))
	}
	return c.returns(n, err)
}
