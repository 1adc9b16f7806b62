package findings

import (
	"strings"
	"time"

	"prodsec/rules"
	"prodsec/rules/redact"
	"prodsec/rules/sarif"
	"prodsec/store"
	"prodsec/tools"
)

// A merger works out what one run does to the findings of its service, tool and scope. It does no I/O.
type merger struct {
	run       sarif.Run
	service   string
	isTrusted bool
	now       time.Time
	// isUnnamed is as in [edit.Edit], and firstUnnamed as in [store.Tx.FirstUnnamedFinding].
	isUnnamed    bool
	firstUnnamed int

	// addedFrom has the result of each that is added.
	added     []rules.TestFinding
	addedFrom []*sarif.Result
	// changed and updated are as in [store.TestFindingChanges].
	changed, updated []*rules.TestFinding
	counts           Counts
	// These are for the [rules.TestRun].
	openBefore, cameBack, lowered int
	critical, high                rules.Closure
}

func (m *merger) merge(known []rules.TestFinding) {
	identities := make([]sarif.Known, len(known))
	for i := range known {
		identities[i] = m.identify(&known[i])
		if m.isOpen(&known[i]) {
			m.openBefore++
			m.closureOf(&known[i]).OpenBefore++
		}
	}

	pairs := sarif.Pair(identities, m.run.Results)
	m.added = make([]rules.TestFinding, 0, max(0, len(pairs)-len(known)))
	isFound := make([]bool, len(known))
	for i, paired := range pairs {
		if paired == sarif.Unpaired {
			m.add(&m.run.Results[i])
			continue
		}
		isFound[paired] = true
		m.findAgain(&known[paired], &m.run.Results[i])
	}
	for i := range known {
		if !isFound[i] {
			m.miss(&known[i], identities[i].Keys)
		}
		if m.isOpen(&known[i]) {
			m.counts.Open++
		}
	}
}

func (m *merger) changes(act rules.Act) store.TestFindingChanges {
	value := func(f *rules.TestFinding) rules.TestFinding { return *f }
	return store.TestFindingChanges{
		Act:     act,
		Added:   m.added,
		Changed: tools.Convert(m.changed, value),
		Updated: tools.Convert(m.updated, value),
	}
}

// closureOf returns the counts for f's severity. Those of the lesser severities are not kept.
func (m *merger) closureOf(f *rules.TestFinding) *rules.Closure {
	switch f.Severity {
	case rules.Critical:
		return &m.critical
	case rules.High:
		return &m.high
	default:
		return new(rules.Closure)
	}
}

func (m *merger) isOpen(f *rules.TestFinding) bool { return f.StateAt(m.now).IsOpen() }

func (m *merger) isExcused(f *rules.TestFinding) bool {
	return !m.isOpen(f) && f.State != rules.FindingFixed
}

func (m *merger) identify(f *rules.TestFinding) sarif.Known {
	keys := sarif.ParseKeys(f.MatchKeys)
	return sarif.Known{
		Identity: sarif.Identity{Rule: f.Rule, Path: f.Path, Line: f.Line, Keys: keys},
		Gone:     f.State == rules.FindingFixed,
		Excused:  m.isExcused(f),
	}
}

func (m *merger) add(result *sarif.Result) {
	f := rules.TestFinding{
		Service:   m.service,
		Tool:      m.run.Tool,
		Scope:     m.run.Scope,
		Rule:      result.Rule,
		Path:      result.Path,
		Line:      result.Line,
		MatchKeys: result.Keys.String(),
		Title:     result.Title,
		Details:   result.Details,
		Severity:  result.Severity,
		State:     rules.FindingOpen,
	}
	m.updateSuppression(&f, result)
	m.added = append(m.added, f)
	m.addedFrom = append(m.addedFrom, result)
	m.counts.New++
	m.counts.Open++
}

// findAgain brings a finding up to date with the result that it is.
func (m *merger) findAgain(f *rules.TestFinding, result *sarif.Result) {
	before := *f
	// A trusted run is the retest that the team has asked for.
	failsRetest := f.State == rules.FindingReportedFixed && m.isTrustedOn(f)
	if f.State == rules.FindingFixed {
		m.cameBack++
		m.closureOf(f).Reopened++
	}
	if f.State == rules.FindingFixed || failsRetest {
		f.SetState(rules.FindingOpen, m.now)
	}
	f.Line = result.Line
	// Otherwise the team could reword a finding for its reviewer, or move it to other code a step at a time.
	// That would take a decision along, or have the next trusted run find it anew, with a later date.
	if m.isTrustedOn(f) {
		updateTexts(f, result)
		f.MatchKeys = result.Keys.String()
	}
	m.updateSeverity(f, result)
	m.updateSuppression(f, result)

	if f.State != before.State {
		m.changed = append(m.changed, f)
		m.counts.Reopened++
		return
	}
	m.counts.Unchanged++
	if *f != before {
		m.updated = append(m.updated, f)
	}
}

// updateTexts does not bring back what has been redacted.
func updateTexts(f *rules.TestFinding, result *sarif.Result) {
	if !strings.Contains(f.Title, redact.Mark) {
		f.Title = result.Title
	}
	if !strings.Contains(f.Details, redact.Mark) {
		f.Details = result.Details
	}
}

// updateSeverity lowers a severity only for a run that could close the finding, and never with a suppression.
func (m *merger) updateSeverity(f *rules.TestFinding, result *sarif.Result) {
	rise := result.Severity.Rank() - f.Severity.Rank()
	switch {
	case rise < 0 && m.mayClose(f) && !result.Suppressed:
		m.lowered++
	case rise > 0 && (m.isTrusted || !m.isExcused(f)):
		if f.State == rules.FindingAccepted { // the reviewer accepted a smaller risk
			f.SetState(rules.FindingOpen, m.now)
		}
	default:
		return
	}
	f.Severity = result.Severity
	m.counts.Rerated++
}

func (m *merger) mayClose(f *rules.TestFinding) bool { return m.isTrustedOn(f) && m.run.Failure == "" }

// isTrustedOn is false for an unnamed build, unless only such builds have had the finding.
func (m *merger) isTrustedOn(f *rules.TestFinding) bool {
	if m.isUnnamed {
		return m.firstUnnamed > 0 && f.Number >= m.firstUnnamed
	}
	return m.isTrusted
}

// firstUnnamedAfter returns what firstUnnamed is once the run is saved.
// Any upload but an unnamed one makes all the findings the version's own.
func (m *merger) firstUnnamedAfter() int {
	switch {
	case !m.isUnnamed:
		return 0
	case m.firstUnnamed == 0 && len(m.added) > 0:
		return m.added[0].Number
	default:
		return m.firstUnnamed
	}
}

// updateSuppression proposes a suppression once, or withdraws one that the report no longer has.
func (m *merger) updateSuppression(f *rules.TestFinding, result *sarif.Result) {
	switch {
	case result.Suppressed && f.Suppression == "" && m.isOpen(f):
		f.Suppression = rules.SuppressionProposed
		f.Justification = result.Justification
		f.ChangedAt = m.now
		m.counts.Proposed++
	case !result.Suppressed && f.Suppression == rules.SuppressionProposed:
		f.Suppression = ""
		f.Justification = ""
	}
}

// miss handles a finding that is not in the report. A reviewer's decision stays, in case it comes back.
func (m *merger) miss(f *rules.TestFinding, keys sarif.Keys) {
	switch {
	case m.isOpen(f) && m.mayClose(f):
		f.SetState(rules.FindingFixed, m.now)
		m.changed = append(m.changed, f)
		m.counts.Fixed++
		m.closureOf(f).Fixed++
	case m.isOpen(f):
		m.counts.Missing++
	case m.isExcused(f) && m.mayClose(f) && keys.Missed() != keys:
		f.MatchKeys = keys.Missed().String()
		m.updated = append(m.updated, f)
	}
}
