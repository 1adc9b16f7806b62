package scatest

import (
	"fmt"
	"strings"
)

// Erratum is a distribution's record for every version of a package below fixed. It has no vector.
// Its summary begins with the severity, unless that is empty.
func Erratum(id, severity, ecosystem, name, fixed string, cves ...string) string {
	summary := name + " security update"
	if severity != "" {
		summary = severity + ": " + summary
	}

	const record = `{"id": %q, "modified": "2027-01-02T03:04:05Z", "summary": %q, "upstream": ["%s"],
		"affected": [{"package": {"ecosystem": %q, "name": %q},
			"ranges": [{"type": "ECOSYSTEM", "events": [{"introduced": "0"}, {"fixed": %q}]}]}]}`
	return fmt.Sprintf(record, id, summary, strings.Join(cves, `", "`), ecosystem, name, fixed)
}
