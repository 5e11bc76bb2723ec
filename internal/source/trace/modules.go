package trace

import (
	"cmp"
	"path"
	"slices"
	"sort"
	"strings"

	"belljar/internal/source/ir"
)

// exportsType marks the object that a JavaScript module exports.
const exportsType = "?.exports"

// module is a file of the program.
type module struct {
	unit           *fileState
	language       ir.Language
	file           *ir.File // nil until it is loaded
	scope          *scope
	shared         *scope // Go's package or Rust's crate
	started        bool
	test           bool
	picksVariables bool // it goes through the environment for names with a prefix
	bundled        bool // built by a bundler or minifier
	data           bool // a JSON file that the code parses: its strings are not the code's
	loadedBelow    bool // see loadBelow

	functions map[int32]*usage
	dead      map[place]bool
	lines     []int // the number of lines before each block of the source
}

type place struct {
	pos  int32
	kind ir.Kind
}

// program finds modules by the names under which they are imported.
type program struct {
	modules   []*module
	byPath    map[string]*module
	python    map[string]*module // by each ending of its dotted name
	packages  map[string]*scope  // Go's, by folder
	siblings  map[*scope][]*module
	crate     *scope // all Rust files share one; its parent holds them by name
	goModules []GoModule
	testing   bool
	dynamic   bool
}

func (t *tracer) index(files []fileState) {
	t.byPath, t.python, t.packages, t.siblings = map[string]*module{}, map[string]*module{}, map[string]*scope{},
		map[*scope][]*module{}
	t.crate = &scope{parent: &scope{}}
	for i := range files {
		unit := &files[i]
		m := &module{unit: unit, language: unit.Language}
		m.scope = &scope{module: m, wide: true}
		t.modules, t.byPath[unit.Path] = append(t.modules, m), m
		switch unit.Language {
		case ir.Python:
			t.indexPython(m)
		case ir.Go, ir.Rust:
			t.indexCompiled(m)
		}
	}
	for _, name := range []string{"crate", "super", "self"} {
		t.crate.parent.set(name, namespace(t.crate))
	}
}

func namespace(s *scope) *value { return &value{kind: kNamespace, fn: &closure{scope: s}} }

func pythonName(file string) string {
	return strings.ReplaceAll(strings.TrimSuffix(strings.TrimSuffix(file, ".py"), "/__init__"), "/", ".")
}

// indexPython indexes a module under every name that some entry of sys.path could give it, but not under its
// bare name inside a package: pkg/os.py is not os.
func (t *tracer) indexPython(m *module) {
	for name, more := pythonName(m.unit.Path), true; more; {
		if strings.Contains(name, ".") || name == pythonName(m.unit.Path) ||
			strings.HasPrefix(m.unit.Path, "src/") && strings.Count(pythonName(m.unit.Path), ".") == 1 {
			t.python[name] = cmp.Or(t.python[name], m)
		}
		_, name, more = strings.Cut(name, ".")
	}
}

func (t *tracer) indexCompiled(m *module) {
	dir := path.Dir(m.unit.Path)
	switch {
	case m.language == ir.Rust:
		m.shared = t.crate
		name := strings.TrimSuffix(path.Base(m.unit.Path), ".rs")
		if name == "mod" {
			name = path.Base(dir)
		}
		if t.crate.parent.find(name) < 0 && name != "main" && m.unit.Role != Test {
			t.crate.parent.set(name, namespace(m.scope))
		}
	case t.packages[dir] == nil:
		t.packages[dir] = &scope{}
		fallthrough
	default:
		m.shared = t.packages[dir]
	}
	m.scope.parent = m.shared
	t.siblings[m.shared] = append(t.siblings[m.shared], m)
}

func (m *module) share(name string, v *value) {
	if m.shared.find(name) < 0 {
		m.shared.set(name, v)
	}
}

// vendored reports whether the code at pos is a library's.
func (m *module) vendored(pos int32) bool {
	spans := m.file.Vendored
	if m.unit.Role == Vendored || len(spans) == 0 {
		return m.unit.Role == Vendored
	}
	i := sort.Search(len(spans), func(i int) bool { return spans[i].To > pos })
	return i < len(spans) && spans[i].From <= pos
}

// start runs the files that have one of the roles, and then their main functions.
func (t *tracer) start(roles ...Role) {
	for _, role := range roles {
		for _, m := range t.modules {
			if m.unit.Role != role {
				continue
			}
			if t.mayStart(m) {
				t.load(m)
			}
			if m.shared == nil || m.file == nil {
				continue
			}
			if holder, i := m.scope.lookup("main"); holder != nil && holder.items[i].kind == kFunc &&
				!holder.items[i].fn.usage().ran {
				t.runRecovering(func() { t.enter(holder.items[i], &call{module: m, unknownArgs: true}) })
			}
		}
	}
}

func (t *tracer) load(m *module) {
	if m.started || t.stopped {
		return
	}
	if m.shared != nil {
		t.loadTogether(m.shared)
		return
	}
	if !t.open(m) {
		return
	}
	if m.language == ir.Python {
		m.scope.set("__name__", text("__main__").softened())
	} else {
		exports, holder := t.newObject(), t.newObject()
		exports.text, exports.box.open, holder.box.open = exportsType, true, true
		holder.box.set("exports", exports)
		m.scope.parent = &scope{module: m, wide: true}
		m.scope.parent.set("module", holder)
		m.scope.parent.set("exports", exports)
	}
	t.runDetached(func() { t.eval(m.file.Body, m.scope) })
	if exports := m.exports(); m.language.Script() && exports.text == exportsType && exports.field("description") != nil {
		t.noteShape(t.forced(exports), "", m, 0)
	}
	m.file.Body = nil
	for i := 0; m.file.Rest > 0 && i < len(m.scope.items); i++ {
		m.scope.items[i] = t.force(m.scope.items[i]) // an import, for the next piece
	}
}

func (t *tracer) open(m *module) bool {
	m.started, m.test = true, t.testing
	if t.fetch(m); m.file == nil {
		return false
	}
	size := len(m.file.Source)
	m.bundled = m.language == ir.JavaScript &&
		(len(m.file.Vendored) > 0 || size > 300<<10 || size > 2000 && size > 250*strings.Count(m.file.Source, "\n"))
	m.functions, m.dead = map[int32]*usage{}, map[place]bool{}
	t.budget += (cmp.Or(int(m.file.Rest), size) - int(m.unit.rest)) / 4
	return true
}

// loadTogether declares all that a package has before it runs any of it.
func (t *tracer) loadTogether(shared *scope) {
	var members []*module
	for _, m := range t.siblings[shared] {
		if !m.started && (m.unit.Role < Test || t.testing && m.unit.Role == Test) && t.open(m) {
			members = append(members, m)
		}
	}
	for _, stage := range [][]ir.Kind{{ir.Declare, ir.Sequence}, {ir.Methods}, {ir.Call}} {
		for _, m := range members {
			for _, n := range m.file.Body.Kids {
				if slices.Contains(stage, n.Kind) {
					t.runDetached(func() { t.eval(n, m.scope) })
				}
			}
		}
	}
}

func (t *tracer) export(n *ir.Node, s *scope) {
	exports := s.module.exports()
	if exports.kind != kObject {
		return
	}
	if n.Text == "" {
		t.copyFields(exports, t.eval(n.Kids[0], s))
		return
	}
	if n.Kids[0].Kind == ir.Import {
		t.eval(n.Kids[0], s)
	}
	exports.box.set(n.Text, enclose(kLazy, n.Kids[0], s))
}

// forced returns an object's fields with the lazy ones evaluated.
func (t *tracer) forced(object *value) *value {
	plain := t.newObject()
	for i, key := range object.box.keys {
		plain.box.set(key, t.force(object.box.items[i]))
	}
	return plain
}

func (m *module) exports() *value {
	if m.scope.parent == nil {
		return unknown
	}
	return cmp.Or(m.scope.parent.items[0].field("exports"), unknown)
}
