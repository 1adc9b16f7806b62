package evidence

import (
	_ "embed"

	"prodsec/tools"
)

var evidenceCues = tools.Cues{
	Topic: "the evidence", Examples: getEvidenceStatusExamples,
	Sure: "evidence, evidence status, submitted, submission, uploaded, hand in, handed in, who provided, accepted, rejected, bounced, {evidence} ... expire, expire ... {evidence}, " +
		"{evidence} ... valid, {evidence} ... good, {evidence} ... reviewed, {evidence} ... look at, sent ... {evidence}, send ... {evidence}, " +
		"{evidence} ... on file, receive ... {evidence}, get ... {evidence}, {evidence} ... approved, awaiting review",
	Likely: "{evidence}, docs, document, artifact, artefact, expired, valid, sent, received",
}

var submitCues = tools.Cues{Sure: "submit, add, attach, upload, here, heres, use, file, log ... as, link ... as", Likely: "https, http"}

var carryCues = tools.Cues{Sure: "carry, reuse, copy, roll over, offer, bring over", Likely: "last version, previous version"}

var reviewCues = tools.Cues{Examples: approvalExamples, Sure: "accept, reject, approve, withdraw"}

//go:embed examples/get_evidence_status.txt
var getEvidenceStatusExamples string

//go:embed examples/approval.txt
var approvalExamples string
