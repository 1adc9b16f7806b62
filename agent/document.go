package agent

import (
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/documents"
)

const textEnding = `\.(?:md|markdown|txt|rst|adoc)`

var (
	// Without its slash, a command takes only what is plainly one name.
	slashCommand = regexp.MustCompile(`(?is)^/(security\+|scan|format)(?:\s+(.*))?$`)
	bareCommand  = regexp.MustCompile(`(?i)^(security\+|scan|format)\s+(\S+|["“][^"”]+["”])$`)
	// documentName is what is written as one: after an @, or with the ending of a text file.
	documentName = regexp.MustCompile(`(?i)(?:^|[\s("'“` + "`" + `])(@["“][^"”]+["”]|@EVD-\d+\b|@(?:[\w.-]+/)?[\pL\pN_][\pL\pN_.-]*\.[a-z]{2,8}\b|(?:[\w.-]+/)?[\pL\pN_][\pL\pN_.-]*` + textEnding + `\b)`)
	// topicalName is a guide called by its subject.
	topicalName = regexp.MustCompile(`(?i)\b(?:the|our|your) ((?:[\w-]+ ){0,2}[\w-]+) (?:guide|doc|document)\b`)
	// surelyDocument rules out what may be a person, as @sam.lee is.
	surelyDocument = regexp.MustCompile(`(?i)^@(?:["“]|EVD-|.*` + textEnding + `$)`)
)

// wantsText outweighs a word such as "secrets", which would otherwise ask for a scan.
var wantsText = parseCues("", 0, "say about, says about, not scan, no scan, without scanning")

// A documentTask is a question that names documents.
type documentTask struct {
	names []string
	// topical means that the name is only a subject, as in "the SBOM guide".
	topical bool
	// tool is what to call on each, and format asks for a rewrite.
	tool   string
	format bool
	// plain means that the question asks for nothing more. Otherwise, rest is the plan for the rest of it.
	plain bool
	rest  plan
}

func (t *turn) findDocuments(ctx context.Context) (task documentTask, err error) {
	if _, usable := t.catalog.find("read_document"); !usable {
		return task, nil
	}
	text := strings.TrimSpace(t.Text)
	for _, command := range []*regexp.Regexp{slashCommand, bareCommand} {
		if parts := command.FindStringSubmatch(text); parts != nil {
			task = documentTask{names: []string{parts[2]}, tool: "scan_document", plain: true}
			if strings.EqualFold(parts[1], "format") {
				task.tool, task.format = "read_document", true
			}
			return task, nil
		}
	}
	for _, match := range documentName.FindAllStringSubmatch(text, maxSteps) {
		task.names, text = append(task.names, match[1]), strings.Replace(text, match[1], "", 1)
	}
	if match := topicalName.FindStringSubmatch(text); len(task.names) == 0 && match != nil {
		task.names, task.topical, text = match[1:], true, strings.Replace(text, match[0], "it", 1)
	}
	if len(task.names) == 0 {
		return task, nil
	}
	if task.rest, err = t.planText(ctx, text); err != nil {
		return task, err
	}
	tokens := t.sentence.tokens
	asksFor := func(tool string) bool { return anyIn(parseCues(tool, sure, t.spec(tool).Cues.Sure), tokens) }
	if asksFor("edit_document") {
		task.rest = plan{intent: writing, subjects: task.rest.subjects, forbids: t.catalog.forbids(t.sentence)}
	}
	asksOnlyFor := func(tool string) bool {
		return !slices.ContainsFunc(tokens, func(tok token) bool {
			return !filler[tok.stem] && tok.subject == nil && !t.catalog.wordsOf[tool][tok.stem]
		})
	}
	task.tool, task.plain = "read_document", asksOnlyFor("read_document")
	switch {
	case task.rest.intent != writing && asksFor("scan_document") && !anyIn(wantsText, tokens):
		task.tool, task.plain = "scan_document", asksOnlyFor("scan_document")
	case task.topical && (!task.plain && !asksFor("read_document") || len(task.rest.subjects) > 0):
		return documentTask{}, nil // a search will do better, or it is a product's evidence
	}
	return task, nil
}

// needsModel reports whether the model, if there is one, has a part in the task.
func (d documentTask) needsModel() bool { return !d.plain || d.format || d.tool == "scan_document" }

// workOn does the task, and reports false if what looked like names were none.
func (t *turn) workOn(ctx context.Context, task documentTask) bool {
	model := t.agent.model
	if model == nil && task.rest.intent == writing {
		return false
	}
	if model != nil && task.needsModel() && t.Thinking != nil {
		t.Thinking()
	}
	for _, name := range task.names {
		call := t.fetch(ctx, task, strings.Trim(name, "@\"“”` "))
		if r := call.Refusal; task.topical && r != nil && len(r.Choices) == 1 {
			call = t.fetch(ctx, task, r.Choices[0].ID)
			t.note("I took that to mean " + r.Choices[0].ID + ".")
		}
		if call.Refusal == nil || !task.topical && (task.plain || surelyDocument.MatchString(name)) {
			t.keep(call)
		}
	}
	calls := t.answer.Calls
	switch {
	case len(calls) == 0:
		return false
	case slices.ContainsFunc(calls, func(c tools.Call) bool { return c.Refusal != nil }): // its card is the answer
	case task.format:
		t.answer.Trouble = t.rewrite(ctx, calls[0])
	case !task.plain:
		t.askAbout(ctx, task)
	case task.tool == "scan_document":
		t.summarise(ctx, calls[0])
	}
	return true
}

// fetch prefers the document of the product that the question names, and otherwise takes only a guide.
func (t *turn) fetch(ctx context.Context, task documentTask, name string) tools.Call {
	ctx = tools.WithCaller(ctx, t.asker.Within(tools.Read))
	call := func(name string) tools.Call {
		return t.agent.gate.Call(ctx, card.NewRequest(task.tool, documents.Ref{Name: name}))
	}
	subjects := task.rest.subjects
	if len(subjects) != 1 || subjects[0].typed == "" || subjects[0].ref() == "" || strings.Contains(name, "/") {
		return call(name)
	}
	own := call(subjects[0].ref() + "/" + name)
	if own.Refusal == nil {
		return own
	}
	var info documents.Info
	if other := call(name); json.Unmarshal(other.JSON(), &info) == nil && (info.EvidenceID == "" || strings.EqualFold(info.EvidenceID, name)) {
		return other
	}
	return own
}

// askAbout gives the model the documents or their scans, and the rest of the question.
func (t *turn) askAbout(ctx context.Context, task documentTask) {
	rest := task.rest
	if rest.whole && len(rest.subjects) > 0 {
		t.carryOut(ctx, rest, false)
	}
	if t.agent.model == nil {
		t.note("The model is turned off, so I can only show " + t.topic(task.tool) + ".")
		return
	}
	t.sentence.tokens = append(t.sentence.tokens, split("rewrite document").tokens...) // so that it is offered their tools
	if t.answer.Trouble = t.converse(ctx, rest); rest.speaksOfChange() && len(t.answer.Pending) == 0 {
		t.note("Nothing has been changed.")
	}
}
