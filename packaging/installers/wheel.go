package main

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
)

// platforms are a wheel's tags. The Linux build is static, so it suits any C library.
var platforms = map[string]string{
	"linux-amd64":   "manylinux_2_17_x86_64.musllinux_1_1_x86_64",
	"linux-arm64":   "manylinux_2_17_aarch64.musllinux_1_1_aarch64",
	"darwin-amd64":  "macosx_12_0_x86_64",
	"darwin-arm64":  "macosx_12_0_arm64",
	"windows-amd64": "win_amd64",
	"windows-arm64": "win_arm64",
}

var (
	prerelease = regexp.MustCompile(`^(?:(a)lpha|(b)eta|(rc))\.?(\d+)$`)
	separators = regexp.MustCompile(`[^a-z0-9]+`)
)

// pythonVersion spells a semantic version as Python does.
func pythonVersion(version string) string {
	release, rest, found := strings.Cut(strings.ToLower(version), "-")
	if m := prerelease.FindStringSubmatch(rest); m != nil || !found {
		return release + prerelease.ReplaceAllString(rest, "$1$2$3$4")
	}
	return release + ".dev0+" + strings.Trim(separators.ReplaceAllString(rest, "."), ".")
}

// writeWheel makes the program the wheel's script, so that no Python starts before it.
func writeWheel(dir string, b build) error {
	version, platform := pythonVersion(b.Version), platforms[b.OS+"-"+b.Arch]
	scripts, info := "belljar-"+version+".data/scripts/", "belljar-"+version+".dist-info/"
	wheel := "Wheel-Version: 1.0\nGenerator: belljar\nRoot-Is-Purelib: false\n"
	for tag := range strings.SplitSeq(platform, ".") {
		wheel += "Tag: py3-none-" + tag + "\n"
	}
	metadata := fmt.Sprintf("Metadata-Version: 2.4\nName: belljar\nVersion: %s\nSummary: %s\nLicense-Expression: %s\n"+
		"License-File: LICENSE\nDescription-Content-Type: text/markdown\n\n%s",
		version, summary, license, b.files["README.md"])

	files := []file{{scripts + b.program(), 0o755, b.files[b.program()]}}
	if b.OS != "linux" {
		files = append(files, file{scripts + b.helper(), 0o755, b.files[b.helper()]})
	}
	files = append(files, file{info + "licenses/LICENSE", 0o644, b.files["LICENSE"]},
		file{info + "METADATA", 0o644, []byte(metadata)}, file{info + "WHEEL", 0o644, []byte(wheel)})
	var record []byte
	for _, f := range files {
		sum := sha256.Sum256(f.data)
		record = fmt.Appendf(record, "%s,sha256=%s,%d\n", f.name, base64.RawURLEncoding.EncodeToString(sum[:]), len(f.data))
	}
	files = append(files, file{info + "RECORD", 0o644, append(record, info+"RECORD,,\n"...)})
	return writeZip(filepath.Join(dir, "belljar-"+version+"-py3-none-"+platform+".whl"), files)
}
