package fleet

import (
	"bytes"
	"context"
	"encoding/json"

	"belljar/internal/report"
)

// whole identifies a plugin or a skill in one round. Many folders have one of the same name.
type whole struct {
	batch        int64
	folder, name string
}

// worstPart is the part that scored lowest, its own parts counted.
type worstPart struct {
	name  string
	score int
}

// worstParts keeps each plugin or skill from scoring better than its parts, as in a scan. Here each is a job of its own.
type worstParts map[whole]worstPart

func (f *Fleet) worstParts(ctx context.Context) (worstParts, error) {
	worst := worstParts{}
	// Backwards, since parts follow their whole, and a skill may be both.
	return worst, f.eachLatest(ctx, "DESC", func(row latest) error {
		if !bytes.Contains(row.result, []byte(`"part_of":"`)) {
			return nil // which spares most results a second decoding
		}
		part, err := decodeResult(row.result)
		if err != nil || part.PartOf == "" || part.Score == nil {
			return err
		}
		worst.limit(row, part)
		key := row.whole(part.PartOf)
		if known, ok := worst[key]; !ok || *part.Score < known.score {
			worst[key] = worstPart{part.Name, *part.Score}
		}
		return nil
	})
}

func (w worstParts) limit(row latest, s *report.Server) {
	if len(w) > 0 && !s.IsServer() {
		if part, ok := w[row.whole(s.Name)]; ok {
			s.LimitToPart(part.name, part.score)
		}
	}
}

func (row latest) whole(name string) whole {
	key := whole{batch: row.batch, name: name}
	var r request
	if json.Unmarshal(row.request, &r) == nil && r.Target.Part != "" {
		key.folder = digest(r.Target.Path, r.Target.URL, r.Target.Subdir, r.Target.Version)
	}
	return key
}
