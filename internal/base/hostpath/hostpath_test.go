package hostpath

import (
	"math/rand/v2"
	"strings"
	"testing"
)

var windows = Style{Windows: true}

func TestArguments(t *testing.T) {
	for word, want := range map[string]string{
		`C:\Users\Sam Lee\notes`:       "/mnt/c/Users/Sam Lee/notes",
		`d:/work`:                      "/mnt/d/work",
		`C:\`:                          "/mnt/c",
		`\\?\C:\long`:                  "/mnt/c/long",
		`/C:/Users`:                    "/mnt/c/Users",
		`--db=C:\a=b\x.db`:             "--db=/mnt/c/a=b/x.db",
		`DATA_DIR=.\data`:              "DATA_DIR=./data",
		`file:///c%3A/Users/Sam%20Lee`: "file:///mnt/c/Users/Sam%20Lee",
		`sqlite:///C:\data\x.db`:       "sqlite:////mnt/c/data/x.db",
	} {
		if got := windows.Argument(word); got != want {
			t.Errorf("%s: got %s, want %s", word, got, want)
		}
		if got := (Style{}).Argument(word); got != word {
			t.Errorf("%s became %s outside Windows", word, got)
		}
	}
	for _, word := range []string{`\d+\.txt`, `a:b`, `C:`, `see C:\x`, "C:\\x\nmore", `\\server\share`, "https://a.invalid/c:/x"} {
		if got := windows.Argument(word); got != word {
			t.Errorf("%q became %q", word, got)
		}
	}
}

func TestRoots(t *testing.T) {
	for address, want := range map[string]string{
		"file:///C:/Users/Sam%20Lee": `C:\Users\Sam Lee`, "file:///c%3A/x": `C:\x`, "file://C:/x": `C:\x`, "https://a.invalid/x": "",
	} {
		if got := windows.FromURL(address); got != want {
			t.Errorf("%s: got %s, want %s", address, got, want)
		}
	}
	if got := (Style{}).FromURL("file:///Users/sam/My%20Notes"); got != "/Users/sam/My Notes" {
		t.Errorf("a root of macOS: %s", got)
	}
}

func TestAPathComesBackAsItWas(t *testing.T) {
	random, names := rand.New(rand.NewPCG(1, 2)), []string{"Users", "a b", "mnt", "c", "é", "x=y", ".env", "%3A"}
	for range 2000 {
		path := string(rune('A'+random.IntN(26))) + ":"
		for range 1 + random.IntN(5) {
			path += `\` + names[random.IntN(len(names))]
		}
		if inside := windows.Argument(path); strings.ContainsAny(inside, `\:`) || windows.Outside(inside) != path {
			t.Fatalf("%s went in as %s, and came back as %s", path, inside, windows.Outside(inside))
		}
	}
}

func FuzzValue(f *testing.F) {
	f.Add(`C:\Users\sam`)
	f.Add("file:///c%3A/x")
	f.Fuzz(func(t *testing.T, text string) {
		windows.Argument(text)
		windows.FromURL(text)
		if once := windows.Value(text); windows.Value(once) != once {
			t.Errorf("%q is translated twice", text)
		}
	})
}
