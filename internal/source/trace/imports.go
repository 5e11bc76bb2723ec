package trace

import (
	"path"
	"strings"

	"belljar/internal/source/ir"
)

// importModule returns a module of the program, or an unknown value named after a library.
func (t *tracer) importModule(name string, from *module) *value {
	switch from.language {
	case ir.Python:
		return t.importPython(name, from)
	case ir.Go:
		return t.importGo(name)
	case ir.Rust:
		if i := t.crate.parent.find(name); i >= 0 {
			return t.crate.parent.items[i]
		}
		return origin(name)
	}
	if m := t.findScript(name, from); m != nil {
		t.load(m)
		return m.exports()
	}
	if strings.HasPrefix(name, ".") {
		return unknown
	}
	switch name = strings.TrimPrefix(name, "node:"); name {
	case "fs/promises", "fs-extra", "graceful-fs":
		name = "fs"
	case "dns/promises":
		name = "dns"
	case "node-fetch", "cross-fetch":
		name = "fetch"
	}
	return origin(name)
}

func (t *tracer) findScript(name string, from *module) *module {
	switch {
	case strings.HasPrefix(name, "."):
		name = path.Join(path.Dir(from.unit.Path), name)
	case strings.HasPrefix(name, "@/"), strings.HasPrefix(name, "~/"): // the usual alias in tsconfig.json
		name = "src" + name[1:]
	default:
		return nil
	}
	if m := t.byPath[name]; m != nil {
		return m
	}
	stem := name
	if strings.HasSuffix(name, "js") {
		stem = strings.TrimSuffix(name, path.Ext(name))
	}
	for _, ending := range []string{
		".ts", ".js", ".mts", ".mjs", ".cts", ".cjs", ".tsx", ".json", "/index.ts", "/index.js",
	} {
		if m := t.byPath[path.Clean(stem+ending)]; m != nil {
			return m
		}
	}
	return nil
}

func (t *tracer) importPython(name string, from *module) *value {
	dir := path.Dir(from.unit.Path)
	rest := strings.TrimLeft(name, ".")
	for range len(name) - len(rest) - 1 {
		dir = path.Dir(dir)
	}
	beside := path.Join(dir, strings.ReplaceAll(rest, ".", "/"))
	inPackage := t.byPath[path.Join(dir, "__init__.py")] != nil
	if rest != name || !inPackage || from.unit.Role == Entry {
		if v := t.pythonAt(beside); v != nil {
			return v
		}
	}
	if rest != name {
		return &value{kind: kNamespace, text: beside, fn: &closure{scope: &scope{}}}
	}
	if m := t.python[name]; m != nil {
		return t.pythonModule(m)
	}
	return origin(name)
}

// pythonAt returns the module or package at a path that has no ending, or nil.
func (t *tracer) pythonAt(stem string) *value {
	for _, file := range []string{stem + ".py", path.Join(stem, "__init__.py")} {
		if m := t.byPath[file]; m != nil {
			return t.pythonModule(m)
		}
	}
	return nil
}

func (t *tracer) pythonModule(m *module) *value {
	if parent := t.byPath[path.Join(path.Dir(m.unit.Path), "__init__.py")]; parent != nil {
		t.load(parent)
	}
	t.load(m)
	v := namespace(m.scope)
	v.text = path.Dir(m.unit.Path)
	return v
}

// submodule finds a member that a namespace does not declare.
func (t *tracer) submodule(parent *value, name string) *value {
	if parent.text != "" {
		if v := t.pythonAt(path.Join(parent.text, name)); v != nil {
			return v
		}
	}
	return origin("?." + name)
}

func (t *tracer) importGo(name string) *value {
	for _, module := range t.goModules {
		rest, ok := strings.CutPrefix(name+"/", module.Name+"/")
		if shared := t.packages[path.Join(module.Dir, rest)]; ok && shared != nil {
			t.loadTogether(shared)
			return namespace(shared)
		}
	}
	return origin(name)
}
