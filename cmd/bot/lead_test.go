package main

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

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

// checkLead holds the cards of a result to how the product now stands, and gives the marks that lead its main card.
func (o *office) checkLead(product string, call tools.Call) []card.Mark {
	o.tb.Helper()
	var now assessment.Assessment
	if err := json.Unmarshal([]byte(o.must("call", "get_assessment", `{"assessment_id": "`+product+`"}`)), &now); err != nil {
		o.tb.Fatal(err)
	}
	layout := card.Layout{Zone: time.UTC}
	tool := call.Tool
	for _, c := range []card.Card{call.Card(layout), call.BriefCard(layout)} {
		marks := leadingMarks(c)
		isGreen := slices.Contains(marks, card.Go) || slices.Contains(marks, card.Signed)
		if len(now.Outstanding) > 0 && slices.Contains(marks, card.Done) || len(now.Blockers) > 0 && isGreen {
			o.tb.Errorf("%s of %s leads with %v, while these stand: %v", tool, product, marks, now.Outstanding)
		}
		if len(now.Blockers) > 0 && strings.HasPrefix(c.Summary(), "READY") && !strings.Contains(c.Summary(), "sign-off") {
			o.tb.Errorf("%s of %s is announced as %q", tool, product, c.Summary())
		}
	}
	return leadingMarks(call.Card(layout))
}

func (o *office) checkEveryRead(product string) {
	o.tb.Helper()
	for _, tool := range []string{"check_assessment_readiness", "get_sbom_summary", "list_vulnerabilities"} {
		o.checkLead(product, o.call(tool, `{"product_id": "`+product+`"}`))
	}
	for _, tool := range []string{"get_assessment", "get_assessment_status", "get_evidence_status"} {
		o.checkLead(product, o.call(tool, `{"assessment_id": "`+product+`"}`))
	}
}

func TestNoCardLeadsWithGreenWhileSomethingBlocksSignOff(t *testing.T) {
	t.Parallel()
	o := scaOffice(t, "")
	write := func(product, tool, arguments string) []card.Mark {
		return o.checkLead(product, o.call(tool, `{"product_id": "`+product+`", `+arguments+`}`))
	}
	for n := 1; n <= 10; n++ {
		product := fmt.Sprintf("PROD-%03d", n)
		o.checkEveryRead(product)
		write(product, "save_product", `"environment": "Lab"`)
	}

	o.checkLead("PROD-005", o.submitSBOM("PROD-005", scatest.SBOM("pkg:npm/logger@2.17.1")))
	o.checkEveryRead("PROD-005")

	o.checkLead("PROD-010", o.submitSBOM("PROD-010", scatest.SBOM("pkg:npm/logger@2.14.1", "pkg:npm/logger@2.15.0")))
	o.checkEveryRead("PROD-010")
	want(t, "the terminal", strings.Contains(o.routePlanner(), "! READY · Route Planner 6.0 · sign-off is blocked"), true)
	want(t, "a list", strings.Contains(o.must("ask", "products"), "! Route Planner"), true)
	for _, version := range []string{"2.14.1", "2.15.0"} {
		write("PROD-010", "triage_vulnerability", `"id": "CVE-2027-0001", "decision": "accepted", "reason": "Soon", `+
			`"until": "`+o.daysAhead(2)+`", "component": "logger `+version+`"`)
	}

	want(t, "with nothing left", fmt.Sprint(write("PROD-010", "save_product", `"environment": "AWS"`)), "[go done]")
	o.must("call", "sign_off_assessment", `{"assessment_id": "PROD-010"}`)
	o.Advance(5 * 24 * time.Hour)
	o.checkEveryRead("PROD-010")
	want(t, "once the acceptance has lapsed", strings.Contains(o.routePlanner(), "its sign-off is at risk"), true)
}

func TestSlackAnnouncesABlockedREADYAsBlocked(t *testing.T) {
	t.Parallel()
	o := sampleOffice(t, roles)
	o.Mention(member, general, "is PROD-005 ready?")
	message := o.hears("⚠️ READY · Ledger Core")
	want(t, "the notification", message.Text, "READY · Ledger Core 11.4 · sign-off is blocked")
}

// call makes a call as the local operator, which must succeed, and returns it with its typed result.
func (o *office) call(tool, arguments string) tools.Call {
	o.tb.Helper()
	return o.callIn(o.tb.Context(), card.Request{Tool: tool, Arguments: json.RawMessage(arguments)})
}

func (o *office) callIn(ctx context.Context, request card.Request) tools.Call {
	o.tb.Helper()
	var call tools.Call
	err := o.withGate(ctx, func(ctx context.Context, gate *tools.Gate) error {
		caller := tools.CallerFrom(ctx)
		caller.Reach |= tools.Approve
		call = gate.Call(tools.WithCaller(ctx, caller), request)
		return call.Err()
	})
	if err != nil {
		o.tb.Fatal(err)
	}
	return call
}

func (o *office) submitSBOM(product, content string) tools.Call {
	o.tb.Helper()
	ctx, fileID := tools.Attach(o.tb.Context(), "bom.json", []byte(content))
	arguments := card.Args{"product_id": product, "evidence_type": "sbom", "file_id": fileID}
	return o.callIn(ctx, card.NewRequest("submit_evidence", arguments))
}
