package store

import (
	"fmt"
	"maps"
	"slices"

	"prodsec/rules"
)

// productsPerLoad keeps memory from growing with the portfolio.
const productsPerLoad = 2000

// A ListedVersion is one of a product's assessments, or its current version if that has none, with its places
// in the lists.
type ListedVersion struct {
	rules.Facts
	// Number orders the assessments. It is 0 if there is none.
	Number int
	// Current is set on the one that [Tx.Product] loads.
	Current bool
	// Active is set on those of [Tx.Active].
	Active bool
	// EarlierSignOff is set on those of [Tx.EarlierLiveVersions].
	EarlierSignOff bool
	// TaskTimes are the assessment's [Tx.OpenTaskTimes].
	TaskTimes []TaskTime
}

// EachProduct visits the versions of each of the products, retired or not, oldest assessment first. They have all
// their findings. They lack the revision, since an entry in the history does not make a product stale.
// visit may use the transaction.
func (tx *Tx) EachProduct(ids []string, visit func([]ListedVersion) error) error {
	defer func(filter findingFilter) { tx.findingFilter = filter }(tx.findingFilter)
	tx.findingFilter = findingFilter{}

	for batch := range slices.Chunk(ids, productsPerLoad) {
		parts, err := Gather(tx, slices.Collect(slices.Chunk(batch, factsPerBatch)), tx.listedVersions)
		if err != nil {
			return err
		}
		for _, part := range parts {
			if err := visitByProduct(part, visit); err != nil {
				return err
			}
		}
	}
	return nil
}

func visitByProduct(all []ListedVersion, visit func([]ListedVersion) error) error {
	for len(all) > 0 {
		count := 1
		for count < len(all) && all[count].Product.ID == all[0].Product.ID {
			count++
		}
		markCurrent(all[:count])
		if err := visit(all[:count:count]); err != nil {
			return err
		}
		all = all[count:]
	}
	return nil
}

func markCurrent(versions []ListedVersion) {
	for i, v := range slices.Backward(versions) {
		if v.Version.Name == v.Product.Version {
			versions[i].Current = true
			return
		}
	}
}

func (tx *Tx) listedVersions(productIDs []string) ([]ListedVersion, error) {
	facts, err := tx.load(selection{
		from: `
			products p
			JOIN versions v ON v.product_id = p.id
			LEFT JOIN assessments a ON a.product_id = p.id AND a.version = v.name`,
		where: tx.isOneOf("p.id", "$1") + ` AND (a.id IS NOT NULL OR v.name = p.version)`,
		order: ` ORDER BY p.id, coalesce(a.number, 0)`,
		args:  list(tx.asList(productIDs)),
	})
	if err != nil {
		return nil, err
	}

	all := make([]ListedVersion, len(facts))
	byAssessment := map[string]*ListedVersion{}
	for i, f := range facts {
		f.Product.Revision = 0
		all[i].Facts = f
		if f.Assessment != nil {
			byAssessment[f.Assessment.ID] = &all[i]
		}
	}
	if len(byAssessment) == 0 {
		return all, nil
	}
	if err := tx.placeAssessments(byAssessment); err != nil {
		return nil, err
	}
	return all, nil
}

// placeAssessments fills in what the facts do not say.
func (tx *Tx) placeAssessments(byID map[string]*ListedVersion) error {
	ids := slices.Collect(maps.Keys(byID))
	query := `
		SELECT a.id, a.number, ` + isActive + `, ` + isEarlierSignOff + `
		FROM ` + allAssessments + ` WHERE ` + tx.isOneOf("a.id", "$1")
	var (
		id                  string
		number              int
		active, earlierLive bool
	)
	err := tx.each(query, list(tx.asList(ids)), list(&id, &number, &active, &earlierLive), func() {
		v := byID[id]
		v.Number, v.Active, v.EarlierSignOff = number, active, earlierLive
	})
	if err != nil {
		return fmt.Errorf("load assessments: %w", err)
	}

	where := tx.isOneOf("assessment_id", "$1") + ` AND until = 0 ORDER BY began_at, kind, about`
	times, err := tx.taskTimesWhere(where, tx.asList(ids))
	if err != nil {
		return err
	}
	for _, t := range times {
		v := byID[t.AssessmentID]
		v.TaskTimes = append(v.TaskTimes, t)
	}
	return nil
}
