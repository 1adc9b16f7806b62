package agent

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"prodsec/tools"
	"prodsec/tools/card"
)

const (
	textEnding = `\.(?:md|markdown|txt|rst|adoc)`
	// fileStem is a file's name without its ending. A product and a slash may come first.
	fileStem = `(?:[\w.-]+/)?[\pL\pN_][\pL\pN_.-]*`
)

var (
	slashCommand = regexp.MustCompile(`(?is)^/(security\+|scan|format)(?:\s+(.*))?$`)
	// bareCommand has no slash, so it takes only what is plainly one name.
	bareCommand = regexp.MustCompile(`(?i)^(security\+|scan|format)\s+(\S+|["“][^"”]+["”])$`)
	// documentName matches a name that follows an @, or that has the ending of a text file.
	documentName = regexp.MustCompile(`(?i)(?:^|[\s("'“` + "`" + `])` +
		`(@["“][^"”]+["”]|@EVD-\d+\b|@` + fileStem + `\.[a-z]{2,8}\b|` + fileStem + textEnding + `\b)`)
	// topicalName matches a guide that is called by its topic.
	topicalName = regexp.MustCompile(`(?i)\b(?:the|our|your) ((?:[\w-]+ ){0,2}[\w-]+) (?:guide|doc|document)\b`)
	// surelyDocument matches a name that cannot be a person's, as @sam.lee can.
	surelyDocument = regexp.MustCompile(`(?i)^@(?:["“]|EVD-|.*` + textEnding + `$)`)
)

// wantsText outweighs a word such as "secrets", which would otherwise ask for a scan.
var wantsText = phrases("say about, says about, not scan, no scan, without scanning")

// A documentTask is a question that names documents.
type documentTask struct {
	names []string
	// topical is true if the name is only a topic, as in "the SBOM guide".
	topical bool
	// purpose says whether each document is read or scanned.
	purpose tools.Purpose
	// format asks for a rewrite.
	format bool
	// plain is true if the question asks for nothing more. Otherwise rest is the plan for the rest of it.
	plain bool
	rest  plan
}

// needsModel reports whether the model, if there is one, has a part in the task.
func (d documentTask) needsModel() bool {
	return !d.plain || d.format || d.purpose == tools.ScansDocument
}

// findDocuments returns a task with no names if the question names no document.
func (t *turn) findDocuments(ctx context.Context) (documentTask, error) {
	if !t.catalog.has(t.toolFor(tools.ReadsDocument)) {
		return documentTask{}, nil
	}
	text := strings.TrimSpace(t.Text)
	if task, ok := parseDocumentCommand(text); ok {
		return task, nil
	}
	task, text := cutDocumentNames(text)
	if len(task.names) == 0 {
		return documentTask{}, nil
	}

	rest, err := t.planText(ctx, text)
	if err != nil {
		return documentTask{}, err
	}
	if t.asksFor(tools.EditsDocument) {
		rest = plan{intent: writing, subjects: rest.subjects, forbids: t.catalog.forbids(t.sentence)}
	}
	task.rest = rest

	if rest.intent != writing && t.asksFor(tools.ScansDocument) && !anyIn(wantsText, t.sentence.tokens) {
		task.purpose = tools.ScansDocument
		task.plain = t.asksOnlyFor(tools.ScansDocument)
		return task, nil
	}

	task.purpose = tools.ReadsDocument
	task.plain = t.asksOnlyFor(tools.ReadsDocument)
	searchIsBetter := !task.plain && !t.asksFor(tools.ReadsDocument)
	meansEvidence := len(rest.subjects) > 0
	if task.topical && (searchIsBetter || meansEvidence) {
		return documentTask{}, nil
	}
	return task, nil
}

// parseDocumentCommand reads "/scan NAME", "/format NAME" and the like.
func parseDocumentCommand(text string) (documentTask, bool) {
	parts := slashCommand.FindStringSubmatch(text)
	if parts == nil {
		parts = bareCommand.FindStringSubmatch(text)
	}
	if parts == nil {
		return documentTask{}, false
	}

	command, name := parts[1], parts[2]
	if strings.EqualFold(command, "format") {
		return documentTask{names: []string{name}, purpose: tools.ReadsDocument, format: true, plain: true}, true
	}
	return documentTask{names: []string{name}, purpose: tools.ScansDocument, plain: true}, true
}

// cutDocumentNames returns the documents that text names, and the text without their names.
func cutDocumentNames(text string) (task documentTask, rest string) {
	for _, match := range documentName.FindAllStringSubmatch(text, maxSteps) {
		task.names = append(task.names, match[1])
		text = strings.Replace(text, match[1], "", 1)
	}
	if len(task.names) > 0 {
		return task, text
	}

	match := topicalName.FindStringSubmatch(text)
	if match == nil {
		return documentTask{}, text
	}
	return documentTask{names: match[1:], topical: true}, strings.Replace(text, match[0], "it", 1)
}

// asksFor reports whether the question has a sure phrase of the tool with this purpose.
func (t *turn) asksFor(purpose tools.Purpose) bool {
	return anyIn(phrases(t.spec(t.toolFor(purpose)).Cues.Sure), t.sentence.tokens)
}

// asksOnlyFor reports whether the question has only filler, products and words of the tool with this purpose.
func (t *turn) asksOnlyFor(purpose tools.Purpose) bool {
	own := t.catalog.wordsOf[t.toolFor(purpose)]
	return !slices.ContainsFunc(t.sentence.tokens, func(tok token) bool {
		return !filler[tok.stem] && tok.subject == nil && !own[tok.stem]
	})
}

// runDocumentTask does the task. It returns false if the question must be answered in another way,
// for example because what looked like a document's name was not one.
func (t *turn) runDocumentTask(ctx context.Context, task documentTask) (done bool) {
	hasModel := t.agent.model != nil
	if !hasModel && task.rest.intent == writing {
		return false
	}
	if hasModel && task.needsModel() && t.Thinking != nil {
		t.Thinking()
	}

	for _, name := range task.names {
		t.addDocument(ctx, task, name)
	}
	calls := t.answer.Calls
	switch {
	case len(calls) == 0:
		return false
	case slices.ContainsFunc(calls, refused):
		// The refusal's card is the answer.
	case task.format:
		t.answer.Failure = t.rewrite(ctx, calls[0])
	case !task.plain:
		t.askAbout(ctx, task)
	case task.purpose == tools.ScansDocument:
		t.summarize(ctx, calls[0])
	}
	return true
}

// addDocument reads or scans one document. It keeps a refusal only if the name was surely meant as a document's.
func (t *turn) addDocument(ctx context.Context, task documentTask, name string) {
	call := t.fetchDocument(ctx, task, strings.Trim(name, "@\"“”` "))
	if task.topical && refused(call) && len(call.Refusal.Choices) == 1 {
		meant := call.Refusal.Choices[0].ID
		call = t.fetchDocument(ctx, task, meant)
		t.note("I took that to mean " + meant + ".")
	}

	isSurelyAName := !task.topical && (task.plain || surelyDocument.MatchString(name))
	if succeeded(call) || isSurelyAName {
		t.addCall(call)
	}
}

// fetchDocument prefers the document of the product that the question names. If that product has none by the name,
// it takes a guide, or evidence that is named by its id. It never takes another product's file of the same name.
func (t *turn) fetchDocument(ctx context.Context, task documentTask, name string) tools.Call {
	fetch := func(name string) tools.Call {
		return t.callRead(ctx, card.NewRequest(t.toolFor(task.purpose), card.Args{"name": name}))
	}
	subjects := task.rest.subjects
	namesOneProduct := len(subjects) == 1 && subjects[0].typed != "" && subjects[0].ref() != ""
	if !namesOneProduct || strings.Contains(name, "/") {
		return fetch(name)
	}

	own := fetch(subjects[0].ref() + "/" + name)
	if succeeded(own) {
		return own
	}
	other := fetch(name)
	if d, ok := documentOf(other); ok && (d.EvidenceID == "" || strings.EqualFold(d.EvidenceID, name)) {
		return other
	}
	return own
}
