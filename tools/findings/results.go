package findings

import (
	"fmt"

	"prodsec/rules"
	"prodsec/rules/sarif"
	"prodsec/tools"
	"prodsec/tools/edit"
	"prodsec/tools/patch"
)

// ResultsRequest is the arguments of add_results.
type ResultsRequest struct {
	tools.ProductRef
	Service string `json:"service" jsonschema:"The testing that the scanner does, such as SAST"`
	Scope   string `json:"scope,omitempty" max:"200" jsonschema:"The part of the product that was scanned, such as backend. By default, the report's category"`
	Version string `json:"version,omitempty" jsonschema:"The current version, by default, or a live one. A pipeline may name the next"`
	Partial bool   `json:"partial,omitempty" jsonschema:"Only some of the scope was scanned, so nothing is closed"`
	FileID  string `json:"file_id,omitempty" jsonschema:"A SARIF report, which comes with the call"`
}

// A preparedResults has had its report read.
type preparedResults struct {
	ResultsRequest
	runs []sarif.Run
}

// Counts say what an upload did to the findings of its service, tools and scope.
type Counts struct {
	New      int `json:"new"`
	Fixed    int `json:"fixed"`
	Reopened int `json:"reopened"`
	// Unchanged are in the report, and were known.
	Unchanged int `json:"unchanged"`
	// Open are open now, whether or not they are in the report.
	Open int `json:"open"`
	// Missing are not in the report, and stay open because it could not close them.
	Missing int `json:"missing,omitempty"`
	// Proposed have a new suppression, which a reviewer decides.
	Proposed int `json:"proposed,omitempty"`
	// Rerated have another severity than before.
	Rerated int `json:"rerated,omitempty"`
}

func (c *Counts) add(other Counts) {
	c.New += other.New
	c.Fixed += other.Fixed
	c.Reopened += other.Reopened
	c.Unchanged += other.Unchanged
	c.Open += other.Open
	c.Missing += other.Missing
	c.Proposed += other.Proposed
	c.Rerated += other.Rerated
}

// isNews is false if findings have at most moved.
func (c Counts) isNews() bool { return c.New+c.Fixed+c.Reopened+c.Proposed+c.Rerated > 0 }

// Upload is the result of add_results.
type Upload struct {
	tools.ProductVersion
	Service string `json:"service"`
	Counts
	Runs    []UploadedRun `json:"runs"`
	Trusted bool          `json:"trusted"`
	// Unnamed is set if the upload names no version, and so closes none of a signed-off version's own findings.
	Unnamed bool `json:"unnamed,omitempty"`
	// Completed is set if the upload has completed its service.
	Completed bool `json:"completed,omitempty"`
	// Unscanned counts the last sign-off's scopes that the service has yet to run for.
	Unscanned int `json:"unscanned_scopes,omitempty"`
	// Blockers are those that all of the version's test findings now make.
	Blockers []string `json:"blockers"`
}

// An UploadedRun is one tool's part of an upload.
type UploadedRun struct {
	Tool  string `json:"tool"`
	Scope string `json:"scope,omitempty"`
	// Failure says why the run counts as failed or partial.
	Failure string `json:"failure,omitempty"`
	// ClosedAll is set if it has closed all that was open. A scanner that saw no code does that too.
	ClosedAll bool `json:"closed_all,omitempty"`
}

var addResults = tools.Define(tools.Tool[preparedResults, Upload]{
	Name:            "add_results",
	Description:     "Add a scanner's SARIF report to a product's findings. The file is not kept.",
	Class:           tools.Direct,
	Changes:         true,
	OpenToPipelines: true,
	// The file's id is a hash of the report, with which a secret in it could be guessed.
	NeverLogsArguments: true,
	Prepare:            readReport,
	Run:                upload,
	Card:               uploadCard,
	Forms: []tools.Form{
		{Name: resultsFormName, Command: "results", Button: "Add results", Build: resultsForm},
	},
	Help: []tools.Help{{Ask: "/prodsec results", Gives: "add a scanner's SARIF report"}},
})

func readReport(s tools.Settings, in *preparedResults) error {
	file, ok := s.TakeAttached(in.FileID)
	if !ok { // a form's arguments are checked before its file is fetched
		return nil
	}
	runs, err := sarif.Read(file, rules.Fold(in.Scope))
	if err != nil {
		return ReportRefusal(err)
	}
	if in.Partial {
		for i := range runs {
			runs[i].Failure = "it was uploaded as partial"
		}
	}
	in.runs = runs
	return nil
}

// ReportRefusal words an error of the package sarif.
func ReportRefusal(err error) *tools.Refusal {
	return tools.BadArgument("file_id", "That file %v. Nothing was changed.", err)
}

func upload(c *tools.Context, in preparedResults) (Upload, error) {
	e, err := edit.ForUpload(c, in.ProductID, in.Version)
	if err != nil {
		return Upload{}, err
	}
	service, err := edit.FindService(c, e.Facts, in.Service)
	if err != nil {
		return Upload{}, err
	}
	if len(in.runs) == 0 {
		const message = "No such file came with this call. Drop it on the bot in Slack, or use prodsec results add."
		return Upload{}, tools.Refuse(tools.NotFound, message).On("file_id")
	}

	u := newUploader(e, service)
	out := Upload{Service: service, Trusted: u.isTrusted, Unnamed: u.IsUnnamed}
	for _, run := range in.runs {
		counts, err := u.addRun(run)
		if err != nil {
			return Upload{}, err
		}
		out.add(counts)
		closedAll := counts.Fixed > 0 && len(run.Results) == 0
		out.Runs = append(out.Runs, UploadedRun{run.Tool, run.Scope, run.Failure, closedAll})
	}
	out.Completed, err = u.completeService(in.runs)
	if err != nil {
		return Upload{}, err
	}
	unscanned, err := patch.UnscannedOf(c, u.Facts)
	if err != nil {
		return Upload{}, err
	}
	out.Unscanned = len(unscanned[service])

	verdict := c.Policy.Evaluate(u.Facts, c.Now)
	if err := u.notifyIfSignable(verdict); err != nil {
		return Upload{}, err
	}
	if err := u.NotifyOfPatch(); err != nil {
		return Upload{}, err
	}
	out.ProductVersion = tools.ProductVersionOf(u.Facts)
	out.Blockers = testBlockers(verdict)
	c.Note(fmt.Sprintf("%s for %s: %s", service, out.Title(), out.words()))
	return out, nil
}

func testBlockers(verdict rules.Verdict) []string {
	texts := []string{}
	for _, blocker := range verdict.Blockers {
		if blocker.IsTestFindings() {
			texts = append(texts, blocker.Text)
		}
	}
	return texts
}
