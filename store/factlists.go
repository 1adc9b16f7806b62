package store

import (
	"slices"

	"prodsec/rules"
)

// batchSize is how many products' lists one query loads.
const batchSize = 32

var batchPlaceholders = placeholders(0, batchSize)

// inList returns the right side of an IN, and its arguments. It pads a batch with
// NULLs, so that each statement is prepared in only two forms.
func inList(ids []any) (placeholders string, args []any) {
	if len(ids) == 1 {
		return "($1)", ids
	}
	return batchPlaceholders, append(ids, make([]any, batchSize-len(ids))...)
}

// An assessmentBatch is the assessments whose lists are loaded together.
type assessmentBatch struct {
	byID map[string]*rules.Assessment
	// placeholders and ids select them in an IN.
	placeholders string
	ids          []any
}

func assessmentsIn(batch []rules.Facts) assessmentBatch {
	b := assessmentBatch{byID: map[string]*rules.Assessment{}}
	for _, f := range batch {
		if a := f.Assessment; a != nil {
			b.byID[a.ID] = a
			b.ids = append(b.ids, a.ID)
		}
	}
	b.placeholders, b.ids = inList(b.ids)
	return b
}

// loadLists loads the owners, evidence, services, waivers and scans of at most batchSize facts.
func (tx *Tx) loadLists(batch []rules.Facts) error {
	if err := tx.loadOwners(batch); err != nil {
		return err
	}
	if !slices.ContainsFunc(batch, hasAssessment) {
		return nil
	}

	assessments := assessmentsIn(batch)
	inventories, err := tx.loadEvidence(assessments)
	if err != nil {
		return err
	}
	if err := tx.markErased(assessments); err != nil {
		return err
	}
	if err := tx.loadServices(assessments); err != nil {
		return err
	}
	if err := tx.loadWaivers(assessments); err != nil {
		return err
	}

	if len(inventories) == 0 {
		return nil
	}
	for i := range batch {
		if err := tx.loadScans(&batch[i], inventories); err != nil {
			return err
		}
	}
	return nil
}

func hasAssessment(f rules.Facts) bool { return f.Assessment != nil }

func (tx *Tx) loadOwners(batch []rules.Facts) error {
	var productIDs []any
	for _, f := range batch {
		productIDs = append(productIDs, f.Product.ID)
	}
	placeholders, args := inList(productIDs)
	query := `
		SELECT product_id, name, email, slack_id
		FROM owners
		WHERE until = 0 AND product_id IN ` + placeholders + `
		ORDER BY product_id, position`

	var (
		productID string
		owner     rules.Person
	)
	owners := map[string][]rules.Person{}
	err := tx.each(query, args, list(&productID, &owner.Name, &owner.Email, &owner.SlackID), func() {
		owners[productID] = append(owners[productID], owner)
	})
	if err != nil {
		return err
	}

	for i := range batch {
		product := &batch[i].Product
		product.Owners = slices.Clip(owners[product.ID])
	}
	return nil
}

// loadEvidence also returns the inventory of each file that is an SBOM, by file id.
func (tx *Tx) loadEvidence(b assessmentBatch) (map[string]Inventory, error) {
	query := `
		SELECT
			e.assessment_id, e.id, e.type, e.scope, e.scope_given, e.url, e.text,
			e.submitted_by, e.submitted_at,
			e.review, e.reviewed_by, e.reviewed_at, e.reason, e.trusted, e.unnamed,
			e.dated_at, e.valid_until, e.carried_from, nullif(e.clues, ''),
			coalesce(f.id, ''), coalesce(f.name, ''), coalesce(f.size, 0), coalesce(f.sha256, ''),
			coalesce(i.id, 0), coalesce(i.listed, 0), coalesce(i.assessed, 0), coalesce(i.uncovered, 'null')
		FROM evidence e
		LEFT JOIN files f ON f.id = e.file_id
		LEFT JOIN sbom_files s ON s.file_id = e.file_id
		LEFT JOIN inventories i ON i.id = s.inventory_id
		WHERE e.assessment_id IN ` + b.placeholders + `
		ORDER BY e.assessment_id, e.number`
	var (
		assessmentID string
		e            rules.Evidence
		i            Inventory
		clues        []storedClue
	)
	columns := list(
		&assessmentID, &e.ID, &e.Type, &e.Scope, &e.ScopeGiven, &e.URL, &e.Text,
		asJSON(&e.Submitted.By), millis{&e.Submitted.At},
		&e.Review, asJSON(&e.Reviewed.By), millis{&e.Reviewed.At}, &e.Reviewed.Reason, &e.Trusted, &e.Unnamed,
		millis{&e.DatedAt}, millis{&e.ValidUntil}, &e.CarriedFrom, asJSON(&clues),
		&e.File.ID, &e.File.Name, &e.File.Size, &e.File.SHA256,
		&i.ID, &i.Listed, &i.Assessed, asJSON(&i.Uncovered))

	inventories := map[string]Inventory{}
	err := tx.each(query, b.ids, columns, func() {
		a := b.byID[assessmentID]
		a.Evidence = append(a.Evidence, e)
		for _, clue := range clues {
			a.Clues = append(a.Clues, clue.of(e.ID))
		}
		if i.ID != 0 {
			inventories[e.File.ID] = i
		}
	})
	if err != nil {
		return nil, err
	}
	return inventories, nil
}

func (tx *Tx) loadServices(b assessmentBatch) error {
	query := `
		SELECT assessment_id, name, status, changed_by, changed_at, reason, waiting_on, failed_at,
			carried_from, carried_version, carried_answers
		FROM services
		WHERE assessment_id IN ` + b.placeholders + `
		ORDER BY assessment_id, name`
	var (
		assessmentID string
		s            rules.Service
	)
	columns := list(
		&assessmentID, &s.Name, &s.Status,
		asJSON(&s.Changed.By), millis{&s.Changed.At}, &s.Changed.Reason,
		&s.WaitingOn, millis{&s.FailedAt},
		&s.Carried.From, &s.Carried.Version, &s.Carried.Answers)
	return tx.each(query, b.ids, columns, func() {
		a := b.byID[assessmentID]
		a.Services = append(a.Services, s)
	})
}

func (tx *Tx) loadWaivers(b assessmentBatch) error {
	query := `
		SELECT
			assessment_id, id, requirement,
			requested_by, requested_at, reason, expires_at,
			state, decided_by, decided_at, decision_reason
		FROM waivers
		WHERE assessment_id IN ` + b.placeholders + `
		ORDER BY assessment_id, number`
	var (
		assessmentID string
		w            rules.Waiver
	)
	columns := list(
		&assessmentID, &w.ID, &w.Requirement,
		asJSON(&w.Requested.By), millis{&w.Requested.At}, &w.Requested.Reason, millis{&w.ExpiresAt},
		&w.State, asJSON(&w.Decided.By), millis{&w.Decided.At}, &w.Decided.Reason)
	return tx.each(query, b.ids, columns, func() {
		a := b.byID[assessmentID]
		a.Waivers = append(a.Waivers, w)
	})
}

// loadScans adds the scans and triages to facts whose evidence is loaded. inventories is from [Tx.loadEvidence].
func (tx *Tx) loadScans(f *rules.Facts, inventories map[string]Inventory) error {
	a := f.Assessment
	if a == nil {
		return nil
	}
	// A pipeline may have sent the same components many times. Only the newest scan of them gets the findings.
	type content struct {
		scope     string
		inventory int
	}
	loaded := map[content]bool{}

	counted := a.CountedSBOMs(func(e rules.Evidence) bool { return inventories[e.File.ID].ID != 0 })
	for _, e := range slices.Backward(counted) {
		inventory := inventories[e.File.ID]
		scan := rules.Scan{
			EvidenceID: e.ID,
			Scope:      e.Scope,
			Listed:     inventory.Listed,
			Assessed:   inventory.Assessed,
			Uncovered:  inventory.Uncovered,
		}
		key := content{scope: e.Scope, inventory: inventory.ID}
		if !loaded[key] {
			loaded[key] = true
			findings, err := tx.findings(inventory.ID, tx.findingFilter)
			if err != nil {
				return err
			}
			scan.Findings = findings
		}
		a.Scans = append(a.Scans, scan)
	}
	slices.Reverse(a.Scans)

	if len(a.Scans) == 0 {
		return nil
	}
	triages, err := tx.Triages(f.Product.ID)
	if err != nil {
		return err
	}
	f.Triages = triages
	return nil
}
