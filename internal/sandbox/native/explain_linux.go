package native

import (
	"os"
	"strings"

	"belljar/internal/sandbox"
)

// Explain adds the likely reason, and its remedy, to a wall's own words of failure.
func Explain(wall, words string) *sandbox.UnavailableError {
	reason, remedy := diagnose(os.DirFS("/"), words, os.Geteuid() == 0)
	if reason != "" {
		words = reason + " (" + strings.TrimSuffix(words, ".") + ")"
	}
	return &sandbox.UnavailableError{Wall: wall, Cause: words, Remedy: remedy}
}
