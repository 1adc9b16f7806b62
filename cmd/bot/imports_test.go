package main

import (
	"maps"
	"path"
	"slices"
	"strings"
	"testing"
)

// doors are the packages that take calls from outside, with the agent that they use. One may import the later ones.
var doors = []string{"bot", "bot/httpapi", "bot/terminal", "bot/digest", "bot/blockkit", "agent/eval", "agent"}

// layers orders the project's folders from the top. A package may import its own folder and the layers below it.
// The folders in one layer may not import each other.
func layers(subjects []string) [][]string {
	all := [][]string{
		{"cmd/bot/clitest"}, {"tools/queue/queuetest"}, {"tools/toolstest"}, {"tools/portfoliotest"}, {"cmd/bot"},
	}
	for _, door := range doors {
		all = append(all, []string{door})
	}
	return append(all,
		append([]string{"tools/attached"}, subjects...),

		// What several subjects share.
		[]string{"tools/edit", "tools/review", "tools/mention", "tools/portfolio"},
		[]string{"tools/task"},
		[]string{"tools/readiness", "tools/extract"},
		[]string{"tools/patch", "tools/sheet", "tools/scan"},
		[]string{"tools/clue"},

		[]string{"tools"},
		[]string{"tools/card", "tools/question"},
		[]string{"store"},
		[]string{"config"},
		[]string{"rules"},
	)
}

func TestImportsPointDown(t *testing.T) {
	files := readSource(t)
	depth := map[string]int{}
	for i, layer := range layers(subjectFolders(t, files)) {
		for _, folder := range layer {
			depth[folder] = i
		}
	}
	folders := slices.Collect(maps.Keys(depth))

	for _, f := range files {
		home := folderOf(f.pkg(), folders)
		isUnlistedInTools := home == "tools" && path.Dir(f.pkg()) == "tools" && !isTestSupport(f.pkg())
		if home == "" || isUnlistedInTools {
			t.Errorf("%s is in no layer: add its folder to cmd/bot/subjects, or to layers in this test", f.path)
			continue
		}

		ours, _ := f.imports()
		for _, imported := range ours {
			itsHome := folderOf(imported, folders)
			switch {
			case itsHome == home:
			case depth[itsHome] == depth[home]:
				t.Errorf("%s imports %s, in the same layer: move what they share to a lower one", f.path, imported)
			case depth[itsHome] < depth[home]:
				t.Errorf("%s imports %s, which is in a higher layer", f.path, imported)
			}
		}
	}
}

// A doorImport is a subject that a door or the agent imports.
type doorImport struct{ door, subject string }

// doorExceptions gives the reason for each subject that a door or the agent may import.
var doorExceptions = map[doorImport]string{
	{"bot", "tools/comment"}:          "a reply in a conversation's thread becomes a comment",
	{"bot", "tools/evidence"}:         "a file or a link in a message becomes evidence",
	{"bot", "tools/findings"}:         "a scanner's report in a message becomes findings",
	{"bot", "tools/intake"}:           "a file in a message fills in the intake form",
	{"bot", "tools/metrics"}:          "it posts the scheduled reports",
	{"bot", "tools/queue"}:            "the Home tab and the notices show a person's queue",
	{"bot", "tools/report"}:           "a channel subscribes to the digest",
	{"bot/digest", "tools/report"}:    "it exists to publish the report's digest",
	{"bot/httpapi", "tools/evidence"}: "pipelines upload evidence, and a chat leaves a text to be confirmed",
	{"bot/httpapi", "tools/findings"}: "pipelines upload scanners' reports",
	{"bot/httpapi", "tools/record"}:   "GET /v1/audit serves the audit log",
}

func TestDoorsImportOnlyTheSubjectsThatTheyServe(t *testing.T) {
	files := readSource(t)
	subjects := subjectFolders(t, files)
	unused := maps.Clone(doorExceptions)

	for _, f := range files {
		door := folderOf(f.pkg(), doors)
		if door == "" {
			continue
		}
		ours, _ := f.imports()
		for _, imported := range ours {
			subject := folderOf(imported, subjects)
			if subject == "" {
				continue
			}
			use := doorImport{door: door, subject: subject}
			delete(unused, use)
			if doorExceptions[use] == "" {
				t.Errorf("%s imports %s: put what it needs in the tool's declaration", f.path, imported)
			}
		}
	}

	for use := range unused {
		t.Errorf("%s no longer imports %s: delete that exception", use.door, use.subject)
	}
}

func TestCardsKnowNoToolAndNoMedium(t *testing.T) {
	media := []string{"github.com/slack-go/", "github.com/mark3labs/mcp-go", "golang.org/x/term", "net/http"}
	for _, f := range readSource(t) {
		if f.pkg() != "tools/card" {
			continue
		}
		ours, others := f.imports()
		for _, imported := range ours {
			if imported != "rules" {
				t.Errorf("%s imports %s, and may import only rules", f.path, imported)
			}
		}
		for _, imported := range others {
			if slices.ContainsFunc(media, func(medium string) bool { return strings.HasPrefix(imported, medium) }) {
				t.Errorf("%s imports %s, which belongs in a door", f.path, imported)
			}
		}
	}
}

func TestProductImportsNoTestingPackage(t *testing.T) {
	for _, f := range readSource(t) {
		if isTestSupport(f.pkg()) {
			continue
		}
		ours, others := f.imports()
		for _, imported := range slices.Concat(ours, others) {
			isForTests := imported == "testing" || strings.HasPrefix(imported, "testing/") || isTestSupport(imported)
			if isForTests {
				t.Errorf("%s imports %s", f.path, imported)
			}
		}
	}
}
