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
	. "prodsec/tools/toolstest"
	"prodsec/tools/card"
	"prodsec/tools/report"
)

func text(c card.Card) string {
	lines := []string{c.Title, c.Subtitle.String()}
	for _, s := range c.Sections {
		lines = append(lines, s.Heading)
		for _, l := range s.Lines {
			lines = append(lines, l.Text.String())
		}
	}
	return strings.Join(lines, "\n")
}

// inOrder fails unless got has each of want, one after the other.
func inOrder(t *testing.T, got string, want ...string) {
	t.Helper()
	rest := got
	for _, w := range want {
		var found bool
		if _, rest, found = strings.Cut(rest, w); !found {
			t.Fatalf("no %q at its place in\n%s", w, got)
		}
	}
}

// publish returns the digest's text, or nothing if none was posted.
func publish(t *testing.T, f *Fixture) (posted string) {
	t.Helper()
	p := Publisher{DB: f.DB, Gate: f.Gate, Layout: card.Layout{Zone: time.UTC}, Post: func(ctx context.Context, issue Issue) error {
		posted = text(issue.Card)
		return f.DB.Write(ctx, func(tx *store.Tx) error { return tx.SetBaseline(issue.Baseline) })
	}}
	if _, err := p.Publish(f.As(Admin), "id", "CSEC"); err != nil {
		t.Fatal(err)
	}
	return posted
}

func TestDigestGroupsOrdersAndMarks(t *testing.T) {
	f := Sample(t)
	first := publish(t, f)
	inOrder(t, first, "14 blockers in 5 assessments\n", "Waiting on product teams", "Ledger Core", "CloudSync", "Partner Portal", "PayFlow", "FieldKit",
		"Waiting on security", "no owner", "SCA: stalled", "SBOM: awaiting review", "No assessment yet: IoT Gateway Hub")

	f.Do(Bob, "create_assessment", `{"product_id": "PROD-002"}`)
	f.Do(Admin, "save_product", `{"product_id": "Partner Portal", "owners": ["bob@example.com"]}`)
	inOrder(t, publish(t, f), "5 new · 1 cleared", "IoT Gateway Hub", "Architecture diagram: missing  under a day  NEW",
		"Cleared since the last digest\nPartner Portal 5.5 · The product has no owner")
	if third := publish(t, f); strings.Contains(first+third, "NEW") || strings.Contains(third, "Cleared") {
		t.Errorf("marks with no change:\n%s", third)
	}
}

func TestSilenceWhenNothingIsBlocked(t *testing.T) {
	f := Empty(t)
	if got := publish(t, f); got != "" {
		t.Errorf("posted %s", got)
	}
	f.Do(Bob, "save_product", `{"name": "Quiet"}`)
	inOrder(t, publish(t, f), "No assessment yet: Quiet")
}

func TestFiveThousandBlockersAreOneMessage(t *testing.T) {
	var survey report.Survey
	last := store.Listed{}
	for i := range 5000 {
		subject := &tools.ProductVersion{ProductName: strings.Repeat("name ", 40), AssessmentID: fmt.Sprint(i / 10), Owners: make([]rules.Person, 20)}
		blocker := rules.Blocker{About: fmt.Sprint(i), Text: strings.Repeat("long ", 100), WaitingOn: []rules.Party{rules.Team, rules.Security}[i%2]}
		survey.Blockers = append(survey.Blockers, report.PortfolioBlocker{ProductVersion: subject, Blocker: blocker})
		survey.Unassessed = report.Unassessed{Total: 5000, Names: slices.Repeat([]string{subject.ProductName}, 5)}
		last[fmt.Sprint("gone", i)] = store.ListedAssessment{Title: subject.ProductName, Blockers: map[string]string{"k": "text"}}
	}
	d, _ := compare(survey, last)
	c := report.DigestCard(card.Layout{Zone: time.UTC}, d)
	inOrder(t, text(c), "5,000 blockers", "more not shown: /blockers lists them all", "And 4,995 more", "and 4,995 more")
	parts := blockkit.Messages(c)
	encoded, _ := json.Marshal(map[string]any{"text": parts[0].Text, "blocks": parts[0].Blocks})
	if err := slacktest.CheckMessage(encoded); err != nil || len(parts) != 1 {
		t.Errorf("%d messages: %v", len(parts), err)
	}
}

func TestOneEditionASlot(t *testing.T) {
	f := Empty(t)
	berlin, _ := time.LoadLocation("Europe/Berlin")
	schedule, err := config.ParseSchedule("30 9 * * 1-5", berlin)
	if err != nil {
		t.Fatal(err)
	}
	d := config.Digest{Channel: "CSEC", Schedule: schedule}
	for _, step := range []struct {
		what string
		move time.Duration
		want string
	}{
		{"a first start owes nothing", 0, ""},
		{"not yet", 29 * time.Minute, ""},
		{"due, in its own zone", time.Minute, "Mon 4"},
		{"again", time.Second, ""},
		{"the clock is set back", -time.Hour, ""},
		{"and passes the slot again", 2 * time.Hour, ""},
		{"one catch-up after three days down", 3 * rules.Day, "Thu 7"},
		{"the clock is a year ahead", 364 * rules.Day, "Thu 6"},
		{"and is put right", -364 * rules.Day, ""},
		{"the next day is not lost", rules.Day, "Fri 8"},
		{"the weekend", 2 * rules.Day, ""},
	} {
		f.Advance(step.move)
		// Each tick has a publisher of its own, as after a restart.
		slot, err := Publisher{DB: f.DB}.tick(t.Context(), d)
		got := ""
		if !slot.IsZero() {
			got = slot.Format("Mon 2")
		}
		if err != nil || got != step.want {
			t.Errorf("%s: queued %q, %v", step.what, got, err)
		}
	}
}

func TestTeamHearsOfAnEarlierVersionOnlyIfItWasSignedOff(t *testing.T) {
	p := Publisher{ChannelID: func(_ context.Context, channel string) (string, error) { return channel, nil }}
	for status, want := range map[rules.Status]int{rules.StatusComplete: 1, rules.StatusInProgress: 0} {
		survey := report.Survey{Blockers: []report.PortfolioBlocker{{
			ProductVersion: &tools.ProductVersion{Status: status, Superseded: true}, Blocker: rules.Blocker{WaitingOn: rules.Team}, Channel: "CTEAM",
		}}}
		shares, err := p.split(t.Context(), survey)
		if err != nil {
			t.Fatal(err)
		}
		if got := len(shares["CTEAM"].Blockers); got != want {
			t.Errorf("%s: the team gets %d blockers, want %d", status, got, want)
		}
	}
}
