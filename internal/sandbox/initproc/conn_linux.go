package initproc

import (
	"encoding/binary"
	"errors"
	"io"
	"os"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

const maxMessage = 256 << 20

// Conn carries messages over a Unix stream socket. If that does not block, waiting holds no thread.
type Conn struct {
	file    *os.File
	sending sync.Mutex
}

// NewConn takes over a socket.
func NewConn(fd int) *Conn { return &Conn{file: os.NewFile(uintptr(fd), "control")} }

// Send may be called from several goroutines. The caller keeps m.FDs.
func (c *Conn) Send(m Message) error {
	body, err := m.encode()
	if err != nil {
		return err
	}
	data := append(binary.LittleEndian.AppendUint32(nil, uint32(len(body))), body...)
	var rights []byte
	if len(m.FDs) > 0 {
		rights = unix.UnixRights(m.FDs...)
	}
	c.sending.Lock()
	defer c.sending.Unlock()
	for len(data) > 0 {
		err := c.use(syscall.RawConn.Write, func(fd int) error {
			n, err := unix.SendmsgN(fd, data, rights, nil, unix.MSG_NOSIGNAL)
			if err == nil {
				data, rights = data[n:], nil
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Receive returns the next message, or io.EOF once the other side is gone.
func (c *Conn) Receive() (Message, error) {
	var m Message
	var header [4]byte
	var n, extra int
	control := make([]byte, 256)
	err := c.use(syscall.RawConn.Read, func(fd int) (err error) {
		n, extra, _, _, err = unix.Recvmsg(fd, header[:], control, unix.MSG_CMSG_CLOEXEC|unix.MSG_WAITALL)
		return err
	})
	if err != nil || n < len(header) {
		return m, errors.Join(io.EOF, err)
	}
	m.readControl(control[:extra])
	size := binary.LittleEndian.Uint32(header[:])
	if size > maxMessage {
		return m, errors.New("the sandbox's files are larger than the limit of 256 MiB")
	}
	body := make([]byte, size)
	if _, err := io.ReadFull(c.file, body); err != nil {
		return m, err
	}
	err = m.decode(body)
	return m, err
}

func (m *Message) readControl(data []byte) {
	parts, _ := unix.ParseSocketControlMessage(data)
	for i := range parts {
		if fds, err := unix.ParseUnixRights(&parts[i]); err == nil {
			m.FDs = append(m.FDs, fds...)
		} else if sender, err := unix.ParseUnixCredentials(&parts[i]); err == nil {
			m.Sender = int(sender.Pid)
		}
	}
}

// Close also wakes a Receive that is waiting. Init ends when it sees this.
func (c *Conn) Close() {
	c.shutDown(unix.SHUT_RDWR)
	c.file.Close()
}

func (c *Conn) shutDown(how int) {
	if raw, err := c.file.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _ = unix.Shutdown(int(fd), how) })
	}
}

// use makes a call once the socket is ready for it, and keeps the descriptor's number from being reused meanwhile.
func (c *Conn) use(whenReady func(syscall.RawConn, func(uintptr) bool) error, call func(fd int) error) error {
	raw, err := c.file.SyscallConn()
	if err != nil {
		return err
	}
	closed := whenReady(raw, func(fd uintptr) bool {
		for err = unix.EINTR; errors.Is(err, unix.EINTR); {
			err = call(int(fd))
		}
		return !errors.Is(err, unix.EAGAIN)
	})
	return errors.Join(closed, err)
}
