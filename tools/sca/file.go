package sca

import (
	"slices"

	"prodsec/rules"
	"prodsec/rules/sbom"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/scan"
)

// FileQuery is the arguments of scan_sbom.
type FileQuery struct {
	FileID string `json:"file_id"`

	document *sbom.Document
}

// A FileScan is the whole report on an SBOM that belongs to no product.
type FileScan struct {
	scan.Report
	NotAssessed []sbom.Component `json:"not_assessed"`
	// Needs names the OSV feeds that its components are matched with, loaded or not.
	Needs []string `json:"-"`
}

// Unfetched returns the fault of an ecosystem's feed that the SBOM needs and that has failed before it was ever loaded.
func (s FileScan) Unfetched() (store.FeedFault, bool) {
	for _, fault := range s.FeedFaults {
		loaded := slices.ContainsFunc(s.Advisories, func(f store.Feed) bool { return f.Name == fault.Feed })
		if isOSV(fault.Feed) && !fault.Absent && !loaded {
			return fault, true
		}
	}
	return store.FeedFault{}, false
}

var scanFile = tools.Define(tools.Tool[FileQuery, FileScan]{
	Name:        "scan_sbom",
	Description: "Match the SBOM that came with the call. Nothing of it is stored.",
	Class:       tools.Local,
	Prepare:     prepareScanFile,
	Run:         runScanFile,
	Card:        FileScanCard,
})

func prepareScanFile(s tools.Settings, in *FileQuery) error {
	reading, err := scan.Read(s, rules.SBOMType, in.FileID)
	if err != nil {
		return err
	}
	if reading.SBOM == nil {
		return tools.BadArgument("file_id", "No such file came with this call. Use prodsec sbom scan.")
	}
	in.document = reading.SBOM
	return nil
}

func runScanFile(c *tools.Context, in FileQuery) (FileScan, error) {
	d := in.document
	c.Restrict()
	m, err := scan.NewMatcher(c.Tx)
	if err != nil {
		return FileScan{}, err
	}
	found, used, err := m.Match(d.Components)
	if err != nil {
		return FileScan{}, err
	}
	findings := tools.Convert(found, func(f rules.Finding) scan.Finding { return scan.Standing(c, f, nil) })
	report := scan.NewReport(c, scan.Source{Format: d.Format}, d.Components, used, findings)
	report.Advisories, report.FeedFaults, err = scan.Health(c.Tx, report.Advisories, report.Gaps)
	if err != nil {
		return FileScan{}, err
	}
	return FileScan{Report: report, NotAssessed: used.NotAssessed(d.Components), Needs: FeedsFor(d.Components)}, nil
}
