package controls_test

import (
	"slices"
	"strings"
	"testing"

	"prodsec/config"
	"prodsec/rules"
	"prodsec/rules/rulestest"
	"prodsec/tools"
	"prodsec/tools/controls"
	. "prodsec/tools/toolstest"
)

func getControl(f *Fixture, id string) controls.Detail {
	return f.Do(Reviewer, "get_control", `{"control_id": "`+id+`"}`).(controls.Detail)
}

func matchingIDs(f *Fixture, query string) []string {
	matches := f.Do(Reviewer, "search_controls", `{"query": "`+query+`"}`).(controls.Matches)
	return tools.Convert(matches.Controls, func(m controls.Match) string { return m.ID })
}

func gapIDs(f *Fixture, framework string) []string {
	gaps := f.Do(Reviewer, "list_gaps", `{"framework": "`+framework+`"}`).(controls.Gaps)
	return tools.Convert(gaps.Controls, func(c rules.Control) string { return c.ID })
}

// checkLoggingGaps searches for an audit finding that four of the sample's controls are about.
func checkLoggingGaps(t *testing.T, f *Fixture) {
	t.Helper()
	got := matchingIDs(f, "we got flagged for missing S3 access logging, where is the gap?")
	slices.Sort(got)
	Same(t, "the controls on logging", got, []string{"CIS-8.2", "NIST-AU-2", "NIST-AU-3", "SOC2-CC7.2"})
}

func TestSearch(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	checkLoggingGaps(t, f)
	for query, first := range map[string]string{
		"restoring a backup":        "CIS-11.2",
		"2fa":                       "CIS-6.3",
		"who approves deployments?": "SOC2-CC8.1",
	} {
		if got := matchingIDs(f, query); len(got) == 0 || got[0] != first {
			t.Errorf("%s: got %v, want %s first", query, got, first)
		}
	}
	Same(t, "matches for zebras", matchingIDs(f, "zebras"), []string{})
}

func TestIDsAsPeopleWriteThem(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	for typed, id := range map[string]string{
		"au-02":            "NIST-AU-2",
		"NIST 800-53 AU 2": "NIST-AU-2",
		"cis v8 8.2":       "CIS-8.2",
		"SOC 2 CC7.2":      "SOC2-CC7.2",
		"cc7.2":            "SOC2-CC7.2",
	} {
		Same(t, typed, getControl(f, typed).ID, id)
	}
	for _, typed := range []string{"2", "CIS-8.20", "AU-2(1)", "PCI-8.2"} {
		f.Refused(tools.NotFound, Reviewer, "get_control", `{"control_id": "`+typed+`"}`)
	}
}

func TestWhatIsNotAssessedIsAGap(t *testing.T) {
	t.Parallel()
	Empty(t).Refused(tools.NotFound, Reviewer, "list_gaps", `{}`)

	f := Sample(t)
	f.Refused(tools.Invalid, Reviewer, "list_gaps", `{"framework": "ISO"}`)
	Same(t, "gaps", gapIDs(f, "soc2"), []string{"SOC2-CC7.2", "SOC2-CC8.1"})
	f.Do(Reviewer, "update_control", `{"control_id": "CC7.2", "status": "implemented"}`)
	Same(t, "gaps after the update", gapIDs(f, "soc2"), []string{"SOC2-CC8.1"})
}

func TestAControlCountsTheProductsThatCompletedItsService(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	f.Gate.SetPolicy(Policy(t, string(config.DefaultPolicy)+"services: [{name: sast, controls: [SA-11]}]\n"))
	want := []controls.Coverage{{Service: "SAST", Required: 5, Complete: 2}}
	Same(t, "coverage", getControl(f, "NIST-SA-11").Services, want)

	misspelled := string(config.DefaultPolicy) + "services: [{name: SAZT, controls: [X-1]}]\n"
	_, err := rulestest.ParsePolicy("p", []byte(misspelled))
	if err == nil || !strings.Contains(err.Error(), "did you mean SAST") {
		t.Errorf("a misspelled service: got %v", err)
	}
}

func TestDrawingAControlLeavesItsResultUnchanged(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	call, _ := f.Try(Reviewer, "get_control", `{"control_id": "AU-2"}`)
	before := string(call.JSON())
	call.Card(f.Layout())
	Same(t, "the result", string(call.JSON()), before)
}
