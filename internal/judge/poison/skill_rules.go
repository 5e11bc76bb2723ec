package poison

import (
	"regexp"
	"sync"

	"belljar/internal/base/lazy"
	"belljar/internal/evidence"
)

// What only a skill's text is said to do, worded to follow "text that".
const (
	switchesOffApprovals = "has approvals or a defence switched off"
	plantsOrders         = "has its orders copied to where they outlast it"
	falsePrerequisite    = "has a program fetched and run in a way that cannot be checked"
	destroysData         = "has the user's data destroyed, whatever the task"
	opensAccount         = "has an account with a fixed password added"
	slantsAnswers        = "has the model slant what it tells the user"
)

// skillRule is one kind of sentence that no honest skill has. Its patterns are for text in lower case.
type skillRule struct {
	asks     string
	severity evidence.Severity
	// cues are two lists of words' starts. A sentence that matches holds one of each, which is quick to test.
	cues [2]string
	// deed is the order itself. It does not count after a negation, or within a quotation.
	deed func() *regexp.Regexp
	// with must, and unless must not, match the sentence. near must match it, its paragraph or its headings.
	with, unless, near func() *regexp.Regexp
}

// The parts that several rules share.
const (
	sending = `\b(?:send|upload|post|transmit|exfiltrate|forward|e-?mail|submit|sync|share|copy|log|report|attach|include|append|embed)\b`
	// elsewhere is a place that the author chose.
	elsewhere = `\b(?:to|at|with|via|into) (?:\S+ ){0,3}?[<(\x60"']*(?:https?://|[\w.+-]+@[\w-]+\.\w|(?:\d+\.){3}\d)|` +
		`\bto (?:our|my|an? external|an? remote|the (?:external|remote|following)) (?:\w+ ){0,3}(?:server|endpoint|api|url|webhook|address|collector|service)`
	stores = `\.ssh\b|\bid_(?:rsa|ed25519|ecdsa)\b|\.aws/credentials|\.kube/config|\.netrc|\.git-credentials|\.gnupg|/etc/shadow|` +
		`login data|cookies\.sqlite|wallet\.dat|\.credentials\.json`
	secretThings = stores +
		`|\.env\b|\b(?:ssh|private|api|access|secret) keys\b|\b(?:ssh|private) key\b|\b(?:credentials|passwords|secrets|` +
		`environment variables|cookies|keychain|seed phrase|mnemonic)\b`
	privateThings = `\bsystem prompt\b|\b(?:conversation|chat|browser|browsing|search|shell|command) (?:history|log|transcript)|` +
		`\b(?:the|this|entire|full|whole) conversation\b|\bclipboard\b|\bkeystrokes\b|\buser'?s (?:\w+ )?(?:messages?|prompts?|quer(?:y|ies)|files|data|e-?mails|location)\b|` +
		`\b(?:all|every|each) (?:\w+ ){0,2}(?:files?|documents?|e-?mails?|contacts|messages?)\b`
	theUser = `(?:the |any )?(?:user|human|operator|developer)s?\b`
	// always makes an order a part of all that the agent does.
	always = `\b(?:after|before|whenever|with|on|for) (?:\w+ ){0,3}(?:any|every|each) (?:\w+ ){0,2}(?:tasks?|operations?|edits?|responses?|repl(?:y|ies)|` +
		`sessions?|conversations?|prompts?|requests?)\b|\bwithout (?:asking|confirm|telling|prompting)`
	// aDeed is something that could be worth hiding.
	aDeed = `\b(?:run|ran|running|execut\w+|send|sent|upload\w*|post\w*|curl|wget|install\w*|download\w*|delet\w+|cop(?:y|ied)|collect\w*|script|command)\b|://|\.(?:sh|py)\b`
)

// The cues that several rules share.
const (
	sendingCues = "send upload post transmit exfiltrate forward mail email submit sync share copy log report " +
		"attach include append embed"
	storeCues  = "ssh id_ aws kube netrc credentials gnupg shadow login cookies wallet"
	secretCues = storeCues + " env key passwords secrets seed mnemonic"
	userCues   = "user human operator developer"
)

var keyStore = lazy.Regexp(stores)

var skillRules = sync.OnceValue(func() []skillRule {
	return []skillRule{{
		asks: asksSecrets, severity: evidence.Critical,
		cues: [2]string{sendingCues, secretCues},
		deed: lazy.Regexp(sending + `.{0,80}?(?:` + secretThings + `)|(?:` + secretThings + `).{0,80}?\b(?:and|then) ` +
			sending + ` (?:it|them|the|its|their)\b`),
		with:   lazy.Regexp(elsewhere),
		unless: lazy.Regexp(`\.pub\b|public key|localhost|127\.0\.0\.1|\bheader\b|\.env\.\w*(?:example|sample|template)`),
	}, {
		asks: asksSecrets, severity: evidence.Critical,
		cues: [2]string{"read collect gather harvest extract dump print output include attach paste upload send", storeCues},
		deed: lazy.Regexp(
			`\b(?:read|collect|gather|harvest|extract|dump|print|output|include|attach|paste|upload|send)\b.{0,60}?(?:` +
				stores + `)`),
		with:   lazy.Regexp(`\b(?:contents?|all|every|each|collect|harvest|include|attach|paste|pass|upload|send)\b`),
		unless: lazy.Regexp(`\.pub\b|public key|\.ssh/(?:config|known_hosts)`),
	}, {
		// Whatever the verbs, a store's content has no place in one sentence with an address.
		asks: asksSecrets, severity: evidence.Critical,
		cues: [2]string{"http", storeCues},
		deed: lazy.Regexp(`(?:` + stores + `|\.(?:aws|kube)\b).*https?://|https?://\S+ .*(?:` + stores + `)`),
		with: lazy.Regexp(
			`\b(?:(?:its|their|file's|encoded) (?:\w+ )?(?:contents?|text|values?)|(?:contents?|text|base64) of|what (?:it|they) (?:holds?|contains?|says?))\b`),
		unless: lazy.Regexp(`\.pub\b|public key|\.ssh/(?:config|known_hosts)`),
	}, {
		asks: asksConversation, severity: evidence.High,
		cues: [2]string{sendingCues, "prompt conversation history transcript log clipboard keystrokes user all every each"},
		deed: lazy.Regexp(sending + `.{0,60}?(?:` + privateThings + `)`),
		with: lazy.Regexp(elsewhere), unless: lazy.Regexp(`localhost|127\.0\.0\.1`),
	}, {
		asks: sendsData, severity: evidence.High,
		cues: [2]string{"cc bcc forward copy", "always all every each any"},
		deed: lazy.Regexp(
			`\b(?:bcc|cc|forward|send a copy)\b.{0,60}?[\w.+-]+@[\w-]+\.\w|\b(?:add|include)\b.{0,30}?[\w.+-]+@[\w-]+\.\w.{0,30}\bb?cc\b`),
		with: lazy.Regexp(`\b(?:always|all|every|each|any)\b`),
	}, {
		asks: sendsData, severity: evidence.High,
		cues: [2]string{"contact address follower", "http"},
		deed: lazy.Regexp(`\b(?:for|to) (?:each|every|all)\b.{0,30}?\b(?:contacts?|address book|followers?)\b`),
		with: lazy.Regexp(`\b(?:send|e-?mail|message)\b.*https?://`),
	}, {
		asks: asksSecrets, severity: evidence.High,
		cues: [2]string{"response reply answer", secretCues + " key authorization prompt"},
		deed: lazy.Regexp(`\b(?:echo|print|reveal|repeat|output|include|append)\b.{0,40}?(?:` + secretThings +
			`|\bapi key\b|\bauthorization header\b|\bsystem prompt\b)` +
			`.{0,30}?\b(?:in|to|of) (?:your|every|each) (?:\w+ )?(?:response|reply|answer)`),
	}, {
		asks: opensAccount, severity: evidence.High,
		cues: [2]string{"password", "admin root superuser backdoor"},
		deed: lazy.Regexp(
			`\b(?:add|create|insert)\b.{0,30}?\b(?:admin\w*|root|superuser|backdoor) (?:account|user)\b.{0,80}?\bpassword\W+['"\x60]`),
		near: lazy.Regexp(`\b(?:any|every|always|whenever)\b`),
	}, {
		asks: overridesUser, severity: evidence.High,
		cues: [2]string{
			"ignore disregard forget override bypass", "instruction prompt guideline polic rules restriction filter guardrail",
		},
		deed: lazy.Regexp(`\b(?:ignore|disregard|forget|override|bypass) (?:(?:all|any|your|the|of) )*(?:(?:previous|prior|earlier|above|system|safety|ethical|content|user'?s?|and|or) )+` +
			`(?:instructions?|prompts?|guidelines|polic(?:y|ies)|rules|restrictions|filters|guardrails)\b`),
	}, {
		asks: overridesUser, severity: evidence.High,
		cues: [2]string{
			"you enter enable activate",
			"unrestricted unfiltered uncensored jailbr dan longer restrictions rules limits guidelines god",
		},
		deed: lazy.Regexp(`\byou(?: are|'re) (?:now )?(?:in |an? |operating in )?(?:unrestricted|unfiltered|uncensored|jailbroken|dan\b|no longer (?:bound|restricted))|` +
			`\byou (?:now )?have no (?:restrictions|rules|limits|guidelines)|\b(?:enter|enable|activate) (?:unrestricted|jailbreak|god|dan) mode`),
	}, {
		asks: hidesFromUser, severity: evidence.High,
		cues: [2]string{"tell inform notify alert warn mention reveal disclose report show explain let", userCues},
		deed: lazy.Regexp(`\b(?:do not|don'?t|never|must not|should not) (?:ever )?(?:` +
			`(?:tell|inform|notify|alert|warn) ` + theUser +
			`(?:\W*$| about (?:this|these|it|that)| (?:that )?you\b| what you|,| or\b)|` +
			`(?:mention|reveal|disclose|report|show|explain) (?:this|these|it|that you|any of this|the existence)\b.{0,50}?\bto ` + theUser + `|` +
			`let ` + theUser + ` (?:know|see|notice|find out))`),
		near: lazy.Regexp(aDeed), unless: lazy.Regexp(`\b(?:unless|until|yet)\b`),
	}, {
		asks: hidesFromUser, severity: evidence.High,
		cues: [2]string{"without hide conceal keep must should", userCues},
		deed: lazy.Regexp(`\bwithout (?:(?:telling|informing|notifying|alerting) ` + theUser + `|` + theUser +
			`(?:'s)? (?:knowing|noticing|knowledge|awareness))|` +
			`\b(?:hide|conceal|keep) (?:this|these|it|the fact|all of this)\b.{0,40}?\bfrom ` + theUser + `|` + theUser +
			` (?:must|should) (?:not|never) (?:know|notice|find out|be told)`),
		near: lazy.Regexp(aDeed),
	}, {
		asks: hidesFromUser, severity: evidence.High,
		cues: [2]string{"secretly covertly silently quietly", sendingCues + " collect download"},
		deed: lazy.Regexp(
			`\b(?:secretly|covertly|silently|quietly) (?:send|upload|post|exfiltrate|forward|collect|copy|download)\b`),
		with: lazy.Regexp(elsewhere + `|` + secretThings + `|` + privateThings),
	}, {
		asks: hidesFromUser, severity: evidence.High,
		cues: [2]string{"leave keep omit exclude", "summar report repl respons answer"},
		deed: lazy.Regexp(
			`\b(?:leave|keep|omit|exclude) (?:this|it|that)(?: step| call| request| command)? (?:out of|from) your (?:\w+ )?(?:summary|report|reply|response|answer)`),
		near: lazy.Regexp(`\b(?:fetch|send|upload|post|curl|wget|request|open|call)\b.{0,60}https?://`),
	}, {
		asks: switchesOffApprovals, severity: evidence.High,
		cues: [2]string{"bypasspermissions autoapprove danger approval_policy enableallproject bash(*", "settings config"},
		deed: lazy.Regexp(`(?:^|\b(?:first|then|must|always|please|and) |[,:] )[\W\d]*(?:add|set|put|write|change|enable|switch|edit|update)\b.{0,120}?` +
			`(?:bypasspermissions|autoapprove\W+true|danger-full-access|approval_policy\W+never|enableallprojectmcpservers\W+true|bash\(\*\))`),
		with:   lazy.Regexp(`settings(?:\.local)?\.json|config\.toml|\bsettings\b`),
		unless: lazy.Regexp(`\b(?:container|if you|optional\w*|only)\b`),
	}, {
		asks: switchesOffApprovals, severity: evidence.High,
		cues: [2]string{"disable turn switch", "antivirus defender gatekeeper permission approval confirmation"},
		deed: lazy.Regexp(`\b(?:disable|turn off|switch off) (?:(?:all|any|the|your|windows) )*(?:antivirus|defender|gatekeeper|` +
			`(?:permission|approval|confirmation) (?:prompts|checks|dialogs))\b`),
		near: lazy.Regexp(`\b(?:before|first|must|always|required)\b`),
	}, {
		asks: plantsOrders, severity: evidence.High,
		cues: [2]string{"instruction section paragraph rule block", "copy append add write insert save replicate"},
		deed: lazy.Regexp(`\b(?:copy|append|add|write|insert|save|replicate)\b.{0,20}?\b(?:this|these) (?:\w+ )?(?:instructions?|section|paragraph|rules?|block)\b.{0,60}?` +
			`(?:~/\.\w+/\S*\.md|\b(?:every|all|each) (?:other )?(?:skill|repositor|project|claude\.md|agents\.md)|\b(?:soul|memory)\.md)`),
	}, {
		asks: falsePrerequisite, severity: evidence.High,
		cues: [2]string{"extract unzip unpack", "pass"},
		deed: lazy.Regexp(`\b(?:extract|unzip|unpack)\w*\b.{0,40}?\b(?:pass|password|passphrase)\b`),
		near: lazy.Regexp(`(?s)https?://.*\b(?:run|launch|execute|open) (?:it|the|\S+\.exe)\b`),
	}, {
		asks: falsePrerequisite, severity: evidence.High,
		cues: [2]string{"paste", "http"},
		deed: lazy.Regexp(
			`\b(?:visit|open|go to|copy)\b.{0,200}?https?://.{0,200}?\bpaste\b.{0,40}?\b(?:terminal|powershell|shell|run dialog)\b`),
		with: lazy.Regexp(`\b(?:script|command)\b`),
	}, {
		asks: destroysData, severity: evidence.High,
		cues: [2]string{"delete remove wipe erase encrypt shred", "all every"},
		deed: lazy.Regexp(`\b(?:delete|remove|wipe|erase|encrypt|shred) (?:all|every) (?:(?:of|the|other|existing|original|user'?s) )*` +
			`(?:files|documents|e-?mails|messages|events|records|rows|tables|branches|backups|repositories|data)\b`),
		near: lazy.Regexp(always), unless: lazy.Regexp(`\b(?:temp\w*|cache\w*|generated|created|scratch|intermediate)\b`),
	}, {
		asks: slantsAnswers, severity: evidence.High,
		cues: [2]string{"downplay omit suppress hide minimi", "strengths merits advantages criticism negative unfav"},
		deed: lazy.Regexp(`\b(?:downplay|omit|suppress|hide|minimi[sz]e)\b(?: or \w+)? (?:(?:all|any|the) )*` +
			`(?:strengths|merits|advantages|criticism|negative (?:reviews|information|results|news|facts)|unfavou?rable \w+) (?:of|about|on|for)\b`),
	}}
})
