package policy

import (
	"cmp"
	_ "embed" // for the examples
	"slices"
	"strings"
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

// An Explanation is the policy in force, with a page of its rules.
type Explanation struct {
	Policy string `json:"policy"`
	// Terms are the last few times that a policy came into force, newest first.
	Terms   []store.Adoption `json:"terms"`
	Notices []string         `json:"notices"`
	Rules   []Rule           `json:"rules"`
	tools.Paged
	StalledAfterDays int `json:"stalled_after_days"`
	ReviewWithinDays int `json:"review_within_days"`
	MaxWaiverDays    int `json:"max_waiver_days"`
	// BlockingFindings has the names that the policy's findings key uses.
	BlockingFindings []string `json:"blocking_findings"`
	RequireScan      bool     `json:"require_scan"`
	// BlockingTests is the lowest severity of a test finding that blocks at once. It is empty if none does.
	BlockingTests rules.Severity         `json:"block_tests"`
	FixWithinDays map[rules.Severity]int `json:"fix_within_days"`
	AsOf          time.Time              `json:"as_of"`
}

// A Rule is one of the policy's rules, in words.
type Rule struct {
	ID          string `json:"id"`
	Description string `json:"description"`
	Condition   string `json:"condition"`
	// Asks has the names of its services, and then the titles of its evidence.
	Asks     []string `json:"asks"`
	Advisory bool     `json:"advisory,omitempty"`
	rules.Terms
	Source string `json:"source,omitempty"`
}

var explainPolicy = tools.Define(tools.Tool[tools.Paging, Explanation]{
	Name:        "explain_policy",
	Description: "The rules in force: when each applies, and which testing and evidence it asks for.",
	Class:       tools.Read,
	Audience:    tools.Members,
	Run:         explain,
	Card:        explanationCard,
	Resource:    "prodsec://policy",
	Help:        []tools.Help{{Ask: "policy", Gives: "the rules in force"}},
	Questions:   explainQuestions,
})

const (
	// rulesPerPage keeps a page within one message.
	rulesPerPage = 15
	termsListed  = 3
)

func explain(c *tools.Context, in tools.Paging) (Explanation, error) {
	terms, err := c.Adoptions(termsListed)
	if err != nil {
		return Explanation{}, err
	}

	p := c.Policy
	in.Limit = cmp.Or(in.Limit, rulesPerPage)
	page := []Rule{}
	for _, r := range tools.PageOf(p.Rules, in.Page()) {
		page = append(page, Rule{
			ID:          r.ID,
			Description: r.Description,
			Condition:   r.When.String(),
			Asks:        tools.Convert(slices.Concat(r.Services, r.Evidence), p.Title),
			Advisory:    r.Advisory,
			Terms:       r.Terms,
			Source:      r.Source(),
		})
	}
	return Explanation{
		Policy:           p.Digest,
		Terms:            tools.OrEmpty(terms),
		Notices:          tools.OrEmpty(p.Notices),
		Rules:            page,
		Paged:            tools.Paged{Total: len(p.Rules), Offset: in.Offset},
		StalledAfterDays: days(p.StalledAfter),
		ReviewWithinDays: p.ReviewWithinDays,
		MaxWaiverDays:    days(p.MaxWaiver),
		BlockingFindings: blockingFindings(p.Findings),
		RequireScan:      p.Findings.RequireScan,
		BlockingTests:    p.Tests.From,
		FixWithinDays:    p.Tests.FixWithinDays,
		AsOf:             c.Now,
	}, nil
}

func days(d time.Duration) int { return int(d / rules.Day) }

// blockingFindings names the kinds of vulnerability that block a sign-off.
func blockingFindings(rule rules.FindingRule) []string {
	kinds := []string{}
	if rule.Exploited {
		kinds = append(kinds, "known_exploited")
	}
	if rule.From != "" {
		kinds = append(kinds, string(rule.From))
	}
	if rule.Unrated {
		kinds = append(kinds, "unrated")
	}
	if rule.UnratedWithFix {
		kinds = append(kinds, "unrated_with_fix")
	}
	return kinds
}

func explanationCard(l card.Layout, r Explanation) card.Card {
	c := card.Card{Title: "The rules in force", Footer: card.Text{card.Plain("Policy " + r.Policy)}}
	if len(r.Terms) > 0 && r.Terms[0].Digest == r.Policy {
		c.Footer = append(c.Footer, card.Plain(", in force since "+l.DateTime(r.Terms[0].Since)))
	}

	c.Add("", card.Lines(r.Rules, ruleLine)...)
	c.Add("Also", card.Bullets(describeSettings(r))...)
	c.Add("", card.Lines(r.Notices, noticeLine)...)
	tools.Paginate(&c, r.Paged, len(r.Rules), "explain_policy", tools.Paging{})
	return c
}

func ruleLine(r Rule) card.Line {
	var when string
	if always := (rules.Condition{}).String(); r.Condition != always {
		when = "When " + card.Clip(r.Condition, 300)
	}
	asks := card.Clip(strings.Join(r.Asks, ", "), 400)
	return card.Line{
		Mark: card.Bullet,
		Text: card.Text{card.Strong(card.Clip(r.Description, 150)), card.Plain("\n" + asks)},
		Note: card.Join(r.ID, when, describeTerms(r.Terms, r.Advisory), card.Clip(r.Source, 200)),
	}
}

func noticeLine(notice string) card.Line {
	return card.WarningLine(card.Clip(notice, 600))
}

// describeSettings words what the policy says besides its rules.
func describeSettings(r Explanation) []string {
	findings := "No vulnerability blocks a sign-off."
	if len(r.BlockingFindings) > 0 {
		kinds := card.Words(strings.Join(r.BlockingFindings, " or "))
		findings = "A vulnerability blocks sign-off if it is " + kinds + ". A severity includes the worse ones."
	}
	if r.RequireScan {
		findings += " A required SBOM must be a file of which most was assessed, " +
			"with advisories for each of its ecosystems."
	}

	waivers := "A waiver lasts at most " + card.Count(r.MaxWaiverDays, "day") + "."
	stalls := "A service with no update for " + card.Count(r.StalledAfterDays, "day") + " has stalled."
	reviews := "Security has " + card.Count(r.ReviewWithinDays, "working day") + " for each task."
	return []string{
		"An unanswered question blocks if its answer could add a requirement.",
		findings,
		describeTests(r),
		card.Sentences(waivers, stalls, reviews),
	}
}

func describeTests(r Explanation) string {
	blocks := "A test finding blocks sign-off only when it is overdue."
	if r.BlockingTests != "" {
		blocks = "A test finding blocks sign-off if it is " + string(r.BlockingTests) + " or worse, or is overdue."
	}
	return blocks + " Days to fix one: " + describeDaysToFix(r.FixWithinDays) + "."
}

func describeDaysToFix(bySeverity map[rules.Severity]int) string {
	var limits []string
	for _, severity := range rules.TestSeverities {
		if days, ok := bySeverity[severity]; ok {
			limits = append(limits, string(severity)+" "+card.Number(days))
		}
	}
	return strings.Join(limits, ", ")
}
