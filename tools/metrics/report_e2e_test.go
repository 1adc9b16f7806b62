package metrics_test

import (
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"prodsec/bot/slacktest"
	. "prodsec/cmd/bot/clitest"
	"prodsec/rules"
	"prodsec/tools/metrics"
)

const chartBlock = `"type":"data_visualization"`

func TestReportInSlack(t *testing.T) {
	t.Parallel()
	h := ServeSample(t, Roles)
	reply := h.Slash(Reviewer, "/prodsec", "report last quarter", "Q4 2026", "compared with Q3 2026", "Findings")
	WantText(t, "blocks", string(reply.Raw), chartBlock)

	h.Click(Reviewer, reply, "Share without findings")
	shared := h.ExpectIn(General, "Q4 2026", "Signed off")
	WantNoText(t, "the shared card", shared.Content(), "Findings")

	h.Click(Member, shared, "With findings")
	WantNoText(t, "a member's card", h.ExpectPrivate(Member, "Q4 2026").Content(), "Findings")

	h.Click(Member, shared, "Get it as a page")
	file := h.ExpectFile()
	Want(t, "where the page went", file.Channel, h.DM(Member))
	Want(t, "its name", file.Files[0].Name, "security-report-2026-10-01-to-2026-12-31.html")

	h.Click(Member, shared, "Another period")
	h.SubmitForm(Member, "First day", Fields{"First day": "2026-11-01", "Last day": "2026-11-30"})
	h.ExpectPrivate(Member, "November 2026", "compared with October 2026")

	h.Mention(Reviewer, General, "how did December go?")
	h.ExpectPrivate(Reviewer, "December 2026", "Findings")
}

func TestChartsAreTextIfSlackRefusesThem(t *testing.T) {
	t.Parallel()
	h := ServeSample(t, Roles)
	h.Fail("response_url", 1, "invalid_blocks")
	reply := h.Slash(Member, "/prodsec", "report last quarter", "Signed off", "Assessments by month", "█")
	WantNoText(t, "blocks", string(reply.Raw), chartBlock)
}

func TestAskingInPlainWords(t *testing.T) {
	t.Parallel()
	h := NewSample(t, Roles)
	h.Call("save_product", `{"product_id": "PROD-001", "labels": {"Tier": "1", "Unit": "Retail"}}`)
	ask := func(question string) string {
		_, answer, choices := h.Run("ask", question)
		return answer + choices
	}
	for question, want := range map[string]string{
		"report":                                     "Security report · Q4 2026\n",
		"report last month":                          "Security report · December 2026\n",
		"report this quarter Tier=1":                 "Security report · Q1 2027 so far · Tier=1\n",
		"report last quarter for tier 1":             "Security report · Q4 2026 · Tier=1\n",
		"how did last quarter go?":                   "Security report · Q4 2026\n",
		"report for Q3 2026":                         "Security report · Q3 2026\n",
		"report November":                            "Security report · November 2026\n",
		"November":                                   "Security report · November 2026\n",
		"report for 2026":                            "Security report · 2026\n",
		"report 2026-10-05 to 2026-11-20":            "Security report · 5 Oct to 20 Nov 2026\n",
		"how many waivers were granted in December?": "Security report · December 2026\n",
		"send the report every month":                `schedule_report '{"period":"month"}'`,
		"please stop the weekly report":              `schedule_report '{"period":"off"}'`,
	} {
		WantText(t, question, ask(question), want)
	}
	for _, question := range []string{"report last quarter for PROD-001", "report last quarter except Tier=1"} {
		WantNoText(t, question, ask(question), "Security report")
	}
}

func TestCommandLine(t *testing.T) {
	t.Parallel()
	h := NewSample(t, Roles)
	WantText(t, "by default", h.MustRun("report"), "Q4 2026", "Assessments by month", "█")

	for range 2 {
		printed := h.MustRun("report", "--from", "2026-10-01", "--to", "2026-12-31", "--html", "q4.html", "--json")
		r := Decode[metrics.Report](t, printed)
		Want(t, "counts", [...]int{r.Opened, r.SignedOff, r.WaiversGranted}, [...]int{9, 1, 2})
	}
	WantText(t, "the page", ReadFile(t, filepath.Join(h.Dir, "q4.html")), "<h1>Security report · Q4 2026</h1>")
	WantText(t, "backwards", h.MustFail("report", "--from", "2026-10-01", "--to", "2026-09-01"), "before the first")
}

// That database has four findings of 2 January 2027, of which one is fixed, one is an open medium, and one is a high
// that awaits its retest. It is upgraded on 4 January.
func TestWhatAnEarlierReleaseDidNotRecordIsNotKnown(t *testing.T) {
	t.Parallel()
	h := NewRestored(t, ProjectPath(t, "store/testdata/schema-19.db.gz"))
	report := func(from, to string) metrics.Report {
		return Decode[metrics.Report](t, h.MustRun("report", "--from", from, "--to", to, "--json"))
	}

	before := report("2027-01-01", "2027-01-03")
	counts := [...]int{
		before.Opened,
		before.SignedOff,
		before.ProductsLive,
		*before.FindingsOpened,
		*before.FindingsFixed,
	}
	Want(t, "counts", counts, [...]int{2, 2, 2, 4, 1})
	Want(t, "overdue findings", before.FindingsOverdue, nil)
	Want(t, "reviews", before.ReviewsDone, nil)
	Want(t, "waits that are split", before.DaysToSignOff.OnTeam.Count, 0)

	h.Advance(60 * rules.Day)
	Want(t, "overdue in February", *report("2027-02-01", "2027-02-28").FindingsOverdue, 1)
	Want(t, "asked again", asJSON(report("2027-01-01", "2027-01-03").Figures), asJSON(before.Figures))
}

func TestScheduledReports(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testScheduledReports)
}

func testScheduledReports(t *testing.T) {
	const title = "Security report"
	h := NewSample(t, Roles+`reports: [{channel: "#security", period: month}, {channel: CAWAY}]`)
	h.AddChannel(slacktest.Channel{ID: "CAWAY", Name: "away", BotAbsent: true})
	h.Call("save_product", `{"product_id": "PROD-001", "labels": {"Tier": "1"}}`)
	h.Serve()
	h.Serve() // a second replica
	pass := func(days int) {
		h.Advance(time.Duration(days) * rules.Day)
		time.Sleep(time.Minute)
		h.Settle()
	}

	h.Slash(Member, "/prodsec", "report on", "reviewer")
	h.Command(Reviewer, Partners, "/prodsec", "report on")
	h.Expect("shared with another organisation")
	h.Slash(Reviewer, "/prodsec", "report every month for tier=1", "each month for products labelled Tier=1")
	pass(0)
	Want(t, "reports at the start", h.CountPosts(title), 0)

	pass(29)
	WantNoText(t, "a channel's report", h.ExpectIn(Security, title, "January 2027").Content(), "Findings")
	h.ExpectIn(General, title, "January 2027 · Tier=1")
	Want(t, "reports on January", h.CountPosts(title), 2)

	h.Command(Reviewer, Security, "/prodsec", "report off")
	h.Expect("gets no scheduled report")
	pass(60) // the bot misses 1 March
	h.ExpectIn(General, title, "March 2027")
	h.ExpectIn(h.DM(Admin), "I did not post a scheduled report", "<#CAWAY>", "Invite me")
	Want(t, "reports by April", h.CountPosts(title), 3)

	h.Slash(Reviewer, "/prodsec", "report off", "gets no scheduled report")
	pass(40)
	h.Slash(Reviewer, "/prodsec", "report every month", "each month")
	pass(1)
	Want(t, "reports after it is turned on again", h.CountPosts(title), 3)
}

func TestABadScheduleIsRefusedWithItsLine(t *testing.T) {
	t.Parallel()
	h := NewHarness(t, "reports:\n  - {period: decade, label: Tier, schedule: soon}\n")
	faults := h.MustFail("report")
	WantText(t, "faults", faults, "needs a channel", "week, month, quarter or year", "NAME=VALUE", `"soon"`)
	Want(t, "faults on line 2", strings.Count(faults, "line 2:"), 4)
}
