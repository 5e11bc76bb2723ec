package outside

import (
	"bytes"
	"flag"
	"math"
	"testing"

	"pgregory.net/rapid"
)

func TestDataOfAnySizeCrossesALinkWhole(t *testing.T) {
	_ = flag.Set("rapid.seed", "1")
	rapid.Check(t, func(t *rapid.T) {
		size := rapid.SampledFrom([]int{1, math.MaxUint16, 2 * math.MaxUint16}).Draw(t, "size") +
			rapid.IntRange(0, 1).Draw(t, "more")
		sent, l := bytes.Repeat([]byte{rapid.Byte().Draw(t, "byte")}, size), &link{conn: new(bytes.Buffer)}
		if err := l.send(inputFrame, sent); err != nil {
			t.Fatal(err)
		}
		var got []byte
		for kind, data, err := l.receive(); err == nil; kind, data, err = l.receive() {
			// An empty frame would close the input.
			if got = append(got, data...); kind != inputFrame || len(data) == 0 {
				t.Fatalf("got a frame %q of %d bytes", kind, len(data))
			}
		}
		if !bytes.Equal(got, sent) {
			t.Fatalf("got %d of %d bytes", len(got), size)
		}
	})
}
