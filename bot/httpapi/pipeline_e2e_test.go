package httpapi_test

import (
	"fmt"
	"strings"
	"testing"

	"prodsec/cmd/bot/cli"
	. "prodsec/cmd/bot/clitest"
	"prodsec/tools"
	"prodsec/tools/evidence"
	"prodsec/tools/readiness"
	"prodsec/tools/sca/scatest"
)

const (
	plannerRoutes = "/v1/products/PROD-010/"
	backendUpload = "POST " + plannerRoutes + "evidence?type=sbom&scope=backend"
	oldLogger     = "pkg:npm/logger@2.14.1"
	newLogger     = "pkg:npm/logger@2.17.1"
)

// A pipeline has the token of Route Planner, which lacks only an SBOM.
type pipeline struct {
	API
	token   string
	version string
}

// newPlanner returns a harness whose advisories are in the folder that it names, and are not loaded yet.
func newPlanner(t *testing.T) *Harness {
	h := NewSample(t, HTTPSettings+fmt.Sprintf("advisories: {from: %q}\n", scatest.Feeds(t, nil, LoggerFlaw)))
	h.RequireSBOMOfPlanner()
	return h
}

func servePipeline(h *Harness) pipeline {
	h.MustRun("advisories", "sync")
	version := Decode[struct{ Version string }](h.TB, h.Call("get_assessment", `{"assessment_id": "PROD-010"}`)).Version
	return pipeline{API: h.ServeAPI(), token: h.NewPipelineToken("Route Planner"), version: version}
}

func (p pipeline) uploadSBOM(purls ...string) evidence.Receipt {
	p.TB.Helper()
	response := p.Request(p.token, backendUpload, scatest.SBOM(purls...))
	response.Want(200, "")
	return Decode[evidence.Receipt](p.TB, response.Body)
}

func (p pipeline) gate(version string) Response {
	p.TB.Helper()
	return p.Request(p.token, "GET "+plannerRoutes+"readiness?require=sign_off&version="+version, "")
}

func (p pipeline) signOff() {
	p.TB.Helper()
	p.Call("sign_off_assessment", `{"assessment_id": "PROD-010"}`)
}

func (p pipeline) requiredServices() []string {
	p.TB.Helper()
	report := Decode[readiness.Report](p.TB, p.Call("check_assessment_readiness", `{"product_id": "PROD-010"}`))
	return tools.Convert(report.RequiredServices, func(s readiness.ServiceLine) string { return s.Service })
}

// sarifReport has one high finding for each of the files.
func sarifReport(files ...string) string {
	const result = `{"ruleId": "sql", "level": "error", "message": {"text": "SQL injection"},
		"locations": [{"physicalLocation": {"artifactLocation": {"uri": %q}, "region": {"startLine": 3}}}]}`
	var results []string
	for _, file := range files {
		results = append(results, fmt.Sprintf(result, file))
	}
	const report = `{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "scanner"}}, "results": [%s]}]}`
	return fmt.Sprintf(report, strings.Join(results, ","))
}

func TestTheGateFollowsTheVeryVersion(t *testing.T) {
	t.Parallel()
	p := servePipeline(newPlanner(t).WithoutSlack())
	results := "POST " + plannerRoutes + "results?service=SAST"

	p.AcceptEvidence(p.uploadSBOM(oldLogger).EvidenceID)
	p.Request(p.token, results, sarifReport("db.go")).Want(200, "", `"new":1`, `"trusted":true`)
	red := p.gate(p.version)
	red.Want(409, "not_signed_off", "1 blocking vulnerability")
	WantNoText(t, "the gate", red.Body, "CVE-", "logger", "backend", "db.go", "SQL injection")

	signed := p.uploadSBOM(newLogger)
	p.Request(p.token, results, sarifReport()).Want(200, "", `"fixed":1`)
	p.gate(p.version).Want(409, "not_signed_off")
	p.signOff()
	p.gate(p.version).Want(200, "", `"signed_off":true`)
	for _, other := range []string{"99", "current", "previous", "%20"} {
		p.gate(other).Want(409, "not_signed_off")
	}

	p.uploadSBOM(oldLogger)
	p.gate(p.version).Want(409, "not_signed_off", "at risk")
	p.uploadSBOM(newLogger)
	p.gate(p.version).Want(200, "")

	p.Call("save_product", `{"product_id": "PROD-010", "version": "99"}`)
	p.gate("99").Want(409, "not_signed_off")
	p.gate(p.version).Want(200, "")
	p.Call("carry_evidence", `{"product_id": "PROD-010"}`)
	p.Call("accept_carried_evidence", `{"assessment_id": "PROD-010"}`)
	p.CompleteServices("PROD-010", p.requiredServices()...)
	p.signOff()
	p.gate("99").Want(200, "")
	p.gate(p.version).Want(409, "not_signed_off", "has ended", `"signed_off":false`)
	p.Request(p.token, backendUpload+"&version="+p.version, FlawedSBOM).Want(409, "conflict")
	WantText(t, "the bundle", p.Bundle(signed.AssessmentID)["record.json"], signed.EvidenceID)
	Want(t, "the record is whole", p.Verify().OK, true)
}

func TestAProductsTokenReachesNothingElse(t *testing.T) {
	t.Parallel()
	p := servePipeline(newPlanner(t).WithoutSlack())
	const onlyItsOwn = "may only upload to PROD-010"

	for route, body := range map[string]string{
		"GET /v1/products/PROD-002/readiness":             "",
		"GET /v1/products/ASM-001/readiness":              "",
		"GET /v1/products/CloudSinc/readiness":            "",
		"GET /v1/products/PROD-002/readiness?version=9":   "",
		"POST /v1/products/PROD-002/evidence?type=sbom":   FlawedSBOM,
		"POST /v1/products/PROD-002/results?service=SAST": sarifReport(),
		"GET /v1/audit": "",
		"POST /v1/chat": `{"message": "is PROD-010 ready?"}`,
		"POST /mcp":     `{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}`,
	} {
		response := p.Request(p.token, route, body)
		response.Want(403, "forbidden", onlyItsOwn)
		WantNoText(t, route, response.Body, "CloudSync", "IoT")
	}

	receipt := p.Request(p.token, backendUpload, FlawedSBOM)
	receipt.Want(200, "", `"review":"submitted"`)
	WantNoText(t, "an upload's answer", receipt.Body, "CVE-", "logger")
	WantText(t, "the history", p.History("PROD-010"), "ci (pipeline)")
	WantText(t, "the tokens", p.MustRun("token", "list"), "ci (pipeline) for PROD-010")

	p.MustRun("token", "revoke", "TOK-001")
	p.gate(p.version).Want(401, "bad_token")
}

func TestWhoMayUpload(t *testing.T) {
	t.Parallel()
	p := servePipeline(newPlanner(t).WithoutSlack())
	write := []string{"--scope", "write"}
	for name, c := range map[string]struct {
		token  string
		status int
		cause  string
	}{
		"nobody":                  {"", 401, "bad_token"},
		"a member":                {p.NewToken("mo", write...), 403, "forbidden"},
		"an admin's read token":   {p.NewToken("ada"), 403, "forbidden"},
		"a pipeline's read token": {p.NewPipelineToken("PROD-010", "--scope", "read"), 403, "forbidden"},
		"the owner":               {p.NewToken("bob", write...), 200, ""},
	} {
		t.Log(name)
		p.Request(c.token, backendUpload, FlawedSBOM).Want(c.status, c.cause)
		p.Request(c.token, "POST "+plannerRoutes+"results?service=SAST", sarifReport("a.go")).Want(c.status, c.cause)
	}
}

func TestABadUploadChangesNothing(t *testing.T) {
	t.Parallel()
	p := servePipeline(newPlanner(t).WithoutSlack())
	before := p.History("PROD-010")
	post := func(route, body string) Response { return p.Request(p.token, "POST "+plannerRoutes+route, body) }

	post("evidence", FlawedSBOM).Want(400, "invalid", "type=sbom")
	post("evidence?type=sbmo", FlawedSBOM).Want(400, "invalid", "no evidence type")
	post("evidence?type=sbom&scop=x", FlawedSBOM).Want(400, "invalid")
	post("evidence?type=sbom", "").Want(400, "invalid")
	post("evidence?type=sbom", "Hello").Want(400, "invalid", "not an SBOM")
	post("evidence?type=sbom&version=previous", FlawedSBOM).Want(404, "not_found", "no previous version")
	post("evidence?type=sbom&version=99", "Hello").Want(400, "invalid", "not an SBOM")
	post("results?service=SUST&version=99", sarifReport()).Want(400, "invalid", "no service")
	post("results", sarifReport()).Want(400, "invalid", "service=SAST")
	post("results?service=SAST", FlawedSBOM).Want(400, "invalid")
	post("results?service=SAST&partial=maybe", sarifReport()).Want(400, "invalid")
	post("evidence?type=threat_model", strings.Repeat("x", 25<<20+1)).Want(413, "too_large", "25 MB")

	count := func(history string) int { return Decode[struct{ Total int }](t, history).Total }
	Want(t, "entries in the history", count(p.History("PROD-010")), count(before))
}

func TestCommandsWithAServerNeedNoSettings(t *testing.T) {
	t.Parallel()
	p := servePipeline(newPlanner(t).WithoutSlack())
	build := NewHarness(t, "not: [valid")
	build.WriteFile("bom.json", scatest.SBOM(newLogger))
	build.WriteFile("scan.sarif", sarifReport("db.go"))
	server := "--server=" + p.BaseURL
	gate := []string{"gate", "Route Planner", "--version", p.version, server}
	wantClosed := func(h *Harness, text string, args ...string) {
		t.Helper()
		status, stdout, stderr := h.Run(args...)
		Want(t, "the exit status", status, cli.ExitNegative)
		WantText(t, "the gate", stdout+stderr, text)
	}

	WantText(t, "no token", build.MustFail(gate...), "PRODSEC_TOKEN")
	build.Env["PRODSEC_TOKEN"] = p.token
	wantClosed(build, "is not signed off", gate...)

	addSBOM := []string{"sbom", "add", "PROD-010", "bom.json", "--scope", "backend", server}
	receipt := Decode[evidence.Receipt](t, build.MustRun(append(addSBOM, "--json")...))
	WantText(t, "a repeat", build.MustRun(addSBOM...), "The same as "+receipt.EvidenceID, "awaiting review")
	p.AcceptEvidence(receipt.EvidenceID)

	addResults := []string{"results", "add", "PROD-010", "SAST", "scan.sarif", "--version", p.version, server}
	WantText(t, "the counts", build.MustRun(append(addResults, "--json")...), `"new": 1`)
	build.WriteFile("scan.sarif", sarifReport())
	WantText(t, "the card", build.MustRun(addResults...), "1 fixed")
	p.signOff()

	WantText(t, "the gate", build.MustRun(gate...), "is signed off")
	WantText(t, "the local gate", p.MustRun("gate", "PROD-010", "--version", p.version), "is signed off")
	wantClosed(build, "no version 99", "gate", "PROD-010", "--version", "99", server)
	wantClosed(p.Harness, "no version 99", "gate", "PROD-010", "--version", "99")
	WantText(t, "an unset variable", build.MustFail("gate", "PROD-010", "--version", "", server), "is empty")
	WantText(t, "another product", build.MustFail("gate", "PROD-007", server), "may only upload")
	WantText(t, "no report", build.MustFail("results", "add", "PROD-010", "SAST", "bom.json", server), "That file")
	WantText(t, "another page", build.MustFail("gate", "PROD-010", server+"/healthz?"), "not from prodsec")
	WantText(t, "the build's version", build.MustRun("--version"), "prodsec ")
}
