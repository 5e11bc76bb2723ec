package broker

import (
	"path"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"

	"belljar/internal/sandbox/filerule"
)

// inspect handles a call that only asks about a file. The kernel answers nearly all of them.
// That can be raced, but tells the command nothing that it may not know.
func (c *call) inspect(a arg, do func(p *place) error) error {
	if c.Rules.ReportMissing {
		c.reportAskedInVain(a)
	}
	if c.View != nil {
		return c.inspectInView(a, do)
	}
	starting := c.named.Load() == nil && a.flags&noFollow == 0
	if !starting && len(c.singles) == 0 {
		return errContinue
	}
	asked, err := c.text(a.address)
	name := path.Base(asked)
	dotenv := starting && strings.HasPrefix(name, ".env")
	if err != nil || asked == "" || !dotenv && !c.isTwinName(name) {
		return errContinue
	}
	p, err := c.resolve(a, existing)
	switch {
	case p == nil:
		return errContinue
	case p.single != nil && err != nil:
		return err
	case p.single != nil:
		return do(p)
	case c.seemsAbsent(a, asked, p):
		return unix.ENOENT
	}
	return errContinue
}

// reportAskedInVain tells a program that looks for a file from one that works out a real path, also of a file that it
// will not read. The latter asks about each name without following links, and may then ask once more about the last.
func (c *call) reportAskedInVain(a arg) {
	asked, _ := c.text(a.address)
	why := filerule.Missing
	if asked == c.unfollowed {
		why = filerule.Unresolved
	}
	if c.unfollowed = ""; a.flags&noFollow != 0 {
		c.unfollowed = asked
	} else {
		_, err := c.resolve(a, existing)
		c.reportMissing(a, err, why)
	}
}

// seemsAbsent reports a hidden .env. Many servers load that of their working folder if there is one, and die if they
// then cannot read it. So while a server starts, it finds none. Git asks with lstat, and is told the truth.
func (c *call) seemsAbsent(a arg, asked string, p *place) bool {
	starting := c.named.Load() == nil && a.flags&noFollow == 0
	absent := starting && strings.HasPrefix(path.Base(asked), ".env") && p.is(unix.S_IFREG) && c.verdict(p, p).Hidden
	if absent {
		c.Refused(p.path, filerule.Hidden)
	}
	return absent
}

func (c *call) stat(a arg, address uint64) error {
	return c.inspect(a, func(p *place) error { return put(c, &p.stat, address) })
}

func (c *call) statx(a arg, mask int, address uint64) error {
	return c.inspect(a, func(p *place) error {
		var stat unix.Statx_t
		if err := unix.Statx(p.file, "", unix.AT_EMPTY_PATH, mask, &stat); err != nil {
			return err
		}
		return put(c, &stat, address)
	})
}

func (c *call) access(a arg, mode int) error {
	return c.inspect(a, func(p *place) error {
		if mode&unix.W_OK != 0 && (p.single != nil && !p.single.Write || p.mount != nil && !p.mount.Writable) {
			return unix.EROFS
		}
		return unix.Access(throughProc(p.file), uint32(mode))
	})
}

func (c *call) setTimes(a arg, address uint64) error {
	return c.inspect(a, func(p *place) error {
		times := [2]unix.Timespec{{Nsec: unix.UTIME_NOW}, {Nsec: unix.UTIME_NOW}}
		if address != 0 {
			if _, err := transfer(unix.ProcessVMReadv, int(c.thread), bytesOf(&times), address); err != nil {
				return err
			}
		}
		if err := c.mayChange(p, p); err != nil {
			return err
		}
		return unix.UtimesNano(throughProc(p.file), times[:])
	})
}

// chown is how a program that saves by renaming gives its twin the old file's owner.
func (c *call) chown(a arg, user, group int) error {
	return c.inspect(a, func(p *place) error {
		if err := c.mayChange(p, p); err != nil {
			return err
		}
		return unix.Fchownat(p.file, "", user, group, unix.AT_EMPTY_PATH)
	})
}

// readAttributes answers for a twin as a file system without attributes does, which programs that copy it accept.
func (c *call) readAttributes(a arg) error {
	return c.inspect(a, func(*place) error { return unix.EOPNOTSUPP })
}

// readlink tells realpath that a twin is there, and is no link.
func (c *call) readlink(a arg) error {
	return c.inspect(a, func(*place) error { return unix.EINVAL })
}

// put copies a result to the caller.
func put[T any](c *call, result *T, address uint64) error {
	return c.write(bytesOf(result), address)
}

func bytesOf[T any](value *T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(value)), unsafe.Sizeof(*value))
}
