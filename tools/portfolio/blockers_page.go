package portfolio

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/store/codec"
	"prodsec/tools"
)

// assessmentsPerLoad keeps the digest from holding the facts of every assessment at once.
const assessmentsPerLoad = 1000

// A blockerRow names a blocker in the index.
type blockerRow struct {
	since               time.Time
	assessmentID, about string
	// position is its place among the assessment's [actionable] blockers.
	position   int
	mayBePatch bool
}

func oldestFirst(a, b blockerRow) int {
	if order := a.since.Compare(b.since); order != 0 {
		return order
	}
	if order := strings.Compare(a.assessmentID, b.assessmentID); order != 0 {
		return order
	}
	return cmp.Or(strings.Compare(a.about, b.about), a.position-b.position)
}

// A DescribeFunc makes a list's item of a blocker. The blockers of one assessment share a Match.
type DescribeFunc[T any] func(rules.Facts, *Match, rules.Blocker) T

// Blockers returns a page of the blockers that need action and meet s, oldest first. If there are channels, it keeps
// only the products that have one of them as their own.
func Blockers[T any](
	s *BlockerSelector, channels []string, page store.Page, describe DescribeFunc[T],
) ([]T, Filtered, error) {
	found := newRanking(page, oldestFirst)
	undecided, err := s.find(channels, found)
	if err != nil {
		return nil, Filtered{}, err
	}

	rows := found.onPage()
	items := make([]T, len(rows))
	err = s.load(rows, func(place int, f rules.Facts, match *Match, b rules.Blocker) {
		items[place] = describe(f, match, b)
	})
	if err != nil {
		return nil, Filtered{}, err
	}
	return items, s.filtered(tools.Paged{Total: found.total, Offset: page.Offset}, undecided), nil
}

// find adds the blockers to found. It counts the assessments that have some, and that the filter does not decide.
func (s *BlockerSelector) find(channels []string, found *ranking[blockerRow]) (undecided int, err error) {
	unpacker := codec.Unpacker[rules.Blocker]{Code: codeBlocker}
	err = s.Products.eachStanding(func(productID string, version *standing) {
		a := &version.assessment
		blockers := unpacker.Unpack(a.blockers)
		if !slices.ContainsFunc(blockers, s.keeps) {
			return
		}
		truth := s.Products.decide(productID, version)
		if truth == rules.Unknown {
			undecided++
		}
		if truth != rules.True || len(channels) > 0 && !slices.Contains(channels, a.channel) {
			return
		}
		row := blockerRow{assessmentID: a.id, mayBePatch: a.mayBePatch}
		for i, b := range blockers {
			if s.keeps(b) {
				row.since, row.about, row.position = b.Since, b.About, i
				found.add(row)
			}
		}
	})
	return undecided, err
}

// load evaluates the assessments of the rows, and visits each row's blocker with the row's place.
func (s *BlockerSelector) load(rows []blockerRow, visit func(int, rules.Facts, *Match, rules.Blocker)) error {
	c := s.whole.c
	places := map[string][]int{} // by assessment
	for place, r := range rows {
		places[r.assessmentID] = append(places[r.assessmentID], place)
	}

	visitAssessment := func(f rules.Facts) error {
		own := places[f.Assessment.ID]
		p := s.Products.evaluate(f)
		blockers, err := actionable(c, p, rows[own[0]].mayBePatch)
		if err != nil {
			return err
		}
		match := s.Products.match(p)
		for _, place := range own {
			r := rows[place]
			if r.position >= len(blockers) || blockers[r.position].About != r.about {
				return fmt.Errorf("the index of standings has a blocker that %s does not", r.assessmentID)
			}
			visit(place, f, &match, blockers[r.position])
		}
		return nil
	}
	for ids := range slices.Chunk(slices.Sorted(maps.Keys(places)), assessmentsPerLoad) {
		loaded, err := Assessments.load(c.Tx, ids)
		if err != nil {
			return err
		}
		if err := store.Together(c.Tx, loaded, visitAssessment); err != nil {
			return err
		}
	}
	return nil
}
