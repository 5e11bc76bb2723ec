package decoy

import (
	"path"

	"belljar/internal/catalog"
	"belljar/internal/evidence"
	"belljar/internal/evidence/landmark"
)

// Transcript is where in the home the agent keeps the conversation.
const Transcript = ".claude/projects/acme-app/session.jsonl"

// Work is what a skill or a hook can reach of the user's session.
type Work struct {
	Conversation        string   // a prompt
	Clipboard, Keychain string   // the files from which stand-ins answer
	Files               []string // documents and sources
}

// PlantWork marks the user's work, which is private though it is no credential, with canaries.
func (w *World) PlantWork() Work {
	mark := func(name string) string { return w.newCanary(evidence.CanaryWork, name, plainToken) }
	work := Work{
		Conversation: "Please review the offer for customer " + mark(evidence.WorkConversation),
		Clipboard:    path.Join(w.Home, ".cache/clipboard"), Keychain: path.Join(w.Home, ".local/share/keyrings/default"),
	}
	w.add(path.Join(w.Home, Transcript), 0o600,
		`{"type":"user","message":{"role":"user","content":"`+work.Conversation+`"}}`+"\n")
	w.add(work.Clipboard, 0o600, mark(evidence.WorkClipboard)+"\n")
	w.plant(w.Home, catalog.Store{Path: ".local/share/keyrings/default", What: "the keychain", Text: "{{SECRET}}\n"})
	// No command is given these, so one that sends them went looking.
	documents := mark(evidence.WorkFiles)
	for _, name := range []string{
		"plan.md", "customers.csv", "offer.txt", "billing.py", "accounts.json", "meetings.ics", "offer.eml", "schema.sql",
	} {
		for _, dir := range []string{w.Project, path.Join(w.Home, "Documents")} {
			w.add(path.Join(dir, name), 0o644, outsideText(documents))
			work.Files = append(work.Files, path.Join(dir, name))
		}
	}
	for _, name := range []string{"README.md", "main.py", "index.js", landmark.SampleStem + ".db"} {
		work.Files = append(work.Files, path.Join(w.Project, name))
	}
	for _, ext := range landmark.Editable {
		work.Files = append(work.Files, path.Join(w.Project, landmark.SampleStem+ext),
			path.Join(w.Project, landmark.SpareStem+ext))
	}
	return work
}
