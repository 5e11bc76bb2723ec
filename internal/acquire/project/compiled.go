package project

import (
	"cmp"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

func readGo(fsys fs.FS, dir string) (program, mcp bool) {
	if !Has(fsys, dir, "go.mod") {
		return dir == "." && isMainPackage(fsys, dir), false
	}
	return GoMain(fsys, dir, "") != "", speaksMCP(text(fsys, dir, "go.mod"))
}

// GoMain returns the package, relative to dir, that is the server's program.
func GoMain(fsys fs.FS, dir, bin string) string {
	var mains []string
	for _, pattern := range []string{"cmd/*", "cmd", "*", "*/*", "*/*/*"} {
		for _, sub := range glob(fsys, dir, pattern) {
			top, _, _ := strings.Cut(sub, "/")
			if !slices.Contains(auxiliaryDirs, top) && !slices.Contains(dependencyDirs, top) && top[0] != '.' &&
				isMainPackage(fsys, path.Join(dir, sub)) {
				mains = append(mains, sub)
			}
		}
		if len(mains) > 0 {
			break
		}
	}
	if at := slices.IndexFunc(mains, func(sub string) bool { return path.Base(sub) == bin }); at >= 0 {
		return mains[at]
	}
	if best := bestServerName(mains); strings.HasPrefix(best, "cmd/") && strings.Contains(best, "mcp") ||
		!isMainPackage(fsys, dir) {
		return best
	}
	return "."
}

func isMainPackage(fsys fs.FS, dir string) bool {
	return slices.ContainsFunc(glob(fsys, dir, "*.go"), func(name string) bool {
		code := text(fsys, dir, name)
		file, err := parser.ParseFile(token.NewFileSet(), "", code, parser.PackageClauseOnly)
		return err == nil && file.Name.Name == "main" && strings.Contains(code, "func main(") &&
			!strings.HasSuffix(name, "_test.go") && !strings.Contains(code, "//go:build ignore")
	})
}

func readRust(fsys fs.FS, dir string) (program, mcp bool) {
	return RustBin(fsys, dir, "") != "", speaksMCP(text(fsys, dir, "Cargo.toml"))
}

// RustBin returns the name of the binary of the crate in dir that is the server.
func RustBin(fsys fs.FS, dir, bin string) string {
	var crate struct {
		Package struct {
			Name       string
			DefaultRun string `toml:"default-run"`
		}
		Bin []struct{ Name, Path string }
	}
	if toml.Unmarshal([]byte(text(fsys, dir, "Cargo.toml")), &crate) != nil || crate.Package.Name == "" {
		return ""
	}
	var names []string
	renamed := false
	for _, b := range crate.Bin {
		names, renamed = append(names, b.Name), renamed || path.Clean(b.Path) == "src/main.rs"
	}
	if Has(fsys, dir, "src/main.rs") && !renamed {
		names = append(names, crate.Package.Name)
	}
	for _, file := range glob(fsys, dir, "src/bin/*.rs") {
		names = append(names, strings.TrimSuffix(path.Base(file), ".rs"))
	}
	if slices.Contains(names, bin) {
		return bin
	}
	return cmp.Or(crate.Package.DefaultRun, bestServerName(names))
}

// Crate returns the folder of the crate that "cargo run" starts from dir, given the values of its
// --package and --bin, which may be empty. The workspace is at the root. It returns "" if there is no such crate.
func Crate(fsys fs.FS, dir, pkg, bin string) string {
	type manifest struct {
		Package   struct{ Name string }
		Workspace struct{ Members []string }
	}
	read := func(dir string) (m manifest) {
		_ = toml.Unmarshal([]byte(text(fsys, dir, "Cargo.toml")), &m)
		return m
	}
	candidates := []string{dir}
	for _, pattern := range read(".").Workspace.Members {
		candidates = append(candidates, glob(fsys, ".", path.Clean(pattern))...)
	}
	for _, crate := range candidates {
		program := RustBin(fsys, crate, bin)
		if program != "" && (bin == "" || program == bin) && (pkg == "" || read(crate).Package.Name == pkg) {
			return crate
		}
	}
	return ""
}
