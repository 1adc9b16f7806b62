package inventory

import (
	"maps"
	"strings"

	"prodsec/rules"
	"prodsec/tools"
)

// mergeAnswers returns the survivor's answers, changed so that it needs all that either product needs.
// It refuses if no choice of their answers does that, or if the survivor would become READY.
func mergeAnswers(c *tools.Context, from, into rules.Facts) (rules.Answers, error) {
	policy := c.Policy
	answers := stricterAnswers(policy, from.Version.Answers, into.Version.Answers)
	if lost := policy.Scope(from.Version.Answers).Dropped(policy.Scope(answers)); len(lost) > 0 {
		const format = "%s needs %s, which %s would not, because their answers conflict. " +
			"Correct the answers of one of them, and then merge."
		titles := strings.Join(tools.Convert(lost, policy.Title), ", ")
		return nil, tools.Refuse(tools.Conflict, format, from.Product.Name, titles, into.Product.Name)
	}

	merged := into
	merged.Version.Answers = answers
	if isBetter(policy.Evaluate(merged, c.Now), policy.Evaluate(into, c.Now)) {
		const format = "%s has unanswered questions, and a merge may not clear them. Answer them, and then merge."
		return nil, tools.Refuse(tools.Conflict, format, into.Product.Name).On("into")
	}
	return answers, nil
}

// stricterAnswers returns into, with each answer of from that is needed to keep from's requirements. It also takes a
// yes in place of a no. It takes no answer that would drop a requirement.
func stricterAnswers(policy *rules.Policy, from, into rules.Answers) rules.Answers {
	keeps := func(answers, earlier rules.Answers) bool {
		return len(policy.Scope(earlier).Dropped(policy.Scope(answers))) == 0
	}

	// A rule may need several answers together, so all are taken first, and the needless ones are then put back.
	merged := into
	for _, field := range policy.Fields() {
		if taken := with(merged, field, from[field]); from[field] != "" && keeps(taken, merged) {
			merged = taken
		}
	}
	for _, field := range policy.Fields() {
		isYesForNo := merged[field] == rules.Yes && into[field] == rules.No
		if putBack := with(merged, field, into[field]); !isYesForNo && keeps(putBack, merged) {
			merged = putBack
		}
	}
	return merged
}

// with returns a copy of answers in which one is changed. An empty answer is unknown.
func with(answers rules.Answers, field string, answer rules.Answer) rules.Answers {
	changed := rules.Answers{}
	maps.Copy(changed, answers)
	changed[field] = answer
	if answer == "" {
		delete(changed, field)
	}
	return changed
}

// isBetter reports whether a version has become READY, or has nothing outstanding any more.
func isBetter(after, before rules.Verdict) bool {
	isCleared := len(after.Outstanding()) == 0 && len(before.Outstanding()) > 0
	return isCleared || after.Ready && !before.Ready
}
