package evidence_test

import (
	"testing"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/evidence"
	"prodsec/tools/scan"
	. "prodsec/tools/toolstest"
)

func TestADoorCanTellWhatARequestSubmits(t *testing.T) {
	tests := []struct {
		name                   string
		request                card.Request
		text, nonLink, scanned bool
		maxSize                int
	}{
		{
			name:    "link",
			request: evidence.Submission(evidence.Request{Type: "threat_model", URL: "https://wiki.example.com/tm"}),
			maxSize: tools.MaxFileSize,
		},
		{
			name:    "text",
			request: evidence.Submission(evidence.Request{Type: "threat_model", Text: "See the wiki."}),
			text:    true,
			nonLink: true,
			maxSize: tools.MaxFileSize,
		},
		{
			name:    "vault reference as the link",
			request: evidence.Submission(evidence.Request{Type: rules.CredentialsType, URL: "op://Security/Gateway"}),
			nonLink: true,
			maxSize: tools.MaxFileSize,
		},
		{
			name:    "SBOM",
			request: evidence.Submission(evidence.Request{Type: rules.SBOMType, FileID: "F1"}),
			nonLink: true,
			scanned: true,
			maxSize: scan.MaxSize(rules.SBOMType),
		},
		{
			name:    "VEX",
			request: evidence.Submission(evidence.Request{Type: rules.VEXType, FileID: "F1"}),
			nonLink: true,
			scanned: true,
			maxSize: tools.MaxFileSize,
		},
		{
			name:    "another tool with the same arguments",
			request: card.NewRequest("another_tool", card.Args{"evidence_type": rules.SBOMType, "text": "A remark."}),
			maxSize: tools.MaxFileSize,
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			Same(t, "SubmitsText", evidence.SubmitsText(test.request), test.text)
			Same(t, "SubmitsNonLink", evidence.SubmitsNonLink(test.request), test.nonLink)
			Same(t, "SubmitsScanned", evidence.SubmitsScanned(test.request), test.scanned)
			Same(t, "MaxFileSize", evidence.MaxFileSize(test.request), test.maxSize)
		})
	}
}
