package slacktest_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/slack-go/slack"
	"github.com/slack-go/slack/slackevents"

	"prodsec/bot/slacktest"
)

func TestCommandThenClick(t *testing.T) {
	s, b := start(t)
	row := func(text, value string) slack.Block {
		button := slack.NewButtonBlockElement("open", value, plain("Open"))
		label := slack.NewTextBlockObject(slack.MarkdownType, text, false, true)
		return slack.NewSectionBlock(label, nil, slack.NewAccessory(button))
	}
	e := s.Command(dana, general, "/list", "all")
	r, cmd := receive[slack.SlashCommand](b)
	equal(t, cmd.UserID, dana)
	equal(t, cmd.ChannelID, general)
	equal(t, cmd.Command, "/list")
	equal(t, cmd.Text, "all")
	equal(t, e.Acked(), false)
	b.ack(r, map[string]any{"blocks": []slack.Block{row("&lt;!here&gt; <@U1>", "1"), row("second", "2")}})
	equal(t, e.Latency() > 0, true)
	card := s.WaitMessage(anything)
	equal(t, card.OnlyFor, dana)
	equal(t, card.Via, "ack")
	equal(t, card.Content(), "<!here> <@U1> Open\nsecond Open")
	equal(t, card.Live(), []string{"<@U1>"})

	s.ClickNear(dana, card, "second", "Open")
	_, click := receive[slack.InteractionCallback](b)
	equal(t, click.ActionCallback.BlockActions[0].Value, "2")
	respond := func(m slack.WebhookMessage) {
		m.UnfurlLinks = new(false)
		m.UnfurlMedia = new(false)
		if err := slack.PostWebhook(click.ResponseURL, &m); err != nil {
			t.Fatal(err)
		}
	}
	respond(slack.WebhookMessage{Text: "opened", ReplaceOriginal: true, ResponseType: "in_channel"})
	equal(t, s.WaitMessage(anything).OnlyFor, dana)
	equal(t, s.Next(anything).Via, "ack")
	equal(t, s.Next(anything).Text, "opened")
	respond(slack.WebhookMessage{DeleteOriginal: true})
	for range 4 {
		respond(slack.WebhookMessage{Text: "more"})
	}
	equal(t, len(s.Messages()), 3) // the sixth use was refused
}

func TestModal(t *testing.T) {
	s, b := start(t)
	input := func(label string, element slack.BlockElement) slack.Block {
		return slack.NewInputBlock(strings.ToLower(label), plain(label), nil, element)
	}
	form := modal("Evidence",
		input("Name", slack.NewPlainTextInputBlockElement(nil, "a").WithInitialValue("kept")),
		input("Kind", slack.NewRadioButtonsBlockElement("a", slack.NewOptionBlockObject("sbom", plain("SBOM"), nil))),
		input("Owners", slack.NewOptionsMultiSelectBlockElement(slack.MultiOptTypeUser, nil, "a")),
		input("File", slack.NewFileInputBlockElement("a")))
	s.Command(dana, general, "/new", "")
	_, cmd := receive[slack.SlashCommand](b)
	opened, err := b.OpenView(cmd.TriggerID, modal("Loading"))
	if err != nil {
		t.Fatal(err)
	}

	_, err = b.OpenView(cmd.TriggerID, form)
	refused(t, err, "exchanged_trigger_id")
	_, err = b.UpdateView(form, "", opened.Hash, opened.ID)
	if err != nil {
		t.Fatal(err)
	}

	_, err = b.UpdateView(form, "", opened.Hash, opened.ID)
	refused(t, err, "hash_conflict")

	view := s.WaitModal(dana, "Owners")
	file := s.AddFile(slacktest.File{Name: "bom.json", Content: []byte("{}")})
	e := s.Submit(dana, view, map[string]string{"Kind": "SBOM", "Owners": "U1, U2", "File": file.ID})
	r, sent := receive[slack.InteractionCallback](b)
	got := sent.View.State.Values
	equal(t, got["name"]["a"].Value, "kept")
	equal(t, got["kind"]["a"].SelectedOption.Value, "sbom")
	equal(t, got["owners"]["a"].SelectedUsers, []string{"U1", "U2"})
	equal(t, got["file"]["a"].Files[0].Name, "bom.json")
	b.ack(r, slack.NewErrorsViewSubmissionResponse(map[string]string{"name": "taken"}))
	equal(t, e.Errors(), map[string]string{"Name": "taken"})

	s.Redeliver(e, 0)
	r, _ = receive[slack.InteractionCallback](b)
	b.ack(r, slack.NewPushViewSubmissionResponse(new(modal("Sure?"))))
	e = s.Submit(dana, s.WaitModal(dana, "Sure?"), nil)
	r, _ = receive[slack.InteractionCallback](b)
	b.ack(r, nil)
	e.Ack()
	equal(t, s.Modals(dana)[0].Title, "Evidence")
	equal(t, len(s.Modals(dana)), 1)
}

func TestHome(t *testing.T) {
	s, b := start(t)
	s.OpenHome(dana)
	_, event := receive[slackevents.EventsAPIEvent](b)
	menu := slack.NewOverflowBlockElement("", slack.NewOptionBlockObject("x", plain("Export"), nil))
	blocks := slack.Blocks{BlockSet: []slack.Block{slack.NewActionBlock("", menu)}}
	_, err := b.PublishViewContext(t.Context(), slack.PublishViewContextRequest{
		UserID: event.InnerEvent.Data.(*slackevents.AppHomeOpenedEvent).User,
		View:   slack.HomeTabViewRequest{Type: slack.VTHomeTab, Blocks: blocks},
	})
	if err != nil {
		t.Fatal(err)
	}

	home := s.WaitHome(dana, "Export")
	s.Click(dana, home, "Export")
	_, click := receive[slack.InteractionCallback](b)
	equal(t, click.View.ID, home.ID)
	equal(t, click.ActionCallback.BlockActions[0].SelectedOption.Value, "x")
}

func TestEventsOutliveTheSocket(t *testing.T) {
	s, b := start(t)
	s.AddUser(slacktest.User{ID: "UOUT", TeamID: "TOTHER"})
	s.AddChannel(slacktest.Channel{ID: "CSHARED", ExtShared: true})
	e := s.Mention("UOUT", "CSHARED", "hi")
	_, event := receive[slackevents.EventsAPIEvent](b)
	mention := event.InnerEvent.Data.(*slackevents.AppMentionEvent)
	equal(t, mention.Text, "<@U0BOT> hi")
	equal(t, mention.UserTeam, "TOTHER")
	equal(t, event.IsExtSharedChannel, true)

	s.DropSocket()
	r, _ := receive[slackevents.EventsAPIEvent](b)
	equal(t, r.RetryAttempt, 1)
	equal(t, s.Connections(), 2)
	b.ack(r, nil)
	e.Ack()

	s.Disconnect("refresh_requested")
	s.Mention("UOUT", "CSHARED", "hello", slacktest.Edited(e.TS))
	_, event = receive[slackevents.EventsAPIEvent](b)
	mention = event.InnerEvent.Data.(*slackevents.AppMentionEvent)
	equal(t, s.Connections(), 3)
	equal(t, mention.TimeStamp, e.TS)
	equal(t, mention.Edited != nil, true)
}

func TestDirectMessages(t *testing.T) {
	s, b := start(t)
	next := func() *slackevents.MessageEvent {
		_, event := receive[slackevents.EventsAPIEvent](b)
		return event.InnerEvent.Data.(*slackevents.MessageEvent)
	}
	readable := s.AddFile(slacktest.File{Name: "a.txt", Content: []byte("notes")})
	locked := s.AddFile(slacktest.File{Name: "b.txt", SignInPage: true})
	s.DirectMessage(dana, "see", slacktest.WithFiles(readable, locked))
	dm := next()
	equal(t, dm.SubType, "file_share")
	equal(t, dm.Channel, s.DM(dana))
	equal(t, dm.ChannelType, "im")
	for i, want := range []string{"notes", "<!DOCTYPE html>"} {
		var got bytes.Buffer
		if err := b.GetFile(dm.Message.Files[i].URLPrivateDownload, &got); err != nil {
			t.Fatal(err)
		}
		equal(t, strings.HasPrefix(got.String(), want), true)
	}

	_, err := b.post(dana, "thanks")
	if err != nil {
		t.Fatal(err)
	}
	equal(t, next().BotID, slacktest.BotID)
	equal(t, s.ScopesUsed(), []string{"chat:write", "files:read", "im:history"})
}

// BenchmarkCommand shows the cost of a round trip to a bot that does no work.
func BenchmarkCommand(b *testing.B) {
	s, bot := start(b)
	for b.Loop() {
		s.Command(dana, general, "/ping", "")
		r, _ := receive[slack.SlashCommand](bot)
		bot.ack(r, map[string]string{"text": "pong"})
		s.Next(anything)
	}
}
