package response

import (
	"fmt"
	"slices"
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/scan"
)

// The values of [TellRequest.Products].
const (
	liveProducts = "live"
	allProducts  = "all"
)

// TellRequest is the arguments of tell_owners.
type TellRequest struct {
	VulnerabilityRef
	Due      string `json:"due" jsonschema:"The last day to fix it, as YYYY-MM-DD, or a time"`
	Note     string `json:"note,omitempty" max:"500" jsonschema:"What every owner should know"`
	Products string `json:"products,omitempty" enum:"live,all" jsonschema:"live by default; all adds the affected products that have no signed-off version"`
}

// Told is the result of tell_owners. It counts only those who were told by this call.
type Told struct {
	ID       string    `json:"id"`
	Due      time.Time `json:"due"`
	Products int       `json:"products"`
	Owners   int       `json:"owners"`
	// Opened is set if the call put the vulnerability in the reviewers' queue.
	Opened   bool     `json:"opened"`
	Progress Progress `json:"progress"`

	names []string // of the products
}

var tellOwners = tools.Define(tools.Tool[TellRequest, Told]{
	Name: "tell_owners",
	Description: "Ask the owners of every live version that has a vulnerability to fix it by a date. " +
		"A product that has been told is not told again.",
	Class:     tools.Write,
	Needs:     tools.Reviewer,
	Run:       tell,
	Card:      toldCard,
	Forms:     []tools.Form{{Name: scan.TellOwnersForm, Build: tellForm}},
	OnlyAdds:  true,
	Questions: tellQuestions,
})

func tell(c *tools.Context, in TellRequest) (Told, error) {
	due, err := tools.ParseDeadline(c, "due", in.Due, maxFixTime)
	if err != nil {
		return Told{}, err
	}
	v, err := in.load(c)
	if err != nil {
		return Told{}, err
	}
	all, err := surveyKnown(c, v)
	if err != nil {
		return Told{}, err
	}

	untold := toTell(all, NotTold)
	if in.Products == allProducts {
		untold = toTell(all, NotTold, NotLive)
	}
	if err := c.OpenResponse(v.id); err != nil {
		return Told{}, err
	}
	request := store.FixRequest{Due: due, Told: c.Act(tools.OneLine(in.Note))}
	if err := requestFixes(c, v.id, untold, request); err != nil {
		return Told{}, err
	}

	progress, err := follow(c, Query{VulnerabilityRef: in.VulnerabilityRef})
	if err != nil {
		return Told{}, err
	}
	return Told{
		ID:       v.id,
		Due:      due.In(c.Zone),
		Products: len(untold),
		Owners:   countPeople(ownersOf(untold)),
		Opened:   !v.isOpen(),
		Progress: progress,
		names:    tools.Convert(untold, func(s Standing) string { return s.ProductName }),
	}, nil
}

// toTell returns the products in these states that have an owner. One that has none is told once it has.
func toTell(all []Standing, states ...State) []Standing {
	return slices.DeleteFunc(slices.Clone(all), func(s Standing) bool {
		return !slices.Contains(states, s.State) || len(s.Owners) == 0
	})
}

// requestFixes stores a copy of the request for each of the affected products, and sends each owner one message.
func requestFixes(c *tools.Context, id string, products []Standing, request store.FixRequest) error {
	round, err := c.NewRound()
	if err != nil {
		return err
	}
	request.Round = round

	err = store.Together(c.Tx, products, func(s Standing) error {
		affected, _ := s.newest(Affected)
		own := request
		own.ProductID = s.ProductID
		own.AssessmentID = affected.AssessmentID
		if err := c.AddFixRequest(id, own); err != nil {
			return err
		}
		return record(c, own, own.Told, fixRequested{ID: id, Due: own.Due.In(c.Zone)})
	})
	if err != nil {
		return err
	}
	return sendRound(c, id, round, products)
}

// sendRound sends each owner of the products one message, with their requests of that round.
func sendRound(c *tools.Context, id string, round int, products []Standing) error {
	read := card.NewRequest("get_fix_request", RoundQuery{VulnerabilityRef: VulnerabilityRef{ID: id}, Round: round})
	return c.SendMessages(fmt.Sprint("fix_request:", round), ownersOf(products), read)
}

// record adds an event to the history of a request's product.
func record(c *tools.Context, request store.FixRequest, act rules.Act, event tools.Event) error {
	f, err := c.Assessment(request.AssessmentID)
	if err != nil {
		return err
	}
	return c.RecordEvent(&f, act, event)
}

// ownersOf lists each way in which the products name an owner. Only Slack knows for sure which are one person.
func ownersOf(products []Standing) []rules.Person {
	var owners []rules.Person
	seen := map[rules.Person]bool{}
	for _, s := range products {
		for _, owner := range s.Owners {
			if !seen[owner] {
				seen[owner] = true
				owners = append(owners, owner)
			}
		}
	}
	return owners
}

func countPeople(people []rules.Person) int {
	n := 0
	for i, person := range people {
		if !slices.ContainsFunc(people[:i], person.Is) {
			n++
		}
	}
	return n
}

// Preview implements [tools.Previewer].
func (t Told) Preview(tense tools.Tense) []string {
	const named = 10
	var steps []tools.Step
	if t.Products > 0 {
		names := card.AndMore(t.names[:min(len(t.names), named)], t.Products)
		due := tools.FormatDeadline(t.Due, t.Due.Location())
		object := card.Count(t.Owners, "owner") + " to fix " + t.ID + " by " + due + ", in " + card.Clip(names, 500)
		steps = append(steps, tools.Step{Done: "asked", Proposed: "ask", Object: object})
	}
	if t.Opened {
		steps = append(steps, tools.Step{Done: "put", Proposed: "put", Object: t.ID + " in the reviewers' queue"})
	}
	if len(steps) == 0 {
		return nil
	}
	return append([]string{t.ID}, tools.StepSummaries(tense, steps)...)
}

type fixRequested struct {
	ID string `json:"id"`
	// Due is in the configured time zone.
	Due time.Time `json:"due"`
}

func (e fixRequested) Describe(tools.Tense) store.Event {
	summary := "asked the owners to fix " + e.ID + " by " + tools.FormatDeadline(e.Due, e.Due.Location())
	return store.Event{Action: "fix_requested", Kind: store.EventFinding, Summary: summary}
}
