package store

import (
	"fmt"
	"slices"

	"prodsec/rules"
)

// A selection is the FROM, WHERE and ORDER BY of a query over products p, their versions v and assessments a.
type selection struct {
	from, where, order string
	args               []any
	notesIDs           bool // see [noteIDs]
}

// The tables of a selection.
const (
	// currentVersions pairs each product's current version with its newest assessment, if any.
	currentVersions = `
		products p
		JOIN versions v ON v.product_id = p.id AND v.name = p.version
		LEFT JOIN assessments a ON a.id = (
			SELECT n.id FROM assessments n
			WHERE n.product_id = p.id AND n.version = p.version
			ORDER BY n.number DESC LIMIT 1)`
	// allVersions does the same for every version.
	allVersions = `
		products p
		JOIN versions v ON v.product_id = p.id
		LEFT JOIN assessments a ON a.id = (
			SELECT n.id FROM assessments n
			WHERE n.product_id = p.id AND n.version = v.name
			ORDER BY n.number DESC LIMIT 1)`
	allAssessments = `
		assessments a
		JOIN products p ON p.id = a.product_id
		JOIN versions v ON v.product_id = a.product_id AND v.name = a.version`
)

// The orders of a selection.
const (
	byProduct    = ` ORDER BY length(p.id_key), p.id_key`
	byAssessment = ` ORDER BY a.number`
)

// Conditions on the assessment a.
const (
	isOpen = `a.status NOT IN ('complete', 'cancelled')`
	// isCurrentSignOff is the sign-off that a product's readiness shows.
	isCurrentSignOff = `a.status = 'complete' AND a.version = p.version AND NOT EXISTS (
		SELECT 1 FROM assessments n
		WHERE n.product_id = a.product_id AND n.version = a.version AND n.number > a.number)`
	// isLive is a sign-off of a version that customers run.
	isLive = `(a.status = 'complete' AND a.ended_at = 0)`
	// isEarlierSignOff is a live sign-off, once the product has moved on to another version or assessment.
	isEarlierSignOff = isLive + ` AND NOT (` + isCurrentSignOff + `)`
)

// load is the only loader of the evaluator's inputs, for one product or for all.
func (tx *Tx) load(s selection) ([]rules.Facts, error) {
	all, err := tx.loadWithoutLists(s)
	if err != nil {
		return nil, fmt.Errorf("load products: %w", err)
	}
	for batch := range slices.Chunk(all, factsPerBatch) {
		lists, err := tx.listsOf(batch)
		if err != nil {
			return nil, fmt.Errorf("load assessments: %w", err)
		}
		if err := tx.addLists(batch, lists); err != nil {
			return nil, fmt.Errorf("load assessments: %w", err)
		}
	}
	return all, nil
}

// loadOne loads the first row of s, or returns [ErrNotFound].
func (tx *Tx) loadOne(s selection) (rules.Facts, error) {
	all, lists, err := tx.rowsAndLists(s)
	if err != nil {
		return rules.Facts{}, fmt.Errorf("load a product: %w", err)
	}
	if len(all) == 0 {
		return rules.Facts{}, ErrNotFound
	}
	if lists == nil {
		lists, err = tx.listsOf(all[:1])
		if err != nil {
			return rules.Facts{}, fmt.Errorf("load an assessment: %w", err)
		}
	}
	if err := tx.addLists(all[:1], lists); err != nil {
		return rules.Facts{}, fmt.Errorf("load an assessment: %w", err)
	}
	if a := all[0].Assessment; a != nil && tx.isRead {
		tx.known.erased.keep(a.ID, erasedAmong(lists.evidence[a.ID]))
	}
	return all[0], nil
}

// A Page is a part of a list. A Limit of zero means no limit.
type Page struct{ Offset, Limit int }

// loadPage loads a page of s, and counts all of s. The count reads countFrom, which may have fewer joins than s.
func (tx *Tx) loadPage(s selection, countFrom string, page Page) (all []rules.Facts, total int, err error) {
	if page.Limit == 0 {
		all, err = tx.load(s)
		if err != nil {
			return nil, 0, err
		}
		return all, len(all), nil
	}

	paged := s
	paged.order += fmt.Sprintf(" LIMIT $%d OFFSET $%d", len(s.args)+1, len(s.args)+2)
	paged.args = append(slices.Clip(s.args), page.Limit, page.Offset)
	count := func() error { return tx.one(`SELECT count(*) FROM `+countFrom+` WHERE `+s.where, s.args, &total) }
	if err := tx.Together(count, loadInto(&all, tx.load, paged)); err != nil {
		return nil, 0, err
	}
	return all, total, nil
}

// loadWithoutLists loads the product, version, assessment and sign-off of each row of s.
func (tx *Tx) loadWithoutLists(s selection) ([]rules.Facts, error) {
	moreColumns := ""
	if s.notesIDs {
		moreColumns = noteIDs
	}
	query := `
		SELECT
			p.id, p.name, p.version, p.type, p.environment, p.channel, p.repository_url, p.test_url, p.created_at,
			p.keeps_versions, p.retired_at, p.merged_into,
			(SELECT coalesce(max(h.revision), 0) FROM history h WHERE h.product_id = p.id),
			` + labelsOfProduct + `,
			v.name, v.answers, v.created_at, nullif(v.test_tallies, ''),
			coalesce(a.id, ''), coalesce(a.status, ''), coalesce(a.target_date, ''), a.opened_at, a.ready_at,
			a.ended_at, a.risk_told_at,
			nullif(a.assignee, ''), coalesce(a.request_kind, ''), nullif(a.request, ''),
			a.clock_started_at, coalesce(a.waiting_on, ''), a.review_due_at,
			coalesce(o.id, ''), o.signed_by, o.signed_at,
			coalesce(o.self_approved, FALSE), coalesce(o.policy, ''), coalesce(o.revision, 0),
			nullif(p.open_questions, ''), nullif(p.dismissals, '')` + moreColumns + `
		FROM ` + s.from + `
		LEFT JOIN sign_offs o ON o.assessment_id = a.id AND o.revoked_at = 0
		WHERE ` + s.where + s.order
	var (
		p          rules.Product
		v          rules.Version
		a          rules.Assessment
		signOff    rules.SignOff
		tests      rules.TestTallies
		dismissals []rules.Dismissal
	)
	columns := list(
		&p.ID, &p.Name, &p.Version, &p.Type, &p.Environment, &p.Channel, &p.RepositoryURL, &p.TestURL,
		millis{&p.CreatedAt}, &p.KeepsVersions, millis{&p.RetiredAt}, &p.MergedInto, &p.Revision,
		labelsColumn{&p.Labels},
		&v.Name, tx.asAnswers(&v.Answers), millis{&v.CreatedAt}, asJSON(&tests),
		&a.ID, &a.Status, &a.TargetDate, millis{&a.OpenedAt}, millis{&a.ReadyAt},
		millis{&a.EndedAt}, millis{&a.RiskToldAt},
		tx.asPerson(&a.Assignee), &a.Request.Kind, asJSON(&a.Request.Asked),
		millis{&a.Clock.StartedAt}, &a.Clock.Turn, millis{&a.Clock.Due},
		&signOff.ID, tx.asPerson(&signOff.Signed.By), millis{&signOff.Signed.At},
		&signOff.SelfApproved, &signOff.Policy, &signOff.Revision,
		asJSON(&p.OpenQuestions), asJSON(&dismissals))
	if s.notesIDs {
		columns = append(columns, new(any), new(any))
	}

	var all []rules.Facts
	err := tx.each(query, s.args, columns, func() {
		f := rules.Facts{Product: p, Version: v, Tests: tests, Dismissals: dismissals}
		if a.ID != "" {
			f.Assessment = new(a)
		}
		if signOff.ID != "" {
			f.Assessment.SignOff = new(signOff)
		}
		all = append(all, f)
	})
	if err != nil {
		return nil, err
	}
	return all, nil
}
