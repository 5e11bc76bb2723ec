package nearest

import (
	"strings"
	"testing"
)

func TestName(t *testing.T) {
	known := []string{"git", "github", "gitlab", "db", "My Notes", "天気予報"}
	for typed, want := range map[string]string{
		"github": "github", "githb": "github", "gihtub": "github", "gitlub": "github", "gitlabs": "gitlab",
		"GIT": "git", "my notes": "My Notes", "my-notes": "My Notes", "天気予": "天気予報",
		"": "", "gh": "", "dx": "", "memory": "", strings.Repeat("git", 1000): "",
	} {
		if got := Name(typed, known); got != want {
			t.Errorf("Name(%.20q) = %q, want %q", typed, got, want)
		}
	}
}
