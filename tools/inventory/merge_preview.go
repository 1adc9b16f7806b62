package inventory

import (
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

// Proposal is the arguments of preview_merge. The product is the one that goes.
type Proposal struct {
	tools.ProductRef
	Into string `json:"into" jsonschema:"The id or name of the product that stays"`
}

// A Preview is the result of preview_merge.
type Preview struct {
	From store.Listing `json:"from"`
	Into store.Listing `json:"into"`
	// Answers, Findings, SBOMs and Labels are what the survivor would take over.
	Answers  []string `json:"answers"`
	Findings int      `json:"findings"`
	SBOMs    int      `json:"sboms"`
	Labels   string   `json:"labels,omitempty"`
	// LabelsLeft are those of the product that goes, in place of which the survivor keeps its own.
	LabelsLeft string `json:"labels_left_out,omitempty"`
	// Live names the live versions of the product that goes.
	Live []string `json:"live"`
	// LeftOut own the product that goes, and not the survivor.
	LeftOut []rules.Person `json:"owners_left_out"`
	// IntoSignedOff is true if the survivor's current version is signed off.
	IntoSignedOff bool `json:"into_signed_off"`
	// Merge is the arguments with which merge_products does just this.
	Merge Merge `json:"merge"`
}

var previewMerge = tools.Define(tools.Tool[Proposal, Preview]{
	Name:        "preview_merge",
	Description: "What merge_products would do, with the button that does it.",
	Class:       tools.Direct,
	Needs:       tools.Reviewer,
	Run:         preview,
	Card:        previewCard,
	Forms:       []tools.Form{{Name: "merge", Command: "merge", Button: "Merge two products", Build: mergeForm}},
	Help:        []tools.Help{{Ask: "/prodsec merge", Gives: "merge a duplicate into the product that stays"}},
	Questions:   mergeQuestions,
})

func preview(c *tools.Context, in Proposal) (Preview, error) {
	p, err := planMerge(c, "product_id", Pair{From: in.ProductID, Into: in.Into})
	if err != nil {
		return Preview{}, err
	}
	from, into := p.from.Product, p.into.Product
	live, err := liveVersions(c, from.ID)
	if err != nil {
		return Preview{}, err
	}
	return Preview{
		From:          listingOf(p.from),
		Into:          listingOf(p.into),
		Answers:       p.changedAnswers(c.Policy),
		Findings:      len(p.findings),
		SBOMs:         len(p.sboms),
		Labels:        p.labels.String(),
		LabelsLeft:    p.labelsLeft().String(),
		Live:          live,
		LeftOut:       tools.OrEmpty(slices.DeleteFunc(slices.Clone(from.Owners), into.OwnedBy)),
		IntoSignedOff: p.into.Assessment.IsLive(),
		Merge: Merge{
			Pair:     Pair{From: from.ID, Into: into.ID},
			Seen:     tools.SeenOf(c, from),
			SeenInto: tools.SeenOf(c, into).Token,
		},
	}, nil
}

func previewCard(_ card.Layout, p Preview) card.Card {
	c := card.Card{Title: "Merge " + card.Clip(p.From.Name, 60) + " into " + card.Clip(p.Into.Name, 60) + "?"}
	c.Add(card.Join(p.From.Name, p.From.ID, "goes"), goneLines(p)...)
	c.Add(card.Join(p.Into.Name, p.Into.ID, "stays"), survivorLines(p)...)
	c.Actions = []card.Action{card.Button("Merge", "merge_products", p.Merge).AsPrimary()}
	c.Footer = card.Text{card.Plain("Nothing has changed yet.")}
	return c
}

func goneLines(p Preview) []card.Line {
	texts := []string{
		"It is retired, its gate is closed, and its pipeline's tokens upload nothing.",
		"Its history, evidence and sign-offs stay under its own id, for its own owners and for reviewers.",
	}
	if len(p.Live) > 0 {
		const most = 5
		named := card.AndMore(p.Live[:min(len(p.Live), most)], len(p.Live))
		texts = append(texts, "No longer watched under this name: "+named+".")
	}
	if len(p.LeftOut) > 0 {
		texts = append(texts, "Not made an owner of "+p.Into.Name+": "+card.People(p.LeftOut)+".")
	}
	if p.LabelsLeft != "" {
		texts = append(texts, "Labels not given to "+p.Into.Name+", which keeps its own: "+p.LabelsLeft+".")
	}
	return card.Bullets(texts)
}

func survivorLines(p Preview) []card.Line {
	var texts []string
	if len(p.Answers) > 0 {
		texts = append(texts, "It takes the stricter answers: "+strings.Join(p.Answers, ", ")+".")
	}
	if p.Findings > 0 {
		texts = append(texts, "It takes "+card.Count(p.Findings, "unsettled test finding")+", as old as before.")
	}
	if p.SBOMs > 0 {
		texts = append(texts, "It takes "+card.Count(p.SBOMs, "SBOM")+", to be reviewed again.")
	}
	canBlock := len(texts) > 0
	if p.Labels != "" {
		texts = append(texts, "It takes the labels that it lacks: "+p.Labels+".")
	}
	if !canBlock {
		return card.Bullets(append(texts, "Its verdict stays as it is."))
	}

	lines := card.Bullets(texts)
	if p.Findings+p.SBOMs > 0 {
		lines = append(lines, card.WarningLine("Its owners can read what it takes."))
	}
	if p.IntoSignedOff {
		lines = append(lines, card.WarningLine("That can put its sign-off at risk, and close its gate."))
	}
	return lines
}

func mergeForm(c *tools.Context, in tools.FormRequest) (card.Form, error) {
	const promise = "You will see what the merge does before anything changes."
	into := card.Field{Name: "into", Label: "The product that stays", Hint: "Its name or id."}
	form := card.Form{Title: "Merge two products", Submit: "Preview"}
	if len(in.About) == 0 {
		form.Intro = card.Text{card.Plain(promise)}
		form.Fields = []card.Field{{Name: "product_id", Label: "The duplicate, which goes", Hint: into.Hint}, into}
		return form, nil
	}

	f, err := loadInService(c, "product_id", in.About[0])
	if err != nil {
		return card.Form{}, err
	}
	form.Intro = card.Text{card.Strong(f.Product.Name), card.Plain(" is the duplicate, which goes. " + promise)}
	form.Fields = []card.Field{into}
	form.Arguments = card.Args{"product_id": f.Product.ID}
	return form, nil
}
