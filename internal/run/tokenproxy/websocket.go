package tokenproxy

import (
	"encoding/binary"
	"io"
	"net/http"

	"belljar/internal/secret/binding"
)

// cleanWebSocket cleans what a host sends after the handshake. Its frames are neither masked nor compressed.
func (x *exchange) cleanWebSocket(reply *http.Response) error {
	conn, ok := reply.Body.(io.ReadWriteCloser)
	if !ok || reply.Header["Sec-Websocket-Extensions"] != nil {
		return errEncoding
	}
	x.real.header(reply.Header)
	reply.Status = x.real.text(reply.Status)
	reply.Body = &webSocket{
		WriteCloser: conn, Reader: &cleaner{from: conn, values: x.real}, x: x, watch: watcher{proxy: x.Proxy},
	}
	return nil
}

// webSocket reports a placeholder in the server's messages, which pass as they are.
type webSocket struct {
	io.Reader
	io.WriteCloser
	x      *exchange
	watch  watcher
	frames frames
}

func (w *webSocket) Write(data []byte) (int, error) {
	if s, found := w.watch.next(w.frames.payload(data)); found {
		w.x.report(w.x.misplaced(w.x.to, s, binding.Place{}))
	}
	return w.WriteCloser.Write(data)
}

// frames follows a client's frames, by RFC 6455.
type frames struct {
	head       []byte
	mask       [4]byte
	size, done uint64 // of the present frame's payload
	plain      []byte
}

// payload returns the unmasked contents of the stream's next piece. They last until the next call.
func (f *frames) payload(piece []byte) []byte {
	f.plain = f.plain[:0]
	for _, b := range piece {
		if f.done < f.size {
			f.plain = append(f.plain, b^f.mask[f.done%4])
			f.done++
		} else if f.head = append(f.head, b); len(f.head) >= 2 {
			f.readHead()
		}
	}
	return f.plain
}

// readHead starts a frame, if its head is complete.
func (f *frames) readHead() {
	size, extended, masked := uint64(f.head[1]&0x7f), 0, int(f.head[1]>>7)*4
	switch size {
	case 126:
		extended = 2
	case 127:
		extended = 8
	}
	if len(f.head) < 2+extended+masked {
		return
	}
	if extended > 0 {
		var wide [8]byte
		copy(wide[8-extended:], f.head[2:])
		size = binary.BigEndian.Uint64(wide[:])
	}
	f.mask = [4]byte{}
	copy(f.mask[:], f.head[2+extended:])
	f.head, f.size, f.done = f.head[:0], size, 0
}
