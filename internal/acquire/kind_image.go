package acquire

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/acquire/image"
	"belljar/internal/acquire/project"
	"belljar/internal/acquire/toolchain"
	"belljar/internal/base/fileio"
	"belljar/internal/evidence"
	"belljar/internal/sandbox"
	"belljar/internal/target"
)

// imagePlanner plans a container image, which brings its own runtime.
type imagePlanner struct{ *draft }

func (c *chooser) Image() { c.chosen = imagePlanner{c.draft} }

// locate unpacks an image, and takes its command as `docker run` would.
func (p imagePlanner) locate(ctx context.Context) error {
	t := p.target
	img, err := image.Get(ctx, image.Request{Ref: p.reference(), Digest: p.opts.Digest, Offline: p.opts.Offline})
	if err != nil {
		return err
	}
	p.Root, p.Folder = img.Root(), img.WorkingDir
	p.Command, p.Env = img.Entrypoint, slices.DeleteFunc(slices.Clone(img.Env), func(pair string) bool {
		return strings.HasPrefix(pair, "HOME=")
	})
	switch {
	case t.Bin != "":
		p.Command = []string{t.Bin}
	case len(p.Args) == 0:
		p.Command = slices.Concat(p.Command, img.Cmd)
	}
	if len(p.Command) == 0 && len(p.Args) > 0 {
		p.Command, p.Args = p.Args[:1], p.Args[1:]
	}
	if !slices.ContainsFunc(p.Env, func(pair string) bool { return strings.HasPrefix(pair, "PATH=") }) {
		p.Env = append(p.Env, "PATH="+toolchain.SystemPath)
	}
	p.Artifact = &evidence.Artifact{Digest: img.Digest, Image: true}
	return p.findCode()
}

// reference returns the absolute path of the archive or OCI layout that the target names, or else its image's name.
// An engine never takes a name for a file, so nothing in the working folder may stand in for what it would run.
func (p imagePlanner) reference() string {
	name := p.target.Package
	file := p.resolve(name)
	isSaved := fileio.Exists(file) && !fileio.IsDir(file) || fileio.Exists(file, "index.json")
	if strings.HasPrefix(name, ".") || isSaved && p.target.Runner == "" {
		return file
	}
	return name
}

// findCode finds the server's own code among the image's files.
func (p imagePlanner) findCode() error {
	root, err := os.OpenRoot(p.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, word := range slices.Concat(p.Command, p.Args) {
		file, relative := findInImage(p.Plan, root, word)
		if file == "" {
			continue
		}
		if relative {
			p.Folder = cmp.Or(p.Folder, "/")
		}
		entry := filepath.Join(p.Root, file)
		if interpreter := toolchain.Interpreter(entry); !target.IsScript(file) && interpreter == "" ||
			path.Ext(file) == ".sh" || strings.HasSuffix(interpreter, "sh") {
			continue
		}
		own := file
		if module := consoleModule(entry); module != "" {
			installed, _ := fs.Glob(root.FS(), path.Join(path.Dir(path.Dir(file)), "lib/python*/site-packages", module))
			own, _ = image.Resolve(root, cmp.Or(append(installed, file)...))
		} else {
			p.Entry = entry
		}
		for dir := path.Dir(own); dir != "." && p.Entry != "" && own == file; dir = path.Dir(dir) {
			if slices.ContainsFunc([]string{"package.json", "pyproject.toml", "requirements.txt"}, func(name string) bool {
				return project.Has(root.FS(), dir, name)
			}) {
				own = dir
			}
		}
		p.Artifact.Dir, p.Code = filepath.Join(p.Root, own), []string{"/" + own}
		break
	}
	return nil
}

// findInImage returns the file, with no link in its path, that a word of the command
// names, and whether it does so relative to the working folder.
func findInImage(p *Plan, root *os.Root, word string) (file string, relative bool) {
	places := []string{path.Join(p.Folder, word)}
	if path.IsAbs(word) {
		places = []string{word}
	} else if !strings.Contains(word, "/") {
		for _, pair := range p.Env {
			if search, ok := strings.CutPrefix(pair, "PATH="); ok {
				for dir := range strings.SplitSeq(search, ":") {
					places = append(places, path.Join(dir, word))
				}
			}
		}
	}
	for i, place := range places {
		if file, _ := image.Resolve(root, place); project.Has(root.FS(), file) {
			return file, i == 0 && !path.IsAbs(word)
		}
	}
	return "", false
}

func (p imagePlanner) complete(context.Context, sandbox.Wall) error {
	if len(p.Command) == 0 {
		return errors.New("the image names no command; give one after --")
	}
	return nil
}

// InImage reports whether the target is an image that has a program of that name, or a file at that path.
func (p *Plan) InImage(word string) bool {
	root, err := os.OpenRoot(p.Root)
	if err != nil {
		return false
	}
	defer root.Close()
	file, _ := findInImage(p, root, word)
	return file != ""
}
