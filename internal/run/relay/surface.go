package relay

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"belljar/internal/approval/lock"
	"belljar/internal/judge/drift"
	"belljar/internal/mcp"
	"belljar/internal/mcp/wire"
)

// held is how the server's items stood to the pin when they were last listed. It is guarded by Relay.mu.
type held struct {
	verdicts map[drift.Key]Reason // of pinned names; empty for one that passed
	complete map[drift.Kind]bool  // the relay has itself been through the whole list
	stale    map[drift.Kind]bool  // see markStale
	pages    map[string]string    // the ui:// resources that are being read, by the request's id
}

// lists are the members of a result that hold a list other than the tools.
var lists = map[string]drift.Kind{
	"prompts": drift.Prompts, "resources": drift.Resources, "resourceTemplates": drift.Templates,
}

// holdSurface returns a server's message without what the rules withhold. It does so whatever
// the id: a server could answer a request that the agent has yet to make.
func (r *Relay) holdSurface(m value) string {
	var unapproved []drift.Item
	refusal := ""
	text := rewriteMembers(m, "result", func(result value) string {
		edit := func(name string, change func(value) string) {
			if text := rewriteMembers(result, name, change); text != result.Raw {
				result = gjson.Parse(text)
			}
		}
		present := map[string]bool{}
		for name := range result.ForEach {
			present[strings.ToLower(strings.ToUpper(name.Str))] = true
		}
		if present["tools"] {
			edit("tools", func(list value) string { return r.filterList(drift.Tools, list, &unapproved) })
		}
		pin := r.rules().Pin
		if pin == nil {
			return result.Raw
		}
		for name, kind := range lists {
			if present[strings.ToLower(name)] {
				edit(name, func(list value) string { return r.filterList(kind, list, &unapproved) })
			}
		}
		if present["instructions"] {
			edit("instructions", func(text value) string {
				said := wire.AsText(json.RawMessage(text.Raw))
				if said == "" || r.judgeItem(drift.InstructionsItem(said), &unapproved) == "" {
					return text.Raw
				}
				return encode(pin.Instructions())
			})
		}
		if present["contents"] {
			refusal = cmp.Or(refusal, r.checkPage(idOf(member(m, "id")), result, &unapproved))
		}
		return result.Raw
	})
	if len(unapproved) > 0 && r.Unapproved != nil {
		r.Unapproved(unapproved)
	}
	if refusal != "" {
		id := json.RawMessage(cmp.Or(member(m, "id").Raw, "null"))
		return encode(object{"jsonrpc": "2.0", "id": id, "error": object{"code": mcp.CodeInternal, "message": refusal}})
	}
	return text
}

func (r *Relay) filterList(kind drift.Kind, list value, unapproved *[]drift.Item) string {
	if !list.IsArray() {
		return list.Raw
	}
	failed := map[drift.Key]bool{} // a second, unchanged item of the same name must not clear it
	return rewriteItems(list, func(entry value) string {
		if name, denied := r.denies(entry); denied && kind == drift.Tools {
			r.Reporter.Withheld(name, Denied)
			return ""
		}
		pin := r.rules().Pin
		if pin == nil {
			return entry.Raw
		}
		_, raw := wire.Entry(json.RawMessage(entry.Raw))
		item := drift.ListedItem(kind, raw)
		key, why := item.Key(), r.judgeItem(item, unapproved)
		if pin.Knows(key) && !failed[key] {
			r.mu.Lock()
			if failed[key] = why != ""; r.verdicts == nil {
				r.verdicts = map[drift.Key]Reason{} // of pinned names only, so it cannot fill
			}
			r.verdicts[key] = why
			r.mu.Unlock()
		}
		if why != "" {
			return ""
		}
		return entry.Raw
	})
}

// judgeItem says why the pin withholds an item, if it does.
func (r *Relay) judgeItem(item drift.Item, unapproved *[]drift.Item) (why Reason) {
	pin := r.rules().Pin
	if pin == nil {
		return ""
	}
	switch pin.Judge(item) {
	case lock.Pinned:
		return ""
	case lock.Changed:
		why = Changed
	default:
		why = Added
	}
	if key := item.Key(); key.Kind == drift.Tools {
		r.Reporter.Withheld(key.Name, why)
	}
	*unapproved = append(*unapproved, item)
	return why
}

// checkPage returns a refusal if a result holds a ui:// page that is not approved. A page is
// known by the request for it, or else by its own URI or type.
func (r *Relay) checkPage(id string, result value, unapproved *[]drift.Item) string {
	r.mu.Lock()
	asked := r.pages[id]
	delete(r.pages, id)
	r.mu.Unlock()
	for _, contents := range members(result, "contents") {
		uri := asked
		for _, content := range contents.Array() {
			own := member(content, "uri").Str
			if wire.IsApp(own) || strings.Contains(member(content, "mimeType").Str, "mcp-app") && own == "" {
				uri = cmp.Or(uri, own, "ui://")
			}
		}
		if uri == "" {
			continue
		}
		item := drift.AppItem(wire.ParseApp(strings.Clone(uri), json.RawMessage(contents.Raw)))
		if why := r.judgeItem(item, unapproved); why != "" {
			return r.refusalText("this page", why)
		}
	}
	return ""
}

// answersPage reports whether a message is the pinned ui:// page that the agent has asked for.
func (r *Relay) answersPage(m value) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.pages) > 0 && r.pages[idOf(member(m, "id"))] != "" && member(m, "result", "contents").IsArray()
}

// checkRequest says why a prompts/get or a resources/read may not go to the server, or returns "".
func (r *Relay) checkRequest(m value) string {
	key := requested(m)
	r.mu.Lock()
	defer r.mu.Unlock()
	if why := r.pinRefusal(key); why != "" {
		return r.refusalText(key.String(), why)
	}
	if key.Kind == drift.Resources && wire.IsApp(key.Name) && r.rules().Pin != nil {
		put(&r.pages, idOf(member(m, "id")), strings.Clone(key.Name))
	}
	return ""
}

// requested returns the item that a request uses. Its kind is empty if there is none.
func requested(m value) drift.Key {
	switch member(m, "method").Str {
	case "tools/call":
		return drift.Key{Kind: drift.Tools, Name: member(m, "params", "name").Str}
	case "prompts/get":
		return drift.Key{Kind: drift.Prompts, Name: member(m, "params", "name").Str}
	case "resources/read":
		return drift.Key{Kind: drift.Resources, Name: member(m, "params", "uri").Str}
	}
	return drift.Key{}
}

// pinRefusal says why the pin keeps the agent from using an item. The caller holds r.mu.
func (r *Relay) pinRefusal(key drift.Key) Reason {
	pin := r.rules().Pin
	why, seen := r.verdicts[key]
	switch {
	case pin == nil:
		return ""
	case seen || key.Kind == drift.Resources: // a URI may come from a template, or from a tool's result
		return why
	case !pin.Knows(key): // an agent may remember it from an earlier session
		return Added
	case !r.complete[key.Kind]:
		return Unchecked
	}
	return ""
}

func (r *Relay) refusalText(what string, why Reason) string {
	text := "belljar refused " + what + ": " + string(why) + ". "
	switch {
	case why == Unchecked:
		return text + "Try again."
	case why != Denied && r.Repin != nil:
		return text + "Only the user can approve it, with: " + r.Repin()
	}
	return text + "Only the user can change that; 'belljar log' says how."
}

// forgetListings makes the next use of each item check it anew.
func (r *Relay) forgetListings() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.verdicts, r.complete = nil, nil
}

// markStale notes whether the server has announced a change to a list since that was last asked for.
func (r *Relay) markStale(kind drift.Kind, stale bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	put(&r.stale, kind, stale)
}
