package store

import (
	"fmt"
	"time"

	"prodsec/rules"
)

// A Response is the reviewers' effort to get one vulnerability fixed everywhere.
type Response struct {
	// ID is the vulnerability's, in upper case.
	ID       string    `json:"id"`
	OpenedAt time.Time `json:"opened_at"`
	ClosedAt time.Time `json:"closed_at,omitzero"`
	// Told counts its fix requests, and Answered those of them that have an answer.
	Told     int `json:"told"`
	Answered int `json:"answered"`
}

// A FixRequest asks one product's owners to fix the vulnerability of a response.
type FixRequest struct {
	ProductID string `json:"-"`
	// AssessmentID is that of the newest version that had it when they were told.
	AssessmentID string `json:"-"`
	// Round is shared by the requests that were made together.
	Round int       `json:"-"`
	Due   time.Time `json:"due"`
	// Told has the reviewer's note as its reason.
	Told   rules.Act  `json:"told"`
	Answer *FixAnswer `json:"answer,omitempty"`
}

// A FixAnswer is the owners' latest word on a fix request. It settles nothing.
type FixAnswer struct {
	Status string `json:"status"`
	// Given has their note as its reason.
	Given rules.Act `json:"given"`
}

// isAskedInService holds if the product of the fix request q is not retired.
const isAskedInService = `q.product_id NOT IN ` + retiredIDs

const selectResponses = `
	SELECT r.id, r.opened_at, r.closed_at,
		(SELECT count(*) FROM fix_requests q WHERE q.id = r.id AND ` + isAskedInService + `),
		(SELECT count(*) FROM fix_requests q WHERE q.id = r.id AND q.answer <> 'null' AND ` + isAskedInService + `)
	FROM responses r `

func (r *Response) columns() []any {
	return list(&r.ID, millis{&r.OpenedAt}, millis{&r.ClosedAt}, &r.Told, &r.Answered)
}

// Response loads the response that has one of a vulnerability's ids, or returns [ErrNotFound].
func (tx *Tx) Response(ids ...string) (Response, error) {
	query := selectResponses + `WHERE r.id IN ` + placeholders(0, len(ids)) + ` ORDER BY r.opened_at, r.id LIMIT 1`
	var r Response
	if err := tx.one(query, anys(ids), r.columns()...); err != nil {
		return Response{}, fmt.Errorf("load response: %w", err)
	}
	return r, nil
}

// OpenResponses lists the responses that have not been closed, newest first.
func (tx *Tx) OpenResponses() ([]Response, error) {
	const query = selectResponses + `WHERE r.closed_at = 0 ORDER BY r.opened_at DESC, r.id`
	all, err := queryRows(tx, (*Response).columns, query)
	if err != nil {
		return nil, fmt.Errorf("list responses: %w", err)
	}
	return all, nil
}

// OpenResponse adds a response, or opens a closed one again.
func (tx *Tx) OpenResponse(id string) error {
	const insert = `
		INSERT INTO responses (id, opened_at, closed_at) VALUES ($1, $2, 0)
		ON CONFLICT (id) DO UPDATE SET closed_at = 0`
	if err := tx.exec(insert, id, at(tx.Now)); err != nil {
		return fmt.Errorf("open response: %w", err)
	}
	return nil
}

// CloseResponse takes a response out of [Tx.OpenResponses].
func (tx *Tx) CloseResponse(id string) error {
	if err := tx.exec(`UPDATE responses SET closed_at = $2 WHERE id = $1`, id, at(tx.Now)); err != nil {
		return fmt.Errorf("close response: %w", err)
	}
	return nil
}

// NewRound returns a number for fix requests that are made together.
func (tx *Tx) NewRound() (int, error) { return tx.nextNumber("fix_round") }

// AddFixRequest stores a product's only request in a response.
func (tx *Tx) AddFixRequest(responseID string, r FixRequest) error {
	const insert = `
		INSERT INTO fix_requests (id, product_id, assessment_id, round, due_at, told, answer)
		VALUES ($1, $2, $3, $4, $5, $6, 'null')`
	if err := tx.exec(
		insert,
		responseID,
		r.ProductID,
		r.AssessmentID,
		r.Round,
		at(r.Due),
		asJSON(&r.Told),
	); err != nil {
		return fmt.Errorf("add fix request: %w", err)
	}
	return nil
}

// RenewFixRequest gives a product's request the round, the date and the note of r. Its answer stays.
func (tx *Tx) RenewFixRequest(responseID string, r FixRequest) error {
	const update = `UPDATE fix_requests SET round = $3, due_at = $4, told = $5 WHERE id = $1 AND product_id = $2`
	if err := tx.exec(update, responseID, r.ProductID, r.Round, at(r.Due), asJSON(&r.Told)); err != nil {
		return fmt.Errorf("renew fix request: %w", err)
	}
	return nil
}

// AnswerFixRequest replaces the answer to a product's request.
func (tx *Tx) AnswerFixRequest(responseID, productID string, answer FixAnswer) error {
	const update = `UPDATE fix_requests SET answer = $3 WHERE id = $1 AND product_id = $2`
	if err := tx.exec(update, responseID, productID, asJSON(&answer)); err != nil {
		return fmt.Errorf("answer fix request: %w", err)
	}
	return nil
}

// FixRequests returns a response's requests, by product id. It leaves out those of retired products.
func (tx *Tx) FixRequests(responseID string) (map[string]FixRequest, error) {
	const query = `
		SELECT product_id, assessment_id, round, due_at, told, answer FROM fix_requests q
		WHERE id = $1 AND ` + isAskedInService
	var r FixRequest
	columns := list(&r.ProductID, &r.AssessmentID, &r.Round, millis{&r.Due}, asJSON(&r.Told), asJSON(&r.Answer))
	byProduct := map[string]FixRequest{}
	if err := tx.each(query, list(responseID), columns, func() { byProduct[r.ProductID] = r }); err != nil {
		return nil, fmt.Errorf("load fix requests: %w", err)
	}
	return byProduct, nil
}

func anys(texts []string) []any {
	values := make([]any, len(texts))
	for i, text := range texts {
		values[i] = text
	}
	return values
}
