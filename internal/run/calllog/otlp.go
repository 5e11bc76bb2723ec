package calllog

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"belljar/internal/base/lazy"
	"belljar/internal/base/version"
)

// The values of OTLP's enums, which its JSON gives as numbers.
const (
	kindClient  = 3
	statusError = 2
)

// spansPerLine keeps a line well within what collectors accept in one request.
const spansPerLine = 100

// traceparent is the W3C form in which an agent names its own span.
var traceparent = lazy.Regexp(`^00-([0-9a-f]{32})-([0-9a-f]{16})-[0-9a-f]{2}$`)

// IsTraceparent reports whether a text names a span. No id may be all zeros.
func IsTraceparent(text string) bool {
	parts := traceparent().FindStringSubmatch(text)
	return parts != nil && strings.Trim(parts[1], "0") != "" && strings.Trim(parts[2], "0") != ""
}

type object = map[string]any

// WriteOTLP writes calls as spans in OTLP's JSON, by OpenTelemetry's conventions for MCP. Each line is the body of
// one request to /v1/traces. A call always gets the same ids, so a collector can tell when it is sent twice.
func WriteOTLP(w io.Writer, calls []*Call) error {
	for batch := range slices.Chunk(calls, spansPerLine) {
		var spans []object
		for _, c := range batch {
			spans = append(spans, c.span())
		}
		var resource attributes
		resource.text("service.name", "belljar")
		resource.text("service.version", version.String())
		err := writeLine(w, object{"resourceSpans": []object{{
			"resource":   object{"attributes": resource},
			"scopeSpans": []object{{"scope": object{"name": "belljar"}, "spans": spans}},
		}}})
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *Call) span() object {
	ids := fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, c.Session, " ", c.Number)))
	end := c.Time.Add(time.Duration(c.Millis * float64(time.Millisecond)))
	span := object{
		"traceId": ids[:32], "spanId": ids[32:48], "name": strings.TrimSpace("tools/call " + c.Tool), "kind": kindClient,
		"startTimeUnixNano": unixNano(c.Time), "endTimeUnixNano": unixNano(end), "attributes": c.attributes(),
	}
	if IsTraceparent(c.Parent) {
		parts := strings.Split(c.Parent, "-")
		span["traceId"], span["parentSpanId"] = parts[1], parts[2]
	}
	if c.errorType() != "" {
		span["status"] = object{"code": statusError}
	}
	return span
}

// unixNano is a string, as all of OTLP's 64-bit numbers are.
func unixNano(t time.Time) string { return strconv.FormatInt(max(t.UnixNano(), 0), 10) }

func (c *Call) errorType() string {
	switch c.Outcome {
	case OK, Continued:
		return ""
	case Failed:
		return cmp.Or(c.statusCode(), "tool_error")
	}
	return string(c.Outcome)
}

func (c *Call) statusCode() string {
	if c.Code == 0 {
		return ""
	}
	return strconv.FormatInt(c.Code, 10)
}

func (c *Call) attributes() (a attributes) {
	a.text("mcp.method.name", "tools/call")
	a.text("gen_ai.operation.name", "execute_tool")
	a.text("gen_ai.tool.name", c.Tool)
	a.text("gen_ai.tool.call.arguments", string(c.Arguments))
	a.text("jsonrpc.request.id", c.ID)
	transport := "pipe"
	if c.Remote {
		transport = "tcp"
	}
	a.text("network.transport", transport)
	a.text("error.type", c.errorType())
	a.text("rpc.response.status_code", c.statusCode())

	a.text("belljar.server", c.Server)
	a.text("belljar.project", c.Project)
	a.text("belljar.session", c.Session)
	a.text("belljar.outcome", string(c.Outcome))
	a.number("belljar.request_bytes", c.RequestBytes)
	a.number("belljar.reply_bytes", c.ReplyBytes)
	a.list("belljar.read", c.Read)
	a.list("belljar.written", c.Written)
	a.list("belljar.hosts", c.Hosts)
	a.list("belljar.unreached", c.Unreached)
	a.list("belljar.denied", c.Denied)
	a.number("belljar.more", c.More)
	a.flag("belljar.overlaps", c.Overlaps)
	a.flag("belljar.files_unseen", c.FilesUnseen)
	a.list("belljar.secrets_removed", c.Removed)
	a.flag("belljar.hidden_characters", c.Hidden)
	a.text("belljar.order", c.Order)
	a.number("belljar.lost_before", c.Lost)
	return a
}

// attributes leaves out what is empty.
type attributes []object

func (a *attributes) add(key string, wanted bool, kind string, value any) {
	if wanted {
		*a = append(*a, object{"key": key, "value": object{kind: value}})
	}
}

func (a *attributes) text(key, text string)     { a.add(key, text != "", "stringValue", text) }
func (a *attributes) number(key string, n int)  { a.add(key, n != 0, "intValue", strconv.Itoa(n)) }
func (a *attributes) flag(key string, set bool) { a.add(key, set, "boolValue", set) }

func (a *attributes) list(key string, texts []string) {
	var values []object
	for _, text := range texts {
		values = append(values, object{"stringValue": text})
	}
	a.add(key, len(values) > 0, "arrayValue", object{"values": values})
}
