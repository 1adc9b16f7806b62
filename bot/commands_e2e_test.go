package bot_test

import (
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"prodsec/bot/slacktest"
	. "prodsec/cmd/bot/clitest"
)

func TestSlashCommandIsPrivateUntilShared(t *testing.T) {
	t.Parallel()
	h := ServeSample(t, Roles)
	command := h.Command(Member, General, "/readiness", "“iot\u00a0gateway hub”")
	reply := h.Expect(
		HubVerdict, "Waiting on the team", "Firmware image: missing",
		"Firmware Security Testing: not started", "Bob Martinez must submit 5 pieces of evidence",
	)
	Want(t, "audience", reply.OnlyFor, Member)
	h.Redeliver(command, 0).Ack()

	h.Click(Member, reply, "Share in channel")
	h.Click(Member, reply, "Share in channel")
	shared := h.Expect(HubVerdict, "Shared by Mo Member")
	Want(t, "shared in", shared.Channel, General)
	Want(t, "shared with", shared.OnlyFor, "")
	Want(t, "cards", h.CountPosts(HubVerdict), 2)
}

func TestWhyShowsTheRulesThatTheCardLeavesOut(t *testing.T) {
	t.Parallel()
	h := ServeSample(t, Roles)
	reply := h.Slash(Member, "/readiness", "PROD-002", HubVerdict)
	WantNoText(t, "the card", reply.Content(), "RULE-", "Policy ")
	h.Click(Member, reply, "Why?")
	h.Expect(HubVerdict, "RULE-FW-001", "Does it have embedded firmware? yes", "Policy ")
}

func TestOtherCommands(t *testing.T) {
	t.Parallel()
	h := ServeSample(t, Roles)
	for _, c := range []struct{ command, arguments, reply string }{
		{"/blockers", "", "14 blockers in open assessments"},
		{"/blockers", "ledger core", "Penetration Testing: blocked (the staging site is down)"},
		{"/readiness", "", "What you can ask"},
		{"/prodsec", "products", "10 products"},
		{"/prodsec", "assessments", "9 assessments"},
		{"/prodsec", "status ASM-001", "43% done"},
		{"/prodsec", "explain zero trust to me", "The model is turned off"},
	} {
		h.Command(Member, General, c.command, c.arguments)
		Want(t, c.command+" audience", h.Expect(c.reply).OnlyFor, Member)
	}

	h.Command(Member, General, "/readiness", "clodsync")
	h.Click(Member, h.Expect("There is no product", "CloudSync Pro"), "This one")
	h.Expect("READY · CloudSync Pro", "This is not a sign-off")
}

func TestSlowCommandIsAcknowledgedAndAnsweredLater(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testSlowCommandIsAcknowledgedAndAnsweredLater)
}

func testSlowCommandIsAcknowledgedAndAnsweredLater(t *testing.T) {
	h := ServeSample(t, Roles)
	h.Delay("users.info", 2500*time.Millisecond)
	ack := h.Command(Member, General, "/readiness", "PROD-002").Ack()
	Want(t, "the acknowledgement's reply", string(ack), "")

	reply := h.Expect(HubVerdict)
	Want(t, "route", reply.Via, "response_url")
	Want(t, "audience", reply.OnlyFor, Member)
}

func TestASlowCommandSurvivesAKill(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testASlowCommandSurvivesAKill)
}

// A kill leaves only what was on disk at that moment, so the second bot starts from a copy made then.
// On PostgreSQL, it starts from what the first bot left when it gave the command up.
func testASlowCommandSurvivesAKill(t *testing.T) {
	h := NewSample(t, Roles)
	stop := h.Serve()
	h.Delay("users.info", time.Hour)
	ack := h.Command(Member, General, "/readiness", "PROD-002").Ack()
	Want(t, "the acknowledgement's reply", string(ack), "")

	synctest.Wait()
	afterKill := t.TempDir()
	if err := os.CopyFS(afterKill, os.DirFS(h.Dir)); err != nil {
		t.Fatal(err)
	}
	stop()

	h.Dir = afterKill
	h.Delay("users.info", 0)
	h.Serve()
	h.Drain()
	Want(t, "replies", h.CountPosts("NOT READY"), 1)
}

func TestHostileNamePingsNobody(t *testing.T) {
	t.Parallel()
	const name = "<!channel> @here <https://example.com|x>"
	h := NewHarness(t, Roles+"digests: [{channel: CSECURITY}]")
	h.Call("save_product", `{"name": "`+name+`", "type": "`+name+`", "owners": ["<!here> <bob@example.com>"]}`)
	h.Call("create_assessment", `{"product_id": "PROD-001"}`)
	h.MustRun("digest", "--post")
	h.Serve()

	for _, question := range []string{"products", "blockers", "info PROD-001", "is PROD-001 ready?"} {
		h.Mention(Member, General, question)
	}
	h.Command(Member, General, "/readiness", "&lt;!channel&gt; @here &lt;https://example.com|x&gt;")
	messages := []slacktest.Message{h.ExpectIn(Security, "<!channel> @here <https:")} // a digest clips a name
	for range 5 {
		messages = append(messages, h.Expect(name))
	}
	for _, m := range messages {
		if len(m.Live()) > 0 {
			t.Errorf("%v is live in %v", m.Live(), m)
		}
	}
}

// The loopback Slack fails the test on any breach of Slack's limits.
func TestAProductWithALongNameWorksInSlack(t *testing.T) {
	t.Parallel()
	h := ServeSample(t, Roles)
	stem := strings.Repeat("Müller & Söhne <claims> ", 40)
	h.WriteFile("long.csv", "Name,Owner,Type\n"+
		stem+"east,alice@example.com,"+stem+"\n"+
		stem+"west,alice@example.com,SaaS\n")
	h.MustRun("import", "long.csv")
	h.Call("save_product", `{"product_id": "`+stem+`west", "target_date": "2099-01-01"}`)

	readiness := h.Slash(Alice, "/readiness", stem+"west", "NOT READY", "PROD-012")
	h.ClickNear(Alice, readiness, "Architecture", "Submit")
	h.WaitModal(Alice, "Link")
	h.Slash(Alice, "/prodsec", "is "+stem+"east ready?", "NOT READY", "PROD-011")
	h.Slash(Alice, "/readiness", "Müller", "east", "west")
	h.OpenHome(Alice)
	h.WaitHome(Alice, "Söhne")
}
