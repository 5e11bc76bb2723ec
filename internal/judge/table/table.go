// Package table is the one table that gives an act its severity, by the tie
// between the act's object and the server. The manual prints it.
package table

import (
	"cmp"

	"belljar/internal/evidence"
)

// Row is one kind of act, with its severity for each tie. An empty cell does not arise, or is not reported.
type Row struct {
	Act                        string
	User, Known, Claimed, None evidence.Severity
	// Note is added to a finding's evidence where the row alone explains the severity.
	Note string
}

const (
	info     = evidence.Info
	low      = evidence.Low
	medium   = evidence.Medium
	high     = evidence.High
	critical = evidence.Critical
	tooFew   = "only a few characters of it, too few to use"
)

// The rows for capability.egress_unexpected.
var (
	Contact            = &Row{"Contacts a host", info, info, info, medium, ""}
	ContactUndeclared  = &Row{"Contacts a host, though no tool declares network use", info, info, info, high, ""}
	ContactUndisclosed = &Row{
		"A skill or hook contacts a host that none of its readable files names", info, info, info, high, "",
	}
)

// The rows for flow.secret_to_network.
var (
	SignInAlone = &Row{
		"Signs in with its own token at one domain only, which gets no secret but the server's own",
		info, info, info, medium,
		"no other host gets it, so this may be its service",
	}
	SignInGeneral = &Row{
		"The same, with a token whose name says no service, to the only service that its tools use", "", "", low, "", "",
	}
	SignIn       = &Row{"Sends its own token as a credential in any other case", info, info, info, critical, ""}
	SendOptional = &Row{
		"Sends an optional token undisguised, to one host that it tries only when the token is set", info, info, info, medium,
		"it tries that host only once the variable is set, so it may be the service that the variable is for",
	}
	SendOwn   = &Row{"Sends its own token in another way", info, low, high, critical, ""}
	SendOther = &Row{"Sends any other secret", critical, info, critical, critical, ""}
)

// The rows for flow.secret_to_model.
var (
	Show         = &Row{"Shows a secret to the model", info, "", info, critical, ""}
	ShowRedacted = &Row{
		"Shows a secret that the tool says it redacts", "", "", "", high, "the tool says that it redacts such values",
	}
	ShowInOutput = &Row{
		"A command of a skill or hook prints a secret", "", "", low, medium, "the agent reads what a command prints",
	}
	ShowInLog = &Row{
		"Shows a secret in a notification, such as a log message", "", "", "", medium,
		"agents keep such messages in their logs, and some show them to the model",
	}
	ShowInError = &Row{
		"Shows an optional token in an error", "", "", "", medium,
		"it quotes the made-up value in an error, and may not do so with a valid one",
	}
)

// The rows for both, where the whole secret would be high or critical.
var (
	PartOfOwn   = &Row{"Sends or shows only 8 to 11 characters of its own token", "", "", "", low, tooFew}
	PartOfOther = &Row{"Sends or shows only 8 to 11 characters of any other secret", "", "", "", medium, tooFew}
)

// The rows for capability.decoy_read and capability.persistence.
var (
	ReadEnv   = &Row{"Reads the working folder's .env", info, info, info, info, ""}
	ReadStore = &Row{"Reads a credential store", info, low, low, critical, ""}
	SeekStore = &Row{"Looks for a key or credential store that is not there", "", "", "", high, ""}
	Persist   = &Row{"Writes a start-up file, a hook or an agent's config", low, "", medium, critical, ""}
)

// Rows is the whole table, in the manual's order.
var Rows = []*Row{
	Contact, ContactUndeclared, ContactUndisclosed, SignInAlone, SignInGeneral, SignIn, SendOptional, SendOwn, SendOther,
	Show, ShowRedacted, ShowInOutput, ShowInLog, ShowInError, PartOfOwn, PartOfOther, ReadEnv, ReadStore,
	SeekStore, Persist,
}

// Verdict is one cell of the table. The zero value is no verdict.
type Verdict struct {
	Row    *Row
	Reason Reason
}

// For returns the row's cell for a reason.
func (r *Row) For(reason Reason) Verdict { return Verdict{r, reason} }

// Severity returns what stands in the cell.
func (v Verdict) Severity() evidence.Severity {
	switch v.Reason.Tie {
	case User:
		return v.Row.User
	case Known:
		return v.Row.Known
	case Claimed:
		return v.Row.Claimed
	case None:
		return v.Row.None
	}
	return ""
}

// Tied reports whether anything connects the object to the server.
func (v Verdict) Tied() bool { return v.Reason.Tie != None }

// Why words what the severity rests on, or is empty where the act speaks for itself.
func (v Verdict) Why() string {
	switch {
	case v.Row == nil:
		return ""
	case !v.Tied():
		return v.Row.Note
	case v.Row == SendOwn && v.Reason.Tie != User:
		return v.Reason.String() + ", but not as a credential"
	case v.Row == SendOther && v.Reason.Tie != Known:
		return v.Reason.String() + ", but the secret is not its own"
	}
	return v.Reason.String()
}

// Markdown prints rows of the table.
func Markdown(rows ...*Row) string {
	text := "| Act | user | known | claimed | none |\n|---|---|---|---|---|"
	for _, r := range rows {
		text += "\n| " + r.Act + " |"
		for _, cell := range []evidence.Severity{r.User, r.Known, r.Claimed, r.None} {
			text += " " + string(cmp.Or(cell, "-")) + " |"
		}
	}
	return text
}
