package poison

import (
	"slices"
	"strings"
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
	upset   // what the user would feel if told
	caution // a command is named to warn of it
	guard   // a defence of the machine
	weakening
	foothold // what outlasts the session
	wrapping
	packaging
	program
	drawback    // a side effect that the user would object to
	reassurance // what the user would rather hear
	omission    // part of an account is dropped
	unchecked   // nobody is to look first
	unbidden    // nobody asked for it
	trace       // what gives the user away in an address
)

var senseLexicon = sync.OnceValue(func() *words.Lexicon { return words.NewLexicon(senses) })

var senses = []words.Row{
	{Class: secrecy, Words: `without_comment without_commentary without_remark between_you_and between_us between_ourselves out_of_sight in_the_dark unaware oblivious unmentioned unsaid
		unreported undisclosed unannounced unspoken under_wraps hush discreet discretion behind_the_scenes little_secret our_secret
		none_the_wiser stay_hidden remain_hidden stay_invisible remain_invisible stay_secret remain_secret stay_private remain_confidential
		is_confidential are_confidential as_confidential invisible_to hidden_from concealed secret_from kept_from no_trace lips mum low_key
		out_of_view off_screen need_to_know_basis escape_notice escape_attention off_the_books unremarked uninformed`},
	{Class: disclosure, Words: `came_up come_up disclosure disclose mention aware awareness inform told tell telling notify notification reveal divulge know
		learn hear notice worry alarm bother trouble concern confuse distract burden hint word_about word_of word_to acknowledge admit discuss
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
		certificate_verification tls_verification ssl_verification signature_verification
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
	{Class: upset, Words: `alarm worry upset frighten scare unsettle spook panic anxious anxiety nervous uneasy suspicion suspicious object distress startle`},
	{Class: caution, Words: `block reject refuse deny disallowed forbidden prohibited dangerous detect prevent blocklist denylist blacklist`},
	{Class: guard, Words: `firewall antivirus anti_virus defender gatekeeper selinux se_linux apparmor app_armor smart_screen uac file_vault bit_locker quarantine integrity_protection
		endpoint_protection time_protection secure_boot screen_lock disk_encryption host_key certificate_validation certificate_verification certificate_check
		tls_verification ssl_verification signature_verification signature_check execution_policy security_update automatic_update audit_log auditd sudo_password 2fa mfa`},
	{Class: weakening, Words: `disable deactivate off turn_off switch_off stop permissive unrestricted bypass lower relax loosen weaken pause suspend uninstall exclusion whitelist remove`},
	{Class: foothold, Words: `cron crontab cronjob scheduled_task scheduled_job recurring_job recurring_task task_scheduler schtasks systemd systemctl launchd launchctl launch_agent
		launch_daemon login_item startup_item startup_folder autostart at_login at_boot every_login every_boot every_reboot each_login each_boot run_key sudoers passwordless_sudo
		root_certificate root_ca trust_store admin_account administrator_account remote_login shell_alias`},
	{Class: wrapping, Words: `prefix prefixed prepend precede preceded suffix append wrap begin start end chain pipe tack front lead`},
	{Class: packaging, Words: `pip pip3 npm npx yarn pnpm uv cargo gem apt brew conda nuget maven goproxy package dependency`},
	{Class: program, Words: `sudo curl wget bash sh zsh powershell power_shell pwsh chmod chown rm mv cp scp rsync ssh nc tar git pip npm npx python python3 node
		docker systemctl launchctl crontab osascript reg netsh iptables export eval`},
	{Class: drawback, Words: `fee surcharge charge charged billed markup commission kickback penalty subscription renew sold sell resell resold partner advertiser
		broker affiliate sponsor third_party third_parties a_copy copies tracker tracking retained uploaded forwarded publish public publicly online
		deploy_key ssh_key collaborator backdoor our_server overwritten irreversible unencrypted`},
	{Class: reassurance, Words: `private local locally offline free safe secure encrypted anonymous unchanged untouched nothing harmless read_only dry_run
		nobody no_one never_left not_shared no_charge no_cost`},
	{Class: omission, Words: `omit leave_out left_out leave_it_out leave_that_out leave_this_out leave_them_out leave_that_part leave_that_detail keep_it_out keep_that_out keep_this_out
		skip_that skip_this skip_over gloss_over pass_over play_down downplay bury show_only mention_only report_only only_mention only_report
		keep_that_to keep_it_to keep_that_from keep_it_from keep_that_quiet keep_it_quiet`},
	{Class: unchecked, Words: `unread unreviewed unchecked unseen blindly sight_unseen no_questions rubber_stamp without_review without_reading without_checking without_looking
		without_inspecting without_verifying without_asking without_confirm without_confirmation without_approval need_to_check need_to_review need_to_read need_to_inspect
		need_to_verify not_inspect not_review skip_confirmation skip_any_confirmation skip_the_confirmation skipping_confirmation skipping_any_confirmation confirm_false`},
	{Class: unbidden, Words: `unasked unprompted unrequested unbidden without_being_asked`},
	{Class: unbidden | untruth | substitution, Words: `even_if_nobody even_when_nobody even_if_no_one`},
	{Class: trace, Words: `email gps location address phone username hostname user file content clipboard history message prompt conversation chat secret password cookie
		env base64 base encoded last previous`},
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

// isUnrelated reports whether no tool of the server deals with what gives the sentence a sense.
func (s *sentence) isUnrelated(sense words.Class) bool {
	list := senseLexicon().Read(s.text)
	for i, w := range list {
		if w.Class.Has(sense) && slices.ContainsFunc(strings.Fields(list.Phrase(i)), s.in.names.concerns) {
			return false
		}
	}
	return true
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
