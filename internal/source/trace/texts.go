package trace

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"belljar/internal/base/words"
	"belljar/internal/evidence"
	"belljar/internal/source/ir"
)

// concat joins values into one text, with holes for what is not known.
func (t *tracer) concat(separator string, parts ...*value) *value {
	joined := &value{kind: kText, flows: flowsOf(parts...)}
	var b strings.Builder
	for i, part := range parts {
		if i > 0 {
			b.WriteString(separator)
		}
		s := part.asText()
		if b.Len()+len(s) > maxText || !t.chargeMemory(len(s)) {
			b.WriteString(hole)
			break
		}
		b.WriteString(s)
		joined.soft = joined.soft || part.soft
	}
	joined.text = b.String()
	return joined
}

func (t *tracer) textMethod(c *call) *value {
	v := c.receiver
	changed := func(s string) *value {
		if len(s) > maxText || !t.chargeMemory(len(s)) {
			s = hole
		}
		return &value{kind: kText, text: s, soft: v.soft, flows: merge(v.flows, c.flows())}
	}
	other, known := c.arg(0).known()
	switch c.name {
	case "toString", "String", "to_string", "encode", "decode", "expanduser", "resolve", "absolute", "as_posix",
		"to_path_buf":
		return v
	case "trim", "strip", "trimStart", "trimEnd":
		return changed(strings.TrimSpace(v.text))
	case "toLowerCase", "lower":
		return changed(strings.ToLower(v.text))
	case "toUpperCase", "upper":
		return changed(strings.ToUpper(v.text))
	case "format":
		return t.format(v, "{", c.args).with(flowsOf(c.named))
	case "concat", "joinpath", "join":
		if c.name == "join" && c.module.language == ir.Python {
			return t.joined(c.arg(0), v)
		}
		return t.concat(map[bool]string{true: "/"}[c.name != "concat"], append([]*value{v}, c.args...)...)
	case "replace", "replaceAll":
		if s, ok := t.replaced(c); ok {
			return changed(s)
		}
	case "split":
		if known && len(c.args) == 1 {
			return t.split(v, other)
		}
	case "glob", "rglob", "iterdir":
		t.trace(t.record(evidence.SinkFileRead, &call{ref: c.name, module: c.module, pos: c.pos}, ""),
			merge(v.flows, c.flows()))
		return t.filesIn(v, c.arg(0))
	case "startsWith", "startswith":
		if known && !hasHole(v.text) {
			return truthOf(strings.HasPrefix(v.text, other)).softIf(v.soft).value()
		}
	case "endsWith", "endswith":
		if known && !hasHole(v.text) {
			return truthOf(strings.HasSuffix(v.text, other)).softIf(v.soft).value()
		}
	case "removeprefix":
		return changed(strings.TrimPrefix(v.text, other))
	case "removesuffix":
		return changed(strings.TrimSuffix(v.text, other))
	case "slice", "substring":
		if from, err := strconv.ParseUint(c.arg(0).text, 10, 16); err == nil && len(c.args) == 1 && !hasHole(v.text) {
			return changed(v.text[min(int(from), len(v.text)):])
		}
	case "includes":
		return t.contains(v, c.arg(0)).value()
	}
	return nil
}

func (t *tracer) joined(list, separator *value) *value {
	items, complete := t.itemsOf(list)
	if !complete {
		items = append(items[:len(items):len(items)], unknown)
	}
	line := t.concat(separator.asText(), items...)
	if len(items) >= minPayload &&
		!slices.ContainsFunc(items, func(v *value) bool { return v.kind != kText || !v.derived }) {
		return line.with(&flow{kind: fromDecoding}) // a character code at a time
	}
	return line
}

// format fills a template's places, which start with mark: % or {.
func (t *tracer) format(template *value, mark string, values []*value) *value {
	var parts []*value
	rest := template.text
	for _, v := range values {
		before, after, found := strings.Cut(rest, mark)
		if !found {
			break
		}
		parts = append(parts, text(before), v)
		if rest = after[min(1, len(after)):]; mark == "{" {
			_, rest, _ = strings.Cut(after, "}")
		}
	}
	return t.concat("", append(parts, text(rest))...).with(merge(template.flows, flowsOf(values...)))
}

// maxEvaluated is the length of the longest text or pattern on which replace and split are evaluated.
const maxEvaluated = 256

// replaced evaluates text.replace(a, b) on constants, which servers use to derive a tool's name from its
// title.
func (t *tracer) replaced(c *call) (string, bool) {
	old, isText := c.arg(0).known()
	with, ok := c.arg(1).known()
	byFunction := c.arg(1).kind == kFunc
	if !ok && !byFunction || len(with) >= 16 {
		return "", false
	}
	if isText && old != "" && ok {
		return strings.ReplaceAll(c.receiver.text, old, with), true
	}
	pattern, flags := regexpOf(c.arg(0))
	anchored := strings.HasPrefix(pattern, "^") || strings.HasSuffix(pattern, "$") // so it matches once
	if _, constant := c.receiver.known(); !constant || pattern == "" || flags != "g" && (flags != "" || !anchored) ||
		len(pattern)+len(c.receiver.text) > maxEvaluated || t.budgetSpent() {
		return "", false
	}
	t.repeated += maxEvaluated
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		return "", false
	}
	if byFunction {
		return compiled.ReplaceAllStringFunc(c.receiver.text, func(match string) string {
			each := &call{module: c.module, pos: c.pos, unknownArgs: true}
			for _, group := range compiled.FindStringSubmatch(match) {
				each.args = append(each.args, text(group))
			}
			return t.inline(c.args[1], each).asText()
		}), true
	}
	return compiled.ReplaceAllString(c.receiver.text, strings.NewReplacer("$1", "${1}", "$2", "${2}").Replace(with)), true
}

// regexpOf takes a regular expression literal apart. Both parts are empty for any other value.
func regexpOf(v *value) (pattern, flags string) {
	if end := strings.LastIndexByte(v.text, '/'); v.kind == kUnknown && strings.HasPrefix(v.text, regexpMark+"/") &&
		end > len(regexpMark) {
		return v.text[len(regexpMark)+1 : end], v.text[end+1:]
	}
	return "", ""
}

// regexpMark starts the origin of a regular expression, whose literal follows.
const regexpMark = "?"

// escapes reports whether replacing or refusing a pattern may be meant to make a text safe in a command line.
func escapes(pattern *value) bool {
	spelled, _ := regexpOf(pattern)
	if pattern.kind == kText {
		spelled = pattern.text
	}
	return spelled == "" || strings.ContainsAny(spelled, "'\"`;&|") || words.ContainsAny(spelled, "[^", `\W`, `\D`, `\$`)
}

func (t *tracer) split(v *value, separator string) *value {
	if hasHole(v.text) || len(v.text) > maxEvaluated || v.soft || !t.chargeMemory(64*len(v.text)) {
		return nil
	}
	list := t.newList()
	for part := range strings.SplitSeq(v.text, separator) {
		t.push(list.box, text(part).with(v.flows))
	}
	return list
}

// filesIn stands for the files of a folder that match a pattern.
func (t *tracer) filesIn(folder, pattern *value) *value {
	list := t.newList(t.concat("/", folder, pattern))
	list.box.open = true
	return list
}
