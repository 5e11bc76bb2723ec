package broker

import (
	"strconv"

	"golang.org/x/sys/unix"
)

// inspectInView is inspect where the kernel would look in the wrong place.
func (c *call) inspectInView(a arg, do func(p *place) error) error {
	var asked string
	var err error
	if a.address != 0 || a.flags&unix.AT_EMPTY_PATH == 0 {
		if asked, err = c.text(a.address); err != nil {
			return err
		}
	}
	if asked == "" && a.flags&unix.AT_EMPTY_PATH != 0 {
		// This is fstat, which tells of any file that the caller holds, such as its standard input.
		p := &place{}
		if p.file, err = c.start(a.dir, ""); err != nil {
			return err
		} else if err := unix.Fstat(p.file, &p.stat); err != nil {
			return err
		}
		return do(p)
	}
	p, err := c.find(a, asked, existing)
	if err != nil {
		return err
	} else if p.single == nil && c.seemsAbsent(a, asked, p) {
		return unix.ENOENT
	}
	return do(p)
}

// openat2 serves only what openat could ask. Programs that want more fall back to that.
func (c *call) openat2() error {
	var how unix.OpenHow
	if err := c.read(bytesOf(&how), c.args[2]); err != nil {
		return err
	} else if how.Resolve != 0 || c.args[3] != unix.SizeofOpenHow {
		return unix.ENOSYS
	}
	return c.open(c.at(0, 0), int(int32(how.Flags)), uint32(how.Mode))
}

func (c *call) readlinkInView(a arg, buffer uint64, size int) error {
	p, err := c.resolve(a, existing)
	if err != nil {
		return err
	} else if size <= 0 || !p.is(unix.S_IFLNK) {
		return unix.EINVAL
	}
	text, err := c.linkText(p)
	if err != nil {
		return err
	}
	text = text[:min(len(text), size)]
	return c.returns(len(text), c.write([]byte(text), buffer))
}

func (c *call) statfs() error {
	return c.inspectInView(c.path(0, 0), func(p *place) error {
		var system unix.Statfs_t
		if err := unix.Fstatfs(p.file, &system); err != nil {
			return err
		}
		if p.mount != nil && !p.mount.Writable {
			system.Flags |= unix.ST_RDONLY
		}
		return put(c, &system, c.args[1])
	})
}

// attributesInView gets one attribute, or else the list of their names.
func (c *call) attributesInView(a arg, one bool) error {
	p, err := c.resolve(a, existing)
	if err != nil {
		return err
	}
	get, result := unix.Listxattr, c.args[1:]
	if one {
		name, err := c.text(c.args[1])
		if err != nil {
			return err
		}
		get, result = func(file string, into []byte) (int, error) { return unix.Getxattr(file, name, into) }, c.args[2:]
	}
	data := make([]byte, min(result[1], maxAttribute))
	n, err := get(throughProc(p.file), data)
	if err != nil {
		return err
	}
	return c.returns(n, c.write(data[:min(n, len(data))], result[0]))
}

// The units in which calls give a file's times, in nanoseconds.
const (
	nanoseconds  = 1
	microseconds = 1e3
	seconds      = 1e9
)

func (c *call) setTimesInView(a arg, address uint64, unit int64) error {
	var times []unix.Timespec // nil for now, which needs only leave to write
	var given [4]int64
	switch {
	case address == 0:
	case unit == seconds:
		if err := c.read(bytesOf(&given)[:16], address); err != nil {
			return err
		}
		times = []unix.Timespec{{Sec: given[0]}, {Sec: given[1]}}
	default:
		if err := c.read(bytesOf(&given), address); err != nil {
			return err
		}
		times = []unix.Timespec{{Sec: given[0], Nsec: given[1] * unit}, {Sec: given[2], Nsec: given[3] * unit}}
	}
	return c.change(a, c.mayTouch, func(file string) error { return unix.UtimesNanoAt(unix.AT_FDCWD, file, times, 0) })
}

// chownInView finds the user and the group in the arguments i and i+1.
func (c *call) chownInView(a arg, i int) error {
	return c.change(a, c.mayTouch, func(file string) error { return unix.Chown(file, c.int(i), c.int(i+1)) })
}

// mayTouch is for a file's times and group, which behind the other walls only the mounts protect.
func (c *call) mayTouch(p *place) error {
	if p.single != nil {
		return c.mayChange(p, p)
	}
	return c.checkWritable(p)
}

func (c *call) getcwd() error {
	p, err := c.find(arg{dir: unix.AT_FDCWD, flags: byDescriptor}, "", existing)
	switch {
	case err != nil || p.stat.Nlink == 0:
		return unix.ENOENT
	case uint64(len(p.path)) >= c.args[1]:
		return unix.ERANGE
	}
	return c.returns(len(p.path)+1, c.write([]byte(p.path+"\x00"), c.args[0]))
}

func (c *call) uname() error {
	var names unix.Utsname
	if err := unix.Uname(&names); err != nil {
		return err
	}
	clear(names.Nodename[:])
	copy(names.Nodename[:len(names.Nodename)-1], c.View.Hostname)
	return put(c, &names, c.args[0])
}

// descriptorPath spells one of a process's descriptors as a path below /proc.
func descriptorPath(process, fd int) string { return strconv.Itoa(process) + "/fd/" + strconv.Itoa(fd) }
