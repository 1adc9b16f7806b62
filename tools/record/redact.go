package record

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"prodsec/tools"
	"prodsec/tools/card"
)

// RedactRequest is the arguments of redact. The text comes as the call's file, so that no audit record holds it.
// The file's id is not an argument either, because it is a hash of the text.
type RedactRequest struct {
	EvidenceID string `json:"evidence_id,omitempty" jsonschema:"Erase all of this evidence's link, text or file instead"`
	Reason     string `json:"reason" max:"500"`
	DryRun     bool   `json:"dry_run,omitempty"`
}

// A Redaction says what was erased, or would be.
type Redaction struct {
	DryRun bool `json:"dry_run"`
	// Rows counts the rows that held the text, by table.
	Rows map[string]int `json:"rows"`
	// Files are the ids of the evidence, and the names of the guides, whose whole file was erased.
	Files []string `json:"files"`
	// SendAgain are the ids of the evidence in open assessments that no longer counts.
	SendAgain []string `json:"send_again"`
	// Remains names the tables that still hold the text, because it identifies something there.
	Remains []string `json:"remains"`
	// Unread are the evidence and the guides whose files could not be searched in full.
	Unread []string `json:"unread,omitempty"`
}

var redactEverywhere = tools.Define(tools.Tool[RedactRequest, Redaction]{
	Name:          "redact",
	Description:   "Erase a secret or a personal detail wherever it is stored.",
	Class:         tools.Local,
	Needs:         tools.Admin,
	Changes:       true,
	OpenToRetired: true,
	Sensitive:     true,
	Run:           erase,
	Card:          redactionCard,
})

func erase(c *tools.Context, in RedactRequest) (Redaction, error) {
	e := newEraser(c, in)
	run := e.run
	if in.DryRun {
		run = func() error { return c.DryRun(e.run) }
	}
	if err := run(); err != nil {
		return Redaction{}, err
	}
	c.Note(fmt.Sprintf("rows %v, files of %v", e.result.Rows, e.result.Files))
	return e.result, nil
}

func redactionCard(_ card.Layout, r Redaction) card.Card {
	var c card.Card
	switch {
	case len(r.Rows)+len(r.Files) == 0:
		c = card.Card{Mark: card.Warning, Title: "Nothing was erased"}
	case r.DryRun:
		c = card.Card{Title: "Dry run: this would be erased"}
	default:
		c = card.Card{Mark: card.Done, Title: "Erased"}
	}

	var rows []string
	for _, table := range slices.Sorted(maps.Keys(r.Rows)) {
		rows = append(rows, card.Words(table)+": "+card.Count(r.Rows[table], "row"))
	}
	c.Add("", card.Bullets(rows)...)
	if len(r.Files) > 0 {
		c.Add("", card.NewLine(card.Bullet, card.Plain("the whole file of "+strings.Join(r.Files, ", "))))
	}
	if len(r.SendAgain) > 0 {
		const format = "No longer counting as evidence, and to be sent again: %s."
		c.Add("", card.NewLine(card.Warning, card.Plainf(format, strings.Join(r.SendAgain, ", "))))
	}
	if len(r.Remains) > 0 {
		const format = "What is left is in the names of %s, which verdicts and findings go by."
		c.Add("", card.NewLine(card.Warning, card.Plainf(format, strings.Join(r.Remains, " and "))))
	}
	if len(r.Unread) > 0 {
		const format = "These files are unread in whole or in part, so they may still show it: %s."
		c.Add("", card.NewLine(card.Warning, card.Plainf(format, strings.Join(r.Unread, ", "))))
	}

	const footer = "Copies in Slack, in backups and in earlier exports are out of reach. If it was a secret, change it."
	c.Footer = card.Text{card.Plain(footer)}
	return c
}
