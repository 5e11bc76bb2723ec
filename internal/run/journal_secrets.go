package run

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"belljar/internal/approval/policy"
	"belljar/internal/base/clip"
	"belljar/internal/catalog"
	"belljar/internal/run/calllog"
	"belljar/internal/run/guard"
	"belljar/internal/secret"
)

const (
	// maxText bounds a name or a string in the call log, and maxKept all of a call's arguments.
	maxText = 1024
	maxKept = 8 << 10
	// maxSearched is the size of the longest arguments that are searched for secrets, and so kept.
	maxSearched = 64 << 10
)

func skippedChecks(p policy.Policy) guard.Checks {
	return guard.Checks{
		Secrets: p.Unguarded.Has(policy.GuardSecrets), Characters: p.Unguarded.Has(policy.GuardCharacters),
		Orders: p.Unguarded.Has(policy.GuardOrders),
	}
}

// guarded returns the secrets that belljar knows to be the server's.
func (s *session) guarded() (found []guard.Secret) {
	var holders []string
	collect := func(name, value string) string {
		if !isIdentifier(name, value, holders) {
			found = append(found, guard.Secret{Name: name, Value: value})
			// A key file given as one value has the key inside it, which may be shown alone.
			secret.Replace("", value, func(_, inner string) string {
				if inner != value {
					found = append(found, guard.Secret{Name: name, Value: inner})
				}
				return inner
			})
		}
		return value
	}
	holders = s.target.Args
	secret.ReplaceArgs(s.target.Args, collect)
	passed := s.passed()
	for _, name := range slices.Sorted(maps.Keys(passed)) {
		holders = []string{passed[name]}
		secret.Replace(name, passed[name], collect)
	}
	found = append(found, s.Vault.known()...)
	names := openNames(s.target.Args, passed)
	for i := range found {
		found[i].Common = slices.Contains(names, found[i].Value)
	}
	return found
}

// openNames returns the names of users, databases and the like that a server is given. In
// development, the password is often the same.
func openNames(args []string, variables map[string]string) (names []string) {
	const longest = 20 // past that, it is likelier a token that serves as both
	for _, text := range slices.AppendSeq(slices.Clone(args), maps.Values(variables)) {
		if address, err := url.Parse(text); err == nil && address.User != nil {
			if _, hasPassword := address.User.Password(); hasPassword {
				names = append(names, address.User.Username(), address.Hostname(), strings.TrimPrefix(address.Path, "/"))
			}
		}
	}
	for name, value := range variables {
		if namesThing(name) {
			names = append(names, value)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return len(name) > longest })
}

// namesThing reports whether a setting says what the server works on, or as whom.
func namesThing(setting string) bool {
	things := catalog.Words("meanings", "things")
	lower := strings.ToLower(setting)
	return !secret.IsName(setting) && slices.ContainsFunc(things, func(thing string) bool { return strings.HasSuffix(lower, thing) })
}

// isIdentifier reports a value that passes for a secret only by its looks, and that is by its form or its name
// an id, such as that of a page or a workspace. Honest results are full of those.
func isIdentifier(name, value string, holders []string) bool {
	isHex := strings.Trim(value, "0123456789abcdefABCDEF-") == ""
	return !secret.IsName(name) && (isHex || namesThing(name)) && secret.Mask(value) == value &&
		!slices.ContainsFunc(holders, func(text string) bool {
			return strings.Contains(text, value) && !strings.Contains(secret.Mask(text), value)
		})
}

// learnSignIn takes the secrets of a remote server, as names by their values.
func (j *journal) learnSignIn(names map[string]string) {
	for value, name := range names {
		j.guard.Learn(guard.Secret{Name: name, Value: value})
	}
}

// clean takes the secrets out of a call. Unlike results, the log also loses those that belljar only recognises.
func (j *journal) clean(c *calllog.Call) {
	c.Read = slices.DeleteFunc(c.Read, func(path string) bool { return slices.Contains(c.Written, path) })
	for _, list := range [][]string{c.Read, c.Written, c.Hosts, c.Unreached, c.Denied} {
		for i, name := range list {
			list[i] = j.cleanText("", name)
		}
	}
	c.Tool, c.ID = j.cleanText("", c.Tool), j.guard.Text(c.ID)
	if c.Arguments == nil {
		return
	}
	var arguments any
	decoder := json.NewDecoder(strings.NewReader(string(c.Arguments)))
	decoder.UseNumber()
	_ = decoder.Decode(&arguments)
	if c.Arguments, _ = json.Marshal(j.cleanValue("", arguments)); len(c.Arguments) > maxKept {
		c.Arguments, _ = json.Marshal(clip.Head(string(c.Arguments), maxKept))
	}
}

func keptArguments(arguments string) json.RawMessage {
	if len(arguments) > maxSearched {
		return fmt.Appendf(nil, `"%d bytes, too long to keep"`, len(arguments))
	} else if arguments == "" {
		return nil
	}
	return json.RawMessage(arguments)
}

func (j *journal) cleanValue(name string, value any) any {
	if _, isSwitch := value.(bool); secret.IsName(name) && !isSwitch && value != nil {
		return secret.Masked
	}
	switch v := value.(type) {
	case map[string]any:
		cleaned := make(map[string]any, len(v))
		// A header or a variable often comes as {"name": …, "value": …}.
		label, _ := v["name"].(string)
		for key, member := range v {
			if key == "value" && secret.IsName(label) {
				member = secret.Masked
			}
			cleaned[j.cleanText("", key)] = j.cleanValue(key, member)
		}
		return cleaned
	case []any:
		flag := name
		for i, item := range v {
			v[i] = j.cleanValue(flag, item)
			// In a command line, a flag names the item after it.
			if text, _ := item.(string); strings.HasPrefix(text, "-") && !strings.ContainsAny(text, "= ") {
				flag = strings.TrimLeft(text, "-")
			} else {
				flag = name
			}
		}
	case string:
		if j.guard.IsSecret(v) {
			return secret.Masked
		}
		return j.cleanText(name, v)
	case json.Number:
		if j.guard.IsSecret(v.String()) {
			return secret.Masked
		}
	}
	return value
}

func (j *journal) cleanText(name, text string) string {
	if text = strings.ReplaceAll(j.guard.Text(text), guard.Mark, secret.Masked); j.guard.HoldsInAnyCase(text) {
		return secret.Masked
	}
	if name == "" {
		return clip.Head(secret.Mask(text), maxText)
	}
	return clip.Head(secret.MaskValue(name, text), maxText)
}
