package tokenproxy

import (
	"bytes"
	"encoding/binary"
	"flag"
	"io"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestASecretIsReplacedWhereverAStreamIsCut(t *testing.T) {
	var values spellings
	values.add(token, placeholder)
	_ = flag.Set("rapid.seed", "1")
	rapid.Check(t, func(t *rapid.T) {
		between := rapid.SliceOfN(rapid.StringMatching(`[ a-z"]{0,40}(tok_live_Zq8 )?`), 2, 5).Draw(t, "between")
		from := &pieces{text: strings.Join(between, token), sizes: rapid.SliceOfN(rapid.Byte(), 1, 8).Draw(t, "sizes")}
		got, err := io.ReadAll(&cleaner{from: from, values: &values, finite: true})
		if want := strings.Join(between, placeholder); err != nil || string(got) != want {
			t.Fatalf("got %q, want %q: %v", got, want, err)
		}
	})
}

func TestMaskedFramesGiveTheirPayloads(t *testing.T) {
	_ = flag.Set("rapid.seed", "1")
	rapid.Check(t, func(t *rapid.T) {
		var stream, want []byte
		for _, size := range rapid.SliceOf(rapid.SampledFrom([]int{0, 1, 125, 126, 300})).Draw(t, "sizes") {
			if stream = append(stream, 0x82, 0x80|byte(min(size, 126))); size > 125 {
				stream = binary.BigEndian.AppendUint16(stream, uint16(size))
			}
			mask := rapid.SliceOfN(rapid.Byte(), 4, 4).Draw(t, "mask")
			stream = append(stream, mask...)
			for i := range size {
				stream, want = append(stream, byte(i)^mask[i%4]), append(want, byte(i))
			}
		}
		var f frames
		var got []byte
		for piece := range slices.Chunk(stream, rapid.IntRange(1, 200).Draw(t, "piece")) {
			got = append(got, f.payload(piece)...)
		}
		if !bytes.Equal(got, want) {
			t.Fatalf("got %x, want %x", got, want)
		}
	})
}
