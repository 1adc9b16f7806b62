package bot

// This file has all that the door knows about scanners' reports.

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"prodsec/rules/sarif"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/evidence"
	"prodsec/tools/findings"
)

// takeFiles handles a message that brings scanners' reports, evidence or both. It returns no cards for any other.
func (b *Bot) takeFiles(ctx context.Context, job store.Job[question]) ([]card.Card, error) {
	var reports, others []sharedFile
	for i, file := range job.Payload.Files {
		isReport, err := b.isReport(ctx, job.Payload, file, i < maxItemsOffered)
		if err != nil {
			return nil, err
		}
		if isReport {
			reports = append(reports, file)
		} else {
			others = append(others, file)
		}
	}
	if len(reports) == 0 {
		return b.takeEvidence(ctx, job)
	}

	cards, err := b.takeReports(ctx, job, reports)
	if err != nil || len(others) == 0 {
		return cards, err
	}
	job.Payload.Files = others
	evidenceCards, err := b.offerItems(ctx, job.Payload, fileItems(job.Payload))
	if err != nil {
		return nil, err
	}
	return append(cards, evidenceCards...), nil
}

// isReport goes by a file's name, or else by its start if mayLook is set.
// It does not look at what the message submits as evidence: that is refused if it turns out to be a report.
func (b *Bot) isReport(ctx context.Context, q question, file sharedFile, mayLook bool) (bool, error) {
	if file.link() != "" {
		return false, nil
	}
	if sarif.HasReportName(file.Name) {
		return true, nil
	}
	if label, ok := parseLabel(q.Text); ok {
		if _, isEvidence := evidence.FindType(b.Gate.Policy(), label.evidenceType); isEvidence {
			return false, nil
		}
	}
	extension := strings.ToLower(path.Ext(file.Name))
	if !mayLook || !slices.Contains([]string{".json", ".gz", ""}, extension) {
		return false, nil
	}

	start, err := b.startOf(ctx, file.ID)
	if isRefusal(err) { // the person hears of that if they submit it
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return sarif.Is(start), nil
}

// startOf downloads enough of a file to tell what it is.
func (b *Bot) startOf(ctx context.Context, fileID string) ([]byte, error) {
	file, err := b.fileInfo(ctx, fileID)
	if err != nil || file.link() != "" {
		return nil, err
	}
	const enough = 1 << 20
	start := &limitedBuffer{buffer: new(bytes.Buffer), limit: enough}
	err = b.fileAPI.GetFileContext(ctx, cmp.Or(file.DownloadURL, file.URL), start)
	if slackRefused(err) {
		return nil, fileUnavailable()
	}
	if err != nil && !errors.Is(err, errTooLong) {
		return nil, fmt.Errorf("download file: %w", err)
	}
	return start.buffer.Bytes(), nil
}

// takeReports adds a report only if the message brings no other, and says "SAST results for PRODUCT" or the like.
// Otherwise it asks, since a report in the wrong place closes findings.
func (b *Bot) takeReports(ctx context.Context, job store.Job[question], reports []sharedFile) ([]card.Card, error) {
	text, scope := findings.CutScope(job.Payload.Text)
	if request, ok := b.labelledReport(text); ok && len(reports) == 1 {
		request.Scope = scope
		intent := card.Intent{Calls: []card.Request{findings.ResultsCall(request)}, Upload: reports[0].ID}
		call, err := b.write(ctx, writeJob{Intent: intent, Once: job.ID})
		if err != nil {
			return nil, err
		}
		if call.Refusal == nil || call.Refusal.Code != tools.NotFound {
			return []card.Card{call.Card(b.layout)}, nil
		}
	}

	var cards []card.Card
	for _, file := range reports[:min(len(reports), maxItemsOffered)] {
		call := b.Gate.Call(ctx, findings.PlacementRequest(text+" "+file.Name))
		places, err := tools.Value[findings.ReportPlaces](call)
		if err != nil {
			return nil, err
		}
		cards = append(cards, findings.OfferReport(cmp.Or(file.Name, "That file"), file.ID, scope, places))
	}
	if len(reports) > maxItemsOffered {
		cards = append(cards, tooManyFiles)
	}
	return cards, nil
}

func (b *Bot) labelledReport(text string) (findings.ResultsRequest, bool) {
	label, ok := parseLabel(text)
	if !ok || label.content != "" {
		return findings.ResultsRequest{}, false
	}
	service, ok := findings.ServiceOfLabel(b.Gate.Policy(), label.evidenceType)
	product := tools.ProductRef{ProductID: unquoted(label.product)}
	return findings.ResultsRequest{ProductRef: product, Service: service}, ok
}

// submitReport makes the call with a Slack file's content, which is only ever in memory.
func (b *Bot) submitReport(ctx context.Context, request card.Request, fileID string) (tools.Call, error) {
	file, err := b.fileInfo(ctx, fileID)
	if err != nil {
		return tools.Call{}, err
	}
	if file.link() != "" {
		return tools.Call{}, tools.BadArgument("file_id", "That is only a link. Send the report itself.")
	}
	if file.Size > sarif.MaxSize {
		return tools.Call{}, findings.ReportRefusal(sarif.ErrTooLarge)
	}
	content, err := b.download(ctx, file, sarif.MaxSize)
	if err != nil {
		return tools.Call{}, err
	}
	ctx, attachmentID := tools.Attach(ctx, file.Name, content)
	defer tools.Detach(ctx)
	return b.Gate.Call(ctx, request.With("file_id", attachmentID)), nil
}

func addsResults(request card.Request) bool { return findings.AddsResults(request) }
