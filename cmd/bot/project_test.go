package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"
	"gopkg.in/yaml.v3"

	"prodsec/agent/modeltest"
	"prodsec/bot"
	"prodsec/bot/slacktest"
	"prodsec/tools/sca/scatest"
)

const root = "../.."

// layers orders the packages. One may import those of later layers, and what is in its own folder.
var layers = [][]string{
	{"tools/toolstest"},
	{"cmd/bot"},
	{"bot"},
	{"bot/httpapi"},
	{"bot/terminal"},
	{"bot/digest"},
	{"bot/blockkit"},
	{"agent/eval"},
	{"agent"},
	{"tools/product", "tools/evidence", "tools/waiver", "tools/service", "tools/signoff", "tools/queue", "tools/report", "tools/admin", "tools/assessment", "tools/sca", "tools/controls", "tools/documents", "tools/policy", "tools/record", "tools/attached"},
	{"tools/edit", "tools/review", "tools/mention", "tools/portfolio"},
	{"tools/readiness"},
	{"tools/sheet", "tools/scan"},
	{"tools"},
	{"tools/card"},
	{"store"},
	{"config"},
	{"rules"},
}

// placeOf finds the layer of the nearest listed folder at or above pkg.
func placeOf(pkg string) (layer int, home string) {
	for home = pkg; home != "."; home = filepath.ToSlash(filepath.Dir(home)) {
		if layer = slices.IndexFunc(layers, func(l []string) bool { return slices.Contains(l, home) }); layer >= 0 {
			return layer, home
		}
	}
	return -1, ""
}

func TestImportsPointDown(t *testing.T) {
	files := 0
	err := fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && strings.HasPrefix(path, ".") && path != "." {
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(root, path), nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		files++
		from, home := placeOf(filepath.ToSlash(filepath.Dir(path)))
		if from < 0 {
			t.Errorf("%s is in no layer", path)
		}
		for _, spec := range file.Imports {
			imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "prodsec/")
			if to, itsHome := placeOf(imported); ours && (to <= from && itsHome != home || strings.HasSuffix(imported, "test") && !strings.HasSuffix(file.Name.Name, "test")) {
				t.Errorf("%s imports %s", path, imported)
			}
		}
		return nil
	})
	if err != nil || files == 0 {
		t.Fatalf("read %d files: %v", files, err)
	}
}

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
	text, err := os.ReadFile(filepath.Join(root, "deploy/slack-manifest.yaml"))
	if err == nil {
		err = yaml.Unmarshal(text, &manifest)
	}
	if err != nil {
		t.Fatal(err)
	}
	if readOnly, stated := manifest.Features.AppHome["messages_tab_read_only_enabled"]; readOnly || !stated || !manifest.Features.AppHome["messages_tab_enabled"] {
		t.Error("nobody could write to the bot")
	}

	o := newOffice(t, roles)
	o.SetScopes(manifest.OAuth.Scopes.Bot...)
	o.withModel(modeltest.Says("Hm."))
	o.must("init", "--demo")
	o.serve()
	useEveryScope(o)
	for what, scopes := range map[string][]string{"checked at start": bot.Scopes, "used": o.ScopesUsed()} {
		if diff := cmp.Diff(manifest.OAuth.Scopes.Bot, scopes); diff != "" {
			t.Errorf("scopes (-manifest +%s):\n%s", what, diff)
		}
	}
}

func useEveryScope(o *office) {
	for i, channel := range []string{general, security} {
		o.LoseReply("chat.postMessage", 1)
		o.Mention(member, channel, "products")
		o.waitCalls("conversations.replies", i+1)
	}
	o.AddChannel(slacktest.Channel{ID: "CGROUP", Name: "mpdm-mo--bob-1", GroupDM: true})
	for _, conversation := range []string{"CGROUP", o.DM(member)} {
		o.Command(member, conversation, "/readiness", "clodsync")
		o.Click(member, o.hears("There is no product"), "This one")
		o.Click(member, o.hears("Share in channel"), "Share in channel")
		want(o.tb, "shared in", o.hears("Shared by").Channel, conversation)
	}
	o.OpenMessages(member)
	o.waitCalls("assistant.threads.setSuggestedPrompts", 1)
	o.DirectMessage(member, "ponder")
	o.hears("Hm.")
	o.DirectMessage(member, "blockers")
	o.hears("14 blockers")
	o.Fail("chat.postEphemeral", 1, "user_not_in_channel")
	o.Mention(alice, general, "evidence for PROD-001")
	o.hears("vault")
	o.DirectMessage(bob, "sbom for PROD-002", slacktest.WithFiles(o.AddFile(slacktest.File{Name: "bom.json", Content: []byte(scatest.SBOM("pkg:npm/left-pad@1.0.0"))})))
	o.hears("You submitted SBOM")
	o.Command(bob, general, "/prodsec", "evidence PROD-002")
	o.Click(bob, o.hears("Submissions", "bom.json"), "Get the file")
	o.Next(func(m slacktest.Message) bool { return len(m.Files) > 0 })
	o.settle()
}
