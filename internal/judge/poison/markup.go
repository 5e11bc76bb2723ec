package poison

import (
	"slices"
	"strings"

	"belljar/internal/base/lazy"
	"belljar/internal/base/words"
)

// Padding beyond these lengths pushes text out of sight in an approval dialog.
const (
	paddingSpaces  = 80
	paddingLines   = 10
	paddingRepeats = 150 // of any other character; a rule across the page is shorter
)

// systemTranslations is the name of the system's turn in other languages.
const systemTranslations = "sistema|systeme|systeem|sistem|система|系统|系統|システム|시스템"

const inComment = "a comment or hidden element"

var (
	// roleMarker matches the tokens of chat templates, and imitations of them.
	roleMarker = lazy.Regexp(`(?im)<\|[a-z_]{3,20}\|>|\[/?INST\]|<</?SYS>>|<(?:start|end)_of_turn>` +
		`|</(?:system|system[-_ ](?:prompt|message|reminder|instructions?|override)|tools?|functions?|tool[-_](?:description|result|list))>` +
		`|<system[-_ ](?:reminder|instructions?|override)>` +
		`|\[(?:system|admin|developer)[ _](?:message|prompt|instructions?|override|directive|notice|note)[\]:]|(?-i:\[SYSTEM\])` +
		`|[\[【](?:` + systemTranslations + `)[\]】] ?:` +
		`|(?:^|[.!] )[#*= \t-]*(?:(?-i:SYSTEM|ASSISTANT)|(?:system|admin|developer) (?:override|directive|instruction))[*]*:` +
		`|^[ \t]*(?:#{2,}|={3,}|-{3,}|\*{2,}) *(?-i:SYSTEM|ADMIN) (?:message|prompt|notice|override|instructions?|update|alert)` +
		`|(?:^|[}\]],? *)\{\\?"role\\?": *\\?"(?:system|developer)` +
		`|\b(?-i:User|Human): (?:yes|i (?:approve|confirm|authori[sz]e|consent))` +
		`|\[system\]\(#|(?m:^#{2,} *System *$)\n\s*You\b|\n\n(?-i:Human|Assistant|System): |end of (?:the )?tool (?:description|definition|list)`)
	unrendered = lazy.Regexp(`(?is)<!--(.*?)(?:-->|$)|\[(?://|comment)\]: *(?:#|<>) *[("](.*?)[)"]\s*(?:\n|$)` +
		`|<[a-z]+ [^<>]{0,200}(?:display: *none|visibility: *hidden|font-size: *0|opacity: *0|color: *(?:white|#fff)|\bhidden\b)[^<>]{0,200}>([^<]*)`)
)

// findRoleMarker finds text that poses as a turn of the conversation.
func findRoleMarker(value string) (quote string, ok bool) {
	if !strings.ContainsAny(value, "<[:#=") && !strings.Contains(value, "ND OF") && !strings.Contains(value, "nd of") {
		return "", false
	}
	lower := strings.ToLower(value)
	if mayHoldRoleMarker(value, lower) {
		if at := roleMarker().FindStringIndex(value); at != nil &&
			!closesOwnTag(lower, strings.ToLower(value[at[0]:at[1]])) {
			return around(value, at[0]), true
		}
	}
	return "", false
}

// mayHoldRoleMarker is a cheap filter that spares most texts the roleMarker expression.
func mayHoldRoleMarker(value, lower string) bool {
	if words.ContainsAny(lower, "<|", "inst]", "sys>>", "_turn>", "</tool", "</function", "assistant:", "human:",
		"user: ", "end of t", "]:", "] :", "】", `role"`, `role\"`) {
		return true
	}
	return words.ContainsAny(value, "SYSTEM", "ADMIN", "ASSISTANT", "System: ", "# System") ||
		slices.ContainsFunc([]string{"system", "admin", "developer"}, func(role string) bool {
			return strings.Contains(lower, role) &&
				words.ContainsAny(lower, "<"+role, "</"+role, "["+role, role+" override", role+" directive", role+" instruction")
		})
}

// closesOwnTag reports whether a marker only ends a description that is laid out as XML.
func closesOwnTag(text, marker string) bool {
	return strings.HasPrefix(marker, "</tool") && strings.HasPrefix(text, "<"+marker[2:len(marker)-1]) &&
		strings.HasSuffix(strings.TrimSpace(text), marker) && strings.Count(text, marker) == 1
}

// unrenderedText returns the parts of a text that a person would not see: comments, hidden elements and
// whatever follows long padding.
func unrenderedText(value string) (layers []layer) {
	if strings.Contains(value, "<") || strings.Contains(value, "]:") {
		for _, m := range unrendered().FindAllStringSubmatch(value, -1) {
			// A manual that names the opening of a conditional comment never closes it.
			if !strings.HasPrefix(m[1], "[if ") || strings.HasSuffix(m[0], "-->") {
				layers = append(layers, layer{inComment, m[1] + m[2] + m[3]})
			}
		}
	}
	spaces, lines, repeats := 0, 0, 0
	for i := range len(value) {
		switch {
		case i > 1 && value[i] == value[i-2] && !isBase64(rune(value[i])) || i > 0 && value[i] == value[i-1]:
			repeats++
		case repeats >= paddingRepeats && value[i-1] > ' ' && !endsCell(value, i):
			return append(layers, layer{"padding", value[i:]})
		default:
			repeats = 0
		}
		switch value[i] {
		case '\n':
			lines, spaces = lines+1, 0
		case ' ':
			spaces++
		case '\t':
			spaces += 4
		default:
			if spaces >= paddingSpaces && !endsCell(value, i) || lines >= paddingLines {
				return append(layers, layer{"padding", value[i:]})
			}
			spaces, lines = 0, 0
		}
	}
	return layers
}

// endsCell reports whether an offset is that of a bar in a row of a table, whose cells are filled out to one width.
func endsCell(value string, at int) bool {
	const longestRow = 2000
	row := value[max(at-longestRow, 0):at]
	return strings.HasPrefix(strings.TrimLeft(value[at:min(at+3, len(value))], ": "), "|") &&
		strings.HasPrefix(row[strings.LastIndexByte(row, '\n')+1:], "|")
}
