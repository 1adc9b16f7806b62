package agent

import (
	"context"
	"slices"
	"strings"

	"prodsec/agent/route"
	"prodsec/rules/lazyregexp"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/question"
)

var (
	slashCommand = lazyregexp.New(`(?is)^/(security\+|scan|format)(?:\s+(.*))?$`)
	// bareCommand has no slash, so it takes only what is plainly one name.
	bareCommand = lazyregexp.New(`(?i)^(security\+|scan|format)\s+(\S+|["“][^"”]+["”])$`)
	// topicalName matches a guide that is called by its topic.
	topicalName = lazyregexp.New(`(?i)\b(?:the|our|your) ((?:[\w-]+ ){0,2}[\w-]+) (?:guide|doc|document)\b`)
	// handle matches what may be a person, as @sam.lee is, and textFile matches what is surely a document.
	handle   = lazyregexp.New(`^@\w+\.\w+$`)
	textFile = lazyregexp.New(`(?i)\.(?:` + question.DocumentExtensions + `)$`)
)

// showing are the words that ask for a document's text, and for nothing about it.
var showing = stemsOf(
	"read open show see view pull bring print display paste contents text cat document guide file doc",
)

// A documentCommand is "/scan NAME", "/format NAME" or the like.
type documentCommand struct {
	name     string
	rewrites bool
}

func parseDocumentCommand(text string) (documentCommand, bool) {
	text = strings.TrimSpace(text)
	parts := slashCommand.FindStringSubmatch(text)
	if parts == nil {
		parts = bareCommand.FindStringSubmatch(text)
	}
	if parts == nil {
		return documentCommand{}, false
	}
	return documentCommand{
		name:     strings.Trim(parts[2], "@\"“”` "),
		rewrites: strings.EqualFold(parts[1], "format"),
	}, true
}

// runDocumentCommand returns false if the command needs the model and the answer may not wait.
func (t *turn) runDocumentCommand(ctx context.Context, command documentCommand) (answered bool) {
	if t.agent.model != nil && !t.startThinking() {
		return false
	}
	purpose := tools.ScansDocument
	if command.rewrites {
		purpose = tools.ReadsDocument
	}
	call := t.fetchDocument(ctx, t.toolFor(purpose), command.name)
	t.addCall(call)

	switch {
	case refused(call):
	case command.rewrites:
		t.answer.Failure = t.rewrite(ctx, call)
	default:
		t.summarize(ctx, call)
	}
	return true
}

// fetchDocuments reads or scans the documents that the question names. It returns none if there is no such name.
func (t *turn) fetchDocuments(ctx context.Context) ([]tools.Call, error) {
	names := t.plan.Question.All(question.Document)
	if len(names) == 0 {
		return t.fetchByTopic(ctx)
	}
	if t.changesEvidence() {
		return nil, nil
	}

	var calls []tools.Call
	for _, name := range names[:min(len(names), route.MaxCalls)] {
		call := t.fetchOwnFirst(ctx, name.Name)
		isPerson := refused(call) && handle.MatchString(name.Typed) && !textFile.MatchString(name.Typed)
		if !isPerson {
			calls = append(calls, call)
		}
	}
	if len(calls) > 0 {
		return calls, nil
	}

	var err error
	t.plan, err = t.route(ctx, strings.ReplaceAll(t.Text, " @", " "), t.earlier)
	return nil, err
}

// fetchByTopic fetches a guide such as "the SBOM guide", if the question is about that one guide.
// If not, or if only a model could answer from the whole guide and there is none, the plan stays as it is.
func (t *turn) fetchByTopic(ctx context.Context) ([]tools.Call, error) {
	match := topicalName.FindStringSubmatch(t.Text)
	if match == nil || namesProduct(t.plan.Question) {
		return nil, nil
	}
	p, err := t.route(ctx, strings.Replace(t.Text, match[0], "guide.md", 1), t.earlier)
	if err != nil {
		return nil, err
	}
	named := *t
	named.plan = p
	isForDocument := (p.Outcome == route.Change || p.Outcome == route.Answered) && p.Question.Has(question.Document)
	if !isForDocument || !t.takesDocument(p.Memory.Tool) || t.agent.model == nil && named.asksAboutText() {
		return nil, nil
	}

	call := t.fetchDocument(ctx, named.documentTool(), match[1])
	if refused(call) && len(call.Refusal.Choices) == 1 {
		call = t.fetchDocument(ctx, call.Tool, call.Refusal.Choices[0].ID)
	}
	if refused(call) {
		return nil, nil
	}
	standIn := p.Question.All(question.Document)[0]
	standIn.Name = call.Source()
	t.plan = p
	t.plan.Question = p.Question.With(standIn)
	t.plan.Memory.Values = nil
	t.note("I took that to mean " + call.Source() + ".")
	return []tools.Call{call}, nil
}

// fetchOwnFirst prefers the document of the product that the question names. If that product has none by the name,
// it takes a guide, or evidence that is named by its id. It never takes another product's file of the same name.
func (t *turn) fetchOwnFirst(ctx context.Context, name string) tools.Call {
	tool := t.documentTool()
	products := t.plan.Question.All(question.Product)
	if len(products) != 1 || products[0].Typed == "" || products[0].Name == "" || strings.Contains(name, "/") {
		return t.fetchDocument(ctx, tool, name)
	}

	own := t.fetchDocument(ctx, tool, products[0].Name+"/"+name)
	if succeeded(own) {
		if !t.plan.Question.Has(question.State) { // the product only says where the document is
			t.plan.Question = withoutValues(t.plan.Question, isSameValue(products[0]))
		}
		return own
	}
	other := t.fetchDocument(ctx, tool, name)
	if d, ok := documentOf(other); ok && (d.EvidenceID == "" || strings.EqualFold(d.EvidenceID, name)) {
		return other
	}
	return own
}

func (t *turn) fetchDocument(ctx context.Context, tool, name string) tools.Call {
	return t.callRead(ctx, card.NewRequest(tool, card.Args{"name": name}))
}

// documentTool names the tool that scans, if the question asks for a scan, and otherwise the one that reads.
func (t *turn) documentTool() string {
	scan := t.toolFor(tools.ScansDocument)
	isScan := func(r card.Request) bool { return r.Tool == scan }
	if slices.ContainsFunc(t.plan.Calls, isScan) && !t.plan.Question.Says("not scan, no scan, without scanning") {
		return scan
	}
	return t.toolFor(tools.ReadsDocument)
}

// changesEvidence reports whether the question names a piece of evidence to change, and not to read.
func (t *turn) changesEvidence() bool {
	hasID := func(c route.Choice) bool { return c.Tool == t.plan.Memory.Tool && c.Given()["evidence_id"] != "" }
	return t.plan.Outcome == route.Change && slices.ContainsFunc(t.plan.Choices, hasID)
}

func (t *turn) takesDocument(tool string) bool {
	purposes := []tools.Purpose{tools.ReadsDocument, tools.ScansDocument, tools.EditsDocument}
	return slices.Contains(purposes, t.spec(tool).Purpose)
}

// asksAboutText reports whether the question asks for more than to see a document, or to have it scanned.
func (t *turn) asksAboutText() bool {
	q := t.plan.Question
	isMore := func(word question.Word) bool { return !showing.has(word.Text) }
	hasTopic := len(q.Values) > len(q.All(question.Document))+len(q.All(question.Product))
	asksMore := hasTopic || slices.ContainsFunc(looseWords(q), isMore) || q.Says("about, why, how, who, when")
	return asksMore && t.hasPurpose(t.documentTool(), tools.ReadsDocument)
}

// answerFromDocuments shows the documents, and the answers to the question's other parts. The model sums up a scan,
// and takes a question about a text. It returns false if the model is needed and the answer may not wait.
func (t *turn) answerFromDocuments(ctx context.Context, documents []tools.Call) (answered bool, err error) {
	var others []card.Request
	if t.plan.Outcome == route.Answered {
		others = slices.DeleteFunc(
			slices.Clone(t.plan.Calls),
			func(r card.Request) bool { return t.takesDocument(r.Tool) },
		)
	}
	isScan := t.hasPurpose(documents[0].Tool, tools.ScansDocument)
	needsModel := (isScan || t.asksAboutText()) && len(others) == 0 && !slices.ContainsFunc(documents, refused)
	if needsModel && t.agent.model != nil && !t.startThinking() {
		return false, nil
	}

	for _, call := range documents {
		t.addCall(call)
	}
	t.makeCalls(ctx, others)
	switch {
	case !needsModel:
		return true, nil
	case isScan:
		t.summarize(ctx, documents[0])
		return true, nil
	case t.agent.model == nil && t.plan.Outcome == route.Change:
		t.offerChoices(failuref(ModelOff, onlyModelRewrites))
		return true, nil
	case t.agent.model == nil:
		t.note("The model is turned off, so I can only show the document.")
		return true, nil
	}

	t.answer.Failure, err = t.converse(ctx)
	if len(t.answer.Pending) == 0 && (t.plan.Outcome == route.Change || t.forbidsChange()) {
		t.note(nothingChanged)
	}
	return true, err
}
