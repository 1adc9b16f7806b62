package review

import (
	"prodsec/rules"
	"prodsec/tools/card"
	"prodsec/tools/scan"
)

func DrawSubmission(l card.Layout, s Submission) card.Line {
	if s.Erased {
		return card.Line{
			Mark: card.Missing, Text: card.Text{card.Strong(s.Title), card.Plain("  erased by an admin, so it does not count")},
			Note: card.Join(scan.InScope(s.Scope), s.ID, "from "+s.Submitted.By.Label()+" on "+l.Date(s.Submitted.At)),
		}
	}
	mark, outcome := card.Waiting, "awaiting review"
	if s.Review != rules.ReviewPending {
		mark, outcome = card.Done, string(s.Review)+" by "+s.Reviewed.By.Label()+" on "+l.Date(s.Reviewed.At)
	}
	if s.Review == rules.ReviewRejected {
		mark, outcome = card.Missing, outcome+": "+s.Reviewed.Reason
	}
	out := card.Line{
		Mark: mark, Text: card.Text{card.Strong(s.Title), card.Plain("  "), {Text: s.URL, Style: card.LinkStyle}, card.Plain(card.Clip(s.Text, shownText))},
		Note: card.Join(s.ID, "from "+s.Submitted.By.Label()+" on "+l.Date(s.Submitted.At), outcome),
	}
	if s.CarriedFrom != "" {
		out.Note = card.Join(out.Note, "first submitted on "+l.Date(s.DatedAt)+", for an earlier version")
	}
	if s.Review == rules.ReviewRetired {
		out.Mark = card.Idle
	}
	label := "Get the full text"
	if s.File.ID != "" {
		label, out.Text = "Get the file", append(out.Text, card.Plain(s.File.Name))
		out.Note = card.Join(out.Note, card.Count(s.File.Size, "byte"), "SHA-256 "+s.File.SHA256[:16]+"…")
	}
	if s.SBOM == nil {
		out.Note = card.Join(scan.InScope(s.Scope), out.Note)
	} else if text := SBOMText(s.Scope, *s.SBOM); len(text) > 0 {
		out.Text = append(append(out.Text, card.Plain("\n")), text...)
	}
	if s.Decides != nil {
		out.Text = append(out.Text, card.Plain("\n"+VEXText(*s.Decides)))
	}
	switch {
	case len(s.Flagged) > 0:
		out.Text, out.Actions = append(out.Text, card.Plain("\n"), card.Strong(flagged(s.Flagged))), []card.Action{scanButton(s.ID)}
	case s.Scanned:
		out.Note = card.Join(out.Note, "no secret was found in its text")
	case s.File.ID != "":
		out.Note = card.Join(out.Note, "not checked for secrets: not UTF-8 text of up to 1 MB")
	}
	if s.File.ID != "" || card.Clip(s.Text, shownText) != s.Text {
		get := card.Button(label, "get_evidence_file", card.Args{"evidence_id": s.ID})
		get.Intent.Download = true
		out.Actions = append(out.Actions, get)
	}
	return out
}

func VEXText(p VEXPreview) string {
	if p.Total == 0 {
		return "Accepting it would decide nothing: no statement in it is about an open finding of this product and version."
	}
	return "Accepting it would decide " + card.Count(p.Total, "finding") + ", " + card.Number(p.Blocking) + " of them blocking."
}

// shownText is how much of a text a card shows.
const shownText = 500
