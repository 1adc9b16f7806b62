package sarif

import (
	"cmp"
	"strconv"

	"github.com/go-json-experiment/json"
)

// pending is what is needed of a result until the run's rules and artifacts are known.
type pending struct {
	ruleIndex, componentIndex, artifactIndex text
	rating                                   rating
	message                                  string
	// extent is set if the result has no code.
	extent string
	// namesCredential is set if its code has a word such as password.
	namesCredential bool
}

func (r *runReader) readResult() error {
	if err := spend(&r.resultCount, 1, MaxResults, errTooManyResults); err != nil {
		return err
	}
	if r.decoder.PeekKind() == 'n' {
		return wrongType(r.decoder.InputOffset())
	}
	var entry resultEntry
	if err := json.UnmarshalDecode(r.decoder, &entry); err != nil {
		return err
	}
	if !entry.isFinding() {
		return nil
	}

	location := &entry.Locations.item
	code := location.code()
	var result Result
	result.Rule = string(cmp.Or(entry.RuleID, entry.Rule.ID))
	result.Path = string(location.Physical.Artifact.URI)
	result.Line = lineNumber(location.Physical.Region.StartLine)
	result.Keys.hashes = hashes{Fingerprint: entry.fingerprint(), Code: keyOf(withoutSpace(code))}
	result.former = formerCodeOf(string(location.Physical.Region.Snippet.Text))
	result.former.fingerprint = result.Keys.Fingerprint
	if suppression, ok := entry.suppression(); ok {
		result.Suppressed = true
		result.Justification = r.cleaner.justification(string(suppression.Justification), code)
	}

	later := pending{
		ruleIndex:      cmp.Or(entry.Rule.Index, entry.RuleIndex),
		componentIndex: entry.Rule.Component.Index,
		rating:         entry.rating(),
		message:        entry.Message.whole(),
	}
	later.namesCredential = containsAny(code, credentialNames)
	if result.Keys.Code == 0 {
		later.extent = entry.extent()
	}
	if result.Path == "" {
		result.Path = string(location.Logical.item.Name)
		later.artifactIndex = location.Physical.Artifact.Index
	}
	size := len(result.Rule) + len(result.Path) + len(later.message) + len(later.extent) + len(result.Justification)

	r.results = append(r.results, result)
	r.pending = append(r.pending, later)
	return spend(&r.kept, size, maxKept, errTooMuchText)
}

// whole joins a message's text, or else its id, with its arguments.
func (m *messageEntry) whole() string {
	whole := string(cmp.Or(m.Text, m.Markdown, m.ID))
	for _, argument := range m.Arguments {
		whole += " " + string(argument)
	}
	return whole
}

// isFinding counts a result that is undecided, such as one of the kind "review".
func (e *resultEntry) isFinding() bool {
	isFine := e.Kind == "pass" || e.Kind == "notApplicable" || e.Kind == "informational"
	return !isFine && e.BaselineState != "absent"
}

// suppression returns the first one that has not been rejected.
func (e *resultEntry) suppression() (suppressionEntry, bool) {
	for _, suppression := range e.Suppressions {
		if suppression.Status != "rejected" {
			return suppression, true
		}
	}
	return suppressionEntry{}, false
}

func lineNumber(t text) int {
	line, err := strconv.ParseInt(string(t), 10, 32)
	if err != nil {
		return 0
	}
	return max(0, int(line))
}

// complete fills in what depends on the result's rule, and on its tool.
func (r *runReader) complete(result *Result, p pending, tool string) {
	rule := r.findRule(result.Rule, p)
	result.Rule = cmp.Or(r.cleaner.line(cmp.Or(result.Rule, rule.id), maxRule), unnamedRule)

	if i, ok := p.artifactIndex.index(len(r.artifacts)); ok {
		result.Path = string(r.artifacts[i])
	}
	result.Path = r.cleaner.line(relativePath(result.Path, r.roots), maxPath)

	known := scanners[tool]
	var kept summary
	if known.summarize != nil {
		kept = known.summarize(p.message)
	}
	if kept.subject != "" && result.Line == 1 { // it is what they give for a package that has no line
		result.Line = 0
	}
	own := r.describe(rule, known)
	result.Title = cmp.Or(own.title, clip(result.Rule, maxTitle))
	result.Details = own.about
	if own.about == own.title {
		result.Details = ""
	}
	if kept.text != "" {
		result.Details = r.cleaner.line(kept.text+" "+result.Details, maxMessage)
	}
	result.Severity = severityOf(p.rating, rule, tool, result.Suppressed)

	isAboutSecret := kept == summary{} && p.isAboutSecret(tool, result.Rule)
	if result.Justification != "" && isAboutSecret {
		result.Justification = withheldReason
	}
	completeKeys(result, p, kept.subject, isAboutSecret)
}
