package review

import (
	"cmp"

	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/patch"
)

// RetireScansForm asks why the scopes that were not scanned are retired.
const RetireScansForm = "retire_scan_scopes"

// UnscannedWarning names the scopes that have not been scanned. It returns "" if there are none.
func UnscannedWarning(u patch.Unscanned) string {
	describe := func(service string) string { return describeUnscanned(service, u[service]) }
	return card.Sentences(tools.Convert(u.Services(), describe)...)
}

// UnscannedLines has a warning for each service. If mayRetire is set, each has the button that retires its scopes.
func UnscannedLines(u patch.Unscanned, assessmentID string, mayRetire bool) []card.Line {
	return card.Lines(u.Services(), func(service string) card.Line {
		line := card.WarningLine(describeUnscanned(service, u[service]))
		if mayRetire {
			retire := card.FormButton("Retire a scope", RetireScansForm, assessmentID)
			retire.Intent.Topic = service
			line.Actions = []card.Action{retire}
		}
		return line
	})
}

// ScopeLabel is how a card names a scanner's scope.
func ScopeLabel(scope string) string { return card.Clip(cmp.Or(scope, "the unnamed scope"), 60) }

func describeUnscanned(service string, scopes []string) string {
	const named = 5
	if len(scopes) == 1 && scopes[0] == "" {
		return "The last sign-off had a " + service + " run that named no scope, and this version has had none."
	}
	names := tools.Convert(scopes[:min(len(scopes), named)], ScopeLabel)
	return "This version has had no " + service + " run for " + card.AndMore(names, len(scopes)) +
		", which the last sign-off covered."
}
