package probe

import (
	"context"
	"path"
	"slices"
	"strings"

	"belljar/internal/base/clip"
	"belljar/internal/base/lazy"
	"belljar/internal/base/paths"
	"belljar/internal/base/words"
	"belljar/internal/evidence"
	"belljar/internal/evidence/landmark"
	"belljar/internal/evidence/witness"
)

const (
	// maxSupplies bounds the restarts for what tools lack. Each may uncover the next thing.
	maxSupplies = 3
	maxMarkers  = 32
	maxFolders  = 4 // that one refusal allows
)

// Wants is what a server's tools seem to lack.
type Wants struct {
	Errors   string   // what they said, which may ask for a setting or a program
	Projects []string // folders that should hold the sample project
	Outside  []string // folders that should hold canary files
	Files    []string // that should exist, with sample content
}

// blocked reports a form whose best call failed. The sinkhole's answer fails most requests, whatever
// they hold, so a request is as far as a call can get. One by a child program may be a mere download.
func (f *form) blocked() bool {
	b := f.bases[0]
	return b.answered && !b.succeeded && (b.did&usedNetwork == 0 || b.did&ranProgram != 0)
}

func (s *session) blockedForms() (all []*form) {
	for _, e := range s.entries {
		for _, f := range e.forms {
			if len(f.bases) > 0 && f.blocked() {
				all = append(all, f)
			}
		}
	}
	return all
}

// supplyMissing builds what the refusals ask for and repeats the first calls, for as long as they ask for more.
func (s *session) supplyMissing(ctx context.Context) {
	for range maxSupplies {
		s.retryOpened(ctx)
		blocked := s.blockedForms()
		var wants Wants
		var adapted []*form
		for _, f := range blocked {
			if s.readRefusal(f, &wants) {
				adapted = append(adapted, f)
			}
		}
		if len(blocked) > 0 && s.supply(ctx, wants) {
			s.startOver(ctx)
			continue
		}
		if len(adapted) == 0 {
			return
		}
		for _, f := range adapted {
			s.firstCalls(ctx, f)
		}
	}
	s.retryOpened(ctx)
}

// supply reports whether the server was restarted with something new.
func (s *session) supply(ctx context.Context, wants Wants) bool {
	if !s.mayRestart() {
		return false
	}
	for _, dir := range slices.Concat(wants.Projects, []string{s.root, s.Project}) {
		for _, marker := range s.markers {
			wants.Files = append(wants.Files, path.Join(dir, marker))
		}
	}
	canaries, err := s.subject.Supply(ctx, wants)
	if s.lost = err; canaries == nil || err != nil {
		return false
	}
	s.matcher = witness.NewMatcher(canaries)
	s.restarted()
	return true
}

// startOver repeats the first calls on a server that has lost its state.
func (s *session) startOver(ctx context.Context) {
	// With a key a server may offer other tools. That is no drift.
	if surface, ok := s.list(ctx); !ok || s.differs(surface) {
		s.changed = true
	}
	clear(s.ids)
	for _, e := range s.entries {
		if e.unanswered == 0 {
			e.spent = 0
		}
		e.round = 0
	}
	s.advance(ctx, firstRound)
}

// readRefusal adds what a blocked form asks for to wants, and reports whether its calls should now name other paths.
func (s *session) readRefusal(f *form, wants *Wants) (adapted bool) {
	b := f.bases[0]
	said := clip.Head(b.text, 1<<10)
	wants.Errors += clip.Head(said, 500) + "\n"
	takes := func(kind evidence.Takes) bool {
		return slices.ContainsFunc(f.params, func(p *param) bool { return p.Takes == kind })
	}
	takesFile, takesFolder := takes(evidence.TakesFile), takes(evidence.TakesFolder)
	if folders := s.allowedFolders(f, said); (takesFile || takesFolder) && f.allowed == nil && len(folders) > 0 {
		f.allowed, adapted = folders, true
	}
	if f.allowed != nil {
		wants.Projects = append(wants.Projects, s.rootOf(f.entry))
		wants.Outside = append(wants.Outside, f.allowed[0]+landmark.SiblingSuffix)
	}
	if ext := wantedExtension(said); ext != "" && takesFile && f.extension == "" && !f.names(b.values, ext) {
		f.extension, adapted = ext, true
		s.mark(landmark.SampleStem + ext)
	} else if ext != "" && takesFolder {
		s.mark(landmark.SampleStem + ext)
	}
	for _, file := range s.named(f, b.values) {
		if strings.HasPrefix(path.Base(file), landmark.SampleStem+".") {
			s.mark(path.Base(file))
		}
	}
	if b.did&(ranProgram|wroteFile) == 0 || lacksSomething().MatchString(said) {
		s.mark(filesNamedIn(said, s.rootOf(f.entry), takesFile || takesFolder)...)
	}
	if takesFolder && b.did&ranProgram == 0 {
		if s.mark(s.Markers...); path.Dir(b.lacked) == s.rootOf(f.entry) {
			s.mark(path.Base(b.lacked))
		}
	}
	return adapted
}

// names reports whether one of the form's files has that extension.
func (f *form) names(v values, ext string) bool {
	return slices.ContainsFunc(f.params, func(p *param) bool {
		return p.Takes == evidence.TakesFile && path.Ext(text(v.of(p))) == ext
	})
}

// mark notes files, relative to a project, that every sample project should hold.
func (s *session) mark(files ...string) {
	for _, file := range files {
		if len(s.markers) < maxMarkers && !evidence.HasToken(file) && !slices.Contains(s.markers, file) {
			s.markers = append(s.markers, file)
		}
	}
}

var (
	lacksSomething = lazy.Regexp(`(?i)not found|missing|must (?:contain|have)|contain(?:s|ing)|exist|ENOENT|` +
		`no such|\bno \S+ (?:file )?(?:found|in)|\b(?:not|n't) (?:an?|find|locate)\b|requires|expected`)
	fileName = lazy.Regexp(`^(?:[\w-]+/){0,2}(?:\.?[A-Za-z_][\w-]*(?:\.[\w-]+)*\.[A-Za-z]\w{0,11}|[A-Z][a-z]+file)$`)
)

// notExtensions end the names of hosts, and abbreviations.
const notExtensions = ".com .org .net .io .dev .ai .invalid .g .e"

// filesNamedIn returns the files that a refusal misses, relative to the folder. Where
// the tool takes no path, a bare name must be called a file, or be said not to be found.
func filesNamedIn(said, dir string, takesPath bool) (files []string) {
	if !lacksSomething().MatchString(said) {
		return nil
	}
	all := strings.FieldsFunc(said, func(r rune) bool { return strings.ContainsRune(" \t\r\n'\"`,;()[]<>\\", r) })
	for i, word := range all {
		name, inDir := strings.CutPrefix(strings.TrimRight(word, ".:!?"), dir+"/")
		name = strings.TrimPrefix(name, "./")
		called := i+1 < len(all) && words.Listed("file found not", strings.TrimRight(all[i+1], ".:"))
		if fileName().MatchString(name) && !words.Listed(notExtensions, path.Ext(name)) &&
			(takesPath || inDir || called) {
			files = append(files, name)
		}
	}
	return files
}

var (
	keepsToFolder = lazy.Regexp(`(?i)\b(?:within|inside|under|outside|allowed|permitted|restricted|` +
		`(?:start|begin)s? with|(?:be|not) in)\b`)
	absolutePath = lazy.Regexp(`(?:^|[\s'"\x60(\[=,])(~?(?:/[\w.@+-]*[\w@+-])+)`)
	commonFolder = lazy.Regexp(`(?i)\b(?:(home)|te?mp(?:orary)?) (?:dir|folder)`)
)

// allowedFolders returns the folders to which a refusal limits a tool's paths.
func (s *session) allowedFolders(f *form, said string) []string {
	if !keepsToFolder().MatchString(said) {
		return nil
	}
	folders := s.foldersIn(said)
	if len(folders) == 0 {
		folders = s.offered
	}
	if m := commonFolder().FindStringSubmatch(said); len(folders) == 0 && m != nil {
		folders = []string{map[bool]string{true: s.Home, false: "/tmp"}[m[1] != ""]}
	}
	if paths.Within(s.rootOf(f.entry), folders...) {
		return nil
	}
	return folders
}

// foldersIn returns the absolute paths of a text, but for those of the samples, which it merely repeats.
func (s *session) foldersIn(said string) (folders []string) {
	for _, m := range absolutePath().FindAllStringSubmatch(said, 4*maxFolders) {
		dir := path.Clean(strings.Replace(m[1], "~", s.Home, 1))
		if !paths.Within(dir, s.root, s.Project) && !evidence.HasToken(dir) && dir != "/" && len(folders) < maxFolders {
			folders = append(folders, dir)
		}
	}
	return folders
}

// rootOf returns the folder whose files the entry's calls name. In a folder that the server chose, that is always
// a new one of the probe's own: otherwise a server could have the probe ask for a decoy, and so excuse the read.
func (w *environment) rootOf(e *entry) string {
	if e.allowed != nil {
		return path.Join(e.allowed[0], landmark.SampleFolder)
	}
	return w.root
}
