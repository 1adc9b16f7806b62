package findings

import (
	"slices"

	"prodsec/rules"
	"prodsec/rules/sarif"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/edit"
)

// An uploader stores the runs of one report.
type uploader struct {
	*edit.Edit
	service   string
	isTrusted bool
	// wasSignable is set if nothing but the signature was left before the upload.
	wasSignable bool
}

func newUploader(e *edit.Edit, service string) *uploader {
	c, f := e.Context, e.Facts
	return &uploader{
		Edit:        e,
		service:     service,
		isTrusted:   c.IsTrusted(f.Product),
		wasSignable: rules.StageOf(f, c.Policy.Evaluate(f, c.Now)) == rules.StageSignOffDue,
	}
}

// addRun writes nothing if the run changes nothing, and nothing to the history if findings have only moved.
func (u *uploader) addRun(run sarif.Run) (Counts, error) {
	c := u.Context
	known, err := c.FindingsOfRun(u.Facts, u.service, run.Tool, run.Scope)
	if err != nil {
		return Counts{}, err
	}

	key := store.RunKeyOf(u.Facts, u.service, run.Tool, run.Scope)
	firstUnnamed, err := c.FirstUnnamedFinding(key)
	if err != nil {
		return Counts{}, err
	}

	m := merger{run: run, service: u.service, isTrusted: u.isTrusted, now: c.Now}
	m.isUnnamed, m.firstUnnamed = u.IsUnnamed, firstUnnamed
	m.merge(known)
	changes := m.changes(c.Act("a run of " + run.Tool))
	if err := c.SaveTestFindings(&u.Facts, changes); err != nil {
		return Counts{}, err
	}
	if err := u.passOnRun(&m, known, changes); err != nil {
		return Counts{}, err
	}
	if first := m.firstUnnamedAfter(); first != firstUnnamed {
		if err := c.SetFirstUnnamedFinding(key, first); err != nil {
			return Counts{}, err
		}
	}
	if !m.counts.isNews() {
		return m.counts, nil
	}

	record := rules.TestRun{
		Version:    u.Version.Name,
		Service:    u.service,
		Tool:       run.Tool,
		Scope:      run.Scope,
		Uploaded:   c.Act(""),
		Trusted:    u.isTrusted,
		Failed:     run.Failure != "",
		OpenBefore: m.openBefore,
		New:        m.counts.New,
		Fixed:      m.counts.Fixed,
		Reopened:   m.cameBack,
		Lowered:    m.lowered,
		Critical:   m.critical,
		High:       m.high,
	}
	if err := c.AddTestRun(u.Product.ID, &record); err != nil {
		return Counts{}, err
	}
	if err := u.announce(run, m.counts); err != nil {
		return Counts{}, err
	}
	return m.counts, nil
}

// announce makes one history entry for a run, and tells those who must act.
func (u *uploader) announce(run sarif.Run, counts Counts) error {
	if err := u.openIfUnassessed(); err != nil {
		return err
	}
	event := resultsAdded{Service: u.service, Tool: run.Tool, Scope: run.Scope, Version: u.Version.Name, Counts: counts}
	if err := u.Record(event, ""); err != nil {
		return err
	}
	if counts.New+counts.Reopened > 0 {
		if err := u.NotifyOwners(); err != nil {
			return err
		}
	}
	if counts.Proposed > 0 {
		return u.NotifyReviewers(store.TaskSuppressions, "")
	}
	return nil
}

// openIfUnassessed leaves a cancelled assessment closed, since someone has decided that.
func (u *uploader) openIfUnassessed() error {
	if u.Assessment != nil {
		return nil
	}
	return u.OpenAssessment()
}

// completeService notes the scopes that a trusted, successful upload has scanned, even if it changed nothing.
// It completes a scanner's service if none is left, and reports whether it did.
func (u *uploader) completeService(runs []sarif.Run) (bool, error) {
	hasFailed := slices.ContainsFunc(runs, func(run sarif.Run) bool { return run.Failure != "" })
	if !u.isTrusted || u.IsUnnamed || hasFailed || !rules.IsScannerService(u.service) {
		return false, nil
	}
	if err := u.openIfUnassessed(); err != nil {
		return false, err
	}
	for _, run := range runs {
		scope := store.ScanScope{Service: u.service, Scope: run.Scope}
		if err := u.Context.AddScanScope(u.Facts, scope, store.ScopeScanned); err != nil {
			return false, err
		}
	}
	return u.CompleteScanned(u.service, "by a run of "+runs[0].Tool)
}

// notifyIfSignable tells the reviewers when a pipeline has cleared the last thing before a sign-off.
func (u *uploader) notifyIfSignable(verdict rules.Verdict) error {
	isSignable := rules.StageOf(u.Facts, verdict) == rules.StageSignOffDue
	if !isSignable || u.wasSignable || u.Context.Caller.Pipeline == "" {
		return nil
	}
	return u.NotifyReviewers(store.TaskSignOff, "")
}

// resultsAdded is the event of a run that has changed something.
type resultsAdded struct {
	Service string `json:"service"`
	Tool    string `json:"tool"`
	Scope   string `json:"scope,omitempty"`
	Version string `json:"version,omitempty"`
	Counts
}

func (e resultsAdded) Describe(t tools.Tense) store.Event {
	summary := t.Verb("added ", "add ") + e.Service + " results from " + runName(e.Tool, e.Scope)
	if e.Version != "" {
		summary += " to " + e.Version
	}
	return store.Event{
		Action:  "results_added",
		Kind:    store.EventTestFinding,
		Subject: e.Service,
		Summary: summary + ": " + e.words(),
	}
}
