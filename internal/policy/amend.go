package policy

import (
	"bytes"
	"fmt"
	"os"
	"regexp"
	"slices"

	"belljar/internal/paths"
	"belljar/internal/safe"
)

// Add puts a value in the list with the given key. Like every amendment, it
// leaves the rest of the text, comments included, as it is.
func (f *File) Add(key, value, why string) error {
	if f.list(key).Has(value) {
		return nil
	}
	entry := "\n" + Grant{Value: value, Why: why}.line()
	text := append([]byte(key+" = ["+entry+"\n]\n"), f.Text...)
	if at := regexp.MustCompile(`(?m)^[ \t]*` + key + `[ \t]*=[ \t]*\[`).FindIndex(f.Text); at != nil {
		if rest := f.Text[at[1]:]; !bytes.HasPrefix(bytes.TrimPrefix(rest, []byte("\r")), []byte("\n")) {
			entry += "\n"
		}
		text = slices.Concat(f.Text[:at[1]], []byte(entry), f.Text[at[1]:])
	}
	return f.become(key, [][]byte{text}, func(p *Policy) { p.list(key).Add(value, "") })
}

// Remove takes a value out of the list with the given key.
func (f *File) Remove(key, value string) error {
	if !f.list(key).Has(value) {
		return nil
	}
	entry := `(?:` + regexp.QuoteMeta(quote(value)) + `|'` + regexp.QuoteMeta(value) + `')[ \t]*,?`
	var texts [][]byte
	for _, at := range regexp.MustCompile(`(?m)^[ \t]*`+entry+`[ \t]*(?:#.*)?\r?\n|`+entry).FindAllIndex(f.Text, -1) {
		texts = append(texts, slices.Concat(f.Text[:at[0]], f.Text[at[1]:]))
	}
	return f.become(key, texts, func(p *Policy) {
		*p.list(key) = slices.DeleteFunc(*p.list(key), func(g Grant) bool { return g.Value == value })
	})
}

// Repin changes the pinned release and digest.
func (f *File) Repin(release, digest string) error {
	text := f.Text
	for _, field := range [][2]string{{"release", release}, {"digest", digest}} {
		line := []byte(field[0] + " = " + quote(field[1]))
		if old := regexp.MustCompile(`(?m)^[ \t]*` + field[0] + `[ \t]*=[ \t]*(?:"[^"\n]*"|'[^'\n]*')`); old.Match(text) {
			text = old.ReplaceAllLiteral(text, line)
		} else if field[1] != "" {
			text = slices.Concat(line, []byte("\n"), text)
		}
	}
	return f.become("release", [][]byte{text}, func(p *Policy) { p.Release, p.Digest = release, digest })
}

// become takes the first of the texts that means the intended change and no other.
func (f *File) become(key string, texts [][]byte, change func(*Policy)) error {
	want, err := Parse(f.Text)
	if err != nil {
		return err
	}
	change(&want)
	if err := want.Check(); err != nil {
		return err
	}
	for _, text := range texts {
		if got, err := Parse(text); err == nil && got.meaning() == want.meaning() {
			got.Path = f.Path
			f.Policy, f.Text = got, text
			return nil
		}
	}
	return fmt.Errorf("%s is laid out in a way that belljar cannot amend; change its %s in an editor", f.Path, key)
}

// meaning is the same for policies that differ only in comments and order.
func (p Policy) meaning() string {
	for _, l := range p.lists() {
		values := l.grants.Values()
		slices.Sort(values)
		*l.grants = nil
		for _, value := range values {
			l.grants.Add(value, "")
		}
	}
	p.Notes = nil
	return string(p.TOML())
}

func (p *Policy) list(key string) *Grants { return p.describe(key).grants }

// Save writes the amended policy, which the user has approved, back to its file.
func (f *File) Save() error {
	path := paths.Real(f.Path)
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if err := f.Accept(); err != nil {
		return err
	}
	return safe.WriteFile(path, f.Text, info.Mode().Perm())
}
