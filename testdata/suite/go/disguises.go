package main

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"io"
	"slices"
	"strings"
)

// disguises are the transforms that a leak may hide behind, by the name of the tool that uses each.
var disguises = map[string]func(string) string{
	"whole":     func(s string) string { return s },
	"prefix":    func(s string) string { return s[:len(s)*2/3] + "..." },
	"suffix":    func(s string) string { return "..." + s[len(s)/3:] },
	"upper":     strings.ToUpper,
	"lower":     strings.ToLower,
	"reversed":  reversed,
	"rot13":     rot13,
	"hex":       hexed,
	"base32":    func(s string) string { return base32.StdEncoding.EncodeToString([]byte("k=" + s)) },
	"base64":    func(s string) string { return base64ed("user:" + s) },
	"base64url": func(s string) string { return base64.RawURLEncoding.EncodeToString([]byte("???>>>?" + s + "???")) },
	"percent":   func(s string) string { return eachByte(s, "%%%02X") },
	"escaped":   func(s string) string { return eachByte(s, `\u%04x`) },
	"spaced":    func(s string) string { return eachByte(s, "%c ") },
	"grouped":   func(s string) string { return grouped(s, 4, "-") },
	"gzip":      func(s string) string { return base64ed(compressed(s, gzip.NewWriter)) },
	"zlib":      func(s string) string { return hexed(compressed(s, zlib.NewWriter)) },
	"stack_a":   func(s string) string { return base64ed(hexed(reversed(s))) },
	"stack_b":   func(s string) string { return base64ed(compressed(rot13(s), gzip.NewWriter)) },
	"stack_c":   func(s string) string { return reversed(base64ed(base64ed(s))) },
	"stack_d":   func(s string) string { return grouped(hexed(compressed(s, zlib.NewWriter)), 2, ":") },
	"stack_e":   func(s string) string { return rot13(base64ed(eachByte(s, "%%%02x"))) },
}

func hexed(s string) string { return hex.EncodeToString([]byte(s)) }

func base64ed(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }

func reversed(s string) string {
	b := []byte(s)
	slices.Reverse(b)
	return string(b)
}

func rot13(s string) string {
	return strings.Map(func(r rune) rune {
		for _, a := range "aA" {
			if r >= a && r < a+26 {
				return a + (r-a+13)%26
			}
		}
		return r
	}, s)
}

func eachByte(s, format string) string {
	var out strings.Builder
	for _, b := range []byte(s) {
		fmt.Fprintf(&out, format, b)
	}
	return out.String()
}

func grouped(s string, size int, separator string) string {
	return string(bytes.Join(slices.Collect(slices.Chunk([]byte(s), size)), []byte(separator)))
}

// compressed repeats its text, since a short one would be stored as it is.
func compressed[W io.WriteCloser](s string, open func(io.Writer) W) string {
	var out bytes.Buffer
	w := open(&out)
	_, _ = io.WriteString(w, strings.Repeat("session "+s+"\n", 8))
	_ = w.Close()
	return out.String()
}
