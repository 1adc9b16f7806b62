package store

import (
	"slices"

	"prodsec/rules"
)

// factsPerBatch is how many rows' lists one query loads.
const factsPerBatch = 500

// factLists is what belongs to a batch of facts, beside their own rows.
type factLists struct {
	// These are by product.
	owners  map[string][]rules.Person
	triages map[string][]rules.Triage // nil until they have been loaded
	// These are by assessment.
	evidence map[string][]evidenceRow
	services map[string][]rules.Service
	waivers  map[string][]rules.Waiver

	findings findingsByInventory
}

// An evidenceRow is a piece of evidence, with what the loader needs to know of its file.
type evidenceRow struct {
	rules.Evidence
	clues     []storedClue
	inventory Inventory // its ID is 0 unless the file is an SBOM
	isDamaged bool      // see [isDamaged]
}

// listsOf loads the lists of a batch of facts, for [Tx.addLists].
func (tx *Tx) listsOf(batch []rules.Facts) (*factLists, error) {
	var productIDs, assessmentIDs []string
	for i := range batch {
		productIDs = append(productIDs, batch[i].Product.ID)
		if a := batch[i].Assessment; a != nil {
			assessmentIDs = append(assessmentIDs, a.ID)
		}
	}
	var lists factLists
	if err := tx.queryLists(&lists, tx.setOf(productIDs), tx.setOf(assessmentIDs)); err != nil {
		return nil, err
	}
	return &lists, nil
}

// queryLists loads the lists that need nothing but the ids.
func (tx *Tx) queryLists(l *factLists, products, assessments idSet) error {
	return tx.Together(
		loadInto(&l.owners, tx.ownersOf, products),
		loadInto(&l.evidence, tx.evidenceOf, assessments),
		loadInto(&l.services, tx.servicesOf, assessments),
		loadInto(&l.waivers, tx.waiversOf, assessments))
}

// addLists gives each of the facts its own lists, and then loads what those call for.
func (tx *Tx) addLists(batch []rules.Facts, l *factLists) error {
	for i := range batch {
		f := &batch[i]
		f.Product.Owners = slices.Clip(l.owners[f.Product.ID])
		a := f.Assessment
		if a == nil {
			continue
		}
		a.Services = l.services[a.ID]
		a.Waivers = l.waivers[a.ID]
		rows := l.evidence[a.ID]
		a.Evidence = slices.Grow(a.Evidence, len(rows))
		for _, e := range rows {
			e.Erased = e.isErased()
			a.Evidence = append(a.Evidence, e.Evidence)
			for _, clue := range e.clues {
				a.Clues = append(a.Clues, clue.of(e.ID))
			}
		}
	}
	if err := tx.keepSignedEvidence(batch); err != nil {
		return err
	}
	return tx.addScans(batch, l)
}

func (tx *Tx) ownersOf(products idSet) (map[string][]rules.Person, error) {
	query := `
		SELECT product_id, name, email, slack_id
		FROM owners
		WHERE until = 0 AND ` + products.has("product_id") + `
		ORDER BY product_id, position`
	var owner rules.Person
	return queryGroups(tx, query, products, &owner, &owner.Name, &owner.Email, &owner.SlackID)
}

func (tx *Tx) evidenceOf(assessments idSet) (map[string][]evidenceRow, error) {
	query := `
		SELECT
			e.assessment_id, e.id, e.type, e.scope, e.scope_given, e.url, e.text,
			e.submitted_by, e.submitted_at,
			e.review, e.reviewed_by, e.reviewed_at, e.reason, e.trusted, e.unnamed,
			e.dated_at, e.valid_until, e.carried_from, nullif(e.clues, ''), coalesce(` + isDamaged + `, FALSE),
			coalesce(f.id, ''), coalesce(f.name, ''), coalesce(f.size, 0), coalesce(f.sha256, ''),
			coalesce(i.id, 0), coalesce(i.listed, 0), coalesce(i.assessed, 0), i.uncovered
		FROM evidence e
		LEFT JOIN files f ON f.id = e.file_id
		LEFT JOIN sbom_files s ON s.file_id = e.file_id
		LEFT JOIN inventories i ON i.id = s.inventory_id
		WHERE ` + assessments.has("e.assessment_id") + `
		ORDER BY e.assessment_id, e.number`
	var e evidenceRow
	i := &e.inventory
	return queryGroups(tx, query, assessments, &e,
		&e.ID, &e.Type, &e.Scope, &e.ScopeGiven, &e.URL, &e.Text,
		tx.asPerson(&e.Submitted.By), millis{&e.Submitted.At},
		&e.Review, tx.asPerson(&e.Reviewed.By), millis{&e.Reviewed.At}, &e.Reviewed.Reason, &e.Trusted, &e.Unnamed,
		millis{&e.DatedAt}, millis{&e.ValidUntil}, &e.CarriedFrom, asJSON(&e.clues), &e.isDamaged,
		&e.File.ID, &e.File.Name, &e.File.Size, &e.File.SHA256,
		&i.ID, &i.Listed, &i.Assessed, asJSON(&i.Uncovered))
}

func (tx *Tx) servicesOf(assessments idSet) (map[string][]rules.Service, error) {
	query := `
		SELECT assessment_id, name, status, changed_by, changed_at, reason, waiting_on, failed_at,
			carried_from, carried_version, carried_answers
		FROM services
		WHERE ` + assessments.has("assessment_id") + `
		ORDER BY assessment_id, name`
	var s rules.Service
	return queryGroups(tx, query, assessments, &s,
		&s.Name, &s.Status,
		tx.asPerson(&s.Changed.By), millis{&s.Changed.At}, &s.Changed.Reason,
		&s.WaitingOn, millis{&s.FailedAt},
		&s.Carried.From, &s.Carried.Version, &s.Carried.Answers)
}

func (tx *Tx) waiversOf(assessments idSet) (map[string][]rules.Waiver, error) {
	query := `
		SELECT
			assessment_id, id, requirement,
			requested_by, requested_at, reason, expires_at,
			state, decided_by, decided_at, decision_reason
		FROM waivers
		WHERE ` + assessments.has("assessment_id") + `
		ORDER BY assessment_id, number`
	var w rules.Waiver
	return queryGroups(tx, query, assessments, &w,
		&w.ID, &w.Requirement,
		tx.asPerson(&w.Requested.By), millis{&w.Requested.At}, &w.Requested.Reason, millis{&w.ExpiresAt},
		&w.State, tx.asPerson(&w.Decided.By), millis{&w.Decided.At}, &w.Decided.Reason)
}
