package policy

import (
	"cmp"
	"slices"
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
)

// rulesPerPage keeps a page within one message.
const rulesPerPage = 15

// An Explanation is the policy in force, with a page of its rules.
type Explanation struct {
	Policy string `json:"policy"`
	// Terms are the last few times that a policy came into force, newest first.
	Terms   []store.Term `json:"terms"`
	Notices []string     `json:"notices"`
	Rules   []RuleLine   `json:"rules"`
	tools.Paged
	StalledAfterDays int `json:"stalled_after_days"`
	MaxWaiverDays    int `json:"max_waiver_days"`
	// BlockingFindings are as the policy's findings key names them.
	BlockingFindings []string  `json:"blocking_findings"`
	RequireScan      bool      `json:"require_scan"`
	AsOf             time.Time `json:"as_of"`
}

// A RuleLine is one rule, in words.
type RuleLine struct {
	ID          string `json:"id"`
	Description string `json:"description"`
	Condition   string `json:"condition"`
	// Asks has the names of its services, and then the titles of its evidence.
	Asks     []string `json:"asks"`
	Advisory bool     `json:"advisory,omitempty"`
	rules.Terms
	Source string `json:"source,omitempty"`
}

var explain = tools.Define(tools.Tool[tools.Paging, Explanation]{
	Name:        "explain_policy",
	Description: "The rules in force: when each applies, and which testing and evidence it asks for.",
	Class:       tools.Read,
	Audience:    tools.Members,
	Run:         runExplain,
	Card:        explanationCard,
	Resource:    "prodsec://policy",
	Cues:        explainCues,
	Help:        []tools.Help{{Ask: "policy", Gives: "the rules in force"}},
})

func runExplain(c *tools.Context, in tools.Paging) (Explanation, error) {
	p := c.Policy
	terms, err := c.Terms(3)
	out := Explanation{
		Policy: p.Digest, Terms: tools.OrEmpty(terms), Notices: tools.OrEmpty(p.Notices), Paged: tools.Paged{Total: len(p.Rules), Offset: in.Offset},
		StalledAfterDays: int(p.StalledAfter / rules.Day), MaxWaiverDays: int(p.MaxWaiver / rules.Day), RequireScan: p.Findings.RequireScan, AsOf: c.Now,
	}
	out.BlockingFindings = blocking(p.Findings)
	out.Rules = tools.Convert(tools.Window(p.Rules, store.Page{Offset: in.Offset, Limit: cmp.Or(in.Limit, rulesPerPage)}), func(r rules.Rule) RuleLine {
		return RuleLine{r.ID, r.Description, r.When.String(), tools.Convert(slices.Concat(r.Services, r.Evidence), p.Title), r.Advisory, r.Terms, r.Source()}
	})
	return out, err
}

func blocking(rule rules.FindingRule) []string {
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
