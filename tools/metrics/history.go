package metrics

import (
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
)

// A history is what the two periods of a report are counted from.
type history struct {
	c           *tools.Context
	labels      rules.Labels
	hasFindings bool

	assessments map[string]*store.PastAssessment
	turns       map[string][]store.TurnTime
	// firstTurn is when the timing of tasks began. It is zero if that was after the report's period.
	firstTurn time.Time
}

func loadHistory(c *tools.Context, p period, labels rules.Labels, hasFindings bool) (*history, error) {
	var (
		assessments map[string]*store.PastAssessment
		turns       []store.TurnTime
	)
	err := c.Together(
		store.Into(&assessments, c.PastAssessments),
		store.Into(&turns, func() ([]store.TurnTime, error) { return c.TurnTimes(p.span(c.Zone).Until) }),
	)
	if err != nil {
		return nil, err
	}

	h := &history{c: c, labels: labels, hasFindings: hasFindings, assessments: assessments}
	h.turns = make(map[string][]store.TurnTime, len(assessments))
	for _, turn := range turns {
		h.turns[turn.AssessmentID] = append(h.turns[turn.AssessmentID], turn)
		if h.firstTurn.IsZero() || turn.Since.Before(h.firstTurn) {
			h.firstTurn = turn.Since
		}
	}
	return h, nil
}

// A tally is the figures of one period, while they are counted.
type tally struct {
	Figures
	*history
	period period
	// span is the part of the period that has passed, and end is its last moment.
	span store.Span
	end  time.Time
	// labelled has the products that had the labels at the end, and absent those that were not in service then.
	labelled, absent map[string]bool
	// openings and signings are the times of what Opened and SignedOff count.
	openings, signings []time.Time
}

func (h *history) count(p period) (*tally, error) {
	t, err := h.newTally(p)
	if err != nil {
		return nil, err
	}
	t.countAssessments()
	t.countWaivers()
	t.countLive()
	if err := t.countReviews(); err != nil {
		return nil, err
	}
	if !h.hasFindings {
		return t, nil
	}
	if err := t.countFindings(); err != nil {
		return nil, err
	}
	if err := t.countOverdueFindings(); err != nil {
		return nil, err
	}
	return t, nil
}

func (h *history) newTally(p period) (*tally, error) {
	const tick = time.Millisecond // stored times are no finer
	span := p.span(h.c.Zone)
	isClosed := !h.c.Now.Before(span.Until)
	if !isClosed {
		span.Until = h.c.Now.Truncate(tick).Add(tick)
	}

	days := p.request()
	t := &tally{history: h, period: p, span: span, end: span.Until.Add(-tick)}
	t.Figures = Figures{Period: p.name(), From: days.From, To: days.To, Closed: isClosed, dates: p.dates()}

	var err error
	t.absent, t.Products, err = h.c.NotInServiceAt(t.end)
	if err != nil {
		return nil, err
	}
	if len(h.labels) == 0 {
		return t, nil
	}
	t.labelled, err = h.c.LabeledAt(h.labels, t.end)
	if err != nil {
		return nil, err
	}
	t.Products = t.countInPortfolio(t.labelled)
	return t, nil
}

// selects reports whether what happened to a product in the period counts. It does even if the product was retired.
func (t *tally) selects(productID string) bool { return len(t.labels) == 0 || t.labelled[productID] }

// inPortfolio reports whether a product's state at the end of the period counts.
func (t *tally) inPortfolio(productID string) bool {
	return t.selects(productID) && !t.absent[productID]
}

func (t *tally) countInPortfolio(productIDs map[string]bool) int {
	count := 0
	for id := range productIDs {
		if t.inPortfolio(id) {
			count++
		}
	}
	return count
}
