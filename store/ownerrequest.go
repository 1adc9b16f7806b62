package store

import (
	"fmt"
	"time"

	"prodsec/rules"
)

// A RequestState is what has been decided about an [OwnerRequest].
type RequestState string

// The states of a request.
const (
	RequestOpen     RequestState = "open"
	RequestGranted  RequestState = "granted"
	RequestDeclined RequestState = "declined"
)

// OwnerRequestLife is how long a request can be granted, and how long a refusal stands.
const OwnerRequestLife = 30 * rules.Day

// An OwnerRequest is a member's request to become an owner of a product. It gives no access.
type OwnerRequest struct {
	ID          string       `json:"request_id"`
	ProductID   string       `json:"product_id"`
	ProductName string       `json:"product_name"`
	Asked       rules.Act    `json:"asked"`
	State       RequestState `json:"state"`
	Decided     rules.Act    `json:"decided,omitzero"`
}

const selectOwnerRequests = `
	SELECT r.id, p.id, p.name, r.asker, r.asked_at, r.reason, r.state, r.decided_by, r.decided_at
	FROM owner_requests r JOIN products p ON p.id = r.product_id WHERE `

func (r *OwnerRequest) columns() []any {
	return list(
		&r.ID, &r.ProductID, &r.ProductName, asJSON(&r.Asked.By), millis{&r.Asked.At}, &r.Asked.Reason,
		&r.State, asJSON(&r.Decided.By), millis{&r.Decided.At})
}

// AddOwnerRequest stores an open request, and gives it its id.
func (tx *Tx) AddOwnerRequest(r *OwnerRequest) error {
	id, _, err := tx.nextID("OWN")
	if err != nil {
		return err
	}
	r.ID = id
	r.State = RequestOpen

	const insert = `
		INSERT INTO owner_requests (id, product_id, asker, reason, asked_at, state, decided_by, decided_at)
		VALUES ($1, $2, $3, $4, $5, $6, '{}', 0)`
	err = tx.exec(insert, id, r.ProductID, asJSON(&r.Asked.By), r.Asked.Reason, at(r.Asked.At), r.State)
	if err != nil {
		return fmt.Errorf("add owner request: %w", err)
	}
	return nil
}

// DecideOwnerRequest stores what has been decided about r.
func (tx *Tx) DecideOwnerRequest(r OwnerRequest) error {
	const update = `UPDATE owner_requests SET state = $2, decided_by = $3, decided_at = $4 WHERE id = $1`
	if err := tx.exec(update, r.ID, r.State, asJSON(&r.Decided.By), at(r.Decided.At)); err != nil {
		return fmt.Errorf("decide %s: %w", r.ID, err)
	}
	return nil
}

// OwnerRequest loads a request, or returns [ErrNotFound].
func (tx *Tx) OwnerRequest(id string) (OwnerRequest, error) {
	var r OwnerRequest
	if err := tx.one(selectOwnerRequests+`r.id = $1`, list(canonicalID(id)), r.columns()...); err != nil {
		return OwnerRequest{}, fmt.Errorf("load owner request: %w", err)
	}
	return r, nil
}

// RecentOwnerRequests returns the requests that were made within [OwnerRequestLife], oldest first.
func (tx *Tx) RecentOwnerRequests() ([]OwnerRequest, error) {
	return tx.ownerRequests("TRUE")
}

// OpenOwnerRequests returns the requests that can still be granted, oldest first.
func (tx *Tx) OpenOwnerRequests() ([]OwnerRequest, error) {
	return tx.ownerRequests(`r.state = 'open' AND ` + inService)
}

// OpenOwnerRequestsFor is [Tx.OpenOwnerRequests] for the products that who owns.
func (tx *Tx) OpenOwnerRequestsFor(who rules.Person) ([]OwnerRequest, error) {
	return tx.ownerRequests(`r.state = 'open' AND `+inService+` AND `+isOwned, who.Email, who.SlackID)
}

func (tx *Tx) ownerRequests(where string, args ...any) ([]OwnerRequest, error) {
	args = append(args, at(tx.Now.Add(-OwnerRequestLife)))
	query := fmt.Sprintf("%s%s AND r.asked_at > $%d ORDER BY r.asked_at, r.id", selectOwnerRequests, where, len(args))
	all, err := queryRows(tx, (*OwnerRequest).columns, query, args...)
	if err != nil {
		return nil, fmt.Errorf("load owner requests: %w", err)
	}
	return all, nil
}

// HasLapsed reports whether it is too late to grant the request.
func (r OwnerRequest) HasLapsed(now time.Time) bool {
	return r.State == RequestOpen && !now.Before(r.Asked.At.Add(OwnerRequestLife))
}
