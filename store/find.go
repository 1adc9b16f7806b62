package store

import (
	"strings"

	"prodsec/rules"
)

// Product loads the current version of the product with this id or name, in any letter case.
func (tx *Tx) Product(idOrName string) (rules.Facts, error) {
	const where = `(p.id_key = $1 OR p.name_key = $1)`
	return tx.loadOne(selection{from: currentVersions, where: where, args: list(nameKey(idOrName))})
}

// OwnedBy loads the products in service that who owns.
func (tx *Tx) OwnedBy(who rules.Person) ([]rules.Facts, error) { return tx.ownedBy(who, inService) }

// OwnedWithRetired is [Tx.OwnedBy], with the retired products too.
func (tx *Tx) OwnedWithRetired(who rules.Person) ([]rules.Facts, error) {
	return tx.ownedBy(who, "TRUE")
}

func (tx *Tx) ownedBy(who rules.Person, condition string) ([]rules.Facts, error) {
	where := condition + ` AND ` + isOwned
	return tx.load(selection{from: currentVersions, where: where, order: byProduct, args: list(who.Email, who.SlackID)})
}

// InChannel loads the products whose channel has this id or #name.
func (tx *Tx) InChannel(id, name string) ([]rules.Facts, error) {
	const where = `p.channel IN ($1, $2) AND p.channel <> '' AND ` + inService
	return tx.load(selection{from: currentVersions, where: where, args: list(id, name)})
}

// Assessment loads an assessment by its id, with the version that it covers.
func (tx *Tx) Assessment(id string) (rules.Facts, error) {
	return tx.assessmentWhere(`a.id = $1`, canonicalID(id))
}

// AssessmentWithEvidence loads the assessment that holds a piece of evidence.
func (tx *Tx) AssessmentWithEvidence(id string) (rules.Facts, error) {
	return tx.assessmentWhere(`a.id = (SELECT assessment_id FROM evidence WHERE id = $1)`, canonicalID(id))
}

// AssessmentWithWaiver loads the assessment that holds a waiver.
func (tx *Tx) AssessmentWithWaiver(id string) (rules.Facts, error) {
	return tx.assessmentWhere(`a.id = (SELECT assessment_id FROM waivers WHERE id = $1)`, canonicalID(id))
}

// LastVersionAssessed loads the product's newest assessment that is not cancelled and not of f's version.
func (tx *Tx) LastVersionAssessed(f rules.Facts) (rules.Facts, error) {
	lines, err := tx.assessmentLines(f.Product.ID)
	if err != nil {
		return rules.Facts{}, err
	}
	for _, a := range lines {
		if a.version != f.Version.Name && a.status != rules.StatusCancelled {
			return tx.assessmentWhere(`a.id = $1`, a.id)
		}
	}
	return rules.Facts{}, ErrNotFound
}

// EarlierLiveVersions loads a product's live versions, newest first, except the one that [Tx.Product] loads.
func (tx *Tx) EarlierLiveVersions(productID string) ([]rules.Facts, error) {
	const where = `a.product_id = $1 AND ` + isEarlierSignOff
	return tx.load(selection{from: allAssessments, where: where, order: byAssessment + ` DESC`, args: list(productID)})
}

// EarlierSignOff loads the first of [Tx.EarlierLiveVersions], or returns [ErrNotFound].
func (tx *Tx) EarlierSignOff(productID string) (rules.Facts, error) {
	all, err := tx.EarlierLiveVersions(productID)
	if err != nil {
		return rules.Facts{}, err
	}
	if len(all) == 0 {
		return rules.Facts{}, ErrNotFound
	}
	return all[0], nil
}

// EarlierSignOffList is the [Tx.EarlierLiveVersions] of all products in service, oldest first.
func EarlierSignOffList() List { return listWhere(isEarlierSignOff + ` AND ` + inService) }

// AssessmentsOf loads every assessment that a product has had, oldest first.
func (tx *Tx) AssessmentsOf(productID string) ([]rules.Facts, error) {
	return tx.assessmentsWhere(`a.product_id = $1`, productID)
}

const (
	hasWaiver = `EXISTS (SELECT 1 FROM waivers w WHERE w.assessment_id = a.id AND w.state = 'granted')`
	hasSBOM   = `EXISTS (
		SELECT 1 FROM evidence e JOIN sbom_files s ON s.file_id = e.file_id
		WHERE e.assessment_id = a.id)`
	isAsked   = `p.open_questions <> '' AND p.open_questions LIKE '%"' || a.id || '"%'`
	canChange = `(` + hasWaiver + ` OR ` + hasSBOM + ` OR ` + hasTestFindings + ` OR a.request_kind <> '')`
	isActive  = `(` + isOpen + ` OR ` + isLive + ` AND ` + canChange + ` OR ` + isAsked + `) AND ` + inService
)

// Active loads the assessments that can need action: the open ones, each live one that has a granted waiver,
// an SBOM to match, a test finding or a request for help, and any with an open question, even if it is over.
func (tx *Tx) Active() ([]rules.Facts, error) { return tx.assessmentsWhere(isActive) }

// AssessmentsWithInventory loads the assessments that can need action and have an SBOM with this inventory.
func (tx *Tx) AssessmentsWithInventory(inventory int) ([]rules.Facts, error) {
	const where = `(` + isOpen + ` OR ` + isLive + `) AND ` + inService + ` AND a.id IN (
		SELECT e.assessment_id FROM sbom_files s JOIN evidence e ON e.file_id = s.file_id
		WHERE s.inventory_id = $1)`
	return tx.assessmentsWhere(where, inventory)
}

// OpenOnOldVersions is the open assessments of versions that are no longer current, oldest first.
func OpenOnOldVersions() List {
	return listWhere(isOpen + ` AND a.version <> p.version AND ` + inService)
}

// assessmentWhere loads the one assessment that meets the condition, or returns [ErrNotFound].
func (tx *Tx) assessmentWhere(where string, args ...any) (rules.Facts, error) {
	return tx.loadOne(selection{from: allAssessments, where: where, args: args})
}

// assessmentsWhere loads the assessments that meet the condition, oldest first.
func (tx *Tx) assessmentsWhere(where string, args ...any) ([]rules.Facts, error) {
	return tx.load(listWhere(where, args...).selection)
}

func canonicalID(id string) string { return strings.ToUpper(strings.TrimSpace(id)) }
