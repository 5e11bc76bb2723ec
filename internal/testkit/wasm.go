package testkit

import (
	"encoding/binary"
	"slices"
)

// Wasm assembles a tiny WASI command with one page of memory that starts with
// data, and one table. Its _start runs the instructions. Function 0 is the
// named import, which takes so many integers and returns one.
func Wasm(imported string, parameters int, data string, instructions ...byte) []byte {
	sized := func(parts ...[]byte) []byte {
		body := slices.Concat(parts...)
		return append(binary.AppendUvarint(nil, uint64(len(body))), body...)
	}
	section := func(id byte, parts ...[]byte) []byte { return append([]byte{id}, sized(parts...)...) }
	const i32, end = 0x7f, 0x0b
	return slices.Concat([]byte("\x00asm\x01\x00\x00\x00"),
		section(1, []byte{2, 0x60, 0, 0, 0x60}, sized(slices.Repeat([]byte{i32}, parameters)), []byte{1, i32}),
		section(2, []byte{1}, sized([]byte("wasi_snapshot_preview1")), sized([]byte(imported)), []byte{0, 1}),
		section(3, []byte{1, 0}),
		section(4, []byte{1, 0x70, 0, 0}),
		section(5, []byte{1, 0, 1}),
		section(7, []byte{2}, sized([]byte("_start")), []byte{0, 1}, sized([]byte("memory")), []byte{2, 0}),
		section(10, []byte{1}, sized([]byte{0}, instructions, []byte{end})),
		section(11, []byte{1, 0, 0x41, 0, end}, sized([]byte(data))),
	)
}
