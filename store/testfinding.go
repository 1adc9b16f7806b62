package store

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"prodsec/rules"
)

// A TestFindingFilter selects test findings. A field that is left out selects all.
type TestFindingFilter struct {
	ProductID string
	// Version is a pointer, because a version's name may be empty.
	Version *string
	Number  int
	Service string
	// States are as they are stored, so an acceptance that has ended is still accepted.
	States []rules.FindingState
}

// InVersion selects the test findings of f's version.
func InVersion(f rules.Facts) TestFindingFilter {
	return TestFindingFilter{ProductID: f.Product.ID, Version: &f.Version.Name}
}

// where returns the filter's condition. Its arguments follow the given ones.
func (f TestFindingFilter) where(args ...any) (string, []any) {
	conditions := []string{"TRUE"}
	equal := func(column string, value any) {
		args = append(args, value)
		conditions = append(conditions, column+" = $"+strconv.Itoa(len(args)))
	}
	if f.ProductID != "" {
		equal("product_id", f.ProductID)
	}
	if f.Version != nil {
		equal("version", *f.Version)
	}
	if f.Number != 0 {
		equal("number", f.Number)
	}
	if f.Service != "" {
		equal("service", f.Service)
	}
	if len(f.States) > 0 {
		conditions = append(conditions, "state IN "+placeholders(len(args), len(f.States)))
		for _, state := range f.States {
			args = append(args, string(state))
		}
	}
	return strings.Join(conditions, " AND "), args
}

// testFindingContent are the columns that a copy in a new version shares with its original.
const testFindingContent = `
	number, product_id, service, tool, scope, rule, path, line, match_keys, title, details, severity,
	state, found_at, changed_at, until, suppression, justification`

// EachTestFinding visits the findings that the filter selects, in no order.
// visit must not use the transaction, or keep the pointer.
func (tx *Tx) EachTestFinding(filter TestFindingFilter, visit func(*rules.TestFinding)) error {
	where, args := filter.where()
	from := `test_findings`
	if filter.ProductID != "" && filter.Version != nil { // then they are $1 and $2
		from = findingsOfVersion
	}
	return tx.eachTestFindingFrom(from, where, args, visit)
}

func (tx *Tx) eachTestFindingFrom(from, where string, args []any, visit func(*rules.TestFinding)) error {
	query := `SELECT version, ` + testFindingContent + ` FROM ` + from + ` f WHERE ` + where
	var f rules.TestFinding
	columns := list(
		&f.Version, &f.Number, &f.ProductID, &f.Service, &f.Tool, &f.Scope, &f.Rule, &f.Path, &f.Line, &f.MatchKeys,
		&f.Title, &f.Details, (*string)(&f.Severity), (*string)(&f.State),
		millis{&f.FoundAt}, millis{&f.ChangedAt}, millis{&f.Until}, (*string)(&f.Suppression), &f.Justification)
	if err := tx.each(query, args, columns, func() { visit(&f) }); err != nil {
		return fmt.Errorf("load test findings: %w", err)
	}
	return nil
}

// TestFindings returns the findings that the filter selects, oldest first.
func (tx *Tx) TestFindings(filter TestFindingFilter) ([]rules.TestFinding, error) {
	var all []rules.TestFinding
	err := tx.EachTestFinding(filter, func(f *rules.TestFinding) { all = append(all, *f) })
	if err != nil {
		return nil, err
	}
	slices.SortFunc(all, func(a, b rules.TestFinding) int { return a.Number - b.Number })
	return all, nil
}

// EachTestFindingIn is [Tx.EachTestFinding] for many versions, in any of the states, or in all if none is given.
// It tells visit the place of the finding's version among them.
func (tx *Tx) EachTestFindingIn(
	versions []rules.Facts, states []rules.FindingState, visit func(place int, _ *rules.TestFinding),
) error {
	type key struct{ productID, version string }
	var steps []func() error
	for first := 0; first < len(versions); first += factsPerBatch {
		var productIDs, names []string
		places := map[key]int{}
		for i := first; i < min(first+factsPerBatch, len(versions)); i++ {
			f := &versions[i]
			places[key{f.Product.ID, f.Version.Name}] = i
			productIDs = append(productIDs, f.Product.ID)
			names = append(names, f.Version.Name)
		}
		slices.Sort(names)
		where, args := TestFindingFilter{States: states}.where(tx.asList(productIDs), tx.asList(slices.Compact(names)))
		visitIfWanted := func(f *rules.TestFinding) { // a product may have a version of the name that another wants
			if place, isWanted := places[key{f.ProductID, f.Version}]; isWanted {
				visit(place, f)
			}
		}
		steps = append(steps, func() error {
			return tx.eachTestFindingFrom(tx.findingsOfVersions(), where, args, visitIfWanted)
		})
	}
	return tx.Together(steps...)
}

// A TestFindingEvent is one entry of a finding's history.
type TestFindingEvent struct {
	Version string             `json:"version"`
	State   rules.FindingState `json:"state"`
	Until   time.Time          `json:"until,omitzero"`
	rules.Act
}

func (e *TestFindingEvent) columns() []any {
	return list(&e.Version, &e.State, millis{&e.Until}, millis{&e.At}, asJSON(&e.By), &e.Reason)
}

// TestFindingHistory returns the changes of a finding's state in every version, oldest first.
// That a scanner first found it is not among them: the finding itself says so.
func (tx *Tx) TestFindingHistory(number int) ([]TestFindingEvent, error) {
	const query = `
		SELECT version, state, until, at, actor, reason
		FROM test_finding_events WHERE finding = $1 ORDER BY number`
	events, err := queryRows(tx, (*TestFindingEvent).columns, query, number)
	if err != nil {
		return nil, fmt.Errorf("load a test finding's history: %w", err)
	}
	return events, nil
}
