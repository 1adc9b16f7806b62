package policy

import (
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/rules/strictyaml"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
)

func terms(t rules.Terms, advisory bool) string {
	return card.Join(map[bool]string{true: "recommended, not required"}[advisory], map[bool]string{true: "due at sign-off"}[t.AtSignOff], readiness.Cited(nil, t.Unwaivable))
}

func explanationCard(l card.Layout, r Explanation) card.Card {
	c := card.Card{Title: "The rules in force", Footer: card.Text{card.Plain("Policy " + r.Policy)}}
	if len(r.Terms) > 0 && r.Terms[0].Digest == r.Policy {
		c.Footer = append(c.Footer, card.Plain(", in force since "+l.DateTime(r.Terms[0].Since)))
	}
	c.Add("", card.Lines(r.Rules, func(rule RuleLine) card.Line {
		when := "When " + card.Clip(rule.Condition, 300)
		if rule.Condition == (rules.Condition{}).String() {
			when = ""
		}
		return card.Line{
			Mark: card.Bullet, Text: card.Text{card.Strong(card.Clip(rule.Description, 150)), card.Plain("\n" + card.Clip(strings.Join(rule.Asks, ", "), 400))},
			Note: card.Join(rule.ID, when, terms(rule.Terms, rule.Advisory), card.Clip(rule.Source, 200)),
		}
	})...)
	findings := "No vulnerability blocks a sign-off."
	if len(r.BlockingFindings) > 0 {
		findings = "A vulnerability blocks sign-off if it is " + card.Words(strings.Join(r.BlockingFindings, " or ")) + ". A severity includes the worse ones."
	}
	if r.RequireScan {
		findings += " A required SBOM must be a file of which most was assessed, with advisories for each of its ecosystems."
	}
	c.Add("Also",
		card.NewLine(card.Bullet, card.Plain("An unanswered question blocks if its answer could add a requirement.")), card.NewLine(card.Bullet, card.Plain(findings)),
		card.NewLine(card.Bullet, card.Plain("A waiver lasts at most "+card.Count(r.MaxWaiverDays, "day")+". A service with no update for "+card.Count(r.StalledAfterDays, "day")+" has stalled.")))
	c.Add("", card.Lines(r.Notices, func(notice string) card.Line { return card.NewLine(card.Warning, card.Plain(card.Clip(notice, 600))) })...)
	tools.Paginate(&c, r.Paged, len(r.Rules), "explain_policy", tools.Paging{})
	return c
}

func needLine(n Need) card.Line {
	return card.Line{Mark: card.Bullet, Text: card.Text{card.Plain(n.Title)}, Note: card.Join("Why: "+n.Reason, strings.Join(n.Rules, ", "), terms(n.Terms, n.Advisory))}
}

func previewCard(l card.Layout, r Preview) card.Card {
	c := card.Card{Mark: card.Question, Title: card.Join("What if", r.Title()), Footer: card.Text{card.Plain("Nothing has been changed. Policy " + r.Policy)}}
	if r.ProductID == "" {
		c.Subtitle = card.Text{card.Plain("For no product in particular. Name one to see what it has already.")}
	}
	c.Add("", card.Lines(r.Supposed, func(s Supposed) card.Line {
		out := card.NewLine(card.None, card.Plain(s.Text+" "), card.Strong(card.Words(s.Answer)))
		if s.Answer == s.Was {
			out.Text = append(out.Text, card.Plain(", as it is already"))
		}
		return out
	})...)
	c.Add("It would also need", card.Lines(r.Added, needLine)...)
	c.Add("It would no longer need", card.Lines(r.Removed, needLine)...)
	c.Add("It would be asked", card.Lines(r.Asked, func(q rules.Question) card.Line { return card.NewLine(card.Question, card.Plain(q.Text)) })...)
	if len(r.Added)+len(r.Removed)+len(r.Asked) == 0 {
		c.Add("", card.NewLine(card.None, card.Plain("No requirement would change.")))
	}
	c.Add("Needed already", card.Lines(r.Already, needLine)...)
	return c
}

// ComparisonCard lays out, for a terminal, what another policy would change. Products with the same change share an entry.
func ComparisonCard(l card.Layout, r Comparison) card.Card {
	c := card.Card{Title: "No product would change", Subtitle: card.Text{card.Plain("From policy " + r.From + " to " + r.To + ", over " + card.Count(r.Products, "product") + ". Nothing has been changed.")}}
	if r.From == r.To {
		return card.Notice(card.None, "No product would change: that is the policy in force already, "+r.To+".")
	}
	c.Add("Settings", card.Lines(r.Settings, func(text string) card.Line { return card.NewLine(card.Warning, card.Plain(text)) })...)
	var (
		order        []string
		groups       = map[string][]Change{}
		lost, gained int
	)
	for _, change := range r.Changes {
		key := strings.Join(describeShift(change.Shift), "\n")
		if groups[key] == nil {
			order = append(order, key)
		}
		groups[key] = append(groups[key], change)
		lost, gained = lost+one(change.WasReady && !change.Ready), gained+one(!change.WasReady && change.Ready)
	}
	if len(r.Changes) > 0 {
		c.Mark, c.Title = card.Warning, card.Count(len(r.Changes), "product")+" would change"
		c.Add("", card.NewLine(card.None, card.Plain(card.Number(lost)+" would stop being READY, and "+card.Number(gained)+" would become READY.")))
	}
	slices.SortStableFunc(order, func(a, b string) int {
		flips := func(key string) int { return one(groups[key][0].WasReady != groups[key][0].Ready) }
		return flips(b) - flips(a)
	})
	for _, key := range order {
		group := groups[key]
		names := tools.Convert(group[:min(len(group), 20)], func(change Change) string {
			return change.Title() + " (" + change.ProductID + map[bool]string{true: ", signed off"}[change.Status == rules.StatusComplete] + ")"
		})
		c.Add(card.AndMore(names, len(group)), card.Lines(strings.Split(key, "\n"), func(text string) card.Line { return card.NewLine(card.Bullet, card.Plain(text)) })...)
	}
	return c
}

func one(when bool) int { return map[bool]int{true: 1}[when] }

func describeShift(s Shift) (lines []string) {
	verdict := map[bool]string{true: "READY", false: "NOT READY"}
	if s.WasReady != s.Ready {
		lines = append(lines, verdict[s.WasReady]+" → "+verdict[s.Ready])
	}
	if s.CouldSignOff != s.CanSignOff {
		lines = append(lines, map[bool]string{true: "Would meet all that a sign-off needs", false: "Would no longer meet all that a sign-off needs"}[s.CanSignOff])
	}
	list := func(label string, items []string) {
		if len(items) > 0 {
			lines = append(lines, label+strings.Join(items, "; "))
		}
	}
	need := func(n Need) string {
		return strings.TrimSuffix(n.Title+" ("+terms(n.Terms, n.Advisory)+")", " ()")
	}
	list("Added: ", tools.Convert(s.Added, need))
	list("Removed: ", tools.Convert(s.Removed, need))
	list("New blockers: ", s.NewBlockers)
	list("Blockers that would go: ", s.ClearedBlockers)
	return lines
}

// A Check is what came of loading a policy.
type Check struct {
	// Policy is its digest, or empty if it does not load.
	Policy   string          `json:"policy"`
	Faults   strictyaml.List `json:"faults"`
	Warnings strictyaml.List `json:"warnings"`
}

// Card lays the check out.
func (r Check) Card() card.Card {
	c := card.Card{Mark: card.Done, Title: "The policy loads", Footer: card.Text{card.Plain("Policy " + r.Policy)}}
	if len(r.Faults) > 0 {
		c = card.Card{Mark: card.Missing, Title: "The policy does not load"}
	}
	c.Add("", card.Lines(r.Faults, func(f strictyaml.Fault) card.Line { return card.NewLine(card.Missing, card.Plain(f.String())) })...)
	c.Add("", card.Lines(r.Warnings, func(f strictyaml.Fault) card.Line {
		return card.NewLine(card.Warning, card.Plain("warning: "+f.String()))
	})...)
	return c
}

// TestsCard lays out how each case came out.
func TestsCard(results []rules.TestResult) card.Card {
	c, failed := card.Card{Mark: card.Done, Title: card.Count(len(results), "case") + " passed"}, 0
	c.Add("", card.Lines(results, func(r rules.TestResult) card.Line {
		if len(r.Failures) == 0 {
			return card.NewLine(card.Done, card.Plain(r.Name))
		}
		failed++
		return card.NewLine(card.Missing, card.Plainf("%s (line %d)\n%s", r.Name, r.Line, strings.Join(r.Failures, "\n")))
	})...)
	if failed > 0 {
		c.Mark, c.Title = card.Missing, card.Number(failed)+" of "+card.Count(len(results), "case")+" failed"
	}
	return c
}

// BrokenCard tells an admin that a changed policy has not been taken up.
func BrokenCard(inForce string, fault error) card.Card {
	c := card.Card{Mark: card.Warning, Title: "The changed policy does not load"}
	faults := strings.Split(fault.Error(), "\n")
	c.Add("", card.NewLine(card.None, card.Plain("The last good one, "+inForce+", stays in force. Mend the file before prodsec is next started, since it will not start with this one.")))
	c.Add("", card.Lines(faults[:min(len(faults), 5)], func(text string) card.Line { return card.NewLine(card.Missing, card.Plain(card.Clip(text, 300))) })...)
	c.Footer = card.Text{card.Code("prodsec policy check"), card.Plain(" lists every fault. I will not write again until it has been mended.")}
	return c
}
