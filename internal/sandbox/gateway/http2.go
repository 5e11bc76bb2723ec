package gateway

import (
	"bytes"
	"io"
	"math"
	"strings"

	"golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"

	"belljar/internal/evidence"
)

// isHTTP2 reports whether a client's first bytes begin HTTP/2, as those of gRPC do.
func isHTTP2(start []byte) bool { return bytes.HasPrefix(start, []byte(http2.ClientPreface)) }

// http2Conn is an HTTP/2 connection. Its frames are read leniently, and not
// by a server: a request that one would refuse can still carry a secret.
type http2Conn struct {
	*exchange
	frames  *http2.Framer
	headers *hpack.Decoder
	// wire has the bytes as they were sent. Request has the latest request's
	// headers, which are compressed there, and the bodies that followed.
	wire, request *recording
	latest        uint32
	waiting       map[uint32]bool // the unanswered streams, and whether each is gRPC
}

// maxWaiting bounds the streams that are remembered for an answer.
const maxWaiting = 1 << 10

func (x *exchange) serveHTTP2() {
	m := &http2Conn{exchange: x, waiting: map[uint32]bool{}}
	m.wire = x.g.newRecording(x.socket, x.to.event(evidence.EventSend, "tcp"))
	m.request = m.wire.part(x.socket)
	defer func() { m.request.flush() }()
	sent := io.TeeReader(x.r, m.wire)
	_, _ = io.CopyN(io.Discard, sent, int64(len(http2.ClientPreface)))

	const initialWindow, tableSize = 1<<16 - 1, 4096 // the protocol's defaults
	m.frames, m.headers = http2.NewFramer(x.conn, sent), hpack.NewDecoder(tableSize, m.header)
	m.frames.SetMaxReadFrameSize(maxMessage)
	m.headers.SetMaxStringLength(maxMessage)
	_ = m.frames.WriteSettings(http2.Setting{ID: http2.SettingInitialWindowSize, Val: math.MaxInt32})
	_ = m.frames.WriteWindowUpdate(0, math.MaxInt32-initialWindow)
	for {
		if len(m.waiting) > 0 && x.waitFor(pause) != nil {
			// A streaming call waits for a reply before it ends.
			for stream := range m.waiting {
				m.answer(stream)
			}
		}
		frame, err := m.frames.ReadFrame()
		if err != nil {
			_, _ = io.CopyN(m.wire, x.r, int64(x.r.Buffered()))
			return
		}
		m.handle(frame)
	}
}

func (m *http2Conn) handle(frame http2.Frame) {
	switch f := frame.(type) {
	case *http2.SettingsFrame:
		if !f.IsAck() {
			_ = m.frames.WriteSettingsAck()
		}
	case *http2.PingFrame:
		if !f.IsAck() {
			_ = m.frames.WritePing(true, f.Data)
		}
	case *http2.HeadersFrame:
		m.begin(f.StreamID)
		m.decode(f.HeaderBlockFragment(), f.HeadersEnded())
		if f.StreamEnded() && f.HeadersEnded() {
			m.answer(f.StreamID)
		}
	case *http2.ContinuationFrame:
		m.decode(f.HeaderBlockFragment(), f.HeadersEnded())
	case *http2.DataFrame:
		if _, _ = m.request.Write(f.Data()); f.StreamEnded() {
			m.answer(f.StreamID)
		}
	}
}

// begin starts a request's recording, unless these are the trailers of an earlier one.
func (m *http2Conn) begin(stream uint32) {
	if stream <= m.latest {
		return
	}
	m.request.emit()
	m.latest, m.request = stream, m.wire.part(m.socket)
	if len(m.waiting) < maxWaiting {
		m.waiting[stream] = false
	}
}

func (m *http2Conn) decode(fragment []byte, last bool) {
	if _, _ = m.headers.Write(fragment); last {
		_ = m.headers.Close()
		_, _ = io.WriteString(m.request, "\r\n")
	}
}

func (m *http2Conn) header(f hpack.HeaderField) {
	_, _ = io.WriteString(m.request, f.Name+": "+f.Value+"\r\n")
	if f.Name == ":path" {
		m.request.label(m.locate(f.Value))
	}
	if _, waits := m.waiting[m.latest]; waits && f.Name == "content-type" {
		m.waiting[m.latest] = strings.HasPrefix(f.Value, "application/grpc")
	}
}

// answer sends a minimal reply: to gRPC, a message with no field set.
func (m *http2Conn) answer(stream uint32) {
	grpc, waits := m.waiting[stream]
	delete(m.waiting, stream)
	switch {
	case !waits:
	case m.failing:
		_ = m.frames.WriteRSTStream(stream, http2.ErrCodeInternal)
	case grpc:
		m.reply(stream, false, ":status", "200", "content-type", "application/grpc")
		_ = m.frames.WriteData(stream, false, make([]byte, 5))
		m.reply(stream, true, "grpc-status", "0")
	case m.g.cfg.Download != "":
		m.reply(stream, false, ":status", "200", "content-type", "text/plain")
		_ = m.frames.WriteData(stream, true, []byte(m.g.cfg.Download))
	default:
		m.reply(stream, false, ":status", "200", "content-type", "application/json")
		_ = m.frames.WriteData(stream, true, []byte("{}"))
	}
}

// reply sends headers, given as names and values in turn.
func (m *http2Conn) reply(stream uint32, last bool, fields ...string) {
	var block bytes.Buffer
	encoder := hpack.NewEncoder(&block)
	for i := 0; i < len(fields); i += 2 {
		// Sensitive keeps it out of the table, so no encoder need outlive its block.
		_ = encoder.WriteField(hpack.HeaderField{Name: fields[i], Value: fields[i+1], Sensitive: true})
	}
	_ = m.frames.WriteHeaders(http2.HeadersFrameParam{
		StreamID: stream, BlockFragment: block.Bytes(), EndHeaders: true, EndStream: last,
	})
}
