package bot

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/slack-go/slack"

	"prodsec/rules/lazyregexp"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

// upload sends a file to the caller in ctx, in a direct message.
func (b *Bot) upload(ctx context.Context, file tools.Download) error {
	channelID, err := b.outbox.openDirect(ctx, tools.CallerFrom(ctx).SlackID)
	if err != nil {
		return err
	}
	_, err = b.fileAPI.UploadFileContext(ctx, slack.UploadFileParameters{
		Channel:  channelID,
		Filename: file.Name,
		FileSize: len(file.Content),
		Reader:   bytes.NewReader(file.Content),
	})
	if err != nil {
		return fmt.Errorf("upload file: %w", err)
	}
	return nil
}

// sendDownload makes the call of a download button, and sends the file that it returns.
func (b *Bot) sendDownload(ctx context.Context, job store.Job[writeJob]) error {
	w := job.Payload
	file, err := tools.Value[tools.Download](b.Gate.Call(ctx, w.request()))
	if refusal, ok := errors.AsType[*tools.Refusal](err); ok {
		w.On.To.Replace = false
		return b.show(ctx, job.ID, w.On, b.errorCard(refusal))
	}
	if err != nil {
		return err
	}
	if err := b.upload(ctx, file); err != nil {
		return postponeIfTemporary(err)
	}
	return nil
}

var bundlePattern = lazyregexp.New(`(?i)^` +
	`(?:please )?(?:(?:send|give|get|export) (?:me )?)?(?:the |an? )?` +
	`(?:audit |evidence )?(?:bundle|export|audit report) (?:for |of )?(.+?)[?.!]?$`)

// parseBundleRequest reads a text such as "send me the audit bundle for Billing".
func parseBundleRequest(text string) (assessment string, ok bool) {
	parts := bundlePattern.FindStringSubmatch(text)
	if parts == nil {
		return "", false
	}
	return unquoted(parts[1]), true
}

// sendBundle sends an assessment's audit bundle to the caller in ctx.
func (b *Bot) sendBundle(ctx context.Context, assessment string) (reply, error) {
	call := b.Gate.Call(ctx, card.NewRequest("export_assessment", card.Args{"assessment_id": assessment}))
	file, err := tools.Value[tools.Download](call)
	if refusal, ok := errors.AsType[*tools.Refusal](err); ok {
		// Any choices become plain text, because their buttons could not send a file.
		asText := tools.Refuse(refusal.Code, "%v", refusal)
		return privateReply(b.errorCard(asText)), nil
	}
	if err != nil {
		return reply{}, err
	}
	if err := b.upload(ctx, file); err != nil {
		return reply{}, err
	}
	return privateReply(card.Notice(card.Done, "I have sent you "+file.Name+" in a direct message.")), nil
}
