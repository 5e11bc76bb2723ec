package agenthome

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"

	"belljar/internal/agents/document"
	"belljar/internal/base/plainjson"
	"belljar/internal/catalog"
)

// Settings are the contents of a config.
type Settings = map[string]any

func decode(name string, data []byte) (Settings, error) {
	// The agent may have written it, and this parser bounds the nesting that the others follow by recursion.
	doc, err := document.Parse(name, data)
	settings := Settings{}
	switch {
	case err != nil || doc.Root.Is(document.Null):
		return settings, err
	case path.Ext(name) == ".toml":
		return settings, toml.Unmarshal([]byte(doc.Text), &settings)
	}
	standard, err := hujson.Standardize([]byte(doc.Text + "\n"))
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(standard))
	decoder.UseNumber()
	return settings, decoder.Decode(&settings)
}

func encode(name string, settings Settings) ([]byte, error) {
	if path.Ext(name) == ".toml" {
		return toml.Marshal(settings)
	}
	return plainjson.Indented(settings)
}

// Cleaned returns a config as clean leaves it.
func Cleaned(name string, data []byte, clean func(Settings)) ([]byte, error) {
	settings, err := decode(name, data)
	if err != nil {
		return nil, err
	}
	clean(settings)
	return encode(name, settings)
}

// At returns the settings below some keys, or nil.
func At(settings Settings, keys ...string) Settings {
	for _, key := range keys {
		settings, _ = settings[key].(Settings)
	}
	return settings
}

// merge returns the agent's own settings, with what the user has changed since base was copied.
func merge(base, users, own Settings) Settings {
	merged := Settings{}
	maps.Copy(merged, own)
	for _, key := range keysOf(base, users) {
		value, set := users[key]
		switch {
		case reflect.DeepEqual(base[key], value):
		case !set:
			delete(merged, key)
		case At(users, key) != nil && At(own, key) != nil:
			merged[key] = merge(At(base, key), At(users, key), At(own, key))
		default:
			merged[key] = value
		}
	}
	return merged
}

// reset gives own the user's values wherever the patterns match, and reports whether any differed.
func reset(own, users Settings, patterns []string) (differed bool) {
	for _, key := range keysOf(own, users) {
		// To path.Match, * covers no slash, and a project's key is its path.
		if matches, _ := path.Match(patterns[0], strings.ReplaceAll(key, "/", "-")); !matches {
			continue
		}
		value, set := users[key]
		switch below := At(own, key); {
		case len(patterns) > 1 && below != nil:
			differed = reset(below, At(users, key), patterns[1:]) || differed
		case len(patterns) > 1 && !set, isEmpty(value) && isEmpty(own[key]), reflect.DeepEqual(value, own[key]):
		case set:
			own[key], differed = value, true
		default:
			delete(own, key)
			differed = true
		}
	}
	return differed
}

func isEmpty(value any) bool {
	settings, is := value.(Settings)
	return value == nil || is && len(settings) == 0
}

func keysOf(a, b Settings) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}

func override(settings Settings, o catalog.Override) {
	keys := strings.Split(o.Key, "/")
	last, now := keys[len(keys)-1], ""
	if value, set := At(settings, keys[:len(keys)-1]...)[last]; set {
		now = fmt.Sprint(value)
	}
	if _, ruledOut := settings[o.Unless]; ruledOut || !slices.Contains(o.From, now) {
		return
	}
	for _, key := range keys[:len(keys)-1] {
		if At(settings, key) == nil {
			settings[key] = Settings{}
		}
		settings = At(settings, key)
	}
	settings[last] = o.To
}
