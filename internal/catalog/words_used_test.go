package catalog

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"testing"
)

// A wrong name would panic, but only on the path that asks for it.
func TestEverySectionThatTheCodeNamesHasWords(t *testing.T) {
	call, code, found := regexp.MustCompile(`catalog\.(?:Words|Listed)\("([\w-]+)", "([\w-]+)"`), os.DirFS(".."), 0
	err := fs.WalkDir(code, ".", func(file string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(file) != ".go" {
			return err
		}
		text, err := fs.ReadFile(code, file)
		for _, m := range call.FindAllSubmatch(text, -1) {
			if found++; len(parseWords(string(m[1]))[string(m[2])]) == 0 {
				t.Errorf("%s: %s has no section %s", file, m[1], m[2])
			}
		}
		return err
	})
	if err != nil || found == 0 {
		t.Errorf("found %d uses: %v", found, err)
	}
}
