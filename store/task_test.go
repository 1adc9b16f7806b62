package store

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

// In these rows, the time of each change is its revision.
var noticesInSchema13 = []string{
	`INSERT INTO products (id, id_key, name, name_key, type, environment, channel, repository_url, test_url,
		version, created_at)
	VALUES ('P', 'p', 'Atlas', 'atlas', '', '', '', '', '', '', 0)`,
	`INSERT INTO versions (product_id, name, answers, created_at) VALUES ('P', '', '{}', 0)`,
	`INSERT INTO assessments (id, number, product_id, version, status, opened_at, ready_at, target_date)
	VALUES ('A', 1, 'P', '', 'intake', 0, 7, '')`,
	`INSERT INTO evidence (id, number, assessment_id, type, url, text, submitted_by, submitted_at, review,
		reviewed_by, reviewed_at, reason, dated_at, valid_until, carried_from)
	VALUES
		('EVD-1', 1, 'A', 'sbom', '', '', '{}', 0, 'pending', '{}', 0, '', 0, 0, ''),
		('EVD-2', 2, 'A', 'sbom', '', '', '{}', 1, 'pending', '{}', 0, '', 0, 0, ''),
		('EVD-3', 3, 'A', 'threat_model', '', '', '{}', 2, 'pending', '{}', 0, '', 0, 0, 'EVD-0')`,
	`INSERT INTO waivers VALUES
		('WVR-1', 1, 'A', 'SAST', '{}', 0, '', 8, 'granted', '{}', 0, ''),
		('WVR-2', 2, 'A', 'DAST', '{}', 3, '', 99, 'requested', '{}', 0, '')`,
	`INSERT INTO history VALUES
		('P', 1, 1, '{}', 'A', 'evidence', 'sbom', '', ''),
		('P', 2, 2, '{}', 'A', 'evidence', 'threat_model', '', ''),
		('P', 3, 3, '{}', 'A', 'waiver', 'DAST', '', ''),
		('P', 4, 4, '{}', 'A', 'service', 'SCA', '', ''),
		('P', 5, 5, '{}', 'A', 'answers', '', '', ''),
		('P', 6, 6, '{}', 'A', 'details', '', '', ''),
		('P', 7, 7, '{}', 'A', 'owners', '', '', '')`,
	`INSERT INTO notices (id, at, party, product_id, revision, waiver_id, batch)
	SELECT 'security:P:' || revision, at, 'security', 'P', revision, '', '' FROM history`,
	`INSERT INTO notices (id, at, party, product_id, revision, waiver_id, batch) VALUES
		('securityWVR-1', 8, 'security', 'P', 0, 'WVR-1', ''),
		('team:P:1', 1, 'team', 'P', 1, '', '')`,
}

func TestAnEarlierReleasesNoticeNamesOnlyItsOwnTask(t *testing.T) {
	earlier := openAtSchema(t, 13)
	for _, insert := range noticesInSchema13 {
		earlier.exec(t, insert)
	}

	const query = `
		SELECT at || ' ' || assessment_id || ' ' || task_kind || ' ' || task_about FROM notices
		WHERE task_kind <> ''
		ORDER BY at, task_kind`
	want := []string{
		"1 A review_evidence EVD-2",
		"2 A review_carried_evidence ",
		"3 A decide_waiver WVR-2",
		"4 A blocker SCA",
		"5 A start_testing ",
		"7 A sign_off ",
		"7 A start_testing ",
		"8 A blocker SAST",
	}
	if diff := cmp.Diff(want, readColumn[string](t, openAt(t, earlier.address).DB, query)); diff != "" {
		t.Error(diff)
	}
}
