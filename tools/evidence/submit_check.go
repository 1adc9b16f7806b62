package evidence

import (
	"cmp"
	"net/url"
	"strings"

	"prodsec/rules"
	"prodsec/rules/document"
	"prodsec/rules/sarif"
	"prodsec/rules/secret"
	"prodsec/rules/spell"
	"prodsec/tools"
	"prodsec/tools/card"
)

// normalize checks a request and puts it in its stored form. It needs no data, so it runs before the transaction.
func (r *Request) normalize(policy *rules.Policy) error {
	name, known := FindType(policy, r.Type)
	if !known {
		hint := spell.Hint(r.Type, policy.EvidenceNames())
		return tools.BadArgument("evidence_type", "There is no evidence type %q; %s", r.Type, hint)
	}
	r.Type = name

	r.Scope = rules.Fold(r.Scope)
	if r.Scope != "" && r.Type != rules.SBOMType {
		return tools.BadArgument("scope", "Only an SBOM has a scope, so leave that out.")
	}
	return r.normalizeContent()
}

func (r *Request) normalizeContent() error {
	r.URL = strings.TrimSpace(r.URL)
	r.Text = strings.TrimSpace(r.Text)
	given := r.contentArguments()
	if len(given) != 1 {
		return tools.BadArgument("url", "Give exactly one of a link, a text and a file.")
	}
	argument := given[0]

	if r.Type == rules.CredentialsType {
		reference := cmp.Or(r.URL, r.Text)
		if r.FileID != "" || !secret.IsReference(reference) {
			return tools.BadArgument(argument, "Test credentials are never stored here, so I have not kept that. "+
				"Give only a reference to an entry in your vault, such as a link to it or op://Security/Gateway.")
		}
		if !IsLink(reference) {
			r.URL = ""
			r.Text = reference
		}
	}
	if r.Type == rules.VEXType && r.FileID == "" {
		return tools.BadArgument(argument, "VEX is read as it is submitted, so give the file itself.")
	}
	if r.URL != "" && !IsLink(r.URL) {
		return tools.BadArgument("url", "A link must begin with https:// or http://, and have no spaces.")
	}
	return nil
}

// refuseReport keeps a scanner's report from being stored, since its snippets and messages can hold secrets.
func (r *Request) refuseReport(s tools.Settings) error {
	const message = "That is a scanner's SARIF report, which can hold secrets, so it is never kept as evidence. " +
		"Add its findings with /prodsec results, or with prodsec results add."
	if sarif.Is([]byte(r.Text)) {
		return tools.BadArgument("text", message)
	}
	if sarif.Is(s.Attachment()) {
		return tools.BadArgument("file_id", message)
	}
	holdsReport, err := sarif.IsInArchive(s.Attachment())
	if holdsReport {
		return tools.BadArgument("file_id", "That archive holds a scanner's SARIF report, which can hold secrets, "+
			"so it is never kept as evidence. Take the report out, and add its findings with /prodsec results.")
	}
	// A damaged Word file is kept, and is said to be unread.
	isWord := document.FormatOf(s.AttachmentName(), s.Attachment()) == document.Word
	if err != nil && !isWord {
		return tools.BadArgument("file_id", "I cannot look into that archive: %v. It could hold a scanner's report, "+
			"with secrets, so I have not kept it. Send its files one by one, or in a zip with no password.", err)
	}
	return nil
}

// contentArguments names the arguments that carry content in this request.
func (r *Request) contentArguments() []string {
	var names []string
	if r.URL != "" {
		names = append(names, "url")
	}
	if r.Text != "" {
		names = append(names, "text")
	}
	if r.FileID != "" {
		names = append(names, "file_id")
	}
	return names
}

// IsLink reports whether text is one web address.
func IsLink(text string) bool {
	u, err := url.Parse(text)
	if err != nil {
		return false
	}
	isWeb := u.Scheme == "https" || u.Scheme == "http"
	return isWeb && u.Host != "" && len(strings.Fields(text)) == 1
}

// FindType returns the name of the evidence type that a person typed. It accepts a name or a title, in any case.
func FindType(policy *rules.Policy, typed string) (name string, ok bool) {
	folded := rules.Fold(card.Words(typed))
	for _, t := range policy.EvidenceTypes {
		if folded == card.Words(t.Name) || folded == rules.Fold(t.Title) {
			return t.Name, true
		}
	}
	return "", false
}
