// Package outside is a confined agent's one way out: a socket on which it names a hardened
// server or hook, which is then started outside its sandbox and joined to it by its standard streams.
package outside

import (
	"encoding/binary"
	"io"
	"math"
	"sync"
)

// The kinds of frame. A frame is its kind, a length of two bytes, and that much data.
const (
	// From inside:
	nameFrame   = 'n' // the entry to start
	inputFrame  = 'i' // for its stdin; an empty one closes that
	signalFrame = 's' // it is to end

	// From outside:
	listFrame    = 'l' // a part of the list of entries; an empty one ends that
	outputFrame  = 'o'
	errorFrame   = 'e'
	exitFrame    = 'x' // its status
	refusalFrame = 'r' // why it was not started
)

// link is one end of a connection. Several goroutines may send; one receives.
type link struct {
	conn    io.ReadWriter
	sending sync.Mutex
}

func (l *link) send(kind byte, data []byte) error {
	l.sending.Lock()
	defer l.sending.Unlock()
	for {
		n := min(len(data), math.MaxUint16)
		_, err := l.conn.Write(append(binary.BigEndian.AppendUint16([]byte{kind}, uint16(n)), data[:n]...))
		if data = data[n:]; err != nil || len(data) == 0 {
			return err
		}
	}
}

func (l *link) receive() (kind byte, data []byte, err error) {
	var head [3]byte
	if _, err := io.ReadFull(l.conn, head[:]); err != nil {
		return 0, nil, err
	}
	data = make([]byte, binary.BigEndian.Uint16(head[1:]))
	_, err = io.ReadFull(l.conn, data)
	return head[0], data, err
}

// stream writes frames of one kind.
type stream struct {
	*link
	kind byte
}

func (s stream) Write(data []byte) (int, error) {
	if len(data) == 0 {
		return 0, nil
	}
	return len(data), s.send(s.kind, data)
}
