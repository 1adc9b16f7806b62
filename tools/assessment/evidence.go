package assessment

import (
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"

	"prodsec/rules"
	"prodsec/rules/secret"
	"prodsec/rules/spell"
	"prodsec/store"
	"prodsec/tools"
)

// NewEvidence is the arguments of submit_evidence.
type NewEvidence struct {
	ProductRef
	Type    string `json:"evidence_type" jsonschema:"Such as architecture_diagram, threat_model or sbom"`
	URL     string `json:"url,omitempty" max:"2000" jsonschema:"Give one of url, text and file_id"`
	Text    string `json:"text,omitempty" max:"10000"`
	FileID  string `json:"file_id,omitempty"`
	Expires string `json:"expires,omitempty" jsonschema:"The last day on which it is valid, as YYYY-MM-DD, or a time"`
}

// EvidenceChange is the result of submit_evidence.
type EvidenceChange struct {
	EvidenceID string `json:"evidence_id"`
	Change
}

var submitEvidence = tools.NewPrepared(tools.Spec{
	Name:        SubmitEvidence,
	Cues:        submitCues,
	Class:       tools.Write,
	Sensitive:   true,
	Description: "Submit a link or a text as evidence, for a reviewer to accept. test_credentials takes only a reference to a vault entry.",
}, checkEvidence, func(c *tools.Call, in NewEvidence) (EvidenceChange, error) {
	f, err := in.load(c, tools.Contribute)
	if err != nil {
		return EvidenceChange{}, err
	}
	item := rules.Evidence{Type: in.Type, URL: in.URL, Text: in.Text, Submitted: c.Act(""), Review: rules.ReviewPending, DatedAt: c.Now}
	if in.Expires != "" {
		if item.ValidUntil, err = parseDeadline(c, "expires", in.Expires, 0); err != nil {
			return EvidenceChange{}, err
		}
	}
	if in.FileID != "" {
		if item.File, err = c.KeepAttachment(in.FileID); err != nil {
			return EvidenceChange{}, err
		}
	}
	e := &edit{call: c, Facts: f}
	if err = e.ensureOpen(); err == nil {
		err = e.submit(&item, "submitted ")
	}
	change, err := e.finish(err)
	return EvidenceChange{EvidenceID: item.ID, Change: change}, err
})

// checkEvidence needs no data, so a door can make these checks before anything is queued.
func checkEvidence(s tools.Settings, in NewEvidence) (NewEvidence, error) {
	in.URL, in.Text = strings.TrimSpace(in.URL), strings.TrimSpace(in.Text)
	name, known := FindEvidenceType(s.Policy, in.Type)
	if !known {
		return in, tools.BadArgument("evidence_type", "There is no evidence type %q; %s", in.Type, spell.Hint(in.Type, s.Policy.EvidenceNames()))
	}
	in.Type = name
	given := slices.DeleteFunc([][2]string{{"url", in.URL}, {"text", in.Text}, {"file_id", in.FileID}}, func(g [2]string) bool { return g[1] == "" })
	if len(given) != 1 {
		return in, tools.BadArgument("url", "Give exactly one of a link, a text and a file.")
	}
	field, content := given[0][0], given[0][1]
	if in.Type == rules.CredentialsType {
		if field == "file_id" || !secret.IsReference(content) {
			return in, tools.BadArgument(field, "Test credentials are never stored here, so I have not kept that. "+
				"Give only a reference to an entry in your vault, such as a link to it or op://Security/Gateway.")
		}
		if !IsLink(content) {
			in.URL, in.Text = "", content
		}
	}
	if in.URL != "" && !IsLink(in.URL) {
		return in, tools.BadArgument("url", "A link must begin with https:// or http://, and have no spaces.")
	}
	return in, nil
}

// IsLink reports whether text is one web address.
func IsLink(text string) bool {
	u, err := url.Parse(text)
	return err == nil && (u.Scheme == "https" || u.Scheme == "http") && u.Host != "" && len(strings.Fields(text)) == 1
}

// FindEvidenceType takes a type's name or title, as people write them.
func FindEvidenceType(policy *rules.Policy, typed string) (name string, ok bool) {
	for _, t := range policy.EvidenceTypes {
		if folded := rules.Fold(words(typed)); folded == words(t.Name) || folded == rules.Fold(t.Title) {
			return t.Name, true
		}
	}
	return "", false
}

// submit adds item, unless the very same already awaits review, and sets its id.
func (e *edit) submit(item *rules.Evidence, verb string) error {
	for _, p := range e.Assessment.Unreviewed() {
		if p.Type == item.Type && p.URL == item.URL && p.Text == item.Text && p.File == item.File && p.ValidUntil.Equal(item.ValidUntil) {
			item.ID = p.ID
			return nil
		}
	}
	if err := e.call.AddEvidence(e.Assessment.ID, item); err != nil {
		return err
	}
	e.Assessment.Evidence = append(e.Assessment.Evidence, *item)
	return e.tell(rules.Security, e.record(store.EventEvidence, item.Type, verb+e.describeItem(*item), ""))
}

func (e *edit) describeItem(item rules.Evidence) string {
	return e.call.Policy.EvidenceType(item.Type).Title + " (" + item.ID + ")"
}

// parseDeadline reads a time, or a date, which lasts to its end in the configured
// zone. It must lie ahead, and if longest is set, no further than that.
func parseDeadline(c *tools.Call, field, text string, longest time.Duration) (time.Time, error) {
	deadline, err := time.Parse(time.RFC3339, text)
	reach := deadline
	if day, dateErr := time.ParseInLocation(time.DateOnly, text, c.Zone); dateErr == nil {
		deadline, reach, err = day.AddDate(0, 0, 1), day, nil
	}
	switch {
	case err != nil:
		return deadline, tools.BadArgument(field, "Write a date as YYYY-MM-DD, or a time as in 2027-03-01T17:00:00Z.")
	case !deadline.After(c.Now):
		return deadline, tools.BadArgument(field, "That is in the past.")
	case longest > 0 && reach.Sub(c.Now) > longest:
		return deadline, tools.BadArgument(field, "That is more than %d days away. The latest is %s.", longest/rules.Day, c.Now.Add(longest).In(c.Zone).Format(time.DateOnly))
	}
	return deadline.UTC().Truncate(time.Millisecond), nil
}

// An EvidenceRef is the argument of a tool that is about one piece of evidence.
type EvidenceRef struct {
	EvidenceID string `json:"evidence_id" jsonschema:"Such as EVD-001"`
}

// load returns the evidence as a pointer into the facts.
func (r EvidenceRef) load(c *tools.Call) (rules.Facts, *rules.Evidence, error) {
	f, err := c.AssessmentWithEvidence(r.EvidenceID)
	if errors.Is(err, store.ErrNotFound) {
		err = tools.Refuse(tools.NotFound, "There is no evidence “%s”.", r.EvidenceID)
	}
	if err != nil {
		return f, nil, err
	}
	i := slices.IndexFunc(f.Assessment.Evidence, func(e rules.Evidence) bool { return rules.Fold(e.ID) == rules.Fold(r.EvidenceID) })
	return f, &f.Assessment.Evidence[i], c.Authorize(tools.Contribute, f.Product)
}

// A Download is a stored file.
type Download struct {
	rules.File
	Content []byte `json:"content"`
}

var getFile = tools.New(tools.Spec{
	Name:        GetFile,
	Class:       tools.Direct,
	Description: "The content of a piece of evidence, as a file.",
}, func(c *tools.Call, in EvidenceRef) (Download, error) {
	_, item, err := in.load(c)
	if err != nil {
		return Download{}, err
	}
	c.Restrict()
	if item.File.ID == "" {
		text := item.URL + item.Text
		return Download{File: rules.File{Name: item.ID + ".txt", Size: len(text)}, Content: []byte(text)}, nil
	}
	content, err := c.FileContent(item.File.ID)
	return Download{File: item.File, Content: content}, err
})
