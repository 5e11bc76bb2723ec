package fleet

import (
	"testing"

	"belljar/internal/target"
)

func TestAListedDownloadMayNotResolveToThisMachine(t *testing.T) {
	for refused, targets := range map[bool][]target.Target{
		true: {
			{Kind: target.NPM, Package: "a", Registry: "https://mirror.localhost"},
			{Kind: target.Git, URL: "https://git.localhost/a.git"},
			{Kind: target.Image, Package: "localhost:5000/a"},
		},
		false: {
			{Kind: target.NPM, Package: "a"}, {Kind: target.Git, URL: "https://203.0.113.7/a.git"},
			{Kind: target.Image, Package: "owner/a"},
		},
	} {
		for _, listed := range targets {
			if err := checkDownload(t.Context(), listed); (err != nil) != refused {
				t.Errorf("%s: %v", listed.String(), err)
			}
		}
	}
}
