package sarif

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"prodsec/rules"
)

const (
	// MaxSize is the largest report, in bytes, both as given and unpacked.
	MaxSize = 200 << 20
	// MaxResults is the most results, and the most rules, in one report.
	MaxResults = 150_000
	// MaxRuns is the most runs in one report.
	MaxRuns = 100

	// maxKept limits the text that is kept of all results together.
	maxKept = 64 << 20
)

// The errors of [Read] go after the file's name: "scan.json is not a SARIF report".
var (
	// ErrTooLarge is returned for a file of more than [MaxSize] bytes.
	ErrTooLarge = fmt.Errorf("is over the limit of %d MB", MaxSize>>20)

	errNotSARIF = errors.New("is not a SARIF report; have the scanner write SARIF 2.1.0")
	errNoRun    = errors.New("holds no run, so it says nothing of what was scanned")
	errNoTool   = errors.New("has a run that does not name its tool in tool.driver.name")
	errTrailing = errors.New("has more after the end of the report; give one report in each file")

	errUnpacksTooLarge = fmt.Errorf("unpacks to more than the limit of %d MB", MaxSize>>20)
	errTooManyRuns     = fmt.Errorf("has more than the limit of %d runs", MaxRuns)
	errTooManyRules    = fmt.Errorf("has more than the limit of %d rules", MaxResults)
	errTooManyResults  = fmt.Errorf("has more than the limit of %d results; %s", MaxResults, scanInParts)
	errTooMuchText     = fmt.Errorf(
		"has more than the limit of %d MB of messages and paths; %s",
		maxKept>>20,
		scanInParts,
	)
)

const scanInParts = "scan each part of the product under a scope of its own"

// A Run is what one tool found in one scope.
type Run struct {
	// Tool is the scanner's name in lower case. It is the same for the names that one scanner has had.
	Tool string
	// Scope is the one given to [Read], or else the run's own category.
	Scope string
	// Failure says why the run may have missed something. It is empty for a whole, successful run.
	Failure string
	Results []Result
}

// A Result is one thing that a scanner found. Its title and details have nothing from the scanned code.
type Result struct {
	Identity
	// Title is the rule's, and Details the rule's own description, after the package if the result is about one.
	Title, Details string
	Severity       rules.Severity
	// Suppressed is set if the team has told the scanner to ignore it. Justification is their reason, if any.
	Suppressed    bool
	Justification string

	former formerKeys
}

// Read reads a report, which may be in gzip or UTF-16. It returns one run for each tool and scope, since a tool's
// runs together say what is left. If scope is empty, each run's category is its scope.
func Read(file io.Reader, scope string) ([]Run, error) {
	decoder, err := open(file)
	if err != nil {
		return nil, err
	}

	r := reader{decoder: decoder, scope: scope, cleaner: newCleaner()}
	if err := r.readLog(); err != nil {
		return nil, explain(err)
	}
	for _, run := range r.runs {
		dropSharedFingerprints(run.Results)
	}
	return r.runs, nil
}

// A reader holds what has been read of one report.
type reader struct {
	decoder *jsontext.Decoder
	scope   string
	cleaner *cleaner
	runs    []Run

	// These count towards the limits.
	runCount, ruleCount, resultCount, kept int
}

func (r *reader) readLog() error {
	if r.decoder.PeekKind() != '{' {
		_, err := r.decoder.ReadToken()
		return cmp.Or(unreadable(err), errNotSARIF)
	}
	var (
		version text
		hasRuns bool
	)
	err := eachMember(r.decoder, func(name string) error {
		switch name {
		case "version":
			return json.UnmarshalDecode(r.decoder, &version)
		case "runs":
			hasRuns = true
			return eachItem(r.decoder, r.readRun)
		default:
			return r.decoder.SkipValue()
		}
	})
	if err != nil {
		return err
	}

	if !hasRuns || !strings.HasPrefix(string(version), "2.") {
		return errNotSARIF
	}
	if len(r.runs) == 0 {
		return errNoRun
	}
	return r.readEnd()
}

// readEnd refuses a second report in the file. To ignore it would close its findings.
func (r *reader) readEnd() error {
	_, err := r.decoder.ReadToken()
	if errors.Is(err, io.EOF) {
		return nil
	}
	return cmp.Or(unreadable(err), errTrailing)
}

// add pools a run with an earlier one of the same tool and scope.
func (r *reader) add(run Run) {
	i := slices.IndexFunc(r.runs, func(other Run) bool { return other.Tool == run.Tool && other.Scope == run.Scope })
	if i < 0 {
		r.runs = append(r.runs, run)
		return
	}
	pooled := &r.runs[i]
	pooled.Results = append(pooled.Results, run.Results...)
	if pooled.Failure == "" {
		pooled.Failure = run.Failure
	}
}

// spend adds n to a count, and fails once that is over its limit.
func spend(count *int, n, limit int, exceeded error) error {
	*count += n
	if *count > limit {
		return exceeded
	}
	return nil
}
