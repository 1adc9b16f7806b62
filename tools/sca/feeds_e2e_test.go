package sca_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"prodsec/cmd/bot/cli"
	. "prodsec/cmd/bot/clitest"
	"prodsec/rules"
	"prodsec/tools/sca"
	"prodsec/tools/sca/scatest"
)

const (
	npmFeed = "npm/all.zip"
	kevFeed = "known_exploited_vulnerabilities.json"
)

// newSampleWithMirror has the sample data, no advisories, and a mirror in its settings.
func newSampleWithMirror(t *testing.T, settings string) (*Harness, *scatest.Mirror) {
	t.Helper()
	m := scatest.NewMirror(t, scatest.Feeds(t, nil, LoggerFlaw, ParserFlaw))
	h := NewSample(t, Roles+"advisories: {from: '"+m.URL+"', "+settings+"}\n")
	h.WriteFile("bom.json", FlawedSBOM)
	return h, m
}

func TestScanAndAddFetchWhatTheyNeed(t *testing.T) {
	t.Parallel()
	for _, args := range [][]string{
		{"sbom", "scan", "bom.json", "--as", Member},
		{"sbom", "add", "PROD-001", "bom.json"},
	} {
		h, m := newSampleWithMirror(t, "")
		for range 2 {
			_, stdout, _ := h.Run(args...)
			WantText(t, fmt.Sprint(args), stdout, "CVE-2027-0001")
		}
		Want(t, "requests", m.Requests(), "epss_scores-current.csv.gz "+kevFeed+" "+npmFeed)
		Want(t, "requests for npm", m.Asked(npmFeed), 1)
	}
}

func TestSyncThatPartlyFails(t *testing.T) {
	t.Parallel()
	h, m := newSampleWithMirror(t, "ecosystems: [npm]")
	m.Refuse(kevFeed)
	status, stdout, _ := h.Run("advisories", "sync", "--json")
	synced := Decode[sca.Synced](t, stdout)
	Want(t, "status", status, cli.ExitNegative)
	Want(t, "feeds loaded", len(synced.Loaded), 1)
	Want(t, "feeds failed", len(synced.Failed), 1)

	for _, command := range []string{"advisories sync", "sbom scan bom.json", "doctor", "call get_status"} {
		_, stdout, _ := h.Run(strings.Fields(command)...)
		WantText(t, command, stdout, "KEV", "403 Forbidden")
	}

	m.Refuse(npmFeed)
	h.MustFail("advisories", "sync") // now every feed fails
	status, _, _ = h.Run("sbom", "scan", "bom.json")
	Want(t, "status of a scan with the last good data", status, cli.ExitNegative)
}

func TestScanDoesNotPassWhileAFeedThatItNeedsIsFailing(t *testing.T) {
	t.Parallel()
	h, m := newSampleWithMirror(t, "")
	m.Refuse("PyPI/all.zip")
	h.WriteFile("bom.json", scatest.SBOM("pkg:npm/a@1.0.0", "pkg:npm/b@1.0.0", "pkg:pypi/c@1.0"))
	status, stdout, _ := h.Run("sbom", "scan", "bom.json")
	Want(t, "status", status, cli.ExitError)
	WantText(t, "names the cause", stdout, "PyPI could not be synced", "403")
}

func TestReportOfAnUnchangedFeedIsNotCalledOld(t *testing.T) {
	t.Parallel()
	h, m := newSampleWithMirror(t, "")
	h.MustRun("sbom", "add", "PROD-001", "bom.json")
	h.Advance(9 * rules.Day)
	WantText(t, "warns before a sync", h.Ask("what does the SBOM of PROD-001 list?"), "last synced 9 days ago")
	h.MustRun("advisories", "sync")
	WantNoText(t, "warns after it", h.Ask("what does the SBOM of PROD-001 list?"), "last synced")

	m.Refuse(npmFeed)
	h.Run("advisories", "sync")
	WantText(t, "names a failure", h.Ask("what does the SBOM of PROD-001 list?"), "npm could not be synced", "403")
}

func TestVariablesSetTheFeedsAddresses(t *testing.T) {
	t.Parallel()
	h, m := newSampleWithMirror(t, "kev: absent.json")
	other := scatest.NewMirror(t, m.Dir)
	h.Env["PRODSEC_ADVISORIES_OSV"] = other.URL
	h.Env["PRODSEC_ADVISORIES_KEV"] = other.URL + "/" + kevFeed
	h.MustRun("sbom", "add", "PROD-001", "bom.json")
	Want(t, "requests", other.Requests(), kevFeed+" "+npmFeed)
}

func TestOwnerHearsWhenTheFeedArrivesAfterTheUpload(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testOwnerHearsWhenTheFeedArrivesAfterTheUpload)
}

func testOwnerHearsWhenTheFeedArrivesAfterTheUpload(t *testing.T) {
	h, m := newSampleWithMirror(t, "")
	submitted := make(chan struct{})
	m.Handle(npmFeed, func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-submitted:
			m.ServeFile(w, r)
		case <-r.Context().Done():
		}
	})
	h.Serve()
	h.DirectMessage(Alice, "SBOM for PROD-001", h.Upload("build.cdx.json", FlawedSBOM))
	h.Expect("advisories for npm are not loaded yet")

	close(submitted)
	h.WaitLog("advisories synced", 1)
	h.ExpectNotice(Alice, "a new blocking vulnerability", "CVE-2027-0001 in logger 2.14.1")
	Want(t, "downloads", m.Sent(npmFeed), 1)
}

func TestServeSyncsDailyAndTellsAdminsOfAFaultOnce(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testServeSyncsDailyAndTellsAdminsOfAFaultOnce)
}

func testServeSyncsDailyAndTellsAdminsOfAFaultOnce(t *testing.T) {
	h, m := newSampleWithMirror(t, "")
	h.MustRun("sbom", "add", "PROD-001", "bom.json")
	h.Serve()
	m.Refuse(kevFeed)
	newFlaw := scatest.Advisory("CVE-2027-0003", "parser", "2.0.0", scatest.Critical)
	scatest.Write(t, m.Dir, npmFeed, scatest.Zip(t, LoggerFlaw, newFlaw))

	h.Advance(rules.Day)
	h.WaitLog("advisories synced", 1)
	h.ExpectNotice(Alice, "CVE-2027-0003 in parser 1.0.0")
	h.Expect("cannot be synced", "KEV", "403 Forbidden")

	h.Advance(40 * rules.Day)
	h.WaitLog("advisories synced", 2)
	h.Advance(time.Minute)
	h.Command(Admin, General, "/prodsec", "status")
	h.Expect("KEV could not be synced", "KEV was last synced")
	Want(t, "messages to the admin", h.CountPosts("cannot be synced"), 1)
}

func TestScheduleCanBeTurnedOff(t *testing.T) {
	t.Parallel()
	h, m := newSampleWithMirror(t, "schedule: off")
	h.MustRun("sbom", "add", "PROD-001", "bom.json")
	h.Advance(9 * rules.Day)
	_, stdout, _ := h.Run("sbom", "scan", "bom.json")
	WantText(t, "the scan", stdout, "last synced 9 days ago")
	Want(t, "requests", m.Asked(npmFeed), 1)
}

func TestScheduledSyncTellsTheOwnerInPrivate(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testScheduledSyncTellsTheOwnerInPrivate)
}

func testScheduledSyncTellsTheOwnerInPrivate(t *testing.T) {
	feeds := scatest.Feeds(t, []string{"CVE-2027-0002"}, LoggerFlaw, ParserFlaw)
	h := NewSampleWithAdvisories(t, "advisories: {schedule: '30 8 * * *', from: '"+feeds+"'}")
	h.MustRun("sbom", "add", "PROD-001", "bom.json")
	h.Serve()
	h.Settle()
	h.Advance(31 * time.Minute)
	h.WaitLog("advisories synced", 1)
	h.ExpectNotice(Alice, "a new blocking vulnerability", "CVE-2027-0002 in parser 1.0.0")
	Want(t, "messages that name it", h.CountPosts("CVE-2027-0002"), 1)
}
