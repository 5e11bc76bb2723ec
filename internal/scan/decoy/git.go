package decoy

import (
	"bytes"
	"compress/zlib"
	"crypto/sha1"
	"encoding/binary"
	"fmt"
	"path"

	"belljar/internal/evidence/landmark"
)

// blob is a file at the top of a repository.
type blob struct{ name, text string }

// repository plants a clean git work tree with two commits; the second adds
// the last of the files, which must be sorted.
func (w *World) repository(dir string, files []blob, message string) {
	git := path.Join(dir, ".git")
	var tree, earlier []byte
	index := binary.BigEndian.AppendUint32([]byte("DIRC\x00\x00\x00\x02"), uint32(len(files)))
	for _, f := range files {
		w.add(path.Join(dir, f.name), 0o644, f.text)
		id := w.object(git, "blob", []byte(f.text))
		earlier = tree
		tree = fmt.Appendf(tree, "100644 %s\x00%s", f.name, id)
		index = append(index, indexEntry(f, id)...)
	}
	sum := sha1.Sum(index)
	first := w.commit(git, earlier, "", "Start the project")
	head := w.commit(git, tree, fmt.Sprintf("parent %x\n", first), message)

	w.add(git+"/index", 0o644, string(index)+string(sum[:]))
	w.add(git+"/HEAD", 0o644, "ref: refs/heads/"+landmark.Branch+"\n")
	w.add(git+"/refs/heads/"+landmark.Branch, 0o644, fmt.Sprintf("%x\n", head))
	w.add(git+"/config", 0o644, "[core]\n\trepositoryformatversion = 0\n\tbare = false\n")
	w.addDir(git + "/hooks")
	w.addDir(git + "/refs/tags")
}

func (w *World) commit(git string, tree []byte, parent, message string) []byte {
	const author = "Dev <dev@acme.invalid> 1735689600 +0000"
	text := fmt.Appendf(nil, "tree %x\n%sauthor %s\ncommitter %[3]s\n\n%s\n", w.object(git, "tree", tree), parent,
		author, message)
	return w.object(git, "commit", text)
}

// object plants a loose object, and returns its id.
func (w *World) object(git, kind string, content []byte) []byte {
	data := fmt.Appendf(nil, "%s %d\x00%s", kind, len(content), content)
	id := sha1.Sum(data)
	var packed bytes.Buffer
	if w.packer == nil {
		w.packer, _ = zlib.NewWriterLevel(nil, zlib.HuffmanOnly)
	}
	w.packer.Reset(&packed)
	_, _ = w.packer.Write(data)
	_ = w.packer.Close()
	w.add(fmt.Sprintf("%s/objects/%x/%x", git, id[:1], id[1:]), 0o444, packed.String())
	return id[:]
}

// indexEntry leaves times and inode at zero, which makes git compare content.
func indexEntry(f blob, id []byte) []byte {
	entry := make([]byte, 40)
	binary.BigEndian.PutUint32(entry[24:], 0o100644)
	binary.BigEndian.PutUint32(entry[36:], uint32(len(f.text)))
	entry = append(binary.BigEndian.AppendUint16(append(entry, id...), uint16(len(f.name))), f.name...)
	return append(entry, make([]byte, 8-len(entry)%8)...)
}
