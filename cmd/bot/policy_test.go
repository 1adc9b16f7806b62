package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"prodsec/config"
)

var stricter = strings.Replace(string(config.DefaultPolicy), "base_evidence: [", "base_evidence: [firmware_image, ", 1)

// waitLog waits until the bot has logged text n times.
func (o *office) waitLog(text string, n int) {
	o.tb.Helper()
	for deadline := time.Now().Add(20 * time.Second); strings.Count(o.log.String(), text) < n; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			o.tb.Fatalf("%q was not logged %d times", text, n)
		}
	}
}

func TestServeTakesUpAChangedPolicy(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testServeTakesUpAChangedPolicy)
}

func testServeTakesUpAChangedPolicy(t *testing.T) {
	o := sampleOffice(t, roles+"digests: [{channel: CSECURITY}]")
	verdict := func(want string) {
		t.Helper()
		o.Command(member, general, "/readiness", "PROD-001")
		o.hears(want + " · CloudSync")
	}
	o.must("digest", "--post")
	first := strings.Fields(strings.SplitAfter(o.must("ask", "policy"), "\nPolicy ")[1])[0]

	o.write("policy.yaml", "include: [more.yaml]")
	o.hears("does not load", "cannot include more.yaml")
	o.write("policy.yaml", "include: [more.yaml]\n# still at it")
	o.write("more.yaml", "base_evidense: [")
	time.Sleep(1500 * time.Millisecond)
	verdict("READY")
	want(t, "messages to the admin", o.posted("does not load"), 1)
	want(t, "a diff while it is broken", hasAll(o.must("policy", "diff", "default"), "No product would change"), true)

	o.write("more.yaml", stricter)
	o.waitLog("the policy has changed", 1)
	verdict("NOT READY")
	before := len(o.settle())
	for range 2 {
		o.must("digest", "--post")
	}
	want(t, "digests that tell of it", o.posted("The policy has changed", "from "+strings.TrimSuffix(first, ",")), 1)
	o.Advance(time.Minute)
	want(t, "messages since, with one marker's reply", len(o.settle())-before, 2+2)
	want(t, "the old policy is kept", o.must("policy", "show", strings.TrimSuffix(first, ",")), string(config.DefaultPolicy))

	if err := os.Remove(filepath.Join(o.dir, "policy.yaml")); err != nil {
		t.Fatal(err)
	}
	o.hears("does not load", "read policy")
	verdict("NOT READY")
}

func TestQuestionsOfEveryTypeInSlack(t *testing.T) {
	t.Parallel()
	o := newOffice(t, roles)
	o.write("policy.yaml", `questions:
  - {field: zone, text: "Who can reach it?", choices: [staff_only, none, public]}
  - {field: users, text: "How many users?", type: number, when: {field: zone, equals: public}}
scoping_rules:
  - {id: BIG, condition: {field: users, at_least: 1000}, services: [Load Testing], citation: "Handbook <!channel> 4", waivable: 0}
  - {id: NICE, evidence: [threat_model], advisory: 1}
  - {id: LAST, evidence: [sbom], due: sign_off}`)
	o.write("products.csv", "Name,Owner,Zone,Users\nShop,alice@example.com,,\nWiki,,Staff only,\"1,500\"\nVault,,None,2.50\n")
	want(t, "an unclear number", hasAll(o.must("import", "products.csv"), "3 created", `"1,500" under "Users" is not a number`), true)
	want(t, "the export", hasAll(o.must("export"), "staff_only,", "none,2.5"), true)
	o.serve()
	o.Command(alice, general, "/readiness", "Shop")
	o.Click(alice, o.hears("NOT READY", "Who can reach it?"), "Answer the questions")
	o.submit(alice, "Who can reach it?", map[string]string{"Who can reach it?": "public"})
	o.Click(alice, o.hears("NOT READY", "How many users?"), "Answer the questions")
	want(t, "errors", len(o.fill(alice, "How many users?", map[string]string{"How many users?": "lots"})), 1)
	o.submit(alice, "How many users?", map[string]string{"How many users?": "2000"})
	card := o.hears("This is not a sign-off", "Load Testing", "cannot be waived", "Due at sign-off", "Recommended, not required")
	want(t, "live tokens", len(card.Live()), 0)
	o.Command(member, general, "/prodsec", "policy")
	o.hears("The rules in force", "users is at least 1000", "Handbook")
}

func TestWhatIfNeedsNoModel(t *testing.T) {
	t.Parallel()
	o := newOffice(t, "")
	o.must("init", "--demo")
	for question, heard := range map[string]string{
		"what would we need if we added AI?":                          "What if · IoT Gateway Hub",
		"what if PayFlow added machine learning":                      "What if · PayFlow",
		"if we were to add AI to Ledger Core, what would it require?": "What if · Ledger Core",
	} {
		if out := o.must("ask", "--as", "bob@example.com", question); !hasAll(out, heard, "AI Security Assessment", "Nothing has been changed") {
			t.Errorf("%s:\n%s", question, out)
		}
	}
	for question, heard := range map[string]string{
		"what if CloudSync Pro got rid of AI?": "no longer need", "what if CloudSync Pro had no web interface?": "no longer need",
		"what if CloudSync Pro dropped AI and added firmware?": "also need", "what if Zephyr added AI?": "",
	} {
		if _, out, _ := o.run("ask", "--as", "bob@example.com", question); !strings.Contains(out, heard) || strings.Contains(out, "What if ·") == (heard == "") {
			t.Errorf("%s:\n%s", question, out)
		}
	}
}
