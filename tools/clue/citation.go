package clue

import (
	"cmp"
	"fmt"
	"strings"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
)

// A Citation says where a clue is. It is restricted.
type Citation struct {
	// Source names the file, with its evidence's id and its page if it has them.
	Source     string `json:"source"`
	EvidenceID string `json:"evidence_id,omitempty"`
	rules.Excerpt
	Signals []string `json:"signals,omitempty"`
}

// Cite makes the citation of a clue in the named file.
func Cite(name string, c rules.Clue) Citation {
	if c.EvidenceID != "" {
		name += " (" + c.EvidenceID + ")"
	}
	if c.Page > 0 {
		name += fmt.Sprint(", page ", c.Page)
	}
	return Citation{Source: name, EvidenceID: c.EvidenceID, Excerpt: c.Excerpt, Signals: c.Signals}
}

func citeStored(p *rules.Policy, a *rules.Assessment, c rules.Clue) Citation {
	var name string
	for _, item := range a.Evidence {
		if item.ID == c.EvidenceID {
			name = cmp.Or(item.File.Name, p.EvidenceType(item.Type).Title)
		}
	}
	return Cite(name, c)
}

// Words gives the source, and the quotation or the components. It has about limit characters at most.
func (c Citation) Words(limit int) string {
	const maxSource = 80
	source := clipMiddle(c.Source, min(maxSource, limit))
	if len(c.Components) > 0 {
		return source + " lists " + card.Clip(strings.Join(c.Components, ", "), limit) + "."
	}
	return source + ": “" + card.Clip(tools.OneLine(c.Quote), limit) + "”"
}

// clipMiddle keeps the end of a source, which has its page.
func clipMiddle(source string, limit int) string {
	letters := []rune(source)
	if len(letters) <= limit {
		return source
	}
	end := limit / 2
	return card.Clip(source, limit-end) + string(letters[len(letters)-end:])
}

// maxOnCard is how many characters of a citation a card shows.
const maxOnCard = 600

// A Suggestion is a yes to a question that has no answer.
type Suggestion struct {
	Field    string       `json:"field"`
	Question string       `json:"question"`
	Value    rules.Answer `json:"value"`
	Citation
	// ByModel means that the model chose the quotation. Code has checked that it is in the file.
	ByModel bool `json:"by_model,omitempty"`
}

// Suggest returns the suggestion that a citation makes.
func Suggest(q rules.Question, c Citation) Suggestion {
	return Suggestion{Field: q.Field, Question: q.Text, Value: rules.Yes, Citation: c}
}

// Unanswered returns the questions that are asked, have no answer, and take a yes.
func Unanswered(p *rules.Policy, answers rules.Answers) []rules.Question {
	asked, known := p.Asked(answers)
	var open []rules.Question
	for _, q := range asked {
		if q.Type == rules.YesOrNo && known[q.Field] == "" {
			open = append(open, q)
		}
	}
	return open
}

// Suggestions returns what the version's evidence says to its unanswered questions. It never returns nil.
func Suggestions(p *rules.Policy, f rules.Facts) []Suggestion {
	all := []Suggestion{}
	a := f.Assessment
	if a == nil {
		return all
	}
	standing := a.CluesIn(a.StandingEvidence())
	for _, q := range Unanswered(p, f.Version.Answers) {
		if clues := rules.CluesOn(standing, q.Field); len(clues) > 0 {
			all = append(all, Suggest(q, citeStored(p, a, clues[0])))
		}
	}
	return all
}

// Line draws the suggestion.
func (s Suggestion) Line() card.Line {
	line := card.NewLine(card.Bullet, card.Plain(s.Question+" "), card.Strong("Yes"))
	line.Note = s.reason(maxOnCard)
	return line
}

func (s Suggestion) reason(limit int) string {
	if s.ByModel {
		return "Found by the model in " + s.Words(limit)
	}
	return s.Words(limit)
}
