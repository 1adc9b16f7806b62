package readiness_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	. "prodsec/cmd/bot/clitest"
	"prodsec/tools"
	"prodsec/tools/assessment"
	"prodsec/tools/card"
	"prodsec/tools/sca/scatest"
)

// leadingMarks are the card's own mark and that of its first line, unless that is under a heading.
func leadingMarks(c card.Card) []card.Mark {
	marks := []card.Mark{c.Mark}
	if len(c.Sections) > 0 && c.Sections[0].Heading == "" && len(c.Sections[0].Lines) > 0 {
		marks = append(marks, c.Sections[0].Lines[0].Mark)
	}
	return marks
}

// A markChecker calls tools, and checks the marks that lead their cards against how the product then stands.
type markChecker struct{ *Harness }

// call makes a call, which must succeed, and returns the marks that lead its main card.
func (m markChecker) call(product, tool string, arguments card.Args) []card.Mark {
	m.TB.Helper()
	ctx, gate := m.Gate()
	return m.check(product, gate.Call(ctx, card.NewRequest(tool, arguments)))
}

func (m markChecker) submitSBOM(product string, purls ...string) {
	m.TB.Helper()
	ctx, gate := m.Gate()
	ctx, fileID := tools.Attach(ctx, "bom.json", []byte(scatest.SBOM(purls...)))
	arguments := card.Args{"product_id": product, "evidence_type": "sbom", "file_id": fileID}
	m.check(product, gate.Call(ctx, card.NewRequest("submit_evidence", arguments)))
}

func (m markChecker) callEveryRead(product string) {
	m.TB.Helper()
	for _, tool := range []string{"check_assessment_readiness", "get_sbom_summary", "list_vulnerabilities"} {
		m.call(product, tool, card.Args{"product_id": product})
	}
	for _, tool := range []string{"get_assessment", "get_assessment_status", "get_evidence_status"} {
		m.call(product, tool, card.Args{"assessment_id": product})
	}
}

func (m markChecker) check(product string, call tools.Call) []card.Mark {
	m.TB.Helper()
	if err := call.Err(); err != nil {
		m.TB.Fatal(err)
	}
	now := Decode[assessment.Assessment](m.TB, m.Call("get_assessment", `{"assessment_id": "`+product+`"}`))
	isBlocked := len(now.Blockers) > 0
	isUnfinished := len(now.Outstanding) > 0

	layout := card.Layout{Zone: time.UTC}
	for _, c := range []card.Card{call.Card(layout), call.BriefCard(layout)} {
		marks := leadingMarks(c)
		looksGreen := slices.Contains(marks, card.Go) || slices.Contains(marks, card.Signed)
		looksDone := slices.Contains(marks, card.Done)
		if isBlocked && looksGreen || isUnfinished && looksDone {
			m.TB.Errorf("%s of %s leads with %v, while these stand: %v", call.Tool, product, marks, now.Outstanding)
		}
		soundsReady := strings.HasPrefix(c.Summary(), "READY") && !strings.Contains(c.Summary(), "sign-off")
		if isBlocked && soundsReady {
			m.TB.Errorf("%s of %s is announced as %q", call.Tool, product, c.Summary())
		}
	}
	return leadingMarks(call.Card(layout))
}

func TestNoCardLeadsWithGreenWhileSomethingBlocksSignOff(t *testing.T) {
	t.Parallel()
	h := NewSampleWithAdvisories(t, "")
	checker := markChecker{h}
	for n := 1; n <= 10; n++ {
		product := fmt.Sprintf("PROD-%03d", n)
		checker.callEveryRead(product)
		checker.call(product, "save_product", card.Args{"product_id": product, "environment": "Lab"})
	}

	checker.submitSBOM("PROD-005", "pkg:npm/logger@2.17.1")
	checker.callEveryRead("PROD-005")

	const planner = "PROD-010"
	checker.submitSBOM(planner, "pkg:npm/logger@2.14.1", "pkg:npm/logger@2.15.0")
	checker.callEveryRead(planner)
	WantText(t, "the terminal", h.Readiness(planner), "! READY · Route Planner 6.0 · sign-off is blocked")
	WantText(t, "a list", h.Ask("products"), "! Route Planner")

	for _, version := range []string{"2.14.1", "2.15.0"} {
		checker.call(planner, "triage_vulnerability", card.Args{
			"product_id": planner,
			"id":         "CVE-2027-0001",
			"component":  "logger " + version,
			"decision":   "accepted",
			"reason":     "Soon",
			"until":      h.DaysAhead(2),
		})
	}
	h.LetNoComponentsStand(planner)
	marks := checker.call(planner, "save_product", card.Args{"product_id": planner, "environment": "AWS"})
	Want(t, "with nothing left", fmt.Sprint(marks), "[go done]")

	h.Call("sign_off_assessment", `{"assessment_id": "PROD-010"}`)
	h.Advance(5 * 24 * time.Hour)
	checker.callEveryRead(planner)
	WantText(t, "once the acceptance has lapsed", h.Readiness(planner), "its sign-off is at risk")
}

func TestSlackAnnouncesABlockedREADYAsBlocked(t *testing.T) {
	t.Parallel()
	h := ServeSample(t, Roles)
	h.Mention(Member, General, "is PROD-005 ready?")
	message := h.Expect("⚠️ READY · Ledger Core")
	Want(t, "the notification", message.Text, "READY · Ledger Core 11.4 · sign-off is blocked")
}
