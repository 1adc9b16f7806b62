package sarif

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/go-json-experiment/json"
)

// pending is what is needed of a result until the run's rules and artifacts are known.
type pending struct {
	ruleIndex, componentIndex, artifactIndex text
	rating                                   rating
	// template is set if the message is among the rule's strings.
	template *messageEntry
	// assigned and mark make the key of its code if its rule turns out to be about secrets.
	assigned Key
	mark     valueMark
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

	location := entry.Locations.item
	code := readSnippet(string(location.Physical.Region.Snippet.Text))
	code.context = string(location.Physical.Context.Snippet.Text)
	result := Result{Message: code.hideIn(string(cmp.Or(entry.Message.Text, entry.Message.Markdown)))}
	result.Rule = string(cmp.Or(entry.RuleID, entry.Rule.ID))
	result.Path = string(location.Physical.Artifact.URI)
	result.Line = lineNumber(location.Physical.Region.StartLine)
	result.Keys.Code = keyOf(code.outline)
	if !code.namesCredential { // a scanner's fingerprint is often a plain hash of the line
		result.Keys.Fingerprint = entry.fingerprint()
	}
	if suppression, ok := entry.suppression(); ok {
		result.Suppressed = true
		result.Justification = r.cleaner.prose(code.hideIn(string(suppression.Justification)), maxMessage)
	}

	later := pending{
		ruleIndex:      cmp.Or(entry.Rule.Index, entry.RuleIndex),
		componentIndex: entry.Rule.Component.Index,
		rating:         entry.rating(),
		assigned:       keyOf(code.assigned),
		mark:           markOf(code.text),
	}
	if result.Path == "" {
		result.Path = string(location.Logical.item.Name)
		later.artifactIndex = location.Physical.Artifact.Index
	}
	size := len(result.Rule) + len(result.Path) + len(result.Message) + len(result.Justification)
	if result.Message == "" || len(entry.Message.Arguments) > 0 {
		later.template = &messageEntry{ID: entry.Message.ID, Arguments: entry.Message.Arguments}
		for i, argument := range later.template.Arguments {
			later.template.Arguments[i] = text(code.hideIn(string(argument)))
			size += len(argument)
		}
	}

	r.results = append(r.results, result)
	r.pending = append(r.pending, later)
	return spend(&r.kept, size, maxKept, errTooMuchText)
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

// complete fills in what depends on the result's rule, and cleans its texts.
func (r *runReader) complete(result *Result, p pending, tool string) error {
	rule := r.findRule(result.Rule, p)
	result.Rule = cmp.Or(r.cleaner.line(cmp.Or(result.Rule, rule.id), maxRule), unnamedRule)

	if i, ok := p.artifactIndex.index(len(r.artifacts)); ok {
		result.Path = string(r.artifacts[i])
	}
	result.Path = r.cleaner.line(relativePath(result.Path, r.roots), maxPath)

	if p.template != nil {
		template := cmp.Or(result.Message, string(rule.messages.get(p.template.ID).Text))
		result.Message = fillIn(template, p.template.Arguments)
		if err := spend(&r.kept, len(result.Message), maxKept, errTooMuchText); err != nil {
			return err
		}
	}
	result.Title = rule.title
	isFromSecretScanner := isSecretScanner(tool)
	if isFromSecretScanner || rule.isAboutSecrets || namesSecret(result.Rule) || tellsOfSecret(result.Message) {
		result.Title = cmp.Or(rule.title, secretTitle)
		result.Message = withheldMessage
		if isFromSecretScanner { // its snippet is the secret alone
			p.assigned = 0
		}
		result.Keys = Keys{Code: keyOf(fmt.Sprint(p.assigned, p.mark))}
	}
	result.Message = r.cleaner.message(result.Message)
	result.Keys.Message = messageKey(result.Message)
	if result.Title == "" {
		result.Title = clip(cmp.Or(result.Message, result.Rule), maxTitle)
	}
	result.Severity = severityOf(p.rating, rule, tool, result.Suppressed)
	return nil
}
