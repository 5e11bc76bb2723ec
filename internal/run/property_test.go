package run

import (
	"bytes"
	"encoding/pem"
	"flag"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestABundleKeepsEachCertificateAndNoKey(t *testing.T) {
	_ = flag.Set("rapid.seed", "1")
	rapid.Check(t, func(t *rapid.T) {
		var file, want []byte
		for i, kind := range rapid.SliceOf(rapid.SampledFrom([]string{"CERTIFICATE", "PRIVATE KEY", "cut"})).Draw(t,
			"blocks") {
			block := pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: []byte{byte(i)}})
			switch kind {
			case "CERTIFICATE":
				want = append(want, block...)
			case "cut":
				block = []byte("-----BEGIN CERTIFICATE-----\nAA")
			}
			file = append(file, block...)
		}
		if got := onlyCertificates(file); !bytes.Equal(got, want) {
			t.Fatalf("%s gives %s", file, got)
		}
	})
}

func FuzzBundle(f *testing.F) {
	f.Add([]byte("-----BEGIN CERTIFICATE-----\nAA\n-----BEGIN PRIVATE KEY-----\nBB\n-----END CERTIFICATE-----\n"))
	f.Fuzz(func(t *testing.T, file []byte) {
		if got := onlyCertificates(file); bytes.Contains(got, []byte("-----BEGIN PRIVATE KEY-----\n")) {
			t.Errorf("%q gives %q", file, got)
		}
	})
}

func TestAHeadersVariablesAreFilledInOnce(t *testing.T) {
	const value = "${OTHER}$OTHER"
	t.Setenv("HEADER_TOKEN", value)
	_ = flag.Set("rapid.seed", "1")
	rapid.Check(t, func(t *rapid.T) {
		between := rapid.SliceOfN(rapid.StringMatching(`[a-z =:}]{0,6}`), 1, 4).Draw(t, "between")
		got, err := ExpandHeader("X: " + strings.Join(between, "${HEADER_TOKEN}"))
		if want := "X: " + strings.Join(between, value); err != nil || got != want {
			t.Fatalf("got %q, want %q: %v", got, want, err)
		}
	})
}

func FuzzHeader(f *testing.F) {
	f.Add("Authorization: Bearer ${A} $B ${")
	f.Fuzz(func(t *testing.T, header string) {
		if got, err := ExpandHeader(header); !strings.Contains(header, "$") && (err != nil || got != header) {
			t.Errorf("%q becomes %q: %v", header, got, err)
		}
	})
}
