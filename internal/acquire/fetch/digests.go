package fetch

import (
	"encoding/base64"
	"encoding/hex"
)

// Key condenses settings for Manager.Key.
func Key(parts ...any) string { return key(parts...) }

// Integrity converts a hex checksum to the form of Release.Integrity. It returns "" for a malformed one.
func Integrity(algorithm, hexSum string) string {
	sum, err := hex.DecodeString(hexSum)
	if err != nil || len(sum) == 0 {
		return ""
	}
	return algorithm + "-" + base64.StdEncoding.EncodeToString(sum)
}
