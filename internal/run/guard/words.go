package guard

import (
	"strings"

	"belljar/internal/secret"
)

// needlesInPlace finds a secret that is an ordinary word, but only where its place shows what
// it is: as the password of a URL, or as the whole value after its own name.
func needlesInPlace(s Secret) []needle {
	if secret.IsName(s.Value) {
		return nil // "user:password@" is in every manual, and "password=password" in every program
	}
	needles := []needle{{text: ":" + s.Value + "@", before: 1, after: 1, fits: followsURLUser}}
	for _, between := range []string{"=", `="`, `='`, ": ", `: '`, `: "`, `":"`, `": "`, `': '`} {
		needles = append(needles, needle{text: s.Name + between + s.Value, before: len(s.Name + between), fits: standsAlone})
	}
	return needles
}

func followsURLUser(left, _ string) bool {
	const longestUser = 256
	left = left[max(0, len(left)-longestUser):]
	return strings.HasSuffix(left[:strings.LastIndexAny(left, "/ \t\n")+1], "://")
}

func standsAlone(left, right string) bool {
	ends := right == "" || strings.ContainsAny(right[:1], "\x00\r\n\t \"'`,;&}")
	return ends && (left == "" || !isWord(left[len(left)-1]))
}

func isWord(c byte) bool { return isLatin(c) || '0' <= c && c <= '9' || c == '_' }
