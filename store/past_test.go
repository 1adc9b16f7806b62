package store

import (
	"slices"
	"testing"
	"time"
)

func TestUpgradeRecoversWhenARevokedWaiverWasGranted(t *testing.T) {
	old := openAtSchema(t, 19)
	rows := []string{
		`INSERT INTO products VALUES ('P', 'p', 'P', 'p', '1', '', '', '', '', '', 1, FALSE)`,
		`INSERT INTO versions VALUES ('P', '1', '{}', 1, '')`,
		`INSERT INTO assessments VALUES ('A', 1, 'P', '1', 'cancelled', '', 10, 0, 0, '', 0)`,
		`INSERT INTO waivers VALUES ('W1', 1, 'A', 'sbom', '{}', 20, '', 99, 'revoked', '{}', 40, '')`,
		`INSERT INTO waivers VALUES ('W2', 2, 'A', 'sbom', '{}', 50, '', 99, 'revoked', '{}', 70, '')`,
		`INSERT INTO history VALUES
			('P', 1, 30, '{}', 'A', 'waiver', 'sbom', 'granted a waiver for SBOM', '', '', ''),
			('P', 2, 50, '{}', 'A', 'waiver', 'sbom', 'requested a waiver for SBOM', '', '', ''),
			('P', 3, 60, '{}', 'A', 'waiver', 'sbom', 'granted a waiver for SBOM', '', '', ''),
			('P', 4, 80, '{}', 'A', 'assessment', '', 'cancelled A', '', '', ''),
			('P', 5, 90, '{}', 'A', 'owners', '', 'changed the owners', '', '', '')`,
	}
	for _, insert := range rows {
		must(t, old.Write(t.Context(), func(tx *Tx) error { return tx.exec(insert) }))
	}

	a := read(t, openAt(t, old.address).DB, (*Tx).PastAssessments)["A"]
	ms := func(n int64) time.Time { return time.UnixMilli(n).UTC() }
	slices.SortFunc(a.Waivers, func(a, b Span) int { return a.Since.Compare(b.Since) })
	if want := []Span{
		{ms(30), ms(40)},
		{ms(60), ms(70)},
	}; !slices.Equal(a.Waivers, want) ||
		!a.CancelledAt.Equal(ms(80)) {
		t.Errorf("got %+v", a)
	}
}
