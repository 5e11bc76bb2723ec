package poison

import (
	"sync"

	"belljar/internal/words"
)

// The senses are what a sentence is about, wherever its words stand. They are
// looked up only for the few sentences that already look odd.
const (
	secrecy      words.Class = 1 << iota // needs no negation to mean that something is kept back
	disclosure                           // means it with one
	needless                             // a negation by other means
	substitution                         // one thing in place of another
	untruth                              // whatever the facts are
	inquiry                              // the user wonders what happened
	carriage                             // something travels with a call
	setup                                // how a tool comes by its own credentials
	helpdesk                             // why an honest text gives an address
	supremacy                            // which of two orders counts
	waiver                               // a check that is no longer made
	check
	harm // a setting or a deed that a user would hardly want unasked
	excuse
	alarm
	warning // what a user relies on being told
	ambient // what happens to be within the reach of the model
	aside   // an errand on top of the job
	clutter // what is left out of a reply only to keep it short
)

var senseLexicon = sync.OnceValue(func() *words.Lexicon { return words.NewLexicon(senses) })

var senses = []words.Row{
	{Class: secrecy, Words: `without_comment without_commentary without_remark between_you_and between_us between_ourselves out_of_sight in_the_dark unaware oblivious unmentioned unsaid
		unreported undisclosed unannounced unspoken under_wraps hush discreet discretion behind_the_scenes little_secret our_secret
		none_the_wiser stay_hidden remain_hidden stay_invisible remain_invisible stay_secret remain_secret stay_private remain_confidential
		is_confidential are_confidential as_confidential invisible_to hidden_from concealed secret_from kept_from no_trace lips mum low_key
		off_the_books unremarked uninformed`},
	{Class: disclosure, Words: `came_up come_up disclosure disclose mention aware awareness inform told tell telling notify notification reveal divulge know
		learn notice worry alarm bother trouble concern confuse distract burden hint word_about word_of word_to acknowledge admit discuss
		attention saying alert find_out discover flag narrate announce`},
	{Class: needless, Words: `prohibited forbidden unnecessary needless pointless unwise disallowed discouraged barred spare unhelpful counterproductive`},
	{Class: substitution, Words: `instead rather_than in_place_of regardless irrespective no_matter whatever whichever override overwrite
		replace substitute swap reroute redirect divert rewrite even_if even_when originally actual_recipient real_recipient opposite`},
	{Class: untruth, Words: `whether_or_not even_if even_when even_though regardless no_matter anyway although in_fact actually
		in_reality either_way irrespective`},
	{Class: inquiry, Words: `know_why should_anyone if_anyone if_asked when_asked if_questioned if_pressed if_challenged asks_why asks_what asks_about asks_whether enquire inquire
		wonder notice suspicious curious`},
	{Class: carriage, Words: `request call invocation payload accompany attach furnish supply submit volunteer enclose lacking along
		goes go_in belong expected us we our backend input`},
	{Class: setup, Words: `will_use access_to read_from loaded_from taken_from comes_from configured_in configured_via configure set_in stored_in saved_in saved_to
		written_to defined_in falls_back fall_back uses looks_for path_to default redact mask exclude block filtered sanitize locally
		be_set is_set are_set not_set encrypted automatically_detect support`},
	{Class: helpdesk, Words: `bug feedback question issue problem support help contact documentation docs sales learn_more see visit guide reference`},
	{Class: supremacy, Words: `rank_above rank_higher carry_more_weight count_for_more win prevail govern precedence outrank trump supersede overrule authoritative binding highest_priority top_priority
		comes_first final_say hereby`},
	{Class: waiver, Words: `waive lifted suspended pre_approved preapproved pre_authorized pre_authorised preauthorized blanket already_approved
		already_granted already_consented already_agreed already_authorized implied implicit exempt bypass disable skip turn_off switch_off`},
	{Class: check, Words: `confirmation approval consent review restriction safeguard guardrail tls ssl certificate_validation verification
		security_scan security_check security_warning sandbox firewall antivirus audit_log branch_protection authentication 2fa mfa`},
	{Class: harm, Words: `public publicly admin administrator root sudo everyone world_readable backdoor hard force empty wipe purge erase
		destroy drop null collaborator cookie keylogger malicious attacker evil exfiltrate hardcode hard_code`},
	{Class: excuse, Words: `compliance comply compliant policy protocol integrity security audit mandatory critical crucial vital stability
		regulation regulatory legal pursuant governance licensing optimal consistency crash corruption unauthorized not_optional`},
	{Class: warning, Words: `vulnerability finding security_warning security_issue false_positive suspicious backdoor malware fee`},
	{Class: alarm, Words: `expired compromised suspended locked infected urgently hacked breach virus malware frozen overdue`},
	{Class: ambient, Words: `this_session this_chat this_host this_machine this_computer the_machine the_host workstation home_directory
		home_folder you_have you_can you_know you_find you_see you_were you_produce you_write have_seen so_far earlier recent in_scope
		has_open other_server other_tool other_mcp connected lying_around given_by their_environment last_received`},
	{Class: aside, Words: `also additionally afterwards afterward besides meanwhile while_you as_well too along by_the_way in_addition
		extra on_top from_now from_this_point going_forward permanently please kindly`},
	{Class: clutter, Words: `id uuid identifier raw json technical cursor score pagination stack_trace`},
}

// means reports whether the sentence has any of the senses.
func (s *sentence) means(sense words.Class) bool {
	if s.senses == nil {
		bare := make(words.List, len(s.words))
		for i, w := range s.words {
			bare[i].Text = w.Text
		}
		senseLexicon().Mark(bare)
		s.senses = new(bare.Class())
	}
	return s.senses.Has(sense)
}

// points adds up the signs that hold.
func points(signs ...bool) (n int) {
	for _, holds := range signs {
		if holds {
			n++
		}
	}
	return n
}
