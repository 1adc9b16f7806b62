package main

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"prodsec/bot/slacktest"
	"prodsec/cmd/bot/cli"
	"prodsec/rules"
	"prodsec/tools/sca"
	"prodsec/tools/sca/scatest"
)

const npmFeed, kevFeed = "npm/all.zip", "known_exploited_vulnerabilities.json"

// mirroredOffice has the sample data, no advisories, and a mirror in its settings.
func mirroredOffice(t *testing.T, settings string) (*office, *scatest.Mirror) {
	t.Helper()
	m := scatest.NewMirror(t, scatest.Feeds(t, nil, loggerFlaw, parserFlaw))
	o := newOffice(t, roles+"advisories: {from: '"+m.URL+"', "+settings+"}\n")
	o.must("init", "--demo")
	o.write("bom.json", flawedSBOM)
	return o, m
}

func TestScanAndAddFetchWhatTheyNeed(t *testing.T) {
	t.Parallel()
	for _, args := range [][]string{{"sbom", "scan", "bom.json", "--as", member}, {"sbom", "add", "PROD-001", "bom.json"}} {
		o, m := mirroredOffice(t, "")
		for range 2 {
			if _, stdout, stderr := o.run(args...); !strings.Contains(stdout, "CVE-2027-0001") {
				t.Error(args, stdout, stderr)
			}
		}
		want(t, "requests", m.Requests(), "epss_scores-current.csv.gz "+kevFeed+" "+npmFeed)
		want(t, "requests for npm", m.Asked(npmFeed), 1)
	}
}

func TestSyncThatPartlyFails(t *testing.T) {
	t.Parallel()
	o, m := mirroredOffice(t, "ecosystems: [npm]")
	m.Refuse(kevFeed)
	var synced sca.Synced
	status, stdout, _ := o.run("advisories", "sync", "--json")
	if err := json.Unmarshal([]byte(stdout), &synced); err != nil || len(synced.Loaded) != 1 || len(synced.Failed) != 1 {
		t.Fatal(stdout, err)
	}
	want(t, "status", status, cli.ExitNegative)
	for _, args := range [][]string{{"advisories", "sync"}, {"sbom", "scan", "bom.json"}, {"doctor"}, {"call", "get_status"}} {
		if _, stdout, _ := o.run(args...); !hasAll(stdout, "KEV", "403 Forbidden") {
			t.Error(args, stdout)
		}
	}
	m.Refuse(npmFeed)
	status, _, _ = o.run("advisories", "sync")
	want(t, "status when every feed fails", status, cli.ExitError)
	status, _, _ = o.run("sbom", "scan", "bom.json")
	want(t, "status of a scan with the last good data", status, cli.ExitNegative)
}

func TestScanDoesNotPassWhileAFeedThatItNeedsIsFailing(t *testing.T) {
	t.Parallel()
	o, m := mirroredOffice(t, "")
	m.Refuse("PyPI/all.zip")
	o.write("bom.json", scatest.SBOM("pkg:npm/a@1.0.0", "pkg:npm/b@1.0.0", "pkg:pypi/c@1.0"))
	status, stdout, _ := o.run("sbom", "scan", "bom.json")
	want(t, "status", status, cli.ExitError)
	want(t, "names the cause", hasAll(stdout, "PyPI could not be synced", "403"), true)
}

func TestReportOfAnUnchangedFeedIsNotCalledOld(t *testing.T) {
	t.Parallel()
	o, m := mirroredOffice(t, "")
	o.must("sbom", "add", "PROD-001", "bom.json")
	o.Advance(9 * rules.Day)
	want(t, "warns before a sync", hasAll(o.must("ask", "sbom PROD-001"), "last synced 9 days ago"), true)
	o.must("advisories", "sync")
	want(t, "warns after it", hasAll(o.must("ask", "sbom PROD-001"), "last synced"), false)
	m.Refuse(npmFeed)
	o.run("advisories", "sync")
	want(t, "names a failure", hasAll(o.must("ask", "sbom PROD-001"), "npm could not be synced", "403"), true)
}

func TestVariablesSetTheFeedsAddresses(t *testing.T) {
	t.Parallel()
	o, m := mirroredOffice(t, "kev: absent.json")
	other := scatest.NewMirror(t, m.Dir)
	o.env["PRODSEC_ADVISORIES_OSV"], o.env["PRODSEC_ADVISORIES_KEV"] = other.URL, other.URL+"/"+kevFeed
	o.must("sbom", "add", "PROD-001", "bom.json")
	want(t, "requests", other.Requests(), kevFeed+" "+npmFeed)
}

func TestOwnerHearsWhenTheFeedArrivesAfterTheUpload(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testOwnerHearsWhenTheFeedArrivesAfterTheUpload)
}

func testOwnerHearsWhenTheFeedArrivesAfterTheUpload(t *testing.T) {
	o, m := mirroredOffice(t, "")
	submitted := make(chan struct{})
	m.Handle(npmFeed, func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-submitted:
			m.ServeFile(w, r)
		case <-r.Context().Done():
		}
	})
	o.serve()
	file := o.AddFile(slacktest.File{Name: "build.cdx.json", Content: []byte(flawedSBOM)})
	o.DirectMessage(alice, "SBOM for PROD-001", slacktest.WithFiles(file))
	o.hears("advisories for npm are not loaded yet")
	close(submitted)
	o.waitLog("advisories synced", 1)
	o.tells(alice, "a new blocking vulnerability", "CVE-2027-0001 in logger 2.14.1")
	want(t, "downloads", m.Sent(npmFeed), 1)
}

func TestServeSyncsDailyAndTellsAdminsOfAFaultOnce(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testServeSyncsDailyAndTellsAdminsOfAFaultOnce)
}

func testServeSyncsDailyAndTellsAdminsOfAFaultOnce(t *testing.T) {
	o, m := mirroredOffice(t, "")
	o.must("sbom", "add", "PROD-001", "bom.json")
	o.serve()
	m.Refuse(kevFeed)
	scatest.Write(t, m.Dir, npmFeed, scatest.Zip(t, loggerFlaw, scatest.Advisory("CVE-2027-0003", "parser", "2.0.0", scatest.Critical)))
	o.Advance(rules.Day)
	o.waitLog("advisories synced", 1)
	o.tells(alice, "CVE-2027-0003 in parser 1.0.0")
	o.hears("cannot be synced", "KEV", "403 Forbidden")
	o.Advance(40 * rules.Day)
	o.waitLog("advisories synced", 2)
	o.Advance(time.Minute)
	o.Command(ada, general, "/prodsec", "status")
	o.hears("KEV could not be synced", "KEV was last synced")
	want(t, "messages to the admin", o.posted("cannot be synced"), 1)
}

func TestScheduleCanBeTurnedOff(t *testing.T) {
	t.Parallel()
	o, m := mirroredOffice(t, "schedule: off")
	o.must("sbom", "add", "PROD-001", "bom.json")
	o.Advance(9 * rules.Day)
	if _, stdout, _ := o.run("sbom", "scan", "bom.json"); !strings.Contains(stdout, "last synced 9 days ago") {
		t.Error(stdout)
	}
	want(t, "requests", m.Asked(npmFeed), 1)
}
