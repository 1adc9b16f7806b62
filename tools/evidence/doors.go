package evidence

// This file has what a door needs to know about evidence, so that no door reads a request by itself.

import (
	"encoding/json"

	"prodsec/rules"
	"prodsec/tools/card"
	"prodsec/tools/scan"
)

// Submission returns the request that submits a piece of evidence.
func Submission(in Request) card.Request {
	return card.NewRequest(submitEvidence.Name, in)
}

// PlacementRequest returns the request that guesses what a link or a file is evidence of. Its result is [Placements].
func PlacementRequest(clues string) card.Request {
	const maxClues = 4000
	return card.NewRequest(placeEvidence.Name, PlacementQuery{Clues: card.Clip(clues, maxClues)})
}

// WithAttachment makes a submission name the file that is attached to its call.
func WithAttachment(submission card.Request, attachmentID string) card.Request {
	return submission.With("file_id", attachmentID)
}

// WithLink replaces a submission's file with a link. It is for a file that is only a link, such as a Google Doc.
func WithLink(submission card.Request, url string) card.Request {
	return submission.With("file_id", "").With("url", url)
}

// SubmitsText reports whether a request submits evidence and has a text.
func SubmitsText(request card.Request) bool {
	in, ok := decodeSubmission(request)
	return ok && in.Text != ""
}

// SubmitsNonLink reports whether a request submits any evidence other than a web address.
// Unlike [SubmitsText], it is also true for a vault reference that is given as the link.
func SubmitsNonLink(request card.Request) bool {
	in, ok := decodeSubmission(request)
	return ok && !IsLink(in.URL)
}

// SubmitsScanned reports whether a request submits an SBOM or a VEX file. These take far more memory than other files.
func SubmitsScanned(request card.Request) bool {
	in, ok := decodeSubmission(request)
	return ok && (in.Type == rules.SBOMType || in.Type == rules.VEXType)
}

// MaxFileSize returns the size in bytes of the largest file that can be attached to a request.
func MaxFileSize(request card.Request) int {
	in, _ := decodeSubmission(request)
	return scan.MaxSize(in.Type)
}

// decodeSubmission returns false if the request is for another tool.
func decodeSubmission(request card.Request) (Request, bool) {
	if request.Tool != submitEvidence.Name {
		return Request{}, false
	}
	var in Request
	_ = json.Unmarshal(request.Arguments, &in) // the gate reports wrong arguments
	return in, true
}
