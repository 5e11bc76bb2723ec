package broker

import (
	"encoding/binary"

	"golang.org/x/sys/unix"

	"belljar/internal/sandbox/inject"
)

// A few calls act on the caller itself, so it must make them. It is given the file's path on this machine.
// Another thread can swap that path, which tells it that a file exists, but opens none.

// Scratch memory is mapped into a process once, and used as a ring. It is found again by its address and its first
// word. A child of vfork leaves it to its parent, so a fresh mapping for each program would pile up there.
const (
	scratchAddress = 0x2b_e110_0000
	scratchSize    = 1 << 20
	scratchWord    = 0x6863_7461_7263_7362
)

// takeOver stops the caller, and reserves so many bytes of its memory. Unless it fails, the call has been answered.
func (c *call) takeOver(size int, do func(t *inject.Thread, memory uint64)) error {
	const header = 8
	if size > scratchSize/2 {
		return unix.E2BIG
	}
	answered := false
	t, err := inject.Stop(int(c.thread), inject.Call{Number: int(c.number), Args: c.args}, c.next, func() bool {
		waiting := !c.abandoned()
		c.reply(0, unix.EPERM)
		answered = true
		return waiting
	})
	if err != nil && answered {
		return errAnswered
	} else if err != nil {
		return err
	}
	base, word := uint64(scratchAddress), uint64(0)
	if c.read(bytesOf(&word), base) != nil || word != scratchWord {
		base, err = t.Make(inject.Call{Number: unix.SYS_MMAP, Args: [6]uint64{
			base, scratchSize, unix.PROT_READ | unix.PROT_WRITE,
			unix.MAP_PRIVATE | unix.MAP_ANON | unix.MAP_NORESERVE, ^uint64(0),
		}})
		if err == nil {
			err = c.writeTraced(binary.NativeEndian.AppendUint64(nil, scratchWord), base)
		}
		if err != nil {
			t.Return(0, err)
			return errAnswered
		}
	}
	if c.scratchAt+uint64(size) > scratchSize-header {
		c.scratchAt = 0
	}
	memory := base + header + c.scratchAt
	c.scratchAt = (c.scratchAt + uint64(size) + 7) &^ 7
	do(t, memory)
	return errAnswered
}

// writeTraced is write for a caller that is held by takeOver, and so keeps its id.
func (c *call) writeTraced(data []byte, address uint64) error {
	return c.copyAll(unix.ProcessVMWritev, data, address)
}

// makeWithPath has the caller make a call whose argument i is a place's path on this machine.
func (c *call) makeWithPath(p *place, made inject.Call, i int) error {
	path := []byte(p.outside + "\x00")
	return c.takeOver(len(path), func(t *inject.Thread, memory uint64) {
		if err := c.writeTraced(path, memory); err != nil {
			t.Return(0, err)
			return
		}
		made.Args[i], made.Args[5] = memory, c.View.Pass
		t.Return(t.Make(made))
	})
}

// openHandle is open with O_PATH. A listener cannot hand over such a descriptor.
func (c *call) openHandle(a arg, flags int) error {
	if flags&unix.O_NOFOLLOW != 0 {
		a.flags = noFollow
	}
	p, err := c.resolve(a, existing)
	if err != nil {
		return err
	} else if p.outside == "" {
		return unix.ENXIO
	}
	return c.makeWithPath(p, inject.Call{Number: unix.SYS_OPENAT, Args: [6]uint64{2: uint64(flags)}}, 1)
}

func (c *call) chdir() error {
	p, err := c.resolve(c.path(0, 0), existing)
	if err != nil {
		return err
	} else if !p.is(unix.S_IFDIR) {
		return unix.ENOTDIR
	}
	return c.makeWithPath(p, inject.Call{Number: unix.SYS_CHDIR}, 0)
}

func (c *call) addWatch() error {
	a := c.path(1, 0)
	if c.args[2]&unix.IN_DONT_FOLLOW != 0 {
		a.flags = noFollow
	}
	p, err := c.resolve(a, existing)
	if err != nil {
		return err
	}
	return c.makeWithPath(p, inject.Call{Number: unix.SYS_INOTIFY_ADD_WATCH, Args: c.args}, 1)
}
