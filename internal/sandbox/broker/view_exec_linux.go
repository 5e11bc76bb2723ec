package broker

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"path"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"belljar/internal/sandbox/filerule"
	"belljar/internal/sandbox/inject"
)

// The kernel's bounds on scripts.
const (
	maxInterpreters = 4
	maxFirstLine    = 255
)

// exec runs a program of the view. Landlock keeps the caller to those, whatever path the kernel then reads.
func (c *call) exec(a arg, argv, env uint64) error {
	if c.isRedirected() {
		delete(c.redirected, c.thread)
		return errContinue
	}
	if !c.started {
		if err := c.View.Starting(int(c.thread)); err != nil {
			return err
		}
		c.started = true
	}
	p, err := c.resolve(a, existing)
	if err != nil {
		return err
	} else if p.path == "" || p.stat.Nlink == 0 {
		return errContinue
	}
	name := p.asked
	if a.dir != unix.AT_FDCWD && !path.IsAbs(name) {
		name = p.path
	}
	p, words, err := c.throughInterpreters(p, name)
	if err != nil {
		return err
	}
	var same unix.Stat_t
	if len(words) == 0 && path.IsAbs(p.asked) && unix.Stat(p.asked, &same) == nil && idOf(&same) == idOf(&p.stat) {
		return errContinue // as for the system's programs, the path means the same outside
	}
	var rest []uint64
	if len(words) > 0 {
		if rest, err = c.pointers(argv); err != nil {
			return err
		}
		rest = rest[min(1, len(rest)):]
	}
	return c.takeOver(len(pack(0, p.outside, words, rest)), func(t *inject.Thread, memory uint64) {
		if err := c.writeTraced(pack(memory, p.outside, words, rest), memory); err != nil {
			t.Return(0, err)
			return
		}
		if len(words) > 0 {
			argv = memory
		}
		program := memory + uint64(8*(len(words)+len(rest)+1))
		if len(c.redirected) > maxParked { // by threads that were killed first
			clear(c.redirected)
		}
		c.redirected[c.thread] = program
		t.Replace(inject.Call{Number: unix.SYS_EXECVE, Args: [6]uint64{program, argv, env, c.args[3], c.args[4], c.args[5]}})
	})
}

// isRedirected reports whether this is the call that exec has put in the place of the caller's own.
func (c *call) isRedirected() bool {
	program, sent := c.redirected[c.thread]
	return sent && c.number == unix.SYS_EXECVE && c.args[0] == program
}

// throughInterpreters does for a script what the kernel would, which cannot find its interpreter. It returns the
// program to run, and the words that take the place of the first argument: none, unless p is a script.
func (c *call) throughInterpreters(p *place, name string) (program *place, words []string, err error) {
	for range maxInterpreters + 1 {
		if p.is(unix.S_IFLNK) {
			return nil, nil, unix.ELOOP
		} else if !p.is(unix.S_IFREG) {
			return nil, nil, unix.EACCES
		} else if c.verdict(p, p).Hidden {
			return nil, nil, c.refuse(p.path, filerule.Hidden)
		} else if err := unix.Access(throughProc(p.file), unix.X_OK); err != nil {
			return nil, nil, err
		}
		start, _ := c.contents(p, maxFirstLine)
		line := interpreterLine(start)
		if len(line) == 0 {
			return p, words, nil
		} else if len(words) == 0 {
			words = []string{name}
		}
		words = slices.Concat(line, words)
		if p, err = c.find(arg{dir: unix.AT_FDCWD}, line[0], existing); err != nil {
			return nil, nil, err
		}
	}
	return nil, nil, unix.ELOOP
}

// interpreterLine returns the interpreter that a file's start names, and its one argument if it has any.
func interpreterLine(start []byte) []string {
	const blanks = " \t"
	line, isScript := bytes.CutPrefix(start, []byte("#!"))
	if end := bytes.IndexAny(line, "\n\x00"); end >= 0 {
		line = line[:end]
	}
	text := strings.Trim(string(line), blanks)
	if !isScript || text == "" {
		return nil
	} else if end := strings.IndexAny(text, blanks); end >= 0 {
		return []string{text[:end], strings.TrimLeft(text[end:], blanks)}
	}
	return []string{text}
}

// pointers copies a list that ends with a null pointer.
func (c *call) pointers(address uint64) (list []uint64, err error) {
	for address != 0 && len(list) < scratchSize/8 {
		n, err := transfer(unix.ProcessVMReadv, int(c.thread), c.buffer[:], address)
		if n < 8 {
			return nil, cmp.Or(err, error(unix.EFAULT))
		}
		for word := range slices.Chunk(c.buffer[:n&^7], 8) {
			if binary.NativeEndian.Uint64(word) == 0 {
				return list, nil
			}
			list, address = append(list, binary.NativeEndian.Uint64(word)), address+8
		}
	}
	return list, nil
}

// pack lays out, for an address in the caller: a list of arguments, then the program's path, then the words.
func pack(address uint64, program string, words []string, rest []uint64) (data []byte) {
	texts := []byte(program + "\x00")
	for _, word := range words {
		data = binary.NativeEndian.AppendUint64(data, address+uint64(8*(len(words)+len(rest)+1)+len(texts)))
		texts = append(append(texts, word...), 0)
	}
	for _, pointer := range append(slices.Clip(rest), 0) {
		data = binary.NativeEndian.AppendUint64(data, pointer)
	}
	return append(data, texts...)
}
