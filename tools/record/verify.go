package record

import (
	"strconv"
	"strings"

	"prodsec/rules/lazyregexp"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

// VerifyRequest is the arguments of verify_audit_log.
type VerifyRequest struct {
	Heads []string `json:"heads,omitempty" jsonschema:"Heads from digests, each of which the log must still have"`

	heads []store.Head
}

// A Verification is the result of verify_audit_log.
type Verification struct {
	OK bool `json:"ok"`
	// Faults has the first fault in the log, if there is one, and then the faults in sign-offs and files.
	Faults []string `json:"faults"`
	// FirstBadRecord is the number of the first record that has changed since it was written.
	FirstBadRecord int `json:"first_bad_record,omitempty"`
	Records        int `json:"records"`
	Redacted       int `json:"redacted_records"`
	SignOffs       int `json:"sign_offs"`
	Files          int `json:"files"`
	Erased         int `json:"erased_files"`
	// Anchored is the number of the latest record that matches a given head.
	Anchored int `json:"anchored,omitempty"`
	// Amended lists the redactions and revocations after that record. No head proves that they are real.
	Amended []string `json:"amended"`
	Head    string   `json:"head"`
	// Behind is as in [tools.Context.IsLogBehind].
	Behind bool `json:"behind,omitempty"`
}

var verifyAuditLog = tools.Define(tools.Tool[VerifyRequest, Verification]{
	Name:        "verify_audit_log",
	Description: "Check the audit log's chain, run every sign-off again, and check every file against its hash.",
	Class:       tools.Local,
	Needs:       tools.Admin,
	Prepare:     parseHeads,
	Run:         verify,
	Card:        verificationCard,

	ReadsAuditLog: true,
})

var headPattern = lazyregexp.New(`\b(\d{1,15})-([0-9a-f]{64})\b`)

func parseHeads(_ tools.Settings, in *VerifyRequest) error {
	for _, text := range in.Heads {
		parts := headPattern.FindStringSubmatch(strings.ToLower(text))
		if parts == nil {
			const format = "%.80q is not a head. " +
				"Copy all of it from a digest: a number, a hyphen and 64 digits and letters."
			return tools.BadArgument("heads", format, text)
		}
		seq, _ := strconv.Atoi(parts[1]) // the pattern has only digits
		in.heads = append(in.heads, store.Head{Seq: seq, Hash: parts[2]})
	}
	return nil
}

func verify(c *tools.Context, in VerifyRequest) (Verification, error) {
	v, err := newVerifier(c.Tx, in.heads)
	if err != nil {
		return Verification{}, err
	}

	if err := v.checkChain(); err != nil {
		return Verification{}, err
	}
	if err := v.checkSignOffs(); err != nil {
		return Verification{}, err
	}
	if err := eachBatchOfFiles(c.Tx, v.checkFiles); err != nil {
		return Verification{}, err
	}
	if err := v.checkPolicies(); err != nil {
		return Verification{}, err
	}
	v.checkNothingRemoved()

	v.Behind = c.IsLogBehind()
	v.OK = len(v.Faults) == 0
	return v.Verification, nil
}

func verificationCard(_ card.Layout, r Verification) card.Card {
	c := card.Card{Mark: card.Done, Title: "The record is whole"}
	if !r.OK {
		c = card.Card{Mark: card.Missing, Title: "The record has been tampered with"}
	}
	c.Add("", markedLines(card.Missing, r.Faults...)...)
	c.Add("Checked", card.Bullets([]string{
		card.Count(r.Records, "audit record") + ", " + card.Number(r.Redacted) + " of them redacted",
		card.Count(r.SignOffs, "sign-off") + ", each run again from its frozen inputs and policy",
		card.Count(r.Files, "file") + ", " + card.Number(r.Erased) + " of them erased",
	})...)
	c.Add("Changed after the fact, with no head to vouch for it", markedLines(card.Warning, r.Amended...)...)
	c.Add("", anchorLines(r)...)
	if r.Behind {
		c.Add("", markedLines(card.None, LogIsBehind)...)
	}
	c.Footer = card.Text{card.Plain("Head " + r.Head)}
	return c
}

// anchorLines says how much a check that found no fault has proved.
func anchorLines(r Verification) []card.Line {
	switch {
	case r.Records == 0:
		return markedLines(card.Warning, "The log is empty. Is this the database that you meant?")
	case !r.OK:
		return nil
	case r.Anchored == 0:
		const text = "With no head, a log that was cut short or rewritten whole would pass too. " +
			"Give the head of a digest with --head."
		return markedLines(card.Warning, text)
	default:
		return markedLines(card.None, "The head vouches for the records up to "+card.Number(r.Anchored)+".")
	}
}

func markedLines(mark card.Mark, texts ...string) []card.Line {
	return card.Lines(texts, func(text string) card.Line { return card.NewLine(mark, card.Plain(text)) })
}
