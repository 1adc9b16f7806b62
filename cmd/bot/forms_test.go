package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"prodsec/bot/slacktest"
	"prodsec/cmd/bot/cli"
	"prodsec/rules"
)

func (o *office) card(user, command, text string, having ...string) slacktest.Message {
	o.tb.Helper()
	o.Command(user, general, command, text)
	return o.Next(func(m slacktest.Message) bool { return m.OnlyFor == user && hasAll(m.Content(), having...) })
}

func (o *office) history(product string) string {
	o.tb.Helper()
	return o.must("call", "get_history", `{"product_id": "`+product+`"}`)
}

func TestClicksAreAuthorisedAfresh(t *testing.T) {
	t.Parallel()
	o := sampleOffice(t, roles)
	desk := o.card(reviewer, "/prodsec", "review PayFlow", "Awaiting review")
	o.Click(member, desk, "Accept")
	o.hears("Only reviewers may do that")
	o.SetGroup("SREVIEWERS").Ack()
	o.Click(reviewer, desk, "Accept")
	o.hears("Only reviewers may do that")
	o.ClickNear(member, o.card(member, "/readiness", "PROD-002", hubVerdict), "SBOM: missing", "Submit")
	o.WaitModal(member, "Only an owner of IoT Gateway Hub")
	o.OpenHome(guest)
	o.WaitHome(guest, "for full members")
	want(t, "accepted", strings.Contains(o.history("PROD-003"), "accepted SBOM"), false)
}

func TestRacingClicksHaveOneEffect(t *testing.T) {
	t.Parallel()
	o := sampleOffice(t, roles)
	first, second := o.card(reviewer, "/prodsec", "review PayFlow", "Awaiting review"), o.card(ada, "/prodsec", "review PayFlow", "Awaiting review")
	click := o.Click(reviewer, first, "Accept")
	o.Click(reviewer, first, "Accept")
	o.Redeliver(click, 0)
	o.Click(ada, second, "Accept")
	o.hears("You accepted SBOM")
	o.hears("I did nothing", "accepted SBOM")
	want(t, "acceptances", strings.Count(o.history("PROD-003"), "accepted SBOM"), 1)
}

func TestStaleCardSignsNothing(t *testing.T) {
	t.Parallel()
	o := sampleOffice(t, roles)
	desk := o.card(reviewer, "/prodsec", "review Route Planner", "Sign off")
	o.must("call", "save_product", `{"product_id": "PROD-010", "answers": {"has_mobile_app": true}}`, "--as", "imani@example.com")
	o.Click(reviewer, desk, "Sign off")
	o.Click(reviewer, o.hears("has changed since you were shown it", "answered has_mobile_app: yes (was no)"), "Sign off")
	o.Click(reviewer, o.hears("SIGNED OFF · Route Planner"), "Revoke the sign-off")
	o.submit(reviewer, "reopens the assessment", fields{"Reason": "Too hasty"})
	o.hears("You revoked the sign-off", "READY · Route Planner")
}

func TestFormErrorsAppearOnTheirFields(t *testing.T) {
	t.Parallel()
	o := sampleOffice(t, roles)
	refused := func(containing string, values fields, field, message string) {
		t.Helper()
		if errs := o.fill(alice, containing, values); !strings.Contains(errs[field], message) {
			t.Errorf("%v: got %v, want %q on %s", values, errs, message, field)
		}
	}
	o.Command(alice, general, "/prodsec", "new")
	refused("Your answers", fields{"Name": "ledger core", "Version": "1"}, "Name", "already registered")
	refused("Your answers", fields{"Name": "New", "Version": "1", "Owners": guest}, "Owners", "not a full member")
	submission := o.Submit(alice, o.WaitModal(alice, "Your answers"), fields{"Name": "New", "Version": "1"})
	o.hears("NOT READY · New 1")
	o.Redeliver(submission, 0).Ack()
	want(t, "open modals", len(o.Modals(alice)), 0)

	o.Click(alice, o.card(alice, "/prodsec", "info PROD-001", "Answers"), "Edit")
	refused("Leave this empty", fields{"Does it use AI or machine learning?": "No"}, "Does it use AI or machine learning?", "only a reviewer")
	o.submit(alice, "Leave this empty", fields{"Environment": "GCP"})
	o.Click(alice, o.hears("You changed the environment"), "Submit evidence")
	refused("Give one of", fields{"Type": "SBOM"}, "Link", "exactly one")
	refused("Give one of", fields{"Type": "SBOM", "Link": "javascript:alert(1)"}, "Link", "must begin with")
	page := o.AddFile(slacktest.File{Name: "bom.json", Content: []byte("{}"), SignInPage: true})
	refused("Give one of", fields{"Type": "SBOM", "File": page.ID}, "File", "would not let me read")
	want(t, "registrations", o.posted("You registered New"), 1)
}

func TestFormOpensAndLandsHoweverSlowTheRestIs(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testFormOpensAndLandsHoweverSlowTheRestIs)
}

func testFormOpensAndLandsHoweverSlowTheRestIs(t *testing.T) {
	o := sampleOffice(t, roles)
	o.Delay("users.info", 3200*time.Millisecond) // longer than a trigger id lasts
	o.Command(member, general, "/prodsec", "new")
	o.submit(member, "Your answers", fields{"Name": "Slow", "Version": "1"})
	o.hears("NOT READY · Slow 1")
}

func TestSecretsReachNoFileAndNoLog(t *testing.T) {
	onlyOnSQLite(t)
	t.Parallel()
	o := sampleOffice(t, roles)
	o.ClickNear(bob, o.card(bob, "/readiness", "PROD-002", hubVerdict), "Test credentials: missing", "Submit")
	for _, secret := range []string{"swordfish", "password: swordfish9"} {
		if errs := o.fill(bob, "Never the password", fields{"Vault entry": secret}); !strings.Contains(errs["Vault entry"], "vault") {
			t.Errorf("%q got %v", secret, errs)
		}
	}
	o.DirectMessage(bob, "test credentials for IoT Gateway Hub: swordfish")
	o.Mention(bob, general, "the password is swordfish9!")
	o.Command(bob, general, "/prodsec", "login with qa / swordfish9")
	o.Command(bob, general, "/readiness", "token=swordfish9")
	for range 4 {
		if m := o.hears("looks like a password"); m.OnlyFor != bob && m.Channel != o.DM(bob) {
			t.Errorf("others can see %v", m)
		}
	}
	output := ""
	for _, arguments := range []string{
		`{"product_id": "PROD-002", "evidence_type": "test_credentials", "text": "qa swordfish"}`,
		`{"product_id": "PROD-002", "evidence_type": "threat_model", "text": "see https://qa:swordfish@example.com"}`,
		`{"product_id": "PROD-002", "password": "swordfish`,
	} {
		status, stdout, stderr := o.run("call", "submit_evidence", arguments)
		want(t, "status", status, cli.ExitError)
		output += stdout + stderr
	}
	files, _ := filepath.Glob(filepath.Join(o.dir, "prodsec.db*"))
	for _, file := range files {
		content, _ := os.ReadFile(file)
		output += string(content)
	}
	want(t, "the database was read", strings.Contains(output, "IoT Gateway Hub"), true)
	want(t, "the secret is somewhere", strings.Contains(output+o.log.String(), "swordfish"), false)
}

func TestDroppedEvidence(t *testing.T) {
	t.Parallel()
	o := sampleOffice(t, roles)
	thread := o.Mention(bob, general, "is the gateway ready?").TS
	o.hears(hubVerdict)
	image := o.AddFile(slacktest.File{Name: "hub-firmware.bin", Content: []byte{0, 1, 2}})
	o.Mention(bob, general, "", slacktest.InThread(thread), slacktest.WithFiles(image))
	offer := o.hears("Which evidence is hub-firmware.bin?")
	want(t, "audience", offer.OnlyFor+offer.ThreadTS, bob+thread)
	o.Click(bob, offer, "Submit") // the first guess
	o.hears("You submitted Firmware image")

	o.DirectMessage(bob, "heres the arch diagram <https://wiki.example.com/a?b=1&amp;c=2>")
	o.Click(bob, o.hears("Which evidence is that link?"), "Submit")
	o.hears("You submitted Architecture diagram")
	evidence := o.card(reviewer, "/prodsec", "evidence PROD-002", "Submissions", "SHA-256 ae4b3280e56e2faf")
	want(t, "links", strings.Join(evidence.Live(), " "), "<https://wiki.example.com/a?b=1&amp;c=2>")
	want(t, "bytes", o.must("evidence", "get", "EVD-022"), "\x00\x01\x02")

	huge := o.AddFile(slacktest.File{Name: "huge.bin", Content: make([]byte, 25<<20+1)})
	o.DirectMessage(bob, "threat model for PROD-002", slacktest.WithFiles(huge))
	o.hears("over the limit of 25 MB")
	o.DirectMessage(member, "threat model for PROD-002", slacktest.WithFiles(image))
	o.hears("Only an owner")
	want(t, "downloads", o.Calls("download"), 2)
}

func TestSubscriptionsAndSnoozes(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testSubscriptionsAndSnoozes)
}

func testSubscriptionsAndSnoozes(t *testing.T) {
	o := sampleOffice(t, roles)
	o.AddChannel(slacktest.Channel{ID: "CHUB", Name: "hub"})
	o.must("call", "save_product", `{"product_id": "PROD-002", "channel": "#hub"}`)
	for _, c := range [][4]string{
		{member, general, "digest on", "Only a reviewer may"},
		{reviewer, partners, "digest on", "shared with another organisation"},
		{reviewer, security, "digest on", "the whole portfolio"},
	} {
		o.Command(c[0], c[1], "/prodsec", c[2])
		o.hears(c[3])
	}
	o.Advance(time.Hour)
	want(t, "the team's share", o.hears("No blocker to report", "No assessment yet:* IoT Gateway Hub").Channel, "CHUB")
	digest := o.hears("14 blockers", "SBOM: awaiting review")
	want(t, "the portfolio", digest.Channel, security)

	o.Click(reviewer, digest, "Snooze a blocker")
	o.submit(reviewer, "still blocks", fields{"Blocker": "PayFlow Checkout · SBOM: awaiting review", "Last day": o.daysAhead(1)})
	o.hears("You snoozed")
	o.card(member, "/readiness", "PROD-003", "SBOM: awaiting review")
	o.Mention(bob, "CHUB", "digest off")
	o.hears("no longer gets")
	o.Advance(rules.Day)
	want(t, "snoozed", strings.Contains(o.hears("5 Jan 2027", "13 blockers", "1 more snoozed").Content(), "SBOM: awaiting"), false)
	o.Advance(rules.Day)
	want(t, "back, but not new", strings.Contains(o.hears("6 Jan 2027", "SBOM: awaiting review").Content(), "NEW"), false)
	want(t, "the team's digests", o.posted("No blocker to report"), 1)
}

func TestHomeAndPortfolio(t *testing.T) {
	t.Parallel()
	o := sampleOffice(t, roles)
	o.OpenHome(member)
	o.WaitHome(member, "You own none yet")
	o.OpenHome(bob)
	o.ClickNear(bob, o.WaitHome(bob, "Firmware image: missing"), "Firmware image", "Submit")
	o.submit(bob, "release build", fields{"Link": "https://builds.example.com/hub"})
	o.WaitModal(bob, "You submitted Firmware image")
	o.WaitHome(bob, "Test credentials: missing")

	o.OpenHome(ada)
	home := o.WaitHome(ada, "Security's queue")
	order := func(text string) int { return strings.Index(home.Content(), text) }
	if !slices.IsSorted([]int{0, order("Partner Portal"), order("Route Planner"), order("CloudSync Pro"), order("Insight Assistant")}) {
		t.Errorf("near target dates must come first, and then the oldest:\n%s", home.Content())
	}
	o.Click(ada, home, "Portfolio")
	o.Click(ada, o.WaitModal(ada, "awaiting sign-off"), "By missing evidence")
	o.WaitModal(ada, "Evidence not yet accepted")
}

func TestEveryReasonFormReachesItsTool(t *testing.T) {
	t.Parallel()
	o := sampleOffice(t, roles)
	for _, c := range [][4]string{
		{"Insight Assistant", "Waiver for AI Security", "Deny", "You denied a waiver"},
		{"Insight Assistant", "Waiver for Threat model", "Revoke", "You revoked a waiver"},
		{"CloudSync Pro", "DAST: running", "Fail", "You marked DAST failed"},
		{"CloudSync Pro", "cloudsync-pro/sbom", "Withdraw", "NOT READY · CloudSync Pro"},
		{"FieldKit Mobile", "API Security Testing", "Cancel the assessment", "to cancelled"},
	} {
		o.ClickNear(reviewer, o.card(reviewer, "/prodsec", "review "+c[0], c[1], c[2]), c[1], c[2])
		o.submit(reviewer, "Reason", fields{"Reason": "Because"})
		o.hears("You ", c[3])
	}
}

func TestSecurityHearsOfEverythingThatTurnsToIt(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testSecurityHearsOfEverythingThatTurnsToIt)
}

func testSecurityHearsOfEverythingThatTurnsToIt(t *testing.T) {
	o := sampleOffice(t, roles)
	o.must("call", "save_product", `{"product_id": "PROD-005", "owners": ["bob@example.com"]}`)
	o.ClickNear(bob, o.card(bob, "/readiness", "Ledger Core", "DAST: failed"), "DAST: failed", "It is fixed")
	o.submit(bob, "what you have done", fields{"Reason": "Patched"})
	o.hears("You handed DAST back")
	o.tells(reviewer, "handed back: Patched", "Resume")

	o.must("call", "save_product", `{"product_id": "PROD-010", "answers": {"has_ai_ml": false, "has_web_interface": true}}`, "--as", "imani@example.com")
	o.must("call", "request_waiver", `{"product_id": "PROD-010", "requirement": "threat_model", "reason": "later", "expires": "`+o.daysAhead(1)+`"}`, "--as", "imani@example.com")
	o.must("call", "decide_waiver", `{"waiver_id": "WVR-004", "decision": "grant"}`)
	o.tells(reviewer, "READY, and not started: SAST")
	for _, service := range []string{"SAST", "DAST", "Penetration Testing"} {
		o.must("call", "update_service_status", `{"product_id": "PROD-010", "status": "complete", "service": "`+service+`"}`)
	}
	o.must("call", "sign_off_assessment", `{"assessment_id": "PROD-010"}`)
	o.Advance(2 * rules.Day)
	o.tells(reviewer, "the waiver behind the sign-off has lapsed", "Revoke the sign-off")

	// The only reviewer owns this one, so the admins are told.
	o.must("call", "save_product", `{"product_id": "PROD-002", "owners": ["riley@example.com"]}`)
	o.DirectMessage(reviewer, "sbom for PROD-002: none")
	o.Click(reviewer, o.hears("Please confirm"), "Confirm")
	o.hears("You submitted SBOM")
	o.tells(ada, "IoT Gateway Hub", "Accept")
}
