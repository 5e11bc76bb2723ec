package relay

import (
	"strings"

	"github.com/tidwall/gjson"
)

// maxRespelled bounds how deep in a call's arguments strings are looked for.
const maxRespelled = 8

// respell returns a call with each string of its arguments as Respell has it.
func (r *Relay) respell(call string) string {
	if r.Respell == nil {
		return call
	}
	return rewriteMembers(gjson.Parse(call), "params", func(params value) string {
		return rewriteMembers(params, "arguments", func(arguments value) string {
			return r.respellIn(arguments, "", maxRespelled)
		})
	})
}

func (r *Relay) respellIn(v value, name string, depth int) string {
	switch {
	case v.Type == gjson.String:
		if text := r.Respell(name, v.Str); text != v.Str {
			return encode(text)
		}
	case depth > 0 && v.IsArray():
		return rewriteItems(v, func(item value) string { return r.respellIn(item, name, depth-1) })
	case depth > 0 && v.IsObject():
		var members []string
		changed := false
		for key, member := range v.ForEach {
			text := r.respellIn(member, key.Str, depth-1)
			members, changed = append(members, key.Raw+":"+text), changed || text != member.Raw
		}
		if changed {
			return "{" + strings.Join(members, ",") + "}"
		}
	}
	return v.Raw
}
