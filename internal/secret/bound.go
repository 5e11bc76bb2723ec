package secret

import (
	"slices"
	"strings"
)

// Bound is the text of a binding, NAME=HOST[:PORT] [KIND:PLACE], in its parts. Package binding gives them their
// meaning. The grammar is here since masking needs it too, also in a sandbox's init, which may not import net.
type Bound struct {
	Name, Host, Kind, Place string
	HasHost                 bool
}

// SplitBound takes the text of a binding apart.
func SplitBound(text string) (b Bound) {
	var rest, place string
	b.Name, rest, b.HasHost = strings.Cut(text, "=")
	b.Host, place, _ = strings.Cut(strings.TrimSpace(rest), " ")
	b.Kind, b.Place, _ = strings.Cut(strings.TrimSpace(place), ":")
	return b
}

// NameIsValid reports whether the name can be a variable's or a flag's, and is no token itself.
func (b Bound) NameIsValid() bool {
	return b.Name != "" && !strings.ContainsAny(b.Name, "=*: \t\n\x00") && Prefix(b.Name) == ""
}

// PlaceIsValid reports whether the place is a known one, or is left out.
func (b Bound) PlaceIsValid() bool {
	switch b.Kind {
	case "":
		return b.Place == ""
	case "header", "query", "field":
		return b.Place != ""
	}
	return b.Kind == "path" && strings.HasPrefix(b.Place, "/")
}

// isBinding reports whether an argument is that of "belljar run --secret", which says where a secret may go.
func isBinding(args []string, i int) bool {
	value, joined := strings.CutPrefix(args[i], "--secret=")
	if !joined && (i == 0 || args[i-1] != "--secret") || !slices.Contains(args[:i], "run") {
		return false
	}
	b := SplitBound(value)
	return b.NameIsValid() && b.PlaceIsValid() && cannotBeSecret(b.Host)
}

// cannotBeSecret is for a HOST[:PORT] in whose place a user may have put the secret by mistake. Many a
// dotted token is a valid host, so this asks for more: a port, an address, or a top-level domain of letters.
func cannotBeSecret(address string) bool {
	const letters, digits = "abcdefghijklmnopqrstuvwxyz", "0123456789"
	only := func(word, characters string) bool { return word != "" && strings.Trim(word, characters) == "" }
	host, port, hasPort := strings.Cut(address, ":")
	if !only(host, letters+digits+"*-.") {
		return false
	} else if hasPort {
		return only(port, digits) && len(port) <= 5
	}
	dot := strings.LastIndexByte(host, '.')
	return host == "localhost" || dot > 0 && only(host[dot+1:], letters) ||
		strings.Count(host, ".") == 3 && only(host, digits+".")
}
