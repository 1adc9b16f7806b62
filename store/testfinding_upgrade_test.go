package store

import (
	"slices"
	"testing"
)

func TestUpgradeShortensHashesAndRecoversScannedScopes(t *testing.T) {
	old := openAtSchema(t, 19)
	rows := []string{
		`INSERT INTO products VALUES ('P', 'p', 'P', 'p', '1', '', '', '', '', '', 1, FALSE)`,
		`INSERT INTO versions VALUES ('P', '1', '{}', 1, '')`,
		`INSERT INTO test_findings VALUES
			(1, '1', 'P', 'SAST', '', '', '', '', 0, '', 'A flaw', 'By a tester', 'low', 'open', 1, 1, 0, '', ''),
			(1001, '1', 'P', 'SAST', 'lint', 'api', 'R1', 'a.py', 1, '+Kq7eGpKRY2NeqzqvAho5Cid+qbNmgnA',
				'A shell runs', 'Runs cat', 'low', 'open', 1, 1, 0, '', '')`,
		`INSERT INTO test_runs VALUES
			(1, 'P', '1', 'SAST', 'lint', 'api', '{}', 1, TRUE, FALSE, 0, 1, 0, 0, 0),
			(2, 'P', '1', 'SAST', 'lint', 'api', '{}', 2, TRUE, FALSE, 0, 1, 0, 0, 0),
			(3, 'P', '1', 'SAST', 'lint', 'failed', '{}', 3, TRUE, TRUE, 0, 1, 0, 0, 0),
			(4, 'P', '1', 'SAST', 'lint', 'untrusted', '{}', 4, FALSE, FALSE, 0, 1, 0, 0, 0)`,
	}
	for _, insert := range rows {
		must(t, old.Write(t.Context(), func(tx *Tx) error { return tx.exec(insert) }))
	}

	db := openAt(t, old.address).DB
	const texts = `SELECT title || '|' || details || '|' || match_keys FROM test_findings ORDER BY number`
	want := []string{"A flaw|By a tester|", "A shell runs|Runs cat|+KqNeiidAA"}
	if got := readColumn[string](t, db, texts); !slices.Equal(got, want) {
		t.Errorf("got the findings %q, want %q", got, want)
	}
	if got := readColumn[string](t, db, `SELECT scope FROM scan_scopes`); !slices.Equal(got, []string{"api"}) {
		t.Errorf("got the scanned scopes %q", got)
	}
}
