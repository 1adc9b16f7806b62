package rules

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Info is the severity of a test finding that is only a remark. It ranks below [Low].
const Info Severity = "info"

// TestSeverities lists the severities of a test finding, worst first.
var TestSeverities = []Severity{Critical, High, Medium, Low, Info}

// FindingState is where a test finding stands in one version.
type FindingState string

// The states of a test finding.
const (
	FindingOpen FindingState = "open"
	// FindingReportedFixed is the team's word. It counts as open until a reviewer or a trusted run agrees.
	FindingReportedFixed FindingState = "reported_fixed"
	FindingFixed         FindingState = "fixed"
	// FindingAccepted lasts until a date. After that the finding is open, though its stored state stays.
	FindingAccepted      FindingState = "accepted"
	FindingFalsePositive FindingState = "false_positive"
)

// IsOpen reports whether a finding in this state has yet to be settled.
func (s FindingState) IsOpen() bool { return s == FindingOpen || s == FindingReportedFixed }

// Words is the state as people say it.
func (s FindingState) Words() string { return strings.ReplaceAll(string(s), "_", " ") }

// at returns the state in effect at now. until is when an acceptance ends.
func (s FindingState) at(until, now time.Time) FindingState {
	if s == FindingAccepted && !now.Before(until) {
		return FindingOpen
	}
	return s
}

// Suppression says whether a report asks for a finding to be ignored. That is only ever a proposal.
type Suppression string

// The states of a suppression. The zero value means that there is none.
const (
	SuppressionProposed Suppression = "proposed"
	// SuppressionDecided means that a reviewer has answered, so the same suppression is not proposed again.
	SuppressionDecided Suppression = "decided"
)

// A TestFinding is one thing that a scanner or a tester found, as it stands in one version. It is restricted.
// A new version begins with a copy of each, under the same number.
type TestFinding struct {
	Number    int    `json:"number"`
	ProductID string `json:"-"`
	Version   string `json:"-"`

	Service string `json:"service"`
	// Tool is the scanner. It is empty for what a tester added, which no run closes.
	Tool  string `json:"tool,omitempty"`
	Scope string `json:"scope,omitempty"`
	Rule  string `json:"rule,omitempty"`
	Path  string `json:"path,omitempty"`
	Line  int    `json:"line,omitempty"`
	// MatchKeys is how the reader of reports knows the finding again. Nothing else reads it.
	// A redaction does not search it, so it must hold only hashes.
	MatchKeys string `json:"-"`

	Title    string   `json:"title"`
	Details  string   `json:"details,omitempty"`
	Severity Severity `json:"severity"`

	// State is as it was stored. Use [TestFinding.StateAt] for the one in effect.
	State FindingState `json:"state"`
	// FoundAt starts the time to fix it. Reopening does not restart that.
	FoundAt time.Time `json:"found_at"`
	// ChangedAt is when State was last set, or a suppression proposed.
	ChangedAt time.Time `json:"changed_at"`
	// Until is when an acceptance ends.
	Until time.Time `json:"until,omitzero"`

	Suppression Suppression `json:"suppression,omitempty"`
	// Justification is the reason that the suppression gives.
	Justification string `json:"justification,omitempty"`
}

const testFindingPrefix = "FND-"

// ID is what people call the finding, such as FND-007.
func (f *TestFinding) ID() string { return fmt.Sprintf("%s%03d", testFindingPrefix, f.Number) }

// ParseTestFindingID returns the number in an id, which may be in any letter case.
func ParseTestFindingID(id string) (number int, ok bool) {
	digits, hasPrefix := strings.CutPrefix(strings.ToUpper(strings.TrimSpace(id)), testFindingPrefix)
	number, err := strconv.Atoi(digits)
	return number, hasPrefix && err == nil && number > 0
}

// Location is the path, with the line if there is one.
func (f *TestFinding) Location() string {
	if f.Path == "" || f.Line == 0 {
		return f.Path
	}
	return f.Path + ":" + strconv.Itoa(f.Line)
}

// StateAt returns the state in effect at now: an acceptance that has ended is open.
func (f *TestFinding) StateAt(now time.Time) FindingState { return f.State.at(f.Until, now) }

// SetState changes the state at now, and ends any acceptance.
func (f *TestFinding) SetState(state FindingState, now time.Time) {
	f.State = state
	f.ChangedAt = now
	f.Until = time.Time{}
}

// IsProposed reports whether a suppression of the finding awaits a reviewer at now.
func (f *TestFinding) IsProposed(now time.Time) bool {
	return f.Suppression == SuppressionProposed && f.StateAt(now).IsOpen()
}

// A TestRun is one upload of one tool's results for one scope.
type TestRun struct {
	Number  int    `json:"number"`
	Version string `json:"version"`
	Service string `json:"service"`
	Tool    string `json:"tool"`
	Scope   string `json:"scope,omitempty"`
	// Uploaded has no reason.
	Uploaded Act  `json:"uploaded"`
	Trusted  bool `json:"trusted"`
	// Failed means that the report says that the run failed or was partial.
	Failed bool `json:"failed,omitempty"`
	// OpenBefore counts the findings of its service, tool and scope that were open before it.
	OpenBefore int `json:"open_before"`
	New        int `json:"new"`
	Fixed      int `json:"fixed"`
	// Reopened counts the findings that had been fixed, and Lowered those that it gave a lower severity.
	Reopened int `json:"reopened"`
	Lowered  int `json:"lowered,omitempty"`
	// Runs is set if this sums up several runs, of which it names the last. See [MassClosures].
	Runs int `json:"runs,omitempty"`
	// Severity is set if the counts above are only of the findings that have it. See [MassClosures].
	Severity Severity `json:"severity,omitempty"`
	// Critical and High are the part of the counts that is of those severities.
	Critical Closure `json:"-"`
	High     Closure `json:"-"`
}

// A Closure is what a run did to the findings of one severity. Its fields are as in [TestRun].
type Closure struct{ OpenBefore, Fixed, Reopened int }

// A TestRecord is what a sign-off keeps of a version's test findings, for an auditor.
type TestRecord struct {
	// Findings are those that are not fixed, worst first and without their details. Omitted counts any more.
	Findings []RecordedFinding `json:"findings"`
	Omitted  int               `json:"omitted,omitempty"`
	// MassClosures are those of the runs since the last sign-off. See [MassClosures].
	MassClosures []TestRun `json:"mass_closures,omitempty"`
}

// A RecordedFinding comes with the decision that accepts it or makes it a false positive, if there is one.
type RecordedFinding struct {
	TestFinding
	Decided Act `json:"decided,omitzero"`
}

// A TestTally counts a version's test findings that the evaluator cannot tell apart.
// So a verdict costs the same for ten findings as for ten thousand.
type TestTally struct {
	Severity Severity     `json:"severity"`
	State    FindingState `json:"state"`
	Proposed bool         `json:"proposed,omitempty"`
	// FoundOn is the start of the day, in UTC. It is zero for findings that can no longer fall due.
	FoundOn time.Time `json:"found_on,omitzero"`
	Until   time.Time `json:"until,omitzero"`
	// ChangedAt is the earliest of theirs.
	ChangedAt time.Time `json:"changed_at"`
	Count     int       `json:"count"`
}

// StateAt is like [TestFinding.StateAt].
func (t TestTally) StateAt(now time.Time) FindingState { return t.State.at(t.Until, now) }

// TestTallies sum up all of a version's test findings.
type TestTallies []TestTally

// Count returns how many findings are in one of the states at now.
func (all TestTallies) Count(now time.Time, states ...FindingState) int {
	count := 0
	for _, t := range all {
		if slices.Contains(states, t.StateAt(now)) {
			count += t.Count
		}
	}
	return count
}

// Open returns how many findings have yet to be settled at now.
func (all TestTallies) Open(now time.Time) int {
	return all.Count(now, FindingOpen, FindingReportedFixed)
}
