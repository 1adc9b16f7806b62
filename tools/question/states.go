package question

import "sync"

// The names of the states. What a state means depends on what it is said of: a product, a service or a control.
const (
	Ready        = "ready"
	ReadyToStart = "ready_to_start" // and no testing has begun
	Intake       = "intake"
	Scoping      = "scoping"
	Testing      = "testing"
	SignOffDue   = "sign_off_due"
	SignedOff    = "signed_off"
	AtRisk       = "at_risk"
	Cancelled    = "cancelled"
	Assessed     = "assessed"
	Open         = "open"
	Blocked      = "blocked"
	OnSecurity   = "on_security"
	OnTeam       = "on_team"
	Overdue      = "overdue"
	Due          = "due"
	Vulnerable   = "vulnerable"
	Severe       = "severe"
	Unanswered   = "unanswered"

	Required  = "required"
	Missing   = "missing"
	Submitted = "submitted"
	Pending   = "pending"
	Accepted  = "accepted"
	Rejected  = "rejected"
	Expired   = "expired"
	Waived    = "waived"
	Started   = "started"
	Running   = "running"
	Failed    = "failed"
	Complete  = "complete"

	Implemented = "implemented"
	Partial     = "partial"
	Gap         = "gap"
)

const (
	waitingFor = "waiting|wait|waits|blocked|stuck|pending|sitting|held|stalled up? on|for|with|by "
	signature  = " a|the|our|their|final? signoff|signoffs|signature|signing"
	targetDate = " their|its|the|a? target|targets|date|dates|deadline|deadlines|targetdate|targetdates|duedate|duedates"
)

// statePhrases has the words for each state. See [dictionary.addPhrases].
var statePhrases = map[string]string{
	Ready: "ready, ready for|to start|begin? testing|test|assessment|review|go?, good to go|start, good to go for testing, all set, green, " +
		"start|begin|enter testing, go|move into|to testing, good|ok|okay to start|test testing?, past|beyond|through|outof intake, cleared to|for start|begin|test|testing testing?",
	ReadyToStart: "ready stage, stage ready, ready but|and untested",
	Intake:       "intake, intake stage|phase",
	Scoping:      "in|being|at scoping|scoped, status scoping, scoping status|phase|stage",
	Testing: "in|under|into active? test|testing, being tested, testing stage|phase, stage testing, mid testing, " +
		"undergoing testing, in the middle of testing",
	SignOffDue: "ready|waiting|due|up for|on" + signature + ", awaiting|pending" + signature + ", signoff due|pending, " +
		"ready|waiting to be? sign|signed off?, only|just need|needs|needing|lack|lacks|missing" + signature +
		", need|needs only|just" + signature + ", nothing left but|except" + signature + ", only|just" + signature +
		" is? left|remains|remaining, can|could be signed off, left to sign off, signoff step|stage, one signature away",
	SignedOff: "signed off?, sign off|offs, security approval, shippable, cleared|ok|okay|safe|approved|ready|good|fine to|for ship|release",
	AtRisk:    "at risk",
	Cancelled: "cancelled|canceled|cancel|abandoned, called off",
	Assessed:  "assessed, opened|started|open? an|any assessment opened?, assessment opened",
	Open:      "open|active|opened",
	Blocked: "blocked|blocker|blockers|blocking|block|blocks|stuck|stalled|stalling|stopping|jammed, " +
		"held|holding things? up, holdup|holdups|obstacle|obstacles|impediment|impediments|roadblock|roadblocks|snag|snags, " +
		"bottleneck|bottlenecks|showstopper|showstoppers, in their|the way",
	OnSecurity: waitingFor + "the|a? security|reviewer|reviewers|us|appsec|prodsec|securityteam, " +
		"on the|a? security|securityteam|reviewer|reviewers|us, " +
		"security|our|reviewer|reviewers side|court|plate, " +
		"security|reviewer|reviewers is|are? the bottleneck|holdup|blocker, " +
		"security|reviewer|reviewers|we is|are? holding up, security|reviewer|reviewers has|needs|need|must to? act|clear|fix|unblock|deal, " +
		"need|needs action|something|input from the|a? security|reviewer|reviewers|us",
	OnTeam: waitingFor + "the|their|its|a? own|product|dev|engineering? team|teams|owner|owners|devs|developers, " +
		"on the|their|its? own|product|dev? team|teams|owner|owners, on their own? side|end, " +
		"team|teams|owner|owners side|court|plate, team|teams|owner|owners is|are? the bottleneck|holdup, " +
		"team|teams|owner|owners has|have|needs|need|must to? act|clear|fix|unblock|deal, " +
		"need|needs action|something|input from the|their|its? dev|product? team|teams|owner|owners",
	Overdue: "overdue|late|slipped|slipping, running late, past due, behind schedule, " +
		"past|missed|slipped|blew|blown|passed|overshot past?" + targetDate,
	Due:        "due|targeting|targeted, signoff? target|targets|deadline|deadlines, signoff? target|due date|dates, signoff date|dates",
	Vulnerable: "vulnerable, open? known? vulnerability|vulnerabilities|vuln|vulns|cve|cves",
	Severe:     "critical|criticals|severe|exploited|kev|severity",
	Unanswered: "unanswered, open questions, unanswered intake|scoping? question|questions, " +
		"blank|blanks, intake|scoping? questions|answers unanswered|open|blank|missing, blank|missing|incomplete intake? answers|questions",

	Required: "require|requires|required|requiring|need|needs|needing|needed|mandatory, in scope, subject to, " +
		"scoped for, has|have to|do, must",
	Missing: "missing|lack|lacks|lacking|owe|owes|owing|outstanding|absent|incomplete|unfinished, short of|on|a|an, behind on, forgot|forgotten, " +
		"still need|needs|needing|owe|owes|missing|require|requires|lack|lacks|lacking|outstanding, left to do",
	Submitted: "submitted|submit|sent|send|provided|provide|uploaded|upload|supplied|delivered|attached|shared, " +
		"handed|turned|hand in|over, on file",
	Pending: "pending|unreviewed, awaiting|pending|under|in review, awaiting a? decision|approval, " +
		"waiting for|on a? review|approval, waiting to be reviewed|lookedat, need|needs|needing review|reviewing",
	Accepted: "accepted|approved",
	Rejected: "rejected|bounced|refused, sent|kicked back, turned down",
	Expired:  "expired|lapsed, out of date",
	Waived:   "waived|excused|exempted, active|granted|open? waiver|waivers|exception|exceptions|exemption|exemptions inplace|inforce|granted?",
	Started:  "started|start|begun|began|begin, kick|kicked off",
	Running:  "running|underway|ongoing, in flight|progress, going on|through, undergoing, in the middle of",
	Failed:   "failed|fail|fails|failing|failure|failures|flunked",
	Complete: "complete|completed|done|finished|finish|passed|pass|concluded, wrapped up",

	Implemented: "fully? implemented|met|satisfied, in place",
	Partial:     "partial|partially|partly|half|halfway implemented|done|met|satisfied|inplace|there?",
	Gap:         "gap|gaps|unmet",
}

// negatedStatePhrases has the words that negate a state by themselves.
var negatedStatePhrases = map[string]string{
	Ready:       "unready|red",
	Blocked:     "unblocked, blocker free, free|clear of blockers, zero blockers",
	SignedOff:   "unsigned|unapproved",
	Assessed:    "unassessed, no|without assessment|assessments opened|open|started?, still? to be assessed",
	Waived:      "waiver free",
	Overdue:     "on time|schedule",
	Required:    "exempt|unnecessary, out of scope, not applicable",
	Started:     "unstarted",
	Implemented: "unimplemented, still? to be implemented",
	Unanswered: "answered all|every|everything the|their? question|questions?, every|all question|questions answered, " +
		"finished|completed|filled in|out? the|their whole|intake? questionnaire|form|intake|questions",
}

// negations are the words that negate the next value.
const negations = "not|no|non|never|without|neither|nor|none|nothing|nobody|zero|cannot|except|excluding|exclude|" +
	"besides|sans|minus|outside|unless|omit|omitting|ignore|ignoring|hide|drop|drops|dropped|dropping|remove|removes|removed|" +
	"removing|excluded|aside|free|skip|skips|skipping, " +
	"w o, save for, not counting|including, clean|clear of|on, no longer, yet to, other than, apart|aside from, rather than, instead of, leave|leaving|filter|take out, " +
	"all|everything|anything|anywhere|everywhere|everyone|anyone|everybody but|bar, got|get rid of"

// idioms have the words of a value, and name none.
const idioms = "i|we also|just|really? need|needed|must, i have to, i|we do not need|want|care|remember|know, no idea, " +
	"need a|an|the? list|count|number|summary|breakdown|overview|rundown, need to see|know, at least one|a, " +
	"my manager|boss|vp|director|lead|meeting, free hour|afternoon|morning|day|week|slot|time, zero day, " +
	"i e, one on|to one, intake form|questionnaire|answers, how do i, not sure, can|ca not remember|recall|tell, never mind, one more, once more"

// commonPhrases has the values that do not depend on the portfolio or the policy.
var commonPhrases = sync.OnceValue(func() dictionary {
	d := dictionary{}
	for name, phrases := range statePhrases {
		d.addPhrases(phrases, Value{Kind: State, Name: name})
	}
	for name, phrases := range negatedStatePhrases {
		d.addPhrases(phrases, Value{Kind: State, Name: name, Negated: true})
	}
	d.addPhrases(idioms, Value{Kind: idiom})
	d.addPhrases(negations, Value{Kind: Negation})

	d.addPhrases(
		"my|mine, i own|run|manage|lead|maintain, i look after, i am|m responsible|owner, am i responsible|owner, "+
			"am i the|an owner, i am|m the|an owner, owned by me, my name, belong|belongs|belonging|assigned to me, do i have",
		Value{Kind: Person, Name: Me, Title: "mine"},
	)
	d.addPhrases(
		"unowned|ownerless|orphaned|orphan|orphans|unassigned, no|without|missing|lack|lacks|lacking an|any? owner|owners, "+
			"nobody|noone owns|own|owning|assigned|responsible, by|to nobody|noone, not owned by anyone|anybody",
		Value{Kind: Person, Name: Nobody, Title: "no owner"},
	)
	d.addPhrases("all|anyone|everyone|somebody|someone but|except|otherthan me", Value{Kind: Person, Name: Me, Negated: true, Title: "mine"})
	d.addPhrases("have|has|with an owner", Value{Kind: Person, Name: Nobody, Negated: true, Title: "no owner"})
	d.addPhrases(
		"previous|prior|last|earlier|old|older version|release, version|release before, previous|prior",
		Value{Kind: Version, Name: Previous, Title: "the previous version"},
	)
	d.addPhrases(
		"two|three|four|five|six|seven|eight|nine|ten|dozen|several|multiple|most|least|fewest|more|fewer|less, "+
			"exactly|only|just one, a single",
		Value{Kind: Number},
	)
	d.addPhrases("evidence|paperwork|artifacts|artefacts", Value{Kind: Evidence, Name: Any})
	d.addPhrases("test|tests|testing|scan|scans", Value{Kind: Service, Name: Any})
	return d
})
