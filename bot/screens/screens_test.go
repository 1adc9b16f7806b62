// Package screens_test draws the screens that people see every day, for portfolios of several sizes.
// If SCREENS_DUMP names a folder, it writes their Block Kit there, and scripts/screens/draw makes pictures of that.
package screens_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/slack-go/slack"

	"prodsec/bot/blockkit"
	"prodsec/bot/digest"
	"prodsec/config"
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/queue"
	"prodsec/tools/readiness"
	. "prodsec/tools/toolstest"
)

// maxBlocks is the most blocks that a screen may have, however large the portfolio is. That is about 750 pixels.
const maxBlocks = 26

func TestScreensStayShort(t *testing.T) {
	for _, products := range []int{5, sampleSize, 50, 2000} {
		t.Run(fmt.Sprint(products), func(t *testing.T) {
			t.Parallel()
			for name, screen := range screensOf(t, portfolioOf(t, products)) {
				blocks := blockkit.Home(screen).Blocks.BlockSet
				if len(blocks) > maxBlocks {
					t.Errorf("%s has %d blocks, want at most %d", name, len(blocks), maxBlocks)
				}
				dump(t, fmt.Sprint(name, "-", products), blocks)
			}
		})
	}
}

// screensOf draws the first digest, and every screen after a day's work.
func screensOf(t *testing.T, f *Fixture) map[string]card.Card {
	t.Helper()
	if err := queue.CheckClocks(t.Context(), f.DB, f.Gate); err != nil {
		t.Fatal(err)
	}
	screens := map[string]card.Card{"first-digest": postDigest(t, f)}
	read := func(who tools.Caller, tool, arguments string) card.Card {
		call, refusal := f.Try(who, tool, arguments)
		if refusal != nil {
			t.Fatal(refusal)
		}
		return call.Card(f.Layout())
	}

	workForADay(f)
	shareTheWork(f)
	screens["digest"] = postDigest(t, f)
	screens["home-reviewer"] = read(Reviewer, "get_worklist", `{}`)
	screens["home-owner"] = read(Bob, "get_worklist", `{}`)
	screens["home-newcomer"] = read(Member, "get_worklist", `{}`)
	return screens
}

func workForADay(f *Fixture) {
	f.Advance(rules.Day)
	f.Do(Bob, "create_assessment", `{"product_id": "PROD-002"}`)
	f.Do(Person("dev", tools.Member), "save_product",
		`{"product_id": "PROD-004", "answers": {"has_third_party_components": false, "has_ai_ml": false}}`)
}

// shareTheWork gives some of the newest assessments to Riley, and some to a colleague.
func shareTheWork(f *Fixture) {
	riley, sam := Reviewer, Person("sam", tools.Reviewer)
	riley.Name, sam.Name = config.SampleReviewer.Name, "Sam Rivera"
	reviewerOf := map[string]tools.Caller{"Route": riley, "PayFlow": riley, "Ledger": sam}

	list := f.Do(Admin, "list_assessments", `{"limit": 40}`).(readiness.ListResult)
	for _, summary := range list.Listed() {
		firstWord, _, _ := strings.Cut(summary.ProductName, " ")
		if reviewer, ok := reviewerOf[firstWord]; ok {
			f.Do(reviewer, "assign_assessment", fmt.Sprintf(`{"assessment_id": %q, "to": "me"}`, summary.AssessmentID))
		}
	}
}

func postDigest(t *testing.T, f *Fixture) card.Card {
	t.Helper()
	var posted card.Card
	post := func(ctx context.Context, message digest.Message) error {
		posted = message.Card
		return f.DB.Write(ctx, func(tx *store.Tx) error { return tx.SetBaseline(message.Baseline) })
	}
	publisher := digest.Publisher{DB: f.DB, Gate: f.Gate, Layout: f.Layout(), Post: post}
	if _, err := publisher.Publish(f.As(Admin), "id", digest.Target{Channel: "CSEC"}); err != nil {
		t.Fatal(err)
	}
	return posted
}

func dump(t *testing.T, name string, blocks []slack.Block) {
	t.Helper()
	folder := os.Getenv("SCREENS_DUMP")
	if folder == "" {
		return
	}
	encoded, err := json.Marshal(blocks)
	if err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(folder, name+".json"), encoded, 0o600); err != nil {
		t.Fatal(err)
	}
}
