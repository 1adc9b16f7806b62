package bot_test

import (
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"
	"gopkg.in/yaml.v3"

	"prodsec/agent/modeltest"
	"prodsec/bot"
	"prodsec/bot/slacktest"
	. "prodsec/cmd/bot/clitest"
	"prodsec/tools/sca/scatest"
)

func TestManifestHasExactlyTheScopesInUse(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testManifestHasExactlyTheScopesInUse)
}

func testManifestHasExactlyTheScopesInUse(t *testing.T) {
	var manifest struct {
		Features struct {
			AppHome map[string]bool `yaml:"app_home"`
		}
		OAuth struct{ Scopes struct{ Bot []string } } `yaml:"oauth_config"`
	}
	text := ReadFile(t, ProjectPath(t, "deploy/slack-manifest.yaml"))
	if err := yaml.Unmarshal([]byte(text), &manifest); err != nil {
		t.Fatal(err)
	}
	home := manifest.Features.AppHome
	readOnly, stated := home["messages_tab_read_only_enabled"]
	if readOnly || !stated || !home["messages_tab_enabled"] {
		t.Error("nobody could write to the bot")
	}

	h, _ := NewSampleWithModel(t, modeltest.Says("Hm."))
	h.SetScopes(manifest.OAuth.Scopes.Bot...)
	h.Serve()
	useEveryScope(h)
	for what, scopes := range map[string][]string{"checked at start": bot.Scopes, "used": h.ScopesUsed()} {
		if diff := cmp.Diff(manifest.OAuth.Scopes.Bot, scopes); diff != "" {
			t.Errorf("scopes (-manifest +%s):\n%s", what, diff)
		}
	}
}

func useEveryScope(h *Harness) {
	for i, channel := range []string{General, Security} {
		h.LoseReply("chat.postMessage", 1)
		h.Mention(Member, channel, "products")
		h.WaitCalls("conversations.replies", i+1)
	}

	h.AddChannel(slacktest.Channel{ID: "CGROUP", Name: "mpdm-mo--bob-1", GroupDM: true})
	for _, conversation := range []string{"CGROUP", h.DM(Member)} {
		h.Command(Member, conversation, "/readiness", "clodsync")
		h.Click(Member, h.Expect("There is no product"), "This one")
		h.Click(Member, h.Expect("Share in channel"), "Share in channel")
		Want(h.TB, "shared in", h.Expect("Shared by").Channel, conversation)
	}

	h.OpenMessages(Member)
	h.WaitCalls("assistant.threads.setSuggestedPrompts", 1)
	h.DirectMessage(Member, "ponder")
	h.Expect(smallTalk)
	h.DirectMessage(Member, "blockers")
	h.Expect("14 blockers")

	h.Fail("chat.postEphemeral", 1, "user_not_in_channel")
	h.Mention(Alice, General, "evidence for PROD-001")
	h.Expect("vault")

	h.DirectMessage(Bob, "sbom for PROD-002", h.Upload("bom.json", scatest.SBOM("pkg:npm/left-pad@1.0.0")))
	h.Expect("You submitted SBOM")
	h.Command(Bob, General, "/prodsec", "evidence PROD-002")
	h.Click(Bob, h.Expect("Submissions", "bom.json"), "Get the file")
	h.ExpectFile()
	h.Settle()
}
