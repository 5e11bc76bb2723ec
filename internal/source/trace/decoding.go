package trace

import (
	"encoding/base64"
	"encoding/hex"
	"strconv"
	"strings"
)

// minPayload is the length below which an encoded constant is not taken for hidden code.
const minPayload = 8

// decode taints a constant that the program decodes, and decodes it too where that is simple.
func (t *tracer) decode(c *call) *value {
	encoding := c.name
	switch c.name {
	case "from", "Buffer", "decode":
		encoding, _ = c.arg(1).known()
		if strings.HasPrefix(c.ref, "base64") {
			encoding = "base64"
		}
	case "DecodeString":
		encoding, _, _ = strings.Cut(strings.TrimPrefix(c.ref, "encoding/"), ".")
	case "fromCharCode", "fromCodePoint", "chr":
		return t.fromCharCodes(c)
	}
	var plain []byte
	encoded, ok := c.arg(0).known()
	if !ok || len(encoded) < minPayload {
		return nil
	}
	switch encoding {
	case "base64", "base64url", "atob", "b64decode", "urlsafe_b64decode", "decodebytes", "a2b_base64":
		plain, _ = base64.RawStdEncoding.DecodeString(strings.NewReplacer("=", "", "-", "+", "_",
			"/").Replace(encoded[:min(len(encoded), maxText)]))
	case "hex", "fromhex", "unhexlify":
		plain, _ = hex.DecodeString(encoded[:min(len(encoded), maxText)])
	case "rot13", "rot_13", "b32decode", "b85decode", "a85decode", "decompress":
		plain = []byte(hole)
	default:
		return nil
	}
	if !t.chargeMemory(len(plain)) {
		plain = []byte(hole)
	}
	return text(string(plain)).with(&flow{kind: fromDecoding})
}

func (t *tracer) fromCharCodes(c *call) *value {
	var runes []rune
	for _, arg := range c.args {
		n, err := strconv.ParseInt(arg.text, 0, 32)
		if err != nil {
			return nil
		}
		runes = append(runes, rune(n))
	}
	if len(runes) < minPayload {
		return &value{kind: kText, text: string(runes), derived: true}
	}
	return text(string(runes)).with(&flow{kind: fromDecoding})
}
