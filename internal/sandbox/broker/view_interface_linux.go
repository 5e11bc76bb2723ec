package broker

import (
	"encoding/binary"

	"golang.org/x/sys/unix"
)

// interfaceRequest is the kernel's struct ifreq.
type interfaceRequest struct {
	name  [unix.IFNAMSIZ]byte
	value [24]byte
}

// describeInterface answers the ioctls that older programs, and Java, use instead of netlink. There is only a loopback.
func (c *call) describeInterface() error {
	const index, mtu = 1, 1 << 16
	if _, err := c.known(); err != nil {
		return unix.ENOTTY
	}
	lo, order := interfaceRequest{name: [unix.IFNAMSIZ]byte{'l', 'o'}}, binary.NativeEndian
	setAddress := func(addr [4]byte) {
		copy(lo.value[:], bytesOf(&unix.RawSockaddrInet4{Family: unix.AF_INET, Addr: addr}))
	}
	request := uint32(c.args[1])
	switch request {
	case unix.SIOCGIFCONF, unix.SIOCGIFADDR:
		setAddress(loopback.As4())
	case unix.SIOCGIFNETMASK:
		setAddress([4]byte{255})
	case unix.SIOCGIFBRDADDR:
		setAddress([4]byte{})
	case unix.SIOCGIFHWADDR:
		order.PutUint16(lo.value[:], unix.ARPHRD_LOOPBACK)
	case unix.SIOCGIFFLAGS:
		order.PutUint16(lo.value[:], unix.IFF_UP|unix.IFF_LOOPBACK|unix.IFF_RUNNING)
	case unix.SIOCGIFMTU:
		order.PutUint32(lo.value[:], mtu)
	case unix.SIOCGIFNAME:
		order.PutUint32(lo.value[:], index)
	}
	if request == unix.SIOCGIFCONF {
		return c.listInterface(bytesOf(&lo))
	}
	var asked interfaceRequest
	if err := c.read(bytesOf(&asked), c.args[2]); err != nil {
		return err
	}
	found := unix.ByteSliceToString(asked.name[:]) == "lo"
	if request == unix.SIOCGIFNAME {
		found = order.Uint32(asked.value[:]) == index
	}
	if !found {
		return unix.ENODEV
	}
	return put(c, &lo, c.args[2])
}

// listInterface fills in a struct ifconf. One without a buffer asks only for the size.
func (c *call) listInterface(entry []byte) error {
	var list struct {
		size, _ int32
		buffer  uint64
	}
	if err := c.read(bytesOf(&list), c.args[2]); err != nil {
		return err
	}
	if list.buffer != 0 {
		if int(list.size) < len(entry) {
			entry = nil
		} else if err := c.write(entry, list.buffer); err != nil {
			return err
		}
	}
	list.size = int32(len(entry))
	return put(c, &list, c.args[2])
}
