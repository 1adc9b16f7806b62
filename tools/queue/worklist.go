package queue

import (
	"errors"
	"slices"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/portfolio"
	"prodsec/tools/readiness"
)

const (
	ownedPerPage = 5
	tasksPerPage = 10
)

// A Worklist is what one person has to do.
type Worklist struct {
	// Owned is the first of their products, those on which they owe most first.
	Owned      []Owned `json:"owned"`
	OwnedTotal int     `json:"owned_total"`
	// Queue is a page of security's tasks, for a reviewer. Paged is about it.
	Queue []Task `json:"queue"`
	tools.Paged
	// UnknownOwners is for a reviewer too.
	UnknownOwners *UnknownOwners     `json:"unknown_owners,omitempty"`
	Portfolio     *portfolio.Summary `json:"portfolio,omitempty"`
	Person        rules.Person       `json:"person"`
	IsAdmin       bool               `json:"is_admin"`
	tools.Basis
}

// Owned is a product with what its team owes.
type Owned struct {
	readiness.Summary
	Owes          []rules.Blocker `json:"owes"`
	LastSignedOff SignedVersion   `json:"last_signed_off,omitzero"`
}

// A SignedVersion is the last signed-off version of a product that has moved on, with what its team owes.
type SignedVersion struct {
	tools.ProductVersion
	Owes []rules.Blocker `json:"owes"`
}

func ownedOf(c *tools.Context, f rules.Facts) (Owned, error) {
	v := c.Policy.Evaluate(f, c.Now)
	o := Owned{Summary: readiness.SummaryOf(f, v), Owes: owedByTeam(f, v)}
	signed, err := c.EarlierSignOff(f.Product.ID)
	if errors.Is(err, store.ErrNotFound) {
		return o, nil
	}
	if err != nil {
		return o, err
	}
	o.LastSignedOff = SignedVersion{tools.ProductVersionOf(signed), owedByTeam(signed, c.Policy.Evaluate(signed, c.Now))}
	return o, nil
}

func owedByTeam(f rules.Facts, v rules.Verdict) []rules.Blocker {
	owed := []rules.Blocker{}
	for _, b := range v.Blockers {
		if b.WaitingOn == rules.Team && (f.Assessment == nil || readiness.NeedsAction(f, b)) {
			owed = append(owed, b)
		}
	}
	return owed
}

func (o Owned) owesInAll() int { return len(o.Owes) + len(o.LastSignedOff.Owes) }

// WorklistQuery is the arguments of get_worklist.
type WorklistQuery struct {
	Offset int `json:"offset,omitempty" jsonschema:"How many tasks of the queue to skip"`
}

var getWorklist = tools.Define(tools.Tool[WorklistQuery, Worklist]{
	Name:        "get_worklist",
	Description: "What the asker has to do: their own products and what they owe and, for a reviewer, security's queue.",
	Class:       tools.Read,
	Run:         runGetWorklist,
	Card:        worklistCard,
	Cues:        worklistCues,
	Help:        []tools.Help{{Ask: "queue", Gives: "what you have to do"}},
})

func runGetWorklist(c *tools.Context, in WorklistQuery) (Worklist, error) {
	c.Restrict()
	mine, err := c.OwnedBy(c.Caller.Person)
	if err != nil {
		return Worklist{}, err
	}
	owned := make([]Owned, len(mine))
	for i, f := range mine {
		if owned[i], err = ownedOf(c, f); err != nil {
			return Worklist{}, err
		}
	}
	slices.SortStableFunc(owned, func(a, b Owned) int { return b.owesInAll() - a.owesInAll() })
	w := Worklist{
		Owned: tools.Window(owned, store.Page{Limit: ownedPerPage}), OwnedTotal: len(owned), Queue: []Task{},
		Person: c.Caller.Person, IsAdmin: c.Caller.Role == tools.Admin, Basis: tools.BasisOf(c),
	}
	if c.Caller.Role < tools.Reviewer {
		return w, nil
	}
	if w.UnknownOwners, err = unknownOwnersOf(c); err != nil {
		return w, err
	}
	active, err := c.Active()
	if err != nil {
		return w, err
	}
	queue, err := queueOf(c, active)
	if err != nil {
		return w, err
	}
	w.Queue, w.Paged = tools.Window(queue, store.Page{Offset: in.Offset, Limit: tasksPerPage}), tools.Paged{Total: len(queue), Offset: in.Offset}
	figures, err := portfolio.Summarize(c, portfolio.Query{})
	w.Portfolio = &figures
	return w, err
}
