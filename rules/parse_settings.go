package rules

import (
	"cmp"
	"strings"
	"time"
)

const (
	defaultStalledDays = 14
	defaultWaiverDays  = 180
	defaultReviewDays  = 3
	maxDays            = 36500
)

func (b *builder) addSettings() {
	b.setDays(&b.policy.StalledAfter, "stalled_after_days", b.part.StalledAfterDays)
	b.setDays(&b.policy.MaxWaiver, "max_waiver_days", b.part.MaxWaiverDays)
	b.setReviewWithin(b.part.ReviewWithinDays)
	b.setRequireScan(b.part.Findings.RequireScan)
	b.setBlock(b.part.Findings.Block)
	b.setBlockTests(b.part.Findings.BlockTests)
	b.setFixWithin(b.part.Findings.FixWithinDays)

	notice := strings.Join(strings.Fields(b.part.Notice.Value), " ")
	if notice != "" {
		b.policy.Notices = append(b.policy.Notices, notice)
	}
}

func (b *builder) setDays(setting *time.Duration, key string, given number) {
	if given.Line == 0 {
		return
	}
	takesEffect := b.declare(key, "", given.Line, given.Value)
	if takesEffect {
		*setting = time.Duration(b.days(given)) * Day
	}
}

func (b *builder) setReviewWithin(given number) {
	within := time.Duration(b.policy.ReviewWithinDays) * Day
	b.setDays(&within, "review_within_days", given)
	b.policy.ReviewWithinDays = int(within / Day)
}

func (b *builder) days(n number) int {
	if n.Line > 0 && (n.Value < 1 || n.Value > maxDays) {
		b.Addf(n.Line, "a number of days must be from 1 to %d", maxDays)
	}
	return n.Value
}

func (b *builder) setRequireScan(given word) {
	if given.Line == 0 {
		return
	}
	required := b.yesOrNo("require_scan", given, false)
	takesEffect := b.declare("require_scan", "", given.Line, required)
	if takesEffect {
		b.policy.Findings.RequireScan = required
		b.policy.Findings.RequireCoverage = required && b.policy.edition != firstEdition
	}
}

func (b *builder) setBlock(given names) {
	if given.Line == 0 {
		return
	}
	rule := b.findingRule(given.Value)
	takesEffect := b.declare("block", "", given.Line, rule)
	if takesEffect {
		rule.RequireScan = b.policy.Findings.RequireScan
		rule.RequireCoverage = b.policy.Findings.RequireCoverage
		b.policy.Findings = rule
	}
}

func (b *builder) findingRule(entries []word) FindingRule {
	const (
		exploited = "known_exploited"
		withFix   = "unrated_with_fix"
	)
	var rule FindingRule
	for _, entry := range entries {
		choice := b.oneOf("block", entry, exploited, "critical", "high", "medium", "low", "unrated", withFix)
		switch severity := Severity(choice); {
		case severity == exploited:
			rule.Exploited = true
		case severity == Unrated:
			rule.Unrated = true
		case severity == withFix:
			rule.UnratedWithFix = true
		case rule.From == "" || severity.Rank() < rule.From.Rank():
			rule.From = severity
		}
	}
	return rule
}

func (b *builder) addEvidenceTypes() {
	for _, entry := range b.part.EvidenceTypes {
		name := entry.Value.Name
		b.checkIdentifier("evidence type", name, entry.Line)

		t := b.policy.EvidenceType(name) // a key that is left out keeps its value from an included file
		t.Title = cmp.Or(entry.Value.Title, t.Title)
		t.How = cmp.Or(entry.Value.How, t.How)
		t.ValidDays = cmp.Or(b.days(entry.Value.ValidDays), t.ValidDays)
		checks := b.checks(entry.Value.Checks)

		takesEffect := b.declare("evidence type", name, entry.Line, []any{t, checks})
		if takesEffect && entry.Value.Checks.Line > 0 {
			b.policy.checks[name] = checks
		}
		if takesEffect {
			sameName := func(other EvidenceType) bool { return other.Name == name }
			b.policy.EvidenceTypes = upsert(b.policy.EvidenceTypes, t, sameName)
		}
	}
}
