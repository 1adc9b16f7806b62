package main

import (
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"prodsec/agent/modeltest"
	"prodsec/bot/slacktest"
	"prodsec/cmd/bot/cli"
	"prodsec/rules"
)

const hubVerdict = "NOT READY · IoT Gateway Hub 2.0"

func (o *office) withModel(steps ...modeltest.Step) *modeltest.Server {
	model := modeltest.New(o.tb, steps...)
	o.env["OLLAMA_HOST"], o.env["OLLAMA_MODEL"] = model.URL, "scripted"
	return model
}

func TestSlashCommandIsPrivateUntilShared(t *testing.T) {
	t.Parallel()
	o := sampleOffice(t, roles)
	command := o.Command(member, general, "/readiness", "“iot\u00a0gateway hub”")
	reply := o.hears(hubVerdict, "Waiting on the team", "Firmware image: missing", "Firmware Security Testing: not started", "RULE-FW-001", "Policy ")
	want(t, "audience", reply.OnlyFor, member)
	o.Redeliver(command, 0).Ack()

	o.Click(member, reply, "Share in channel")
	o.Click(member, reply, "Share in channel")
	shared := o.hears(hubVerdict, "Shared by Mo Member")
	want(t, "shared with", shared.OnlyFor+shared.Channel, general)
	want(t, "cards", o.posted(hubVerdict), 2)
}

func TestOtherCommands(t *testing.T) {
	t.Parallel()
	o := sampleOffice(t, roles)
	for _, c := range [][3]string{
		{"/blockers", "", "14 blockers in open assessments"},
		{"/blockers", "ledger core", "4 blockers · Ledger Core"},
		{"/readiness", "", "What you can ask"},
		{"/prodsec", "products", "10 products"},
		{"/prodsec", "assessments", "9 assessments"},
		{"/prodsec", "status ASM-001", "43% done"},
		{"/prodsec", "write me a poem", "The model is turned off"},
	} {
		o.Command(member, general, c[0], c[1])
		want(t, c[0]+" audience", o.hears(c[2]).OnlyFor, member)
	}
	o.Command(member, general, "/readiness", "clodsync")
	o.Click(member, o.hears("There is no product", "CloudSync Pro"), "This one")
	o.hears("READY · CloudSync Pro", "This is not a sign-off")
}

func TestMentionThroughTheModel(t *testing.T) {
	t.Parallel()
	o := newOffice(t, roles)
	release := make(chan struct{})
	model := o.withModel(
		modeltest.After(release, modeltest.Calls("list_products", `{"query": "embedded"}`)),
		modeltest.Calls("check_assessment_readiness", `{"product_id": "PROD-002"}`),
		modeltest.Says("The hub still owes five things. <!here>"),
	)
	o.must("init", "--demo")
	o.serve()

	mention := o.Mention(member, general, "how is our newest box doing, security-wise?")
	mention.Ack() // while the model has yet to answer
	o.Command(member, general, "/readiness", "PROD-001")
	o.hears("READY · CloudSync Pro")
	close(release)

	reply := o.hears("still owes five things", hubVerdict)
	want(t, "thread", reply.OnlyFor+reply.ThreadTS, mention.TS)
	want(t, "live tokens", len(reply.Live()), 0)
	want(t, "model calls", len(model.Requests()), 3)

	model.Then(modeltest.Says("I can help with assessments."))
	o.Command(member, general, "/prodsec", "who are you, really?")
	want(t, "a slash question's audience", o.hears("I can help with assessments.").OnlyFor, member)
}

func TestEachMessageIsAnsweredOnce(t *testing.T) {
	t.Parallel()
	o := newOffice(t, roles)
	o.must("init", "--demo")
	stop := o.serve()
	mention := o.Mention(member, general, "is the gateway ready?")
	o.Redeliver(mention, 0).Ack()
	o.hears("I took “gateway” to mean IoT Gateway Hub", hubVerdict)
	o.Mention(member, general, "is the gateway ready now?", slacktest.Edited(mention.TS)).Ack()
	o.Mention(member, general, "is the gateway ready?", slacktest.FromBot()).Ack()

	direct := o.DirectMessage(member, "is PROD-002 ready?")
	want(t, "direct reply", o.hears(hubVerdict).Channel, o.DM(member))
	o.DirectMessage(member, "is PROD-002 ready??", slacktest.Edited(direct.TS)).Ack()

	stop()
	o.Advance(6 * time.Minute)
	o.serve()
	o.Redeliver(mention, 3).Ack()
	want(t, "messages", len(o.settle()), 2)
}

func TestDroppedSocketLosesNothing(t *testing.T) {
	t.Parallel()
	o := sampleOffice(t, roles)
	o.DropSocket()
	o.Mention(member, general, "is PROD-002 ready?")
	o.hears(hubVerdict)
	o.Disconnect("refresh_requested")
	o.Mention(member, general, "is PROD-001 ready?")
	o.hears("READY · CloudSync Pro")
	want(t, "sockets", o.Connections(), 3)
	want(t, "messages", len(o.settle()), 2)
}

func TestDeliveryFaultsGiveOneReply(t *testing.T) {
	t.Parallel()
	const post = "chat.postMessage"
	for name, c := range map[string]struct {
		inject func(*office)
		then   string // the method whose call shows that the fault is over
		calls  int
	}{
		"429":                    {func(o *office) { o.RateLimit(post, 1, time.Second) }, post, 2},
		"429 on the user":        {func(o *office) { o.RateLimit("users.info", 1, time.Second) }, post, 1},
		"500":                    {func(o *office) { o.FailStatus(post, 1, 500) }, post, 2},
		"a post that times out":  {func(o *office) { o.TimeOut(post, time.Minute) }, "conversations.replies", 1},
		"a reply that is lost":   {func(o *office) { o.LoseReply(post, 1) }, "conversations.replies", 1},
		"blocks that are turned": {func(o *office) { o.Fail(post, 1, "invalid_blocks") }, post, 2},
		"a channel that says no": {func(o *office) { o.Fail(post, 1, "restricted_action") }, "conversations.open", 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				o := sampleOffice(t, roles)
				c.inject(o)
				o.Mention(member, general, "is PROD-002 ready?")
				o.hears(hubVerdict)
				o.waitCalls(c.then, c.calls)
				want(t, "replies", o.posted(hubVerdict), 1)
			})
		})
	}
}

func TestSlowCommandIsAcknowledgedAndAnsweredLater(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testSlowCommandIsAcknowledgedAndAnsweredLater)
}

func testSlowCommandIsAcknowledgedAndAnsweredLater(t *testing.T) {
	o := sampleOffice(t, roles)
	o.Delay("users.info", 2500*time.Millisecond)
	want(t, "acknowledgement", string(o.Command(member, general, "/readiness", "PROD-002").Ack()), "")
	reply := o.hears(hubVerdict)
	want(t, "route", reply.Via+" "+reply.OnlyFor, "response_url "+member)
}

func TestASlowCommandSurvivesAKill(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testASlowCommandSurvivesAKill)
}

// A kill leaves only what was on disk at that moment, so the second bot starts from a copy made then.
// On PostgreSQL, it starts from what the first bot left when it gave the command up.
func testASlowCommandSurvivesAKill(t *testing.T) {
	o := newOffice(t, roles)
	o.must("init", "--demo")
	stop := o.serve()
	o.Delay("users.info", time.Hour)
	want(t, "the acknowledgement's reply", string(o.Command(member, general, "/readiness", "PROD-002").Ack()), "")
	synctest.Wait()
	afterKill := t.TempDir()
	if err := os.CopyFS(afterKill, os.DirFS(o.dir)); err != nil {
		t.Fatal(err)
	}
	stop()

	o.dir = afterKill
	o.Delay("users.info", 0)
	o.serve()
	o.drain()
	want(t, "replies", o.posted("NOT READY"), 1)
}

func TestUnknownEnvelopesAreAcknowledged(t *testing.T) {
	t.Parallel()
	o := sampleOffice(t, roles)
	o.SendRaw("novelty", `{}`).Ack()
	o.SendRaw("events_api", `{"type": "event_callback", "event": {"type": "novelty", "user": {"id": 1}}}`).Ack()
	o.SendRaw("events_api", `{"type": "event_callback", "event": {"type": "message", "channel_type": "im", "channel": "`+o.DM(member)+`", "ts": "1.1",
		"user": "UMEMBER", "text": "is PROD-002 ready?", "blocks": [{"type": "actions", "elements": [{"type": "novelty"}]}]}}`).Ack()
	o.hears(hubVerdict)
}

func TestGuestsAndOutsidersLearnNothing(t *testing.T) {
	t.Parallel()
	o := sampleOffice(t, roles)
	o.Command(member, general, "/readiness", "PROD-002")
	card := o.hears(hubVerdict)
	for _, who := range []string{guest, outsider, "UNOBODY"} {
		o.Command(who, general, "/readiness", "PROD-002")
		o.Click(who, card, "Share in channel")
		for range 2 {
			want(t, "audience", o.hears("for full members").OnlyFor, who)
		}
	}
	for _, who := range []string{guest, outsider} {
		o.Mention(who, partners, "what do you think of us?")
		want(t, "audience", o.hears("for full members").OnlyFor, who)
	}
	want(t, "cards", o.posted("Gateway"), 1)
}

func TestWhoCanReadCountsAsMuchAsWhoAsked(t *testing.T) {
	t.Parallel()
	o := sampleOffice(t, roles)
	o.AddChannel(slacktest.Channel{ID: "CSOON", Name: "soon", PendingExtShared: true})
	for _, channel := range []string{partners, "CSOON"} {
		o.Mention(alice, channel, "is PROD-002 ready?")
		want(t, channel, o.hears(hubVerdict).OnlyFor, alice)
		o.Command(alice, channel, "/readiness", "PROD-002")
		o.Click(alice, o.hears(hubVerdict), "Share in channel")
		o.hears("shared with another organisation")
	}

	o.Mention(alice, general, "evidence for PROD-001")
	want(t, "restricted data", o.hears("vault.example.com").OnlyFor, alice)
	o.Fail("chat.postEphemeral", 1, "user_not_in_channel")
	o.Mention(reviewer, general, "evidence for PROD-001")
	want(t, "a failed private reply", o.hears("vault.example.com").Channel, o.DM(reviewer))
	o.Fail("conversations.info", 1, "missing_scope")
	o.Mention(member, general, "evidence for PROD-001")
	if reply := o.hears("Evidence · CloudSync"); reply.OnlyFor != member || strings.Contains(reply.Content(), "example.com") {
		t.Errorf("in a channel that cannot be checked, a member got %v", reply)
	}

	for _, m := range o.settle() {
		if m.OnlyFor == "" && m.Channel != o.DM(reviewer) {
			t.Errorf("a channel got %v", m)
		}
	}
}

func TestWorkspaceAdminsAreAdminsOnlyWithNoRoles(t *testing.T) {
	t.Parallel()
	for settings, insider := range map[string]bool{"": true, roles: false} {
		o := sampleOffice(t, settings)
		o.AddUser(slacktest.User{ID: "UBOSS", Admin: true})
		o.Command("UBOSS", general, "/prodsec", "info PROD-001")
		want(t, "sees the test URL", strings.Contains(o.hears("CloudSync Pro").Content(), "staging"), insider)
	}
}

func TestHostileNamePingsNobody(t *testing.T) {
	t.Parallel()
	const name = "<!channel> @here <https://example.com|x>"
	o := newOffice(t, roles+"digests: [{channel: CSECURITY}]")
	o.must("call", "save_product", `{"name": "`+name+`", "type": "`+name+`", "owners": ["<!here> <bob@example.com>"]}`)
	o.must("call", "create_assessment", `{"product_id": "PROD-001"}`)
	o.must("digest", "--post")
	o.serve()
	for _, question := range []string{"products", "blockers", "info PROD-001", "is PROD-001 ready?"} {
		o.Mention(member, general, question)
	}
	o.Command(member, general, "/readiness", "&lt;!channel&gt; @here &lt;https://example.com|x&gt;")
	for range 6 {
		if m := o.hears(name); len(m.Live()) > 0 {
			t.Errorf("%v is live in %v", m.Live(), m)
		}
	}
}

func TestScheduledDigest(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testScheduledDigest)
}

func testScheduledDigest(t *testing.T) {
	o := newOffice(t, roles+`digests:
  - {channel: "#security", schedule: "30 9 * * 1-5", timezone: Europe/Berlin}
  - {channel: CPARTNERS, schedule: "30 9 * * 1-5", timezone: Europe/Berlin}`)
	o.must("init", "--demo")
	stop := o.serve()
	want(t, "at a first start", o.posted("Security blockers"), 0)
	o.Advance(30 * time.Minute)
	want(t, "channel", o.hears("Security blockers · 4 Jan 2027", "Waiting on security", "No assessment yet").Channel, security)

	stop()
	stop = o.serve()
	want(t, "after a restart", o.posted("Security blockers"), 1)
	stop()
	o.Advance(3 * rules.Day)
	o.serve()
	o.hears("Security blockers · 7 Jan 2027")
	want(t, "after three days down", o.posted("Security blockers"), 2)
}

func TestWrongTokenOrScopeStopsServe(t *testing.T) {
	t.Parallel()
	for message, spoil := range map[string]func(*office){
		"SLACK_BOT_TOKEN is not set":                    func(o *office) { o.env["SLACK_BOT_TOKEN"] = "" },
		"SLACK_APP_TOKEN is not set":                    func(o *office) { o.env["SLACK_APP_TOKEN"] = "" },
		"SLACK_BOT_TOKEN was refused (invalid_auth)":    func(o *office) { o.env["SLACK_BOT_TOKEN"] = "xoxb-wrong" },
		"SLACK_APP_TOKEN was refused (invalid_auth)":    func(o *office) { o.env["SLACK_APP_TOKEN"] = "xapp-wrong" },
		"SLACK_APP_TOKEN was refused (not_allowed_toke": func(o *office) { o.env["SLACK_APP_TOKEN"] = slacktest.BotToken },
		"SLACK_APP_TOKEN was refused (missing_scope)":   func(o *office) { o.Fail("apps.connections.open", 9, "missing_scope") },
		"lacks the scopes":                              func(o *office) { o.SetScopes("commands") },
	} {
		o := newOffice(t, "")
		spoil(o)
		if status, _, stderr := o.run("serve"); status != cli.ExitError || !strings.Contains(stderr, message) || strings.Contains(stderr, "-wrong") {
			t.Errorf("want %q; got status %d and %s", message, status, stderr)
		}
	}
}

func TestDoubtIsNeitherSilentNorRepeated(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testDoubtIsNeitherSilentNorRepeated)
}

func testDoubtIsNeitherSilentNorRepeated(t *testing.T) {
	o := sampleOffice(t, roles)
	o.LoseReply("chat.postEphemeral", 1)
	o.Mention(alice, general, "evidence for PROD-001")
	want(t, "the note's audience", o.hears("did not confirm").Channel, o.DM(alice))

	o.LoseReply("chat.postMessage", 1)
	o.Fail("conversations.replies", 1, "missing_scope")
	o.Mention(bob, general, "is PROD-002 ready?")
	want(t, "the note's audience", o.hears("did not confirm").Channel, o.DM(bob))
	want(t, "replies", o.posted("Evidence · CloudSync")+o.posted(hubVerdict), 2)
}

func TestLostDigestUsesUpNoMarks(t *testing.T) {
	t.Parallel()
	o := newOffice(t, "digests: [{channel: CSECURITY}]")
	o.must("init", "--demo")
	o.must("digest", "--post")
	o.must("call", "create_assessment", `{"product_id": "PROD-002"}`)
	o.Fail("chat.postMessage", 1, "not_in_channel")
	if status, _, stderr := o.run("digest", "--post"); status != cli.ExitError || !strings.Contains(stderr, "invite the bot") {
		t.Errorf("got status %d and %s", status, stderr)
	}
	o.must("digest", "--post")
	o.hears("19 blockers", "5 new")
}

func TestOnePersonsFloodDoesNotStarveAnother(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testOnePersonsFloodDoesNotStarveAnother)
}

func testOnePersonsFloodDoesNotStarveAnother(t *testing.T) {
	o := sampleOffice(t, roles)
	o.Delay("chat.postMessage", 200*time.Millisecond)
	const flood = 80
	for range flood {
		o.Mention(bob, general, "help").Ack()
	}
	asked := o.Mention(alice, general, "help")
	o.Next(func(m slacktest.Message) bool { return m.ThreadTS == asked.TS })
	if place := slices.IndexFunc(o.Messages(), func(m slacktest.Message) bool { return m.ThreadTS == asked.TS }); place >= flood-4 {
		t.Errorf("her reply came after %d of his", place)
	}
}
