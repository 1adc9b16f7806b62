package record

import (
	"maps"
	"slices"
	"strings"

	"prodsec/tools/card"
)

// VerificationCard lays out the check of the audit log.
func VerificationCard(_ card.Layout, r Verification) card.Card {
	c := card.Card{Mark: card.Done, Title: "The record is whole", Footer: card.Text{card.Plain("Head " + r.Head)}}
	if !r.OK {
		c.Mark, c.Title = card.Missing, "The record has been tampered with"
	}
	c.Add("", card.Lines(r.Faults, func(fault string) card.Line { return card.NewLine(card.Missing, card.Plain(fault)) })...)
	c.Add("Checked",
		card.NewLine(card.Bullet, card.Plain(card.Count(r.Records, "audit record")+", "+card.Number(r.Redacted)+" of them redacted")),
		card.NewLine(card.Bullet, card.Plain(card.Count(r.SignOffs, "sign-off")+", each run again from its frozen inputs and policy")),
		card.NewLine(card.Bullet, card.Plain(card.Count(r.Files, "file")+", "+card.Number(r.Erased)+" of them erased")))
	c.Add("Changed after the fact, with no head to vouch for it", card.Lines(r.Amended, func(text string) card.Line { return card.NewLine(card.Warning, card.Plain(text)) })...)
	switch {
	case r.Records == 0:
		c.Add("", card.NewLine(card.Warning, card.Plain("The log is empty. Is this the database that you meant?")))
	case r.OK && r.Anchored == 0:
		c.Add("", card.NewLine(card.Warning, card.Plain("With no head, a log that was cut short or rewritten whole would pass too. Give the head of a digest with --head.")))
	case r.OK:
		c.Add("", card.NewLine(card.None, card.Plain("The head vouches for the records up to "+card.Number(r.Anchored)+".")))
	}
	return c
}

// RedactionCard lays out what was erased.
func RedactionCard(_ card.Layout, r Redaction) card.Card {
	c := card.Card{Mark: card.Done, Title: "Erased", Footer: card.Text{card.Plain("Copies in Slack, in backups and in earlier exports are out of reach. If it was a secret, change it.")}}
	switch {
	case len(r.Rows)+len(r.Files) == 0:
		c.Mark, c.Title = card.Warning, "Nothing was erased"
	case r.DryRun:
		c.Mark, c.Title = card.None, "Dry run: this would be erased"
	}
	c.Add("", card.Lines(slices.Sorted(maps.Keys(r.Rows)), func(table string) card.Line {
		return card.NewLine(card.Bullet, card.Plain(card.Words(table)+": "+card.Count(r.Rows[table], "row")))
	})...)
	if len(r.Files) > 0 {
		c.Add("", card.NewLine(card.Bullet, card.Plain("the whole file of "+strings.Join(r.Files, ", "))))
	}
	if len(r.SendAgain) > 0 {
		c.Add("", card.NewLine(card.Warning, card.Plain("No longer counting as evidence, and to be sent again: "+strings.Join(r.SendAgain, ", ")+".")))
	}
	if len(r.Remains) > 0 {
		c.Add("", card.NewLine(card.Warning, card.Plain("What is left is in the names of "+strings.Join(r.Remains, " and ")+", which verdicts and findings go by.")))
	}
	return c
}
