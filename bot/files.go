package bot

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/slack-go/slack"

	"prodsec/bot/card"
	"prodsec/tools"
	"prodsec/tools/record"
)

// download fetches a file that someone gave the bot. What Slack will not hand over is a refusal.
func (b *Bot) download(ctx context.Context, fileID string, limit int) (name string, content []byte, err error) {
	unavailable := tools.BadArgument("file_id", "Slack would not let me read that file, so nothing was stored. "+
		"Send it again, or ask an admin to check that the app has the scope files:read.")
	info, _, _, err := b.api.GetFileInfoContext(ctx, fileID, 0, 0)
	switch {
	case refused(err):
		return "", nil, unavailable
	case err != nil:
		return "", nil, fmt.Errorf("look up file: %w", err)
	case info.IsExternal:
		return "", nil, tools.BadArgument("file_id", "That file is kept outside Slack. Submit its link instead.")
	case info.Size > limit:
		return "", nil, tools.FileTooLarge(limit)
	}
	// Slack's sign-in page comes with status 200. It is told from the file by its length and its kind.
	buffer := &boundedBuffer{room: info.Size}
	err = b.files.GetFileContext(ctx, cmp.Or(info.URLPrivateDownload, info.URLPrivate), buffer)
	content = buffer.held.Bytes()
	page := strings.HasPrefix(http.DetectContentType(content), "text/html") && !strings.HasPrefix(info.Mimetype, "text/")
	if refused(err) || errors.Is(err, errLonger) || err == nil && (len(content) != info.Size || page) {
		return "", nil, unavailable
	}
	return info.Name, content, err
}

var errLonger = errors.New("the download is longer than the file")

type boundedBuffer struct {
	held bytes.Buffer
	room int
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if b.held.Len()+len(p) > b.room {
		return 0, errLonger
	}
	return b.held.Write(p)
}

// sendFile gives the file that an errand's call returns, in a direct message.
func (b *Bot) sendFile(ctx context.Context, id string, e errand) error {
	request := e.Intent.Calls[0]
	file, err := tools.Invoke[tools.Download](ctx, b.Gate, request.Tool, request.Arguments)
	if refusal, refused := errors.AsType[*tools.Refusal](err); refused {
		e.On.To.Replace = false
		return b.show(ctx, id, e.On, b.sorry(refusal)...)
	}
	return orLater(b.upload(ctx, file))
}

// upload sends a file to the caller in ctx, and to nobody else.
func (b *Bot) upload(ctx context.Context, file tools.Download) error {
	to, err := b.outbox.route(ctx, address{Asker: tools.CallerFrom(ctx).SlackID}, 1)
	if err == nil {
		_, err = b.files.UploadFileContext(ctx, slack.UploadFileParameters{
			Channel: to.Channel, Filename: file.Name, FileSize: len(file.Content), Reader: bytes.NewReader(file.Content),
		})
	}
	return err
}

var bundleRequest = regexp.MustCompile(`(?i)^(?:please )?(?:(?:send|give|get|export) (?:me )?)?(?:the |an? )?(?:audit |evidence )?(?:bundle|export|audit report) (?:for |of )?(.+?)[?.!]?$`)

func (b *Bot) sendBundle(ctx context.Context, assessment string) ([]card.Card, error) {
	file, err := tools.Invoke[tools.Download](ctx, b.Gate, record.ExportBundle, record.BundleRequest{AssessmentID: assessment})
	if refusal, refused := errors.AsType[*tools.Refusal](err); refused {
		return b.sorry(tools.Refuse(refusal.Code, "%v", refusal)), nil // a choice's button could not send a file
	}
	return []card.Card{card.Notice(card.Done, "I have sent you "+file.Name+" in a direct message.")}, b.upload(ctx, file)
}
