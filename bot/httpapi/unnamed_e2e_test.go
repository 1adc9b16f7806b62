package httpapi_test

import (
	"strings"
	"testing"

	. "prodsec/cmd/bot/clitest"
	"prodsec/tools/evidence"
	"prodsec/tools/sca/scatest"
)

const (
	sastUpload = "POST " + plannerRoutes + "results?service=SAST"
	router     = "pkg:npm/router@1.0.0"
)

// released returns the pipeline of a planner that is signed off with these packages.
func released(h *Harness, purls ...string) pipeline {
	p := servePipeline(h)
	p.AcceptEvidence(p.uploadSBOM(purls...).EvidenceID)
	p.signOff()
	return p
}

func (p pipeline) uploadSBOMOf(version string, purls ...string) evidence.Receipt {
	p.TB.Helper()
	response := p.Request(p.token, backendUpload+"&version="+version, scatest.SBOM(purls...))
	response.Want(200, "")
	return Decode[evidence.Receipt](p.TB, response.Body)
}

func TestAnUnnamedBuildCannotClearAReleasesVulnerability(t *testing.T) {
	t.Parallel()
	p := released(newPlanner(t).WithoutSlack(), newLogger)
	p.uploadSBOMOf(p.version, oldLogger)

	fixedOnMain := p.uploadSBOM(newLogger, router)
	Want(t, "it is marked", fixedOnMain.Unnamed, true)
	p.gate(p.version).Want(409, "not_signed_off", "1 blocking vulnerability")
	Want(t, "the same again changes something", p.uploadSBOM(newLogger, router).Changed, false)
	Want(t, "tasks", len(p.tasks()), 0)
	for _, name := range []string{"logger", "router"} {
		WantText(t, "who ships it", p.Call("find_component", `{"name": "`+name+`"}`), "PROD-010")
	}
	WantText(t, "who has it", p.Call("get_vulnerability", `{"id": "CVE-2027-0001"}`), "PROD-010")
	WantText(t, "a patch", p.Call("get_patch_release", `{"product_id": "PROD-010", "version": "6.0.1"}`),
		"1 blocking vulnerability")

	Want(t, "the same, once named, changes something", p.uploadSBOMOf("current", newLogger, router).Changed, true)
	p.gate(p.version).Want(200, "")
	Want(t, "the record is whole", p.Verify().OK, true)
}

func TestAnAdvisoryFindsWhatAnUnnamedBuildHasDropped(t *testing.T) {
	t.Parallel()
	p := released(newPlanner(t).WithoutSlack(), newLogger, router)
	p.uploadSBOM(newLogger, "pkg:npm/router@2.0.0")
	p.gate(p.version).Want(200, "")

	flaw := scatest.Advisory("CVE-2027-0009", "router", "2.0.0", scatest.Critical)
	p.MustRun("advisories", "sync", "--from", scatest.Feeds(t, nil, LoggerFlaw, flaw))
	p.gate(p.version).Want(409, "not_signed_off", "1 blocking vulnerability")
}

func TestAnUnnamedBuildLeavesAnSBOMThatWaits(t *testing.T) {
	t.Parallel()
	p := released(newPlanner(t).WithoutSlack(), newLogger)
	p.AddPlannerSBOM("backend", oldLogger)
	unnamed := p.uploadSBOM(newLogger, router)
	p.gate(p.version).Want(409, "not_signed_off", "1 blocking vulnerability")
	Want(t, "tasks", len(p.tasks()), 1)

	p.AcceptEvidence(unnamed.EvidenceID) // the reviewer says that it is the release's
	p.gate(p.version).Want(200, "")
}

func TestAPatchKeepsWhatAnUnnamedBuildHasBrought(t *testing.T) {
	t.Parallel()
	p := released(newPlanner(t).WithoutSlack(), newLogger)
	p.uploadSBOM(oldLogger)
	const patch = `{"product_id": "PROD-010", "version": "6.0.1"}`
	WantText(t, "a patch with no SBOM", p.MustFail("call", "approve_patch_release", patch), "1 blocking vulnerability")
}

func TestAnUnnamedBuildClosesOnlyWhatSuchBuildsFound(t *testing.T) {
	t.Parallel()
	p := released(newPlanner(t).WithoutSlack(), newLogger)
	named := sastUpload + "&version=" + p.version

	p.Request(p.token, sastUpload, sarifReport("main.go")).Want(200, "", `"new":1`)
	p.gate(p.version).Want(409, "not_signed_off", "at risk")
	p.Request(p.token, sastUpload, sarifReport()).Want(200, "", `"fixed":1`)
	p.gate(p.version).Want(200, "")

	p.Request(p.token, sastUpload, sarifReport("db.go")).Want(200, "", `"new":1`)
	p.Request(p.token, named, sarifReport("db.go")).Want(200, "", `"unchanged":1`)
	p.Request(p.token, sastUpload, sarifReport("other.go")).Want(200, "", `"new":1`, `"missing":1`)
	p.Request(p.token, sastUpload, sarifReport()).Want(200, "", `"fixed":1`, `"missing":1`, `"unnamed":true`)
	milder := strings.ReplaceAll(sarifReport("db.go"), `"error"`, `"note"`)
	p.Request(p.token, sastUpload, milder).Want(200, "")
	p.gate(p.version).Want(409, "not_signed_off", "at risk")

	p.Request(p.token, named, sarifReport()).Want(200, "", `"fixed":1`)
	p.gate(p.version).Want(200, "")
}
