package mention

import (
	"slices"
	"strings"

	"prodsec/rules/spell"
)

// aliases are other names for the default policy's services and evidence types, separated by commas.
var aliases = map[string]string{
	"Penetration Testing":       "pentest,pentests,pentesting,pen test,pen testing,penetration test",
	"API Security Testing":      "api testing,api test,api tests,api security",
	"Firmware Security Testing": "firmware testing,firmware test,firmware tests",
	"AI Security Assessment":    "ai assessment,ai review,ai testing,ai security",
	"architecture_diagram":      "arch diagram,diagram,diagrams,architecture",
	"test_credentials":          "credentials,creds,test creds,test account,test accounts",
	"threat_model":              "threat models",
	"sbom":                      "sboms,bill of materials",
}

// byTerm finds the longest name of a service or an evidence type that starts at word number at.
func (f *finder) byTerm(at int) Mention {
	service := f.longestTerm(at, f.call.Policy.Services())
	evidence := f.longestTerm(at, f.call.Policy.EvidenceNames())
	switch {
	case evidence > service:
		return Mention{From: at, To: at + evidence, Kind: OfEvidence}
	case service > 0:
		return Mention{From: at, To: at + service, Kind: OfService}
	default:
		return Mention{}
	}
}

// longestTerm returns the most words, from number at, that spell one of the names, its title or an alias.
func (f *finder) longestTerm(at int, names []string) int {
	rest := f.Words[at:]
	longest := 0
	for _, name := range names {
		forms := name + "," + f.call.Policy.Title(name) + "," + aliases[name]
		for form := range strings.SplitSeq(forms, ",") {
			if !strings.HasPrefix(strings.ToLower(form), rest[0]) {
				continue // this is quicker than splitting it
			}
			words := spell.Words(form)
			if len(words) <= len(rest) && slices.Equal(rest[:len(words)], words) {
				longest = max(longest, len(words))
			}
		}
	}
	return longest
}
