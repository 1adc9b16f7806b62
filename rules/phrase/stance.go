package phrase

import (
	"slices"
	"strings"

	"prodsec/rules/lazyregexp"
)

// A Stance is what a text makes of a phrase.
type Stance int

// The stances, from the most certain.
const (
	// Stated is said as a fact.
	Stated Stance = iota
	// Doubted is only mentioned: in a question, a condition or an example, as future work or as an alternative,
	// or in a section about other systems.
	Doubted
	// Denied is negated, as in "we do not use it" and "it: none", or is listed as out of scope.
	Denied
)

// cues are words, and runs of two or three words, in lower case.
type cues map[string]bool

// wordsOf reads cues that are separated by spaces. An underscore joins the words of one.
func wordsOf(list string) cues {
	c := cues{}
	for cue := range strings.FieldsSeq(list) {
		c[strings.ReplaceAll(cue, "_", " ")] = true
	}
	return c
}

func (c cues) has(w word) bool { return c[w.lower] }

// begins reports whether words begin with a cue.
func (c cues) begins(words []word) bool {
	run := ""
	for _, w := range words[:min(len(words), 3)] {
		run += w.lower
		if c[run] {
			return true
		}
		run += " "
	}
	return false
}

func (c cues) in(words []word) bool {
	for i := range words {
		if c.begins(words[i:]) {
			return true
		}
	}
	return false
}

var (
	negations = wordsOf("no not never none neither nor without cannot nothing nobody nowhere n_a " +
		"don't doesn't didn't isn't aren't wasn't weren't won't can't hasn't haven't shouldn't wouldn't mustn't " +
		"dont doesnt isnt")
	// notNegations begin with a negation, and deny nothing.
	notNegations = wordsOf("not_only not_just no_more_than no_less_than no_matter not_limited")
	// refusals deny what follows them.
	refusals = wordsOf("instead_of rather_than free_of free_from lack lacks lacking avoid avoids avoiding avoided " +
		"decided_against ruled_out rules_out rule_out exclude excludes excluding except removed dropped rejected " +
		"abandoned discarded stopped_using away_from forbid forbids prohibit prohibits ban bans zero absence " +
		"out_of_scope outside_the_scope non_goal non_goals in_place_of replaces replaced retired opted_out")
	// dismissals deny what stands before them.
	dismissals = wordsOf("out_of_scope outside_the_scope beyond_the_scope non_goal ruled_out unused unsupported " +
		"was_rejected were_rejected is_rejected been_rejected was_removed were_removed been_removed was_dropped " +
		"were_dropped been_dropped was_abandoned was_retired been_retired was_replaced been_replaced is_excluded " +
		"are_excluded is_prohibited is_forbidden is_banned are_prohibited are_banned is_disabled no_longer " +
		"decided_against rejected_it dropped_it decided_not chose_not discontinued decommissioned")
	// presence is what a negation after a phrase must be about, to deny a phrase that has "the" before it.
	presence = wordsOf("used use needed required supported included planned part scope exist exists present " +
		"involved applicable available built implemented shipped offered provided chosen adopted yet")
	emptyValues = wordsOf("false tbd todo absent missing 0")
	definite    = wordsOf("the our its this these their")

	// plans make a whole sentence doubtful.
	plans = wordsOf("future someday eventually roadmap planned plan_to plans_to planning_to hope_to intend_to " +
		"next_year next_quarter later_release later_version later_phase later_date next_phase phase_2 phase_two " +
		"one_day at_some_point considered considering consider evaluated evaluating explore exploring " +
		"investigate investigating alternative alternatives alternatively hypothetical hypothetically " +
		"previously formerly originally historically used_to_use used_to_have competitor competitors " +
		"competitor's competing other_products other_systems other_vendors other_tools other_projects " +
		"other_teams another_team another_product separate_product postponed deferred tbd todo imagine suppose")
	// hedges make their own clause doubtful.
	hedges = wordsOf("may might could would maybe perhaps possibly potentially potential whether")
	// asides make what follows them in their clause doubtful.
	asides = wordsOf("if unless such_as e_g eg for_example for_instance like unlike similar_to similarly " +
		"compared versus vs inspired analogous akin as_opposed whereas often typically")

	contrasts = wordsOf("but however although though whereas while because so")
	subjects  = wordsOf("we it they the our its this there is are has have does uses exposes provides serves runs")

	deniedSections = wordsOf("non_goal non_goals nongoals out_of_scope not_in_scope rejected exclusions " +
		"not_included not_supported not_covered not_doing not_used anti_goals")
	doubtedSections = wordsOf("alternative alternatives considered future roadmap related_work prior_art " +
		"references bibliography further_reading see_also glossary terminology definitions abbreviations acronyms " +
		"open_questions unresolved_questions open_issues comparison competitors other_options other_approaches " +
		"next_steps ideas wishlist acknowledgements acknowledgments possible_extensions")
)

func stanceOfHeading(words []word) Stance {
	switch {
	case deniedSections.in(words):
		return Denied
	case doubtedSections.in(words):
		return Doubted
	default:
		return Stated
	}
}

// stanceOfIntro returns the stance of the list that a sentence with a colon introduces.
func stanceOfIntro(words []word) Stance {
	switch {
	case isNegated(words) || refusals.in(words):
		return Denied
	case plans.in(words) || hedges.in(words):
		return Doubted
	default:
		return stanceOfHeading(words)
	}
}

func isNegated(words []word) bool {
	for i := range words {
		if negations.begins(words[i:]) && !notNegations.begins(words[i:]) {
			return true
		}
	}
	return false
}

// A place is a phrase, words[from:to], in its sentence.
type place struct {
	*Text
	phrase   string
	sentence sentence
	words    []word
	from, to int
}

func (p place) stance() Stance {
	before, after := p.clause()
	switch {
	case isNegated(before) || refusals.in(before) || p.hasNegativeAffix() || p.isDeniedBy(before, after):
		return Denied
	case p.isCutOff(before, after):
		return Denied
	case plans.in(p.words[:p.from]) || plans.in(p.words[p.to:]) || p.isQuestion():
		return max(Doubted, p.sentence.inherited)
	case hedges.in(before) || hedges.in(after) || asides.in(before):
		return max(Doubted, p.sentence.inherited)
	default:
		return p.sentence.inherited
	}
}

// clause returns the words of the phrase's clause that stand before it and after it.
func (p place) clause() (before, after []word) {
	first := p.from
	for first > 0 && !p.beginsClause(first) {
		first--
	}
	last := p.to
	for last < len(p.words) && !p.beginsClause(last) {
		last++
	}
	return p.words[first:p.from], p.words[p.to:last]
}

func (p place) beginsClause(i int) bool {
	w := p.words[i]
	if strings.Contains(w.gap, ";") || contrasts.has(w) {
		return true
	}
	return w.lower == "and" && i+1 < len(p.words) && subjects.has(p.words[i+1])
}

// hasNegativeAffix finds "non-AI" and "AI-free".
func (p place) hasNegativeAffix() bool {
	if p.from > 0 && p.words[p.from-1].lower == "non" {
		return true
	}
	return p.to < len(p.words) && p.words[p.to].lower == "free" && p.words[p.to].gap == "-"
}

// barriers deny a way to a network, and nothing else: what "the gateway blocks" exists all the same.
var barriers = wordsOf("isolated isolates isolate isolation disconnected separated separates shielded shields " +
	"hidden protected block blocks blocked blocking prevent prevents prevented deny denies denied disable disables " +
	"disabled disallowed cut_off inaccessible unreachable unavailable air_gapped airgapped offline independent " +
	"independently regardless unnecessary optional impossible")

// isCutOff finds "isolated from the internet" and "access from the internet is blocked".
func (p place) isCutOff(before, after []word) bool {
	isNetwork := slices.ContainsFunc(p.words[p.from:p.to], func(w word) bool { return w.lower == "internet" })
	return isNetwork && (barriers.in(before) || barriers.in(after) || isNegated(after))
}

// isDeniedBy reports whether what follows the phrase denies it. "The API does not log requests" says that there is one.
func (p place) isDeniedBy(before, after []word) bool {
	if dismissals.in(p.words[p.to:]) {
		return true
	}
	for i, w := range after {
		isValue := strings.ContainsAny(w.gap, ":|=\t")
		if isValue && (emptyValues.has(w) || negations.begins(after[i:])) {
			return true
		}
		if !negations.begins(after[i:]) || notNegations.begins(after[i:]) || w.lower == "without" {
			continue
		}
		isPresumed := definite.in(before[max(len(before)-3, 0):]) || claims.in(before)
		return !isPresumed || presence.in(after[i:min(i+4, len(after))]) && !claims.in(before)
	}
	return false
}

// isQuestion also finds a box that is not ticked.
func (p place) isQuestion() bool {
	text := p.text[p.sentence.start:p.sentence.end]
	return strings.Contains(text, "? ") || strings.HasSuffix(strings.TrimRight(text, `*_")`), "?") ||
		strings.Contains(text, "[ ]") || strings.Contains(text, "☐")
}

var (
	// clientWords stand before what the subject only calls.
	clientWords = wordsOf("call calls calling called query queries querying consume consumes consuming poll polls " +
		"polling invoke invokes invoking third_party external upstream their vendor vendors")
	// clientNouns follow it.
	clientNouns = wordsOf("client clients call calls wrapper engineer engineers team teams workload workloads " +
		"developer developers researcher researchers")
	offers = wordsOf("expose exposes provide provides offer offers serve serves host hosts implement implements")
	// interfaces are what one side offers and another calls.
	interfaces = wordsOf("api endpoint service interface server console ui app")
	ownNouns   = wordsOf("product service system application app platform server backend device project tool company")
)

func (p place) isForeign() bool {
	before, after := p.clause()
	if len(after) > 0 && !after[0].afterStop && clientNouns.has(after[0]) {
		return true
	}
	if !p.isInterface() {
		return false
	}
	if n := len(before); n > 0 && strings.HasSuffix(before[n-1].lower, "'s") && !ownNouns[before[n-1].key] {
		return true
	}
	near := before[max(len(before)-4, 0):]
	isOurs := slices.ContainsFunc(near, func(w word) bool { return w.lower == "our" || w.lower == "its" })
	return !isOurs && (clientWords.in(near) || p.followsName() && !offers.in(before))
}

// isInterface is true for a phrase that one side offers and another calls. "Gemini API" says already whose it is.
func (p place) isInterface() bool {
	return interfaces[p.words[p.to-1].key] && !namedAPI.MatchString(p.phrase)
}

var namedAPI = lazyregexp.New(`^\p{Lu}\p{Ll}\S* API$`)

// followsName reports whether the word before the phrase is a name, as in "the Jira REST API".
func (p place) followsName() bool {
	if p.from < 2 || p.words[p.from].afterStop || !definite.has(p.words[p.from-2]) {
		return false
	}
	previous := p.words[p.from-1]
	return beginsWithCapital(p.text[previous.start:previous.end])
}
