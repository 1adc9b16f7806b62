package sca_test

import (
	"testing"

	"prodsec/rules"
	"prodsec/rules/sbom"
	"prodsec/store"
	"prodsec/tools/scan"
	. "prodsec/tools/toolstest"
)

func TestAnSBOMThatWasMatchedAheadGetsWhatASyncHasBroughtSince(t *testing.T) {
	t.Parallel()
	cases := map[string]struct {
		before            []string
		exploited, after  []string
		isLoggerExploited bool
	}{
		"the first feed": {after: []string{critical}},
		"a new advisory": {before: []string{high}, after: []string{high, critical}},
		"a new entry in KEV": {
			before:            []string{critical},
			after:             []string{critical},
			exploited:         []string{"CVE-2027-0001"},
			isLoggerExploited: true,
		},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			f := start(t)
			if c.before != nil {
				f.sync(nil, c.before...)
			}
			reading := scan.Reading{SBOM: &sbom.Document{Components: readComponents(t, []string{oldLogger})}}
			f.read(reading.MatchAhead)

			f.sync(c.exploited, c.after...)
			findings := f.keep(reading)
			if len(findings) != 1 || findings[0].Exploited != c.isLoggerExploited {
				t.Errorf("findings: %+v", findings)
			}
		})
	}
}

// keep stores a reading as that of a new file, and returns the findings that are stored for it.
func (f fixture) keep(reading scan.Reading) (findings []rules.Finding) {
	f.t.Helper()
	file := rules.File{ID: "FILE-ahead", Size: 2}
	err := f.DB.Write(f.t.Context(), func(tx *store.Tx) error {
		if err := tx.AddFile(file, []byte("{}"), Admin.Person); err != nil {
			return err
		}
		if err := reading.Keep(tx, file.ID); err != nil {
			return err
		}
		stored, err := tx.SBOMFile(file.ID)
		if err != nil {
			return err
		}
		findings, err = tx.Findings(stored.Inventory)
		return err
	})
	if err != nil {
		f.t.Fatal(err)
	}
	return findings
}
