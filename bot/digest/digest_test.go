package digest

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"prodsec/bot/blockkit"
	"prodsec/bot/slacktest"
	"prodsec/config"
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/report"
	. "prodsec/tools/toolstest"
)

func cardText(c card.Card) string {
	lines := []string{c.Title, c.Subtitle.String()}
	for _, section := range c.Sections {
		lines = append(lines, section.Heading)
		for _, line := range section.Lines {
			lines = append(lines, line.Text.String())
		}
	}
	return strings.Join(lines, "\n")
}

// wantInOrder fails unless got has each of want, one after the other.
func wantInOrder(t *testing.T, got string, want ...string) {
	t.Helper()
	rest := got
	for _, part := range want {
		_, after, found := strings.Cut(rest, part)
		if !found {
			t.Fatalf("no %q at its place in\n%s", part, got)
		}
		rest = after
	}
}

// publishedText publishes a digest and returns its text, or "" if none was posted.
func publishedText(t *testing.T, f *Fixture) string {
	t.Helper()
	posted := ""
	post := func(ctx context.Context, message Message) error {
		posted = cardText(message.Card)
		return f.DB.Write(ctx, func(tx *store.Tx) error { return tx.SetBaseline(message.Baseline) })
	}

	publisher := Publisher{DB: f.DB, Gate: f.Gate, Layout: card.Layout{Zone: time.UTC}, Post: post}
	if _, err := publisher.Publish(f.As(Admin), "id", Target{Channel: "CSEC"}); err != nil {
		t.Fatal(err)
	}
	return posted
}

func TestDigestGroupsOrdersAndMarks(t *testing.T) {
	f := Sample(t)
	first := publishedText(t, f)
	wantInOrder(t, first,
		"14 blockers in 5 assessments\n",
		"Overdue · 4", "Partner Portal 5.5  The product has no owner", "66 days late",
		"Ledger Core 11.4  Start testing; SCA: stalled +3 more", "CloudSync", "Insight Assistant",
		"Waiting · 2", "PayFlow", "Threat model: rejected +1 more", "And 1 more product",
		"No assessment yet: IoT Gateway Hub",
	)

	f.Do(Bob, "create_assessment", `{"product_id": "PROD-002"}`)
	f.Do(Admin, "save_product", `{"product_id": "Partner Portal", "owners": ["bob@example.com"]}`)
	second := publishedText(t, f)
	wantInOrder(t, second,
		"5 new · 1 cleared",
		"Overdue", "Ledger Core", "Partner Portal 5.5  Past its target date", "bob@example.com · 6 days late",
		"Changed since the last digest · 1", "IoT Gateway Hub", "Architecture diagram: missing", "NEW",
	)

	f.Do(
		Reviewer,
		"update_assessment_status",
		`{"assessment_id": "ASM-003", "status": "cancelled", "reason": "Dropped"}`,
	)
	wantInOrder(t, publishedText(t, f), "Changed since the last digest · 1\nFieldKit Mobile 3.0  4 blockers cleared")

	third := publishedText(t, f)
	if strings.Contains(first+third, "NEW") || strings.Contains(third, "Cleared") {
		t.Errorf("marks with no change:\n%s", third)
	}
}

func TestARetiredProductsBlockersAreNotSaidToHaveCleared(t *testing.T) {
	f := Sample(t)
	wantInOrder(t, publishedText(t, f), "Ledger Core", "No assessment yet: IoT Gateway Hub")
	for _, id := range []string{"PROD-002", "PROD-005"} {
		f.Do(Reviewer, "retire_product", `{"product_id": "`+id+`", "reason": "Shut down"}`)
	}
	next := publishedText(t, f)
	for _, text := range []string{"Ledger Core", "IoT Gateway Hub", "cleared"} {
		if strings.Contains(next, text) {
			t.Errorf("%q is in:\n%s", text, next)
		}
	}
}

func TestSilenceWhenNothingIsBlocked(t *testing.T) {
	f := Empty(t)
	if got := publishedText(t, f); got != "" {
		t.Errorf("posted %s", got)
	}

	f.Do(Bob, "save_product", `{"name": "Quiet"}`)
	wantInOrder(t, publishedText(t, f), "No assessment yet: Quiet")
}

func TestFiveThousandBlockersAreOneMessage(t *testing.T) {
	longName := strings.Repeat("name ", 40)
	parties := []rules.Party{rules.Team, rules.Security}
	survey := report.Survey{Unassessed: report.Unassessed{Total: 5000, Names: slices.Repeat([]string{longName}, 5)}}
	last := store.Listed{}
	for i := range 5000 {
		product := &tools.ProductVersion{
			ProductID:    fmt.Sprint(i / 10),
			ProductName:  longName,
			AssessmentID: fmt.Sprint(i / 10),
			Owners:       make([]rules.Person, 20),
		}
		blocker := rules.Blocker{About: fmt.Sprint(i), Text: strings.Repeat("long ", 100), WaitingOn: parties[i%2]}
		survey.Blockers = append(survey.Blockers, report.PortfolioBlocker{ProductVersion: product, Blocker: blocker})
		last[fmt.Sprint("gone", i)] = store.ListedAssessment{Title: longName, Blockers: map[string]string{"k": "text"}}
	}

	digest, _ := compare(survey, last)
	drawn := report.DigestCard(card.Layout{Zone: time.UTC}, digest)
	wantInOrder(t, cardText(drawn),
		"5,000 blockers", "Changed since the last digest · 5,500", "And 5,492 more products", "and 4,998 more",
	)

	messages := blockkit.Messages(drawn)
	if len(messages) != 1 {
		t.Fatalf("got %d messages, want 1", len(messages))
	}
	encoded, err := json.Marshal(map[string]any{"text": messages[0].Text, "blocks": messages[0].Blocks})
	if err != nil {
		t.Fatal(err)
	}
	if err := slacktest.CheckMessage(encoded); err != nil {
		t.Error(err)
	}
}

func TestEachSlotIsQueuedOnce(t *testing.T) {
	f := Empty(t)
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	schedule, err := config.ParseSchedule("30 9 * * 1-5", berlin)
	if err != nil {
		t.Fatal(err)
	}
	digest := config.Digest{Channel: "CSEC", Schedule: schedule}

	steps := []struct {
		name    string
		advance time.Duration
		want    string
	}{
		{"nothing is due at the first start", 0, ""},
		{"not yet", 29 * time.Minute, ""},
		{"due, in its own zone", time.Minute, "Mon 4"},
		{"again", time.Second, ""},
		{"the clock is set back", -time.Hour, ""},
		{"and passes the slot again", 2 * time.Hour, ""},
		{"one catch-up after three days down", 3 * rules.Day, "Thu 7"},
		{"the clock is a year ahead", 364 * rules.Day, "Thu 6"},
		{"and is corrected", -364 * rules.Day, ""},
		{"the next day is not lost", rules.Day, "Fri 8"},
		{"the weekend", 2 * rules.Day, ""},
	}
	for _, step := range steps {
		f.Advance(step.advance)
		publisher := Publisher{DB: f.DB} // a new one for each tick, as after a restart
		slot, err := publisher.tick(t.Context(), digest)
		if err != nil {
			t.Fatalf("%s: %v", step.name, err)
		}

		got := ""
		if !slot.IsZero() {
			got = slot.Format("Mon 2")
		}
		if got != step.want {
			t.Errorf("%s: queued %q, want %q", step.name, got, step.want)
		}
	}
}

func TestTeamHearsOfAnEarlierVersionOnlyIfItWasSignedOff(t *testing.T) {
	sameID := func(_ context.Context, channel string) (string, error) { return channel, nil }
	publisher := Publisher{ChannelID: sameID}

	for status, want := range map[rules.Status]int{rules.StatusComplete: 1, rules.StatusInProgress: 0} {
		blocker := report.PortfolioBlocker{
			ProductVersion: &tools.ProductVersion{Status: status, Superseded: true},
			Blocker:        rules.Blocker{WaitingOn: rules.Team},
			Channel:        "CTEAM",
		}
		survey := report.Survey{Blockers: []report.PortfolioBlocker{blocker}}

		byChannel, err := publisher.splitByChannel(t.Context(), survey)
		if err != nil {
			t.Fatal(err)
		}
		if got := len(byChannel["CTEAM"].Blockers); got != want {
			t.Errorf("%s: the team gets %d blockers, want %d", status, got, want)
		}
	}
}

func TestASnoozeAlsoHidesTheLateReview(t *testing.T) {
	f := Sample(t)
	wantInOrder(t, publishedText(t, f), "Partner Portal 5.5  The product has no owner", "66 days late")

	survey := f.Do(Admin, "survey_blockers", `{}`).(report.Survey)
	noOwner := survey.Blockers[slices.IndexFunc(survey.Blockers, func(b report.PortfolioBlocker) bool {
		return b.Kind == rules.BlockNoOwner
	})]
	snooze := card.Args{"assessment_id": noOwner.AssessmentID, "about": noOwner.About, "until": "2027-01-09"}
	f.Do(Admin, "snooze_blocker", string(card.NewRequest("", snooze).Arguments))
	wantInOrder(t, publishedText(t, f), "Partner Portal 5.5  Past its target date", " 6 days late")
}

func TestAProductHasOneLineForAllItsVersions(t *testing.T) {
	var survey report.Survey
	for _, version := range []string{"1", "2", "3"} {
		v := &tools.ProductVersion{ProductID: "P", ProductName: "Hub", Version: version, AssessmentID: "A" + version}
		blocker := rules.Blocker{About: "sbom", Text: "SBOM: missing", WaitingOn: rules.Team}
		survey.Blockers = append(survey.Blockers, report.PortfolioBlocker{ProductVersion: v, Blocker: blocker})
	}
	digest, _ := compare(survey, nil)
	text := cardText(report.DigestCard(card.Layout{Zone: time.UTC}, digest))
	wantInOrder(t, text, "Waiting · 1", "Hub 1  SBOM: missing", "2 in other versions")
	Same(t, "lines", strings.Count(text, "Hub"), 1)
}

func TestATeamsDigestLeadsToItsOwnBlockers(t *testing.T) {
	f := Sample(t)
	f.Do(Admin, "save_product", `{"product_id": "PROD-003", "channel": "#pay"}`)
	f.Do(Admin, "save_product", `{"product_id": "PROD-004", "channel": "CPAY"}`)
	channelID := func(_ context.Context, channel string) (string, error) {
		return strings.Replace(channel, "#pay", "CPAY", 1), nil
	}
	survey := f.Do(Admin, "survey_blockers", `{"by_channel": true}`).(report.Survey)
	byChannel, err := Publisher{ChannelID: channelID}.splitByChannel(t.Context(), survey)
	if err != nil {
		t.Fatal(err)
	}

	digest, _ := compare(*byChannel["CPAY"], nil)
	seeAll := report.DigestCard(f.Layout(), digest).Actions[0].Intent.Calls[0]
	list := f.Do(Member, seeAll.Tool, string(seeAll.Arguments)).(report.BlockerList)
	Same(t, "in the digest", len(digest.Blockers), 5)
	Same(t, "behind its button", list.Total, 5)
}
