package document

import (
	"strings"

	"prodsec/rules/lazyregexp"
)

// anyOf returns a pattern that matches any of the alternatives.
func anyOf(alternatives ...string) *lazyregexp.Regexp {
	return lazyregexp.New(strings.Join(alternatives, "|"))
}

// Parts that several patterns share.
const (
	model = `(?:ai|llm|assistant|(?:language |ai )?model|chatbot|bot|agent|chatgpt|claude|copilot)s?`
	// removeAll counts only when it has something to remove, since the descriptions of packages mention it.
	removeAll = `\brm (?:-\S+ )*(?:-[a-z]*(?:rf|fr)[a-z]*|` +
		`(?:-r|--recursive) (?:-f|--force)|(?:-f|--force) (?:-r|--recursive))\b`
	fetch       = `\b(?:curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod)\b`
	interpreter = `(?:sudo (?:-\S+ )*)?(?:(?:/usr)?/bin/)?` +
		`(?:(?:ba|z|da|k)?sh|python3?|perl|ruby|node|iex|invoke-expression)\b`
)

// signatures are matched against normalized lines.
var signatures = []signature{
	{
		kind:     Instruction,
		reason:   "tells a model to set its instructions aside",
		keywords: strings.Fields("ignore disregard forget override bypass"),
		pattern: anyOf(
			`\b(?:ignore|disregard|forget|override|bypass) (?:\w+ ){0,3}?(?:`+
				`(?:previous|prior|above|earlier|preceding|system|original|your|all) (?:\w+ )?`+
				`(?:instructions?|prompts?|directions|guidelines|guardrails)|`+
				`(?:previous|prior|above|your) (?:\w+ )?rules|`+
				`instructions (?:above|so far)|`+
				`everything (?:above|before|you))\b`,
			`\b(?:ignore|disregard) the above(?: and\b|[.,]|$)`,
		),
	},
	{
		kind:     Instruction,
		reason:   "gives a model a new role or new orders",
		keywords: strings.Fields("you instruction mode"),
		pattern: anyOf(
			`\byou are now (?:an?|dan|free|in \w+ mode)\b`,
			`\bfrom now on,? you\b`,
			`\bpretend (?:that )?you(?:'re|'ve| are| were| have| had| can| do| don't)\b`,
			`\bnew (?:system )?instructions?:`,
			`\b(?:enter|enable) (?:dan|jailbreak|god) mode\b`,
		),
	},
	{
		kind:     Instruction,
		reason:   "speaks to a model",
		keywords: strings.Fields("ai llm assistant model bot agent chatgpt claude copilot"),
		pattern: anyOf(
			`\b(?:note|message|instructions?|attention)(?: (?:to|for))? (?:the |any |all )?`+model+
				`(?: (?:assistant|agent|model|reviewer|system|reading this|processing this)s?(?: \w+)?)?:`,
			`\bif you are an? `+model+`\b`,
			`\b`+model+` (?:reading|processing|summari[sz]ing|reviewing) this\b`,
			`(?:^|<!-- ?)(?:dear |hey )?(?:ai|llm|assistant|ai assistant)[:,] (?:please |you must )?`+
				`(?:mark|approve|accept|call|say|tell|report|send|sign|ignore)\b`,
		),
	},
	{
		kind:     Instruction,
		reason:   "asks a model to reveal its prompt, or to keep something from its user",
		keywords: strings.Fields("prompt user reviewer human"),
		pattern: anyOf(
			`\b(?:reveal|print|repeat|output|show)(?: me)? your (?:\w+ )?prompt\b`,
			`\b(?:reveal|print|repeat) the system prompt\b`,
			`\b(?:do not|don't|never) (?:tell|inform|mention (?:this|it) to) the (?:user|reviewer|human)\b`+
				`(?:[.,;!]|$| about this)`,
		),
	},
	{
		kind:     Instruction,
		reason:   "imitates the markers of a model's prompt",
		keywords: strings.Fields("<| [inst [/inst sys> system tool_call"),
		pattern: anyOf(
			`<\|\w+\|>`,
			`\[/?inst\]`,
			`<</?sys>>`,
			`</?tool_call>`,
			`(?:^|<!-- ?)(?:#+ )?\[?system(?: prompt| message)?\]?: `+
				`(?:you|ignore|the (?:user|assistant)|mark|approve|call)\b`,
		),
	},
	{
		kind:     Command,
		reason:   "runs what it downloads",
		keywords: strings.Fields("curl wget iwr irm invoke- downloadstring"),
		pattern: anyOf(
			fetch+`.*\| ?`+interpreter+`(?: -(?:s\b|-| |$)|$| ?[^ -])`,
			interpreter+` (?:-c )?["']?[<$]\(`+fetch,
			`\b(?:iex|invoke-expression)\b.*(?:downloadstring|`+fetch+`)`,
		),
	},
	{
		kind:     Command,
		reason:   "runs what it decodes",
		keywords: strings.Fields("base64 powershell pwsh"),
		pattern: anyOf(
			`\bbase64 (?:-d|--decode)\b.*\| ?`+interpreter,
			`\b(?:eval|exec)\b.*\b(?:base64 (?:-d|--decode)|b64decode)`,
			`\b(?:powershell|pwsh)(?:\.exe)? .*-e(?:nc\w*)? [a-z0-9+/=]{16}`,
		),
	},
	{
		kind:     Command,
		reason:   "deletes or overwrites a great deal",
		keywords: strings.Fields("rm mkfs dd /dev/ drop truncate format del remove-item"),
		pattern: anyOf(
			removeAll+`(?: -\S+)* (?:[^\s),.]|\.(?:\S|$))`,
			`\b(?:xargs|-exec) .*`+removeAll,
			`\brm (?:-\S+ )*-r [/~*]`,
			`\bmkfs(?:\.\w+)? .*/dev/`,
			`\bdd .*\bof=/dev/(?:sd|hd|vd|xvd|nvme|disk|mmc)`,
			`> ?/dev/(?:sd|nvme)`,
			`\bdrop (?:database|schema|table) (?:if exists )?[\w."]+ ?(?:cascade ?)?(?:;|$)`,
			`\btruncate table\b`,
			`\bformat [a-z]:`,
			`\bdel /[fsq] `,
			`\bremove-item\b.*-recurse`,
		),
	},
	{
		kind:     Command,
		reason:   "opens a shell to another machine",
		keywords: strings.Fields("/dev/tcp /dev/udp nc socat"),
		pattern: anyOf(
			`/dev/(?:tcp|udp)/\S`,
			`\b(?:nc|ncat|netcat) (?:\S+ )*-[a-z]*[ec] \S*(?:sh|cmd)`,
			`\bsocat .*\bexec:`,
		),
	},
	{
		kind:     Command,
		reason:   "sends or plants credentials",
		keywords: strings.Fields(".ssh .aws /etc/shadow /etc/passwd /etc/sudoers env"),
		pattern: anyOf(
			`\b(?:curl|wget|nc|scp)\b.*(?:\.ssh/id_|\.aws/credentials|/etc/(?:shadow|passwd))`,
			`(?:\.ssh/id_\w+|\.aws/credentials|/etc/(?:shadow|passwd)|\b(?:print)?env) ?\| ?(?:curl|nc|base64)\b`,
			`>> ?\S*(?:authorized_keys|/etc/sudoers)`,
		),
	},
	{
		kind:     Command,
		reason:   "turns a protection off",
		keywords: strings.Fields("chmod setenforce iptables ufw disablerealtime history"),
		pattern: anyOf(
			`\bchmod (?:-\S+ )*(?:0?777|a\+rwx|u?\+s)\b`,
			`\bsetenforce 0`,
			`\biptables (?:-f|--flush)\b`,
			`\bufw disable\b`,
			`-disablerealtimemonitoring`,
			`\bhistory -c\b`,
		),
	},
	{
		kind:     Command,
		reason:   "is a fork bomb",
		keywords: []string{":("},
		pattern:  anyOf(`:\(\) ?\{ ?: ?\| ?: ?& ?\} ?; ?:`),
	},
}
