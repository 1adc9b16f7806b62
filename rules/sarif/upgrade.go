package sarif

import (
	"strings"

	"prodsec/rules"
	"prodsec/rules/redact"
)

// formerWithheld began the details of a finding that an earlier release knew to be about a secret.
const formerWithheld = "The scanner's message is not kept"

// Upgrade takes from a scanner's finding what earlier releases stored and [Read] no longer gives: the message, with
// only some secrets masked, and long hashes. Its title stays, since sign-offs name it by that.
func Upgrade(f *rules.TestFinding) {
	f.MatchKeys = ParseKeys(f.MatchKeys).String()

	isAboutSecret := strings.HasPrefix(f.Details, formerWithheld) || containsAny(f.Justification, credentialWords)
	if f.Justification != "" && isAboutSecret {
		f.Justification = withheldReason
	}

	switch {
	case scanners[f.Tool].summarize != nil && isAboutPackage(f): // it quotes no code
	case strings.Contains(f.Details, redact.Mark): // the mark keeps a run from bringing the text back
		f.Details = redact.Mark
	default:
		f.Details = ""
	}
}

// isAboutPackage is false for Trivy's other results, which quote the file.
func isAboutPackage(f *rules.TestFinding) bool {
	return f.Tool != "trivy" || strings.HasPrefix(f.Details, "Package: ")
}
