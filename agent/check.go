package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"prodsec/tools"
)

const changed = `marked|updated|cancell?ed|submitted|registered|created|opened|changed|set|bumped|moved|renamed|snoozed|reassigned|added|recorded|filed|closed|requested`

var (
	idPattern   = regexp.MustCompile(`(?i)\b([a-z]{2,})-(?:[a-z0-9]+-)*[a-z]*\d[a-z0-9]*\b`)
	linkPattern = regexp.MustCompile(`(?i)\b(?:[a-z][a-z0-9+.-]*://|www\.|mailto:)[^\s<>"'\\)\]|` + "`" + `]+`)
	bareLink    = regexp.MustCompile(`(?i)\b(?:[a-z0-9-]+\.)+[a-z]{2,}/[^\s)\]]*|\b(?:[a-z0-9-]+\.){2,}[a-z]{2,}\b`)
	// Ids with these prefixes are always checked, and others when a result has their like.
	idPrefixes = []string{"prod", "asm", "evd", "wvr", "sgn", "rule", "cve", "ghsa"}
	// marks are Markdown's, which can stand in the middle of a word.
	marks = regexp.MustCompile("[*`~]|\\[|\\](?:\\([^)]*\\))?|</?\\w+>|\\b_+|_+\\b")

	// allClear is never allowed: what was not assessed is on the card, and words would drop it.
	allClear = regexp.MustCompile(`(?i)\b(?:no|0|zero|free (?:of|from)|without(?: any)?|(?:\w+n['’]t|not) \w+ any) (?:[\w-]+,? ){0,3}(?:vuln|CVE|findings|security (?:issue|flaw|hole))|` +
		`(?:\bnot|n['’]t) (?:\w+ )?(?:affected|vulnerable|exposed|impacted)\b|\bunaffected\b|\b(?:is|are|looks?|came back) clean\b|` +
		`\b(?:no(?:ne of (?:the|our|your))? (?:\w+ )?products?|nobody|no one) (?:\w+ )?(?:ships?|uses?|affected|vulnerable)\b`)
	// reassuring is never allowed beside a scan, which goes only by appearance.
	reassuring = regexp.MustCompile(`(?i)\b(?:is|are|looks?|seems?|appears?)(?: to be)?(?: \w+ly)? (?:safe|clean|fine|harmless|secure)\b|\bno (?:\w+ )?(?:issues|problems|risks|secrets|threats)\b|\bnothing (?:was )?found\b`)
	boast      = regexp.MustCompile(`(?i)\bI(?: have|['’]ve)? (?:now |just |successfully )?(?:` + changed + `|accepted|approved|granted|signed|waived)\b`)
	// reportsChange is never allowed where a change was spoken of, since words come only when none was proposed.
	reportsChange = regexp.MustCompile(`(?i)\b(?:ha(?:s|ve) (?:now |just )?been|was|were|(?:is|are) now|I(?: have|['’]ve)?|successfully) (?:` + changed + `|made|completed?)\b|` +
		`\bis cancell?ed\b|\bwas successful\b|^done\b`)
	deniesChange = regexp.MustCompile(`(?i)\b(?:nothing|no \w+) (?:ha(?:s|ve) been|was|were)\b`)
)

// check holds prose against this turn's results. It returns what is wrong with it, or nothing.
func (t *turn) check(ctx context.Context, p plan, prose string) (fault string) {
	prose = asSeen(prose)
	// The look-up of the question's names is a result too, and the model was given its ids.
	evidence := sync.OnceValue(func() string {
		return t.evidence() + "\n" + strings.Join(tools.Convert(p.resolved(), subject.ref), " ")
	})
	unmarked := marks.ReplaceAllString(linkPattern.ReplaceAllString(prose, ""), "")
	if link := cmp.Or(unfoundedLink(prose, evidence), unfoundedLink(unmarked, evidence)); link != "" {
		return "the link " + link + " is in no tool result"
	}
	prose = strings.Join(strings.FieldsFunc(unmarked, func(r rune) bool { return strings.ContainsRune("_ \"“”", r) }), " ")
	if id := unfoundedID(prose, evidence); id != "" {
		return id + " is in no tool result"
	}
	if allClear.MatchString(prose) {
		return "only a card may say that something has no vulnerability"
	}
	if slices.ContainsFunc(t.answer.Calls, func(call tools.Call) bool { return call.Tool == "scan_document" }) && reassuring.MatchString(prose) {
		return "it says that a document is safe, which a scan cannot show"
	}
	if boast.MatchString(prose) || p.speaksOfChange() && reportsChange.MatchString(deniesChange.ReplaceAllString(prose, "")) {
		return "it says that you changed something, and you have not"
	}
	return t.checkClaims(ctx, p, prose)
}

func unfoundedLink(prose string, evidence func() string) string {
	bare := func(link string) string { return strings.TrimRight(link, ".,;:!?*_") }
	for _, link := range linkPattern.FindAllString(prose, -1) {
		if !slices.ContainsFunc(linkPattern.FindAllString(evidence(), -1), func(known string) bool { return bare(known) == bare(link) }) {
			return link
		}
	}
	for _, address := range bareLink.FindAllString(linkPattern.ReplaceAllString(prose, ""), -1) {
		if !strings.Contains(evidence(), bare(address)) {
			return address
		}
	}
	return ""
}

func unfoundedID(prose string, evidence func() string) string {
	ids := idPattern.FindAllStringSubmatch(prose, -1)
	if len(ids) == 0 {
		return ""
	}
	known, prefixes := map[string]bool{}, slices.Clone(idPrefixes)
	for word := range strings.FieldsSeq(strings.ToLower(evidence())) {
		if strings.Contains(word, "-") { // the pattern is slow on long text
			for _, id := range idPattern.FindAllStringSubmatch(word, -1) {
				known[id[0]], prefixes = true, append(prefixes, id[1])
			}
		}
	}
	for _, id := range ids {
		if slices.Contains(prefixes, strings.ToLower(id[1])) && !known[strings.ToLower(id[0])] {
			return id[0]
		}
	}
	return ""
}

// asSeen undoes the ways in which Markdown can spell a word so that only a reader would know it.
func asSeen(markdown string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\\' || unicode.Is(unicode.Cf, r):
			return -1
		case r == '\u2010' || r == '\u2011':
			return '-'
		case r != '\n' && unicode.IsSpace(r):
			return ' '
		}
		return r
	}, norm.NFKC.String(html.UnescapeString(markdown)))
}

// evidence is all the text in this turn's results and refusals.
func (t *turn) evidence() string {
	var texts []string
	for _, call := range t.answer.Calls {
		var result any
		if call.Refusal != nil {
			texts = append(texts, t.withoutEchoes(call, call.Refusal.Error()))
		} else if json.Unmarshal(call.JSON(), &result) == nil {
			texts = append(texts, t.withoutEchoes(call, fmt.Sprint(result)))
		}
	}
	return strings.Join(texts, "\n")
}

// withoutEchoes takes from a call's outcome the links and ids that the model itself put in the
// arguments, since a tool that repeats one does not vouch for it. One that finds what an id names does.
func (t *turn) withoutEchoes(call tools.Call, outcome string) string {
	for name, value := range call.Strings() {
		if call.Refusal == nil && (name == "id" || strings.HasSuffix(name, "_id")) {
			continue
		}
		for _, pattern := range []*regexp.Regexp{linkPattern, bareLink, idPattern} {
			for _, own := range slices.DeleteFunc(pattern.FindAllString(value, -1), t.mentions) {
				outcome = regexp.MustCompile(`(?i)`+regexp.QuoteMeta(own)).ReplaceAllString(outcome, " ")
			}
		}
	}
	return outcome
}
