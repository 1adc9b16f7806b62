package policy

import (
	"strings"

	"prodsec/rules"
	"prodsec/rules/strictyaml"
	"prodsec/tools/card"
)

// The cards in this file are about a policy's file. No tool draws them, because they need no database.

// A Check is the result of "policy check", which loads a policy.
type Check struct {
	// Policy is its digest, or empty if it does not load.
	Policy   string          `json:"policy"`
	Faults   strictyaml.List `json:"faults"`
	Warnings strictyaml.List `json:"warnings"`
}

// Card draws the check.
func (r Check) Card() card.Card {
	c := card.Card{Mark: card.Done, Title: "The policy loads", Footer: card.Text{card.Plain("Policy " + r.Policy)}}
	if len(r.Faults) > 0 {
		c = card.Card{Mark: card.Missing, Title: "The policy does not load"}
	}
	c.Add("", card.Lines(r.Faults, faultLine)...)
	c.Add("", card.Lines(r.Warnings, warningLine)...)
	return c
}

func faultLine(f strictyaml.Fault) card.Line {
	return card.NewLine(card.Missing, card.Plain(f.String()))
}

func warningLine(f strictyaml.Fault) card.Line {
	return card.WarningLine("warning: " + f.String())
}

// TestsCard draws the results of "policy test".
func TestsCard(results []rules.TestResult) card.Card {
	failed := 0
	for _, r := range results {
		if len(r.Failures) > 0 {
			failed++
		}
	}

	cases := card.Count(len(results), "case")
	c := card.Card{Mark: card.Done, Title: cases + " passed"}
	if failed > 0 {
		c = card.Card{Mark: card.Missing, Title: card.Number(failed) + " of " + cases + " failed"}
	}
	c.Add("", card.Lines(results, testLine)...)
	return c
}

func testLine(r rules.TestResult) card.Line {
	if len(r.Failures) == 0 {
		return card.NewLine(card.Done, card.Plain(r.Name))
	}
	failures := strings.Join(r.Failures, "\n")
	return card.NewLine(card.Missing, card.Plainf("%s (line %d)\n%s", r.Name, r.Line, failures))
}

// BrokenCard tells an admin that a changed policy does not load, and which one stays in force.
func BrokenCard(inForce string, fault error) card.Card {
	const shown = 5
	faults := strings.Split(fault.Error(), "\n")
	var lines []card.Line
	for _, text := range faults[:min(len(faults), shown)] {
		lines = append(lines, card.NewLine(card.Missing, card.Plain(card.Clip(text, 300))))
	}

	const intro = "The last good one, %s, stays in force. " +
		"Fix the file before prodsec is next started, since it will not start with this one."
	c := card.Card{Mark: card.Warning, Title: "The changed policy does not load"}
	c.Add("", card.NewLine(card.None, card.Plainf(intro, inForce)))
	c.Add("", lines...)
	c.Footer = card.Text{
		card.Code("prodsec policy check"),
		card.Plain(" lists every fault. I will not write again until it has been fixed."),
	}
	return c
}
