package watch

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"belljar/internal/evidence"
)

// decoy is one watched inode.
type decoy struct {
	name   string
	held   int // an O_PATH descriptor, which finds the inode after a rename
	inode  inode
	armed  bool
	watch  int
	opener *process // who was last seen to open it for reading
	// writeOnlyOpen is set while an open for writing alone is under way, which is not reported.
	// inotify cannot tell it from other opens, and a read through mmap raises only the open.
	writeOnlyOpen bool
	readPending   bool // an open for reading is under way, and is reported even beside a write-only one
}

// decoys holds a one-shot watch on each decoy. Each can thus queue one event,
// and no flood can overflow the queue and hide another. Its methods need Watcher.mu.
type decoys struct {
	w       *Watcher
	queue   *os.File
	fd      int
	all     []*decoy
	byInode map[inode]*decoy
	byWatch map[int]*decoy

	// checkEveryOpen turns off the watcher's fast path after a write-only open of a decoy,
	// so that an unchecked read cannot be mistaken for that open.
	checkEveryOpen bool
	recent         [64]uncheckedOpen
	next           int
}

// uncheckedOpen is an open that took the fast path, so its path was not resolved.
type uncheckedOpen struct {
	thread int
	path   string
}

func watchDecoys(w *Watcher) (*decoys, error) {
	ds := &decoys{w: w, byInode: map[inode]*decoy{}, byWatch: map[int]*decoy{}}
	if len(w.Decoys) == 0 {
		return ds, nil
	}
	var err error
	if ds.fd, err = unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK); err != nil {
		return nil, fmt.Errorf("inotify: %w; raise fs.inotify.max_user_instances", err)
	}
	ds.queue = os.NewFile(uintptr(ds.fd), "inotify")
	for name, path := range w.Decoys {
		if err := ds.add(name, path); err != nil {
			ds.close()
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	raw, err := ds.queue.SyscallConn()
	if err != nil {
		return nil, err
	}
	go ds.follow(raw)
	return ds, nil
}

func (ds *decoys) add(name, path string) error {
	held, err := unix.Openat(ds.w.root.fd, ds.w.root.name(path), unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	var stat unix.Stat_t
	_ = unix.Fstat(held, &stat)
	d := &decoy{name: name, held: held, inode: inode{stat.Dev, stat.Ino}}
	ds.all, ds.byInode[d.inode] = append(ds.all, d), d
	if !ds.arm(d) {
		return errors.New("inotify gives no more watches; raise fs.inotify.max_user_watches")
	}
	return nil
}

// follow emits reads as they happen, until the queue is closed.
func (ds *decoys) follow(raw syscall.RawConn) {
	_ = raw.Read(func(uintptr) bool {
		ds.w.mu.Lock()
		defer ds.w.mu.Unlock()
		ds.drain()
		return false
	})
}

func (ds *decoys) arm(d *decoy) bool {
	if d.armed || ds.queue == nil {
		return d.armed
	}
	watch, err := unix.InotifyAddWatch(ds.fd, "/proc/self/fd/"+strconv.Itoa(d.held),
		unix.IN_OPEN|unix.IN_ACCESS|unix.IN_ONESHOT)
	if err == nil {
		d.armed, d.watch, ds.byWatch[watch] = true, watch, d
	}
	return d.armed
}

func (ds *decoys) armAll() {
	for _, d := range ds.all {
		d.readPending = false // that open failed
		ds.arm(d)
	}
}

func (ds *decoys) drain() {
	var buffer [64 * unix.SizeofInotifyEvent]byte // events on a file carry no name
	for ds.queue != nil {
		n, err := unix.Read(ds.fd, buffer[:])
		if err != nil && !errors.Is(err, unix.EINTR) {
			return
		}
		for event := buffer[:max(n, 0)]; len(event) > 0; event = event[unix.SizeofInotifyEvent:] {
			watch, mask := int(binary.NativeEndian.Uint32(event)), binary.NativeEndian.Uint32(event[4:])
			switch d := ds.byWatch[watch]; {
			case d == nil:
			case mask&(unix.IN_OPEN|unix.IN_ACCESS) != 0:
				delete(ds.byWatch, watch)
				ds.fired(d, mask)
			case mask&unix.IN_IGNORED != 0:
				// The kernel removes a one-shot watch only after it has told of the event. One set again in between goes too.
				delete(ds.byWatch, watch)
				d.armed = false
				ds.arm(d)
			}
		}
	}
}

func (ds *decoys) fired(d *decoy, mask uint32) {
	writeOnlyOpen := d.writeOnlyOpen && mask&unix.IN_ACCESS == 0
	d.armed, d.writeOnlyOpen, d.readPending = false, false, false
	if writeOnlyOpen && ds.arm(d) {
		return
	}
	ds.w.emit(ds.reader(d), evidence.Event{Kind: evidence.EventDecoy, Path: d.name})
}

// opening is told of each open that the watcher has looked at, before it goes on.
func (ds *decoys) opening(file inode, by func() *process, reads bool) {
	d := ds.byInode[file]
	if d == nil {
		return
	}
	ds.drain()
	ds.arm(d)
	d.readPending = d.readPending || reads
	if d.writeOnlyOpen = !d.readPending; reads {
		d.opener = by()
	} else {
		ds.checkEveryOpen = true
	}
}

func (ds *decoys) noteUnchecked(thread int, path string) {
	ds.recent[ds.next%len(ds.recent)] = uncheckedOpen{thread, path}
	ds.next++
}

// reader finds who read a decoy. If no open of it was seen, an unchecked open may have reached it by a link.
func (ds *decoys) reader(d *decoy) *process {
	for i := ds.next - 1; d.opener == nil && i >= max(ds.next-len(ds.recent), 0); i-- {
		open := ds.recent[i%len(ds.recent)]
		if f, _ := resolve(ds.w.root, open.path, true, nil); f.inode == d.inode {
			return ds.w.processes.of(open.thread)
		}
	}
	return d.opener
}

func (ds *decoys) close() {
	if ds.queue == nil {
		return
	}
	queue, all := ds.queue, ds.all
	ds.queue = nil
	// Closing waits for follow, which may be waiting for the lock, and then for a kernel grace period.
	go func() {
		queue.Close()
		for _, d := range all {
			unix.Close(d.held)
		}
	}()
}
