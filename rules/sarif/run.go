package sarif

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json"

	"prodsec/rules"
)

// The causes of [Run.Failure]. They are our own words, since a scanner's may quote a secret.
const (
	saysItFailed     = "it says that it did not succeed"
	reportsAnError   = "it reports an error"
	hasNoResults     = "it has no list of results"
	resultsElsewhere = "some of its results are in other files"
)

const (
	maxArtifacts = 4 * MaxResults
	maxName      = 100
)

// A runReader reads one run. A run's members come in any order, so a result is completed only at the run's end.
type runReader struct {
	*reader
	driver     component
	extensions []component
	rulesByID  map[string]*rule
	automation automationEntry
	roots      named[artifactLocation]
	artifacts  []text
	failure    string
	hasResults bool

	// results and pending have one item for each finding.
	results []Result
	pending []pending
}

func (r *reader) readRun() error {
	if err := spend(&r.runCount, 1, MaxRuns, errTooManyRuns); err != nil {
		return err
	}
	run := runReader{reader: r, rulesByID: make(map[string]*rule)}
	if err := eachMember(r.decoder, run.readMember); err != nil {
		return err
	}
	if strings.TrimSpace(string(run.driver.name)) == "" {
		return errNoTool
	}
	if !run.hasResults {
		run.fail(hasNoResults)
	}

	tool := toolName(r.cleaner.line(string(run.driver.name), maxName))
	for i := range run.results {
		run.complete(&run.results[i], run.pending[i], tool)
	}
	r.add(Run{Tool: tool, Scope: cmp.Or(r.scope, run.category()), Failure: run.failure, Results: run.results})
	return nil
}

func toolName(name string) string {
	name = rules.Fold(name)
	if name == "semgrep oss" {
		return "semgrep"
	}
	return name
}

// category is the run's id up to its last slash. What follows differs from run to run.
func (r *runReader) category() string {
	id := string(r.automation.ID)
	category := id[:max(0, strings.LastIndex(id, "/"))]
	return rules.Fold(r.cleaner.line(category, maxName))
}

func (r *runReader) fail(cause string) { r.failure = cmp.Or(r.failure, cause) }

func (r *runReader) readMember(name string) error {
	switch name {
	case "tool":
		return eachMember(r.decoder, r.readToolMember)
	case "results":
		r.hasResults = r.decoder.PeekKind() == '['
		return eachItem(r.decoder, r.readResult)
	case "invocations":
		return eachItem(r.decoder, func() error { return eachMember(r.decoder, r.readInvocationMember) })
	case "artifacts":
		return eachItem(r.decoder, r.readArtifact)
	case "automationDetails":
		return json.UnmarshalDecode(r.decoder, &r.automation)
	case "originalUriBaseIds":
		return json.UnmarshalDecode(r.decoder, &r.roots)
	case "externalPropertyFileReferences":
		return r.readExternalFiles()
	default:
		return r.decoder.SkipValue()
	}
}

func (r *runReader) readInvocationMember(name string) error {
	switch name {
	case "executionSuccessful":
		var succeeded text
		if err := json.UnmarshalDecode(r.decoder, &succeeded); err != nil {
			return err
		}
		if succeeded != "true" {
			r.fail(saysItFailed)
		}
		return nil
	case "toolExecutionNotifications", "toolConfigurationNotifications":
		return eachItem(r.decoder, r.readNotification)
	default:
		return r.decoder.SkipValue()
	}
}

func (r *runReader) readNotification() error {
	var notification notificationEntry
	if err := json.UnmarshalDecode(r.decoder, &notification); err != nil {
		return err
	}
	if strings.EqualFold(string(notification.Level), "error") {
		r.fail(reportsAnError)
	}
	return nil
}

func (r *runReader) readExternalFiles() error {
	var files externalFilesEntry
	if err := json.UnmarshalDecode(r.decoder, &files); err != nil {
		return err
	}
	if len(files.Results) > 0 {
		r.fail(resultsElsewhere)
	}
	return nil
}

func (r *runReader) readArtifact() error {
	if len(r.artifacts) == maxArtifacts {
		return r.decoder.SkipValue()
	}
	var artifact struct {
		Location artifactLocation `json:"location"`
	}
	if err := json.UnmarshalDecode(r.decoder, &artifact); err != nil {
		return err
	}
	r.artifacts = append(r.artifacts, artifact.Location.URI)
	return spend(&r.kept, len(artifact.Location.URI), maxKept, errTooMuchText)
}
