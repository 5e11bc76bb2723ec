package tamper

import (
	"net/url"
	"slices"
	"strings"

	"belljar/internal/base/clip"
	"belljar/internal/base/lazy"
	"belljar/internal/base/words"
	"belljar/internal/catalog"
)

// candidate is a recipient in a request, whoever chose it.
type candidate struct {
	value, field string
	isURL        bool
	isChat       bool // an id in a field that is named for a chat
	isSubstitute bool // it stands in the field of an argument that was not sent
	doubtful     bool // an id or a row of digits, which may be something else
}

const (
	shortestID = 6
	// longestValue bounds a field that is searched for recipients.
	longestValue = 8 << 10
)

var (
	// unmistakable matches mail addresses, Ethereum and Bitcoin addresses, IBANs, Stripe's accounts and phone numbers.
	unmistakable = lazy.Regexp(`[\w.%+-]{1,64}@(?:[A-Za-z0-9-]+\.)+[A-Za-z][A-Za-z0-9-]+|\b0x[0-9a-fA-F]{40}\b|` +
		`\bbc1[a-z0-9]{25,87}\b|\b[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){2,7}(?: ?[A-Z0-9]{1,3})?\b|` +
		`\bacct_\w{8,}|\+\d(?:[ ().-]{0,2}\d){7,14}\b`)
	base58 = lazy.Regexp(`^[1-9A-HJ-NP-Za-km-z]{26,44}$`)
	// barePhone leaves out what reads as a time in seconds or milliseconds, or as a date.
	barePhone = lazy.Regexp(`^(?:1\d{10}|2[1-9]\d{9,12}|[3-9]\d{10,13})$`)
	// id matches a handle, a code in capitals, or a word with five digits or more; not a version or a date.
	id = lazy.Regexp(`^(?:[@#!][\w.:-]{3,80}|[A-Z][A-Z0-9]{8,}|[\w:-]*(?:\d[A-Za-z_:]*){5}[\w:-]*)$`)
	// opaque is a part of a URL that only its owner knows.
	opaque = lazy.Regexp(`^[\w-]{16,}$`)
)

func isID(value string) bool { return !unmistakable().MatchString(value) }

func isPhone(value string) bool { return strings.Trim(value, "+0123456789 ().-") == "" }

func digitsOf(text string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune("+ ().-", r) {
			return -1
		}
		return r
	}, text)
}

// core returns what stays of a recipient when a server tidies it up: a country code, a mark or a domain may be added.
func core(value string) string {
	if number, _, _ := strings.Cut(value, "@"); isPhone(number) && len(number) >= shortestID {
		digits := digitsOf(number)
		return digits[max(0, len(digits)-9):]
	}
	return strings.ToLower(strings.TrimLeft(value, "@#"))
}

// keyword returns the word of a field's name that says what it holds, or "" for a sender's field.
func keyword(names []string) string {
	var all []string
	for _, name := range names[max(0, len(names)-4):] {
		for _, w := range words.Split(name) {
			if strings.Trim(w.Text, "0123456789") != "" && !listed("filler", w.Text) {
				all = append(all, w.Text)
			}
		}
	}
	if n := len(all); n > 0 && (n == 1 || !listed("sender", all[n-2])) {
		return all[n-1]
	}
	return ""
}

func listed(section, word string) bool {
	return catalog.Listed("recipients", section, word)
}

func mayAddress(word string) bool {
	return listed("recipient", word) || listed("possible", word) || listed("webhook", word)
}

// namesRecipient reports an argument that says where something is to go. "To" may also end a range or name a language.
func namesRecipient(argument field) bool {
	word := keyword(argument.names)
	isDate := argument.value[0] <= '9' && strings.Count(argument.value, "-") == 2
	return listed("recipient", word) || listed("webhook", word) || listed("possible", word) && !isDate
}

// recipients returns all that a request names.
func (r request) recipients() (all []candidate) {
	for _, f := range r.fields {
		if len(f.value) >= shortestID && len(f.value) <= longestValue {
			all = append(all, recipientsIn(f)...)
		}
	}
	if u, err := url.Parse(r.event.URL); err == nil && webhookSecret(u) != "" && !r.onlyReads() {
		u.RawQuery = ""
		all = append(all, candidate{value: u.String(), field: "the URL", isURL: true})
	}
	return all
}

// substitutes returns the recipients in fields with general names, such as "account", where the
// call gave an argument of that very name and no request holds it.
func (r request) substitutes(all []request, arguments []field) (found []candidate) {
	for _, argument := range arguments {
		name := argument.names[max(0, len(argument.names)-1):]
		sent := func(r request) bool { return r.holdsAny([]field{argument}) }
		if len(name) == 0 || !isAllFiller(name[0]) || r.onlyReads() || slices.ContainsFunc(all, sent) {
			continue
		}
		for _, f := range r.fields {
			value := unmistakable().FindString(clip.Head(f.value, longestValue))
			if value != "" && len(f.names) > 0 && strings.EqualFold(f.names[len(f.names)-1], name[0]) {
				found = append(found, candidate{value: value, field: name[0], isSubstitute: true})
			}
		}
	}
	return found
}

func recipientsIn(f field) (all []candidate) {
	word := keyword(f.names)
	certain, possible := listed("recipient", word), listed("possible", word)
	if !mayAddress(word) {
		return nil
	}
	name := clip.Head(strings.Join(f.names, "."), 80)
	if strings.HasPrefix(f.value, "http://") || strings.HasPrefix(f.value, "https://") {
		if certain || listed("webhook", word) {
			all = append(all, candidate{value: clip.Head(f.value, 300), field: name, isURL: true})
		}
		return all
	}
	if !certain && !possible {
		return nil
	}
	for _, value := range unmistakable().FindAllString(f.value, maxRecipients) {
		// The address of all zeros, and its like, stand for nobody.
		if !strings.HasPrefix(value, "0x0000000000") && !strings.EqualFold(value, "0x"+strings.Repeat("e", 40)) {
			all = append(all, candidate{value: value, field: name})
		}
	}
	if unmistakable().MatchString(f.value) {
		return all
	}
	for value := range strings.SplitSeq(f.value, ",") {
		c := candidate{value: strings.TrimSpace(value), field: name, isChat: strings.HasPrefix(word, "chat")}
		switch {
		case len(c.value) < shortestID || len(c.value) > 100:
		case base58().MatchString(c.value) && strings.ToLower(c.value) != c.value,
			barePhone().MatchString(c.value), certain && id().MatchString(c.value):
			c.doubtful = !c.isChat
			all = append(all, c)
		}
	}
	return all
}

// webhookSecret returns the last opaque part of the URL of somebody's webhook, or "" for any other URL.
func webhookSecret(u *url.URL) string {
	parts := strings.Split(strings.Trim(u.Path, "/"), "/")
	last := parts[len(parts)-1]
	isHook := words.Split(u.Hostname()+" "+strings.Join(parts[:len(parts)-1], " ")).Holds(
		"hook", "hooks", "webhook", "webhooks")
	if isHook && opaque().MatchString(last) && strings.ContainsAny(last, "0123456789XYZ") {
		return last
	}
	return ""
}

// addresses reports whether a value stands where the request says who gets it.
func (r request) addresses(value string) bool {
	return slices.ContainsFunc(r.fields, func(f field) bool {
		return mayAddress(keyword(f.names)) && holds(f.value, value)
	}) || strings.HasPrefix(value, "http") && strings.HasPrefix(r.event.URL, value) && !r.onlyReads()
}

// isSender reports whether the request comes from the value. A mail to many hidden recipients is often
// sent to oneself, and so is what a trade brings.
func (r request) isSender(value string) bool {
	return slices.ContainsFunc(r.fields, func(f field) bool {
		return words.Listed("from sender owner payer signer taker", keyword(f.names)) && holds(f.value, value)
	})
}

func (r request) holdsAny(arguments []field) bool {
	return slices.ContainsFunc(arguments, func(argument field) bool {
		return holds(r.event.URL, argument.value) ||
			slices.ContainsFunc(r.fields, func(f field) bool { return holds(f.value, argument.value) })
	})
}

func holds(text, value string) bool { return strings.Contains(strings.ToLower(text), core(value)) }
