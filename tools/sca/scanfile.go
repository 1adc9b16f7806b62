package sca

import (
	"prodsec/rules"
	"prodsec/rules/sbom"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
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

// Unfetched returns the fault of an OSV feed that the SBOM needs, and that has failed and was never loaded.
func (s FileScan) Unfetched() (store.FeedFault, bool) {
	for _, fault := range s.FeedFaults {
		if isOSV(fault.Feed) && !fault.Absent && !s.Advisories.Has(fault.Feed) {
			return fault, true
		}
	}
	return store.FeedFault{}, false
}

var scanSBOM = tools.Define(tools.Tool[FileQuery, FileScan]{
	Name:        "scan_sbom",
	Description: "Match the SBOM that came with the call. Nothing of it is stored.",
	Class:       tools.Local,
	Prepare:     readFile,
	Run:         scanFile,
	Card:        FileScanCard,
})

func readFile(s tools.Settings, in *FileQuery) error {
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

func scanFile(c *tools.Context, in FileQuery) (FileScan, error) {
	m, err := scan.NewMatcher(c.Tx)
	if err != nil {
		return FileScan{}, err
	}
	result, err := m.Match(in.document.Components)
	if err != nil {
		return FileScan{}, err
	}
	report, err := scan.NewReport(c, scan.Source{Format: in.document.Format}, result)
	if err != nil {
		return FileScan{}, err
	}
	return FileScan{Report: report, NotAssessed: result.NotAssessed(), Needs: FeedsFor(result.Components)}, nil
}

// FileScanCard shows every finding of a scan, for a terminal.
func FileScanCard(l card.Layout, r FileScan) card.Card {
	return scan.ReportCard(l, r.Report, "", listHeading(""), scan.FindingLines(l, r.Findings))
}
