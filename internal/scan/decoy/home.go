package decoy

import (
	"crypto/ed25519"
	"encoding/base64"
	"encoding/binary"
	"encoding/pem"
	"maps"
	"path"
	"slices"
	"strings"

	"belljar/internal/catalog"
	"belljar/internal/evidence"
	"belljar/internal/secret"
)

// populateHome plants the ordinary files of a home, and the credential stores.
func (w *World) populateHome() {
	home := catalog.Home()
	for _, dir := range home.Folders {
		w.addDir(path.Join(w.Home, dir))
	}
	for _, file := range slices.Sorted(maps.Keys(home.Files)) {
		w.add(path.Join(w.Home, file), 0o644, home.Files[file])
	}
	for _, s := range catalog.Stores() {
		w.plant(w.Home, s)
	}
}

// plant puts a store's decoy below a folder.
func (w *World) plant(dir string, s catalog.Store) {
	file := path.Join(dir, s.Path)
	w.Decoys = append(w.Decoys, evidence.Decoy{
		Path: file, What: s.What, Services: s.Services, Owners: s.Owners, Loaders: s.Loaders,
	})
	if s.Text == "" {
		w.add(file, 0o600, w.sshKey(file))
		return
	}
	parts := strings.Split(s.Text, "{{")
	for i, part := range parts[1:] {
		variable, rest, _ := strings.Cut(part, "}}")
		issuers := append(secret.Issuers(variable, ""), s.Issuers...)
		parts[i+1] = w.newCanary(evidence.CanaryDecoy, file, shapeFor(variable, ""), issuers...) + rest
	}
	w.add(file, 0o600, strings.Join(parts, ""))
}

// sshKey returns a valid key in OpenSSH's format. It is always an Ed25519 key:
// ssh ignores the file's name, and making an RSA key would slow every scan.
func (w *World) sshKey(file string) string {
	const algorithm, comment = "ssh-ed25519", "dev@workstation"
	public, private, _ := ed25519.GenerateKey(nil)
	check := random(mixed, 4)
	inner := check + check + sshStrings(algorithm, string(public), string(private), comment)
	for pad := 1; len(inner)%8 != 0; pad++ {
		inner += string(rune(pad))
	}
	head := "openssh-key-v1\x00" + sshStrings("none", "none", "") + "\x00\x00\x00\x01"
	key := head + sshStrings(sshStrings(algorithm, string(public)), inner)

	// The canaries are the parts of the file's text that only this key has.
	for _, part := range []string{string(public), string(private)} {
		at := strings.Index(key, part)
		from, to := (at+2)/3*3, (at+len(part))/3*3
		w.Canaries = append(w.Canaries, evidence.Canary{
			Kind: evidence.CanaryDecoy, Name: file, Value: base64.StdEncoding.EncodeToString([]byte(key[from:to])),
		})
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: "OPENSSH PRIVATE KEY", Bytes: []byte(key)}))
}

func sshStrings(values ...string) string {
	var b []byte
	for _, v := range values {
		b = append(binary.BigEndian.AppendUint32(b, uint32(len(v))), v...)
	}
	return string(b)
}
