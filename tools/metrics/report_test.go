package metrics_test

import (
	"strings"
	"testing"

	"prodsec/tools"
	"prodsec/tools/metrics"
	. "prodsec/tools/toolstest"
)

var (
	january  = metrics.Request{From: "2027-01-01", To: "2027-01-31"}
	february = metrics.Request{From: "2027-02-01", To: "2027-02-28"}
)

// twoMonths plays January and February by hand, and stops on 1 March.
func twoMonths(tb testing.TB) team {
	t := newTeam(tb)
	t.register("Atlas", "1")
	t.register("Beacon", "1")
	t.register("Comet", "2")

	// Atlas waits 2 days on its team, 1 on the review of its diagram, and 1 on its sign-off.
	t.goTo("2027-01-04 12:00:00")
	t.do(Alice, "create_assessment", `{"product_id": "Atlas"}`)
	t.goTo("2027-01-06 12:00:00")
	diagram := t.submit("Atlas")
	t.goTo("2027-01-07 12:00:00")
	t.accept(diagram)
	t.goTo("2027-01-08 12:00:00")
	t.signOff("Atlas")
	t.do(Reviewer, "add_finding", `{"product_id": "Atlas", "service": "SAST", "title": "Weak", "severity": "low"}`)

	// Beacon's diagram waits 14 days, which is late, and its sign-off 2.
	t.goTo("2027-01-20 12:00:00")
	diagram = t.submit("Beacon")

	// It is February already in UTC.
	t.goTo("2027-01-31 23:59:59")
	t.do(Alice, "create_assessment", `{"product_id": "Comet"}`)

	t.goTo("2027-02-03 12:00:00")
	t.accept(diagram)
	t.Do(Reviewer, "decide_waiver", t.RequestWaiver(Alice, "Comet", "diagram", "2027-02-28"))
	t.goTo("2027-02-05 12:00:00")
	t.signOff("Beacon")
	t.do(Reviewer, "decide_finding", `{"finding_id": "FND-001", "decision": "fixed", "reason": "Retested"}`)
	t.goTo("2027-03-01 00:00:00")
	return t
}

func TestFiguresOfTwoMonths(t *testing.T) {
	r := twoMonths(t).report(february)
	Same(t, "January", asJSON(r.Previous), asJSON(metrics.Figures{
		Period: "January 2027", From: january.From, To: january.To, Closed: true,
		Opened: 3, SignedOff: 1,
		DaysToReady:   metrics.Wait{Days: days(1, 3, 3), OnTeam: days(1, 2, 2), OnSecurity: days(1, 1, 1)},
		DaysToSignOff: metrics.Wait{Days: days(1, 4, 4), OnTeam: days(1, 2, 2), OnSecurity: days(1, 2, 2)},
		ReviewsDone:   new(2), ReviewsInTime: new(2), ReviewsOverdue: new(1),
		FindingsOpened: new(1), FindingsFixed: new(0), FindingsOverdue: new(1),
		Products: 3, ProductsLive: 1,
	}))

	// Comet was READY on its waiver after 2.5 days, and then its sign-off was left to become overdue.
	Same(t, "February", asJSON(r.Figures), asJSON(metrics.Figures{
		Period: "February 2027", From: february.From, To: february.To, Closed: true,
		SignedOff:     1,
		DaysToReady:   metrics.Wait{Days: days(2, 8.3, 14), OnTeam: days(2, 1.3, 2.5), OnSecurity: days(2, 7, 14)},
		DaysToSignOff: metrics.Wait{Days: days(1, 16, 16), OnTeam: days(1, 0, 0), OnSecurity: days(1, 16, 16)},
		ReviewsDone:   new(3), ReviewsInTime: new(2), ReviewsOverdue: new(1),
		FindingsOpened: new(0), FindingsFixed: new(1), FindingsOverdue: new(0),
		WaiversGranted: 1, WaiversInForce: 1,
		Products: 3, ProductsLive: 2,
	}))
}

func days(count int, median, p90 float64) metrics.Days {
	return metrics.Days{Count: count, Median: &median, P90: &p90}
}

func TestCards(t *testing.T) {
	f := twoMonths(t)
	f.GoldenCall(Reviewer, "get_report", asJSON(february))
	f.GoldenCall(Member, "get_report", `{"from": "2027-01-01", "to": "2027-03-31", "label": "tier=1"}`, "member")
	f.GoldenForm(Member, tools.FormRequest{Form: "report"})

	const monthly = `{"channel": "C024BE91L", "period": "month", "label": "tier=1"}`
	f.GoldenForm(Reviewer, tools.FormRequest{Form: "schedule_report"})
	f.GoldenProposal(Reviewer, "schedule_report", monthly)
	f.GoldenCall(Reviewer, "schedule_report", monthly)
	f.GoldenCall(Reviewer, "schedule_report", `{"channel": "C024BE91L", "period": "off"}`, "off")

	Sample(
		t,
	).GoldenCall(Reviewer, "get_report", `{"from": "2026-10-01", "to": "2026-12-31", "no_findings": true}`, "sample")
}

func TestOnlyReviewersGetFindingsAndOnlyInPrivate(t *testing.T) {
	f := twoMonths(t)
	without := january
	without.NoFindings = true
	tests := []struct {
		who         tools.Caller
		request     metrics.Request
		hasFindings bool
	}{{Reviewer, january, true}, {Reviewer, without, false}, {Alice, january, false}, {Member, january, false}}

	for _, test := range tests {
		call, _ := f.Try(test.who, "get_report", asJSON(test.request))
		r := call.Value.(metrics.Report)
		page := f.Do(test.who, "export_report", asJSON(test.request)).(tools.Download)
		Same(t, "private", call.Private(), test.hasFindings)
		Same(t, "counts on the page", strings.Contains(string(page.Content), "Findings"), test.hasFindings)
		for _, figures := range []metrics.Figures{r.Figures, r.Previous} {
			for _, count := range []*int{figures.FindingsOpened, figures.FindingsFixed, figures.FindingsOverdue} {
				Same(t, "has a count", count != nil, test.hasFindings)
			}
		}
	}
}

func TestThePeriodBeforeAndTheTrend(t *testing.T) {
	f := newTeam(t)
	f.goTo("2038-01-01 00:00:00")
	tests := []struct {
		from, to, name, previous, trendBy string
		steps                             int
	}{
		{"2026-01-01", "2026-12-31", "2026", "2025", "month", 12},
		{"2026-01-01", "2026-03-31", "Q1 2026", "Q4 2025", "month", 3},
		{"2024-03-01", "2024-03-31", "March 2024", "February 2024", "week", 5},
		{"2026-02-01", "2026-04-30", "1 Feb to 30 Apr 2026", "1 Nov 2025 to 31 Jan 2026", "month", 3},
		{"2026-03-09", "2026-03-15", "9 Mar to 15 Mar 2026", "2 Mar to 8 Mar 2026", "day", 7},
		{"2026-03-01", "2026-03-01", "1 Mar 2026", "28 Feb 2026", "day", 1},
		{"2025-01-31", "2026-08-03", "31 Jan 2025 to 3 Aug 2026", "31 Jul 2023 to 30 Jan 2025", "month", 20},
		{"2027-01-01", "2036-12-31", "1 Jan 2027 to 31 Dec 2036", "1 Jan 2017 to 31 Dec 2026", "year", 10},
		{"2038-01-01", "2038-12-31", "2038", "2037", "month", 1},
	}
	for _, test := range tests {
		r := f.report(metrics.Request{From: test.from, To: test.to})
		got := []any{r.Period, r.Previous.Period, r.TrendBy, len(r.Trend)}
		Same(t, test.from, got, []any{test.name, test.previous, test.trendBy, test.steps})
	}
}

func TestBadRequestsAreRefused(t *testing.T) {
	f := twoMonths(t)
	for request, field := range map[metrics.Request]string{
		{From: "January", To: "2027-01-31"}:                     "from",
		{From: "2027-02-01", To: "2027-02-30"}:                  "to",
		{From: "2027-02-01", To: "2027-01-31"}:                  "to",
		{From: "2027-03-02", To: "2027-03-31"}:                  "from",
		{From: "0001-01-01", To: "0001-01-31"}:                  "from",
		{From: "2017-01-01", To: "2027-01-01"}:                  "to",
		{From: "2027-01-01", To: "2027-01-31", Label: "Tier=9"}: "label",
	} {
		_, refusal := f.Try(Reviewer, "get_report", asJSON(request))
		if refusal == nil || refusal.Field != field {
			t.Errorf("%+v: got refusal %+v, want one of %s", request, refusal, field)
		}
	}
}

func TestPageLoadsNothingAndKeepsALabelAsText(t *testing.T) {
	f := twoMonths(t)
	f.register("Delta", "<script>alert(1)</script>")
	request := metrics.Request{From: "2027-03-01", To: "2027-03-31", Label: "Tier=<script>alert(1)</script>"}
	for _, request := range []metrics.Request{request, february} {
		page := string(f.Do(Reviewer, "export_report", asJSON(request)).(tools.Download).Content)
		for _, text := range []string{"<script", "<link", "src=", "href=", "url(", "ZgotmplZ"} {
			if strings.Contains(page, text) {
				t.Errorf("the page has %s", text)
			}
		}
		Same(t, "has the label", strings.Contains(page, "Tier=&lt;script&gt;"), request.Label != "")
	}
}
