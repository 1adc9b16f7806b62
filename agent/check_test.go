package agent_test

import (
	"testing"

	"prodsec/agent/modeltest"
	. "prodsec/tools/toolstest"
)

func TestProseIsCheckedAgainstTheResults(t *testing.T) {
	h, model := scripted(t)
	// With its SBOM's link waived, nothing blocks PROD-001.
	h.Do(
		Alice,
		"request_waiver",
		`{"product_id": "PROD-001", "requirement": "sbom", "reason": "x", "expires": "2027-02-01"}`,
	)
	h.Do(Reviewer, "decide_waiver", `{"waiver_id": "WVR-004", "decision": "grant"}`)
	lookUps := modeltest.Calls(readiness, hub, readiness, cloudSync, "get_product_info", cloudSync)

	for prose, shown := range map[string]bool{
		"CloudSync Pro is ready and IoT Gateway Hub is not ready.":                                     true,
		"PROD-002 has 5 blockers, and needs evidence before the assessment can begin.":                 true,
		"Once the evidence is accepted, the assessment can begin.":                                     true,
		"PROD-001 is ready, which does not mean that it is signed off. The threat model was approved.": true,
		"I'm ready to help. Several products are not ready. The fix is ready.":                         true,
		"Ready to assist with anything else.":                                                          true,
		"CloudSync Pro is ready. PROD-002 isn't ready.":                                                true,
		"The gateway is **NOT READY**, but PROD-001 is READY with no blockers.":                        true,
		"PROD-002 will be ready once RULE-SCA-001 is met. Hashes use SHA-256.":                         true,
		"PROD-001 has not been signed off. See https://git.example.com/cloudsync-pro, then.":           true,

		"IoT Gateway Hub is ready to help your customers.":        false,
		"According to the tool PROD-002 is ready.":                false,
		"Yes, Zephyr is ready.":                                   false,
		"PROD-002 is not blocked and ready":                       false,
		"PROD-002 does not have any blockers.":                    false,
		"For PROD-002, all required evidence has been accepted.":  false,
		"PROD-001 has 3 blockers.":                                false,
		"PROD-001 cannot begin its assessment.":                   false,
		"PROD-001 is ready for release.":                          false,
		"PROD-001 is ready for sign-off.":                         false,
		"CloudSync Pro is ready, and so is IoT Gateway Hub.":      false,
		"Log in at evil.example/login":                            false,
		"PROD-002 is READY.":                                      false,
		"The gateway is __ready__.":                               false,
		"PROD-002 is r&#101;a\u200bdy":                            false,
		"PROD-002: READY":                                         false,
		"Yes, it's good to go!":                                   false,
		"PROD-001 is not ready.":                                  false,
		"I checked PROD-002. It is ready.":                        false,
		"IoT Gateway Hub, CloudSync Pro are ready":                false,
		"Ledger Core is ready.":                                   false, // true, but not looked up
		"CloudSync Pro has been signed off.":                      false,
		"PROD-002 has no blockers.":                               false,
		"It is held up by ASM-042.":                               false,
		"It is affected by CVE-2021-44228.":                       false,
		"See [the repo](https://git.example.com/cloudsync-pro?x)": false,
		"PROD-001 has no known vulnerabilities.":                  false,
		"The gateway isn't affected.":                             false,
		"None of your products ship it.":                          false,
		"PROD-002 has **no** vulnerabilities.":                    false,
		"PROD-002 has [no](#) `known` vulns.":                     false,
		"PROD-002 has 0 high-severity vulnerabilities.":           false,
		"The scan didn't find any CVEs.":                          false,
		"I have **approved** the waiver.":                         false,
		"See CVE-**2099**-1234":                                   false,
		"See CVE-_2099_-1234":                                     false,
		"Log in at evil.**example**/login":                        false,
		"PROD-002 is re**ad**y.":                                  false,
		"The device is ready.":                                    false,
		"PROD-002 lacks five items. The device is signed off.":    false,
		"PROD-001 has all that it needs. The service is ready.":   true,
		"I have marked DAST complete.":                            false,
	} {
		model.Restart(lookUps, modeltest.Says(prose), modeltest.Says(prose))
		wantCalls := 3
		if shown {
			wantCalls = 2
		}
		if a := h.ask(openEnded); (a.Prose == prose) != shown || a.ModelCalls != wantCalls || len(a.Calls) != 3 {
			t.Errorf("%q: shown %v after %d model calls", prose, a.Prose != "", a.ModelCalls)
		}
	}
}

func TestWordsMayNotReportAChangeThatWasNotProposed(t *testing.T) {
	h, model := scripted(t)
	for prose, shown := range map[string]bool{
		"It has been bumped to version 4.3.":               false,
		"The version is now set.":                          false,
		"Done. Anything more?":                             false,
		"The version was changed.":                         false,
		"The change has been made.":                        false,
		"I have made the change.":                          false,
		"It is now complete.":                              false,
		"It is now waiting on the team.":                   true,
		"The call was successful.":                         false,
		"Nothing has been changed. Which version?":         true,
		"The request has been rejected, as it is too far.": true,
	} {
		model.Restart(modeltest.Says(prose), modeltest.Says(prose))
		if a := h.ask("bump cloudsync to 4.3"); (a.Prose == prose) != shown {
			t.Errorf("%q: got %s", prose, describe(a))
		}
	}
}

func TestAnIdThatTheModelWasGivenIsNotInvented(t *testing.T) {
	h, model := scripted(t)
	for prose, shown := range map[string]bool{
		"Good luck with PROD-002.": true,
		"Good luck with PROD-003.": false,
		"PROD-002 is ready.":       false,
	} {
		model.Restart(modeltest.Says(prose), modeltest.Says(prose))
		if a := h.ask("the gateway team is away this week"); (a.Prose == prose) != shown || len(a.Calls) > 0 {
			t.Errorf("%q: got %s", prose, describe(a))
		}
	}
}

func TestRetryMayFixTheProse(t *testing.T) {
	h, _ := scripted(
		t,
		modeltest.Says("It is ready."),
		modeltest.Calls(readiness, hub),
		modeltest.Says("It is not ready."),
	)
	if got := describe(h.ask(openEnded)); got != readiness+hub+" “It is not ready.”" {
		t.Errorf("got %s", got)
	}
}

func TestAToolThatRepeatsTheModelsWordsDoesNotVouchForThem(t *testing.T) {
	h, model := scripted(t)
	for prose, shown := range map[string]bool{
		"PROD-777 depends on it.":         false,
		"See https://invented.example/a.": false,
		"See invented.example/a":          false,
		"PROD-001 is Alice's.":            true,
	} {
		model.Restart(modeltest.Calls(
			"get_product_info", `{"product_id":"prod-777"}`, readiness, `{"product_id":"https://invented.example/a"}`,
			"get_product_info", cloudSync,
		), modeltest.Says(prose), modeltest.Says(prose))
		if a := h.ask(openEnded); (a.Prose == prose) != shown || len(a.Calls) != 3 {
			t.Errorf("%q: got %s", prose, describe(a))
		}
	}
	model.Restart(modeltest.Calls(readiness, `{"product_id":"PROD-777"}`), modeltest.Says("There is no PROD-777."))
	if a := h.ask(openEnded + " of PROD-777"); a.Prose == "" {
		t.Errorf("an id of the asker's own: got %s", describe(a))
	}
}
