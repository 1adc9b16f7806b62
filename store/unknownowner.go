package store

import (
	"fmt"
	"slices"
	"time"

	"prodsec/rules"
)

// ownerKey is a hash. It keeps names out of unknown_owners, so that a redaction has nothing to erase there.
func ownerKey(p rules.Person) string { return hashOf(p.Email, p.SlackID)[:16] }

// ownerKeys returns a key for each way in which a product may name p.
func ownerKeys(p rules.Person) []any {
	return list(ownerKey(p), ownerKey(rules.Person{Email: p.Email}), ownerKey(rules.Person{SlackID: p.SlackID}))
}

// An UnknownList has the people whom Slack did not know as owners, and when each began to miss news.
type UnknownList struct {
	missedAt map[string]time.Time // by ownerKey
}

// UnknownList reads the list. It may have people who no longer own anything.
func (tx *Tx) UnknownList() (UnknownList, error) {
	var (
		key  string
		when time.Time
	)
	l := UnknownList{missedAt: map[string]time.Time{}}
	err := tx.each(`SELECT id, missed_at FROM unknown_owners`, nil, list(&key, millis{&when}), func() {
		l.missedAt[key] = when
	})
	if err != nil {
		return UnknownList{}, fmt.Errorf("load unknown owners: %w", err)
	}
	return l, nil
}

// Among returns the owners who are on the list. Those who began to miss news most recently come first.
func (l UnknownList) Among(owners []rules.Person) []rules.Person {
	var unknown []rules.Person
	missedAt := map[rules.Person]time.Time{}
	for _, owner := range owners {
		if when, isListed := l.missedAt[ownerKey(owner)]; isListed {
			unknown = append(unknown, owner)
			missedAt[owner] = when
		}
	}
	slices.SortStableFunc(unknown, func(a, b rules.Person) int { return missedAt[b].Compare(missedAt[a]) })
	return unknown
}

// UnknownOwners returns the current owners whom Slack does not know, in the order of [UnknownList.Among].
func (tx *Tx) UnknownOwners() ([]rules.Person, error) {
	l, err := tx.UnknownList()
	if err != nil || len(l.missedAt) == 0 {
		return nil, err
	}
	owners, err := tx.Owners()
	if err != nil {
		return nil, err
	}
	return l.Among(owners), nil
}

// AddUnknownOwner records that Slack does not know an owner.
func (tx *Tx) AddUnknownOwner(p rules.Person) error {
	const insert = `INSERT INTO unknown_owners (id, missed_at, told) VALUES ($1, 0, FALSE) ON CONFLICT DO NOTHING`
	if err := tx.exec(insert, ownerKey(p)); err != nil {
		return fmt.Errorf("add unknown owner: %w", err)
	}
	return nil
}

// NoteMissedNews is [Tx.AddUnknownOwner] for an owner who could not be sent news. Reviewers are told of that once.
func (tx *Tx) NoteMissedNews(p rules.Person) error {
	const upsert = `
		INSERT INTO unknown_owners (id, missed_at, told) VALUES ($1, $2, FALSE)
		ON CONFLICT (id) DO UPDATE SET missed_at = $2 WHERE unknown_owners.missed_at = 0`
	if err := tx.exec(upsert, ownerKey(p), at(tx.Now)); err != nil {
		return fmt.Errorf("add unknown owner: %w", err)
	}
	return nil
}

// IsUnknownOwner reports whether [Tx.RemoveUnknownOwner] has anything to do.
func (tx *Tx) IsUnknownOwner(p rules.Person) (bool, error) {
	const query = `SELECT EXISTS (SELECT 1 FROM unknown_owners WHERE id IN ($1, $2, $3))`
	unknown, err := queryValue[bool](tx, query, ownerKeys(p)...)
	if err != nil {
		return false, fmt.Errorf("load unknown owners: %w", err)
	}
	return unknown, nil
}

// RemoveUnknownOwner records that Slack knows p now.
func (tx *Tx) RemoveUnknownOwner(p rules.Person) error {
	if err := tx.exec(`DELETE FROM unknown_owners WHERE id IN ($1, $2, $3)`, ownerKeys(p)...); err != nil {
		return fmt.Errorf("remove unknown owner: %w", err)
	}
	return nil
}

// HasUntoldMissedNews reports whether an owner has missed news, and reviewers have not been told.
func (tx *Tx) HasUntoldMissedNews() (bool, error) {
	untold, err := queryValue[bool](tx, `SELECT EXISTS (SELECT 1 FROM unknown_owners WHERE missed_at > 0 AND NOT told)`)
	if err != nil {
		return false, fmt.Errorf("load unknown owners: %w", err)
	}
	return untold, nil
}

// MarkMissedNewsTold records that reviewers have been told. It reports whether there was anything to tell.
func (tx *Tx) MarkMissedNewsTold() (bool, error) {
	marked, err := tx.change(`UPDATE unknown_owners SET told = TRUE WHERE missed_at > 0 AND NOT told`)
	if err != nil {
		return false, fmt.Errorf("save unknown owners: %w", err)
	}
	return marked, nil
}
