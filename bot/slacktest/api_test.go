package slacktest_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"github.com/slack-go/slack"

	"prodsec/bot/slacktest"
)

func TestDirectory(t *testing.T) {
	s, b := start(t)
	s.SetGroup("SSEC", dana)
	s.AddChannel(slacktest.Channel{ID: "CAWAY", Name: "away", BotAbsent: true})
	s.AddChannel(slacktest.Channel{ID: "CSECRET", Private: true, BotAbsent: true})

	users, err := b.GetUsers(slack.GetUsersOptionLimit(1))
	if err != nil {
		t.Fatal(err)
	}

	user, err := b.GetUserByEmail("Dana@example.com")
	if err != nil {
		t.Fatal(err)
	}

	members, err := b.GetUserGroupMembers("SSEC")
	if err != nil {
		t.Fatal(err)
	}

	types := []string{"public_channel", "private_channel"}
	channels, _, err := b.GetConversations(&slack.GetConversationsParameters{Types: types})
	if err != nil {
		t.Fatal(err)
	}

	dm, _, _, err := b.OpenConversation(&slack.OpenConversationParameters{Users: members})
	if err != nil {
		t.Fatal(err)
	}

	equal(t, len(users), 2)
	equal(t, user.IsAdmin, true)
	equal(t, len(channels), 2)
	equal(t, dm.ID, s.DM(dana))

	_, err = b.GetUserInfo("UNOBODY")
	refused(t, err, "user_not_found")
	_, err = b.post("#away", "x")
	refused(t, err, "not_in_channel")
	_, err = b.GetConversationInfo(&slack.GetConversationInfoInput{ChannelID: "CSECRET"})
	refused(t, err, "channel_not_found")
	_, err = slack.New("xoxb-wrong", slack.OptionAPIURL(s.URL())).AuthTest()
	refused(t, err, "invalid_auth")

	s.SetScopes("commands")
	auth, err := b.AuthTest()
	if err != nil {
		t.Fatal(err)
	}

	equal(t, auth.Header.Get("x-oauth-scopes"), "commands")
	_, err = b.GetUserInfo(dana)
	missing, _ := errors.AsType[slack.SlackErrorResponse](err)
	equal(t, missing.Err, "missing_scope")
	equal(t, missing.Needed, "users:read")
}

func TestFaultsAndHistory(t *testing.T) {
	s, b := start(t)
	const method = "chat.postMessage"
	parent := s.Mention(dana, general, "hi").TS
	s.RateLimit(method, 1, time.Second)
	s.Fail(method, 1, "fatal_error")
	s.FailStatus(method, 1, 503)
	s.LoseReply(method, 1)
	key := slack.MsgOptionMetadata(slack.SlackMetadata{EventType: "reply", EventPayload: map[string]any{"key": "k"}})
	for _, want := range []string{"retry after 1s", "fatal_error", "503", "EOF"} {
		_, err := b.post(general, "draft", key, slack.MsgOptionTS(parent))
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("post: %v, want %s", err, want)
		}
	}

	equal(t, s.Calls(method), 4)
	equal(t, len(s.Messages()), 1)
	_, _, _, err := b.UpdateMessage(general, s.Next(anything).TS, slack.MsgOptionText("final", false))
	if err != nil {
		t.Fatal(err)
	}

	for _, all := range []bool{false, true} {
		params := &slack.GetConversationRepliesParameters{
			ChannelID:          general,
			Timestamp:          parent,
			Limit:              1,
			IncludeAllMetadata: all,
		}
		_, _, params.Cursor, err = b.GetConversationReplies(params)
		if err != nil {
			t.Fatal(err)
		}
		replies, more, _, err := b.GetConversationReplies(params)
		if err != nil {
			t.Fatal(err)
		}
		equal(t, replies[0].Text, "final")
		equal(t, replies[0].Metadata.EventPayload != nil, all)
		equal(t, more, false)
	}

	_, err = b.UploadFile(slack.UploadFileParameters{Channel: general, Filename: "a.csv", Content: "a,b", FileSize: 3})
	if err != nil {
		t.Fatal(err)
	}

	equal(t, string(s.Messages()[1].Files[0].Content), "a,b")

	sinceParent := &slack.GetConversationHistoryParameters{ChannelID: general, Oldest: parent}
	history, err := b.GetConversationHistory(sinceParent)
	if err != nil {
		t.Fatal(err)
	}
	equal(t, len(history.Messages), 1)
}

// A spy keeps the errors that would have failed its test.
type spy struct {
	testing.TB
	errors []string
}

func (s *spy) Errorf(format string, args ...any) {
	s.errors = append(s.errors, fmt.Sprintf(format, args...))
}

// wantViolations returns a TB that passes only if it ends with these violations.
func wantViolations(t *testing.T, want ...string) testing.TB {
	tb := &spy{TB: t}
	t.Cleanup(func() {
		if len(tb.errors) != len(want) {
			t.Fatalf("violations = %q, want %q", tb.errors, want)
		}
		for i, got := range tb.errors {
			if !strings.Contains(got, want[i]) {
				t.Errorf("violation %d = %q, want %q", i, got, want[i])
			}
		}
	})
	return tb
}

func TestViolationsFailTheTest(t *testing.T) {
	s, b := start(wantViolations(t, "unfurl", "over 150", "unknown method", "no input", "over 24"))
	_, _, err := b.PostMessage(general, slack.MsgOptionText("may unfurl", false))
	if err != nil {
		t.Fatal(err)
	}

	longHeader := slack.NewHeaderBlock(plain(strings.Repeat("x", 151)))
	_, err = b.post(general, "x", slack.MsgOptionBlocks(longHeader))
	refused(t, err, "invalid_blocks")
	_, err = b.GetEmoji()
	refused(t, err, "unknown_method")

	s.Command(dana, general, "/new", "")
	_, cmd := receive[slack.SlashCommand](b)
	_, err = b.OpenView(cmd.TriggerID, modal("Form"))
	if err != nil {
		t.Fatal(err)
	}

	for _, response := range []*slack.ViewSubmissionResponse{
		slack.NewErrorsViewSubmissionResponse(map[string]string{"absent": "x"}),
		slack.NewUpdateViewSubmissionResponse(new(modal(strings.Repeat("x", 25)))),
	} {
		e := s.Submit(dana, s.WaitModal(dana, "Form"), nil)
		r, _ := receive[slack.InteractionCallback](b)
		b.ack(r, response)
		e.Ack()
	}
}

// slack-go refuses to send so large an ack, so this test dials for itself.
func TestLargeAck(t *testing.T) {
	s := slacktest.New(wantViolations(t, "over 20479"))
	e := s.SendRaw("events_api", `{}`)
	api := slack.New("", slack.OptionAPIURL(s.URL()), slack.OptionAppLevelToken(slacktest.AppToken))
	_, url, err := api.StartSocketModeContext(t.Context())
	if err != nil {
		t.Fatal(err)
	}

	conn, _, err := websocket.DefaultDialer.Dial(url, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.Close() }()
	var frame map[string]any
	for frame["envelope_id"] == nil {
		if err := conn.ReadJSON(&frame); err != nil {
			t.Fatal(err)
		}
	}

	equal[any](t, frame["retry_attempt"], 1.0) // it was first sent with no socket open

	ack := map[string]any{
		"envelope_id": frame["envelope_id"],
		"payload":     map[string]string{"text": strings.Repeat("<", 3500)},
	}
	if err := conn.WriteJSON(ack); err != nil {
		t.Fatal(err)
	}
	e.Ack()
}
