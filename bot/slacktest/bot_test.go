package slacktest_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/slack-go/slack"
	"github.com/slack-go/slack/socketmode"

	"prodsec/bot/slacktest"
)

const (
	dana    = "UDANA"
	general = "CGENERAL"
)

// A bot is slack-go, connected to a server and driven step by step by a test.
type bot struct {
	*slack.Client
	tb     testing.TB
	socket *socketmode.Client
}

func start(tb testing.TB) (*slacktest.Server, *bot) {
	s := slacktest.New(tb)
	s.AddUser(slacktest.User{ID: dana, Name: "dana", Email: "dana@example.com", Admin: true})
	s.AddChannel(slacktest.Channel{ID: general, Name: "general"})
	api := slack.New(slacktest.BotToken, slack.OptionAPIURL(s.URL()), slack.OptionAppLevelToken(slacktest.AppToken))
	b := &bot{Client: api, tb: tb, socket: socketmode.New(api)}

	ctx, cancel := context.WithCancel(context.Background())
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		_ = b.socket.RunContext(ctx) // it ends only with the test
	}()
	tb.Cleanup(func() {
		cancel()
		<-stopped
	})
	s.WaitConnected()
	return s, b
}

// receive returns the next envelope, and what slack-go made of it.
func receive[T any](b *bot) (*socketmode.Request, T) {
	b.tb.Helper()
	for {
		select {
		case e := <-b.socket.Events:
			if e.Type == socketmode.EventTypeErrorBadMessage {
				b.tb.Fatalf("slack-go cannot read a frame: %+v", e.Data)
			}
			if e.Request != nil && e.Request.EnvelopeID != "" {
				return e.Request, e.Data.(T)
			}
		case <-time.After(20 * time.Second):
			b.tb.Fatal("no envelope")
		}
	}
}

func (b *bot) ack(r *socketmode.Request, payload any) {
	b.tb.Helper()
	if err := b.socket.AckCtx(b.tb.Context(), r.EnvelopeID, payload); err != nil {
		b.tb.Fatal(err)
	}
}

func (b *bot) post(channel, text string, opts ...slack.MsgOption) (ts string, err error) {
	opts = append(
		opts,
		slack.MsgOptionText(text, false),
		slack.MsgOptionDisableLinkUnfurl(),
		slack.MsgOptionDisableMediaUnfurl(),
	)
	_, ts, err = b.PostMessage(channel, opts...)
	return ts, err
}

func plain(text string) *slack.TextBlockObject {
	return slack.NewTextBlockObject(slack.PlainTextType, text, false, false)
}

func modal(title string, blocks ...slack.Block) slack.ModalViewRequest {
	return slack.ModalViewRequest{
		Type:   slack.VTModal,
		Title:  plain(title),
		Submit: plain("Save"),
		Blocks: slack.Blocks{BlockSet: append(blocks, slack.NewDividerBlock())},
	}
}

func anything(slacktest.Message) bool { return true }

func equal[T any](tb testing.TB, got, want T) {
	tb.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		tb.Errorf("(-want +got):\n%s", diff)
	}
}

func refused(tb testing.TB, err error, code string) {
	tb.Helper()
	equal(tb, fmt.Sprint(err), code)
}
