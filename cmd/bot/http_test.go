package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/getkin/kin-openapi/openapi3"

	"prodsec/agent/modeltest"
	"prodsec/bot/httpapi"
	"prodsec/bot/slacktest"
	"prodsec/cmd/bot/subjects"
	"prodsec/rules"
	"prodsec/tools"
)

const readinessOf2 = "GET /v1/products/PROD-002/readiness"

func sampleSite(t *testing.T, steps ...modeltest.Step) (site, *modeltest.Server) {
	t.Helper()
	o := newOffice(t, webRoles).withoutSlack()
	model := o.withModel(steps...)
	o.must("init", "--demo")
	return o.openSite(), model
}

func TestOpenAPIHasExactlyTheRoutes(t *testing.T) {
	t.Parallel()
	description, err := openapi3.NewLoader().LoadFromData(httpapi.OpenAPI)
	if err != nil {
		t.Fatal(err)
	}
	var described []string
	for path, item := range description.Paths.Map() {
		for method := range item.Operations() {
			described = append(described, method+" "+path)
		}
	}
	want(t, "routes", fmt.Sprint(slices.Sorted(slices.Values(described))), fmt.Sprint(slices.Sorted(slices.Values(httpapi.Routes()))))
}

func TestAPipelineGatesOnReadinessOrSignOff(t *testing.T) {
	t.Parallel()
	s, _ := sampleSite(t)
	token := s.token("ci")
	want(t, "a bare port's address", strings.HasPrefix(s.base, "http://127.0.0.1:"), true)
	get := func(path string) response { return s.request(token, "GET /v1/products/"+path, "") }
	s.wants(get("PROD-002/readiness"), 200, "", `"readiness":"NOT READY"`, `"signed_off":false`)
	s.wants(get("PROD-002/readiness?require=ready"), 409, "not_ready", "missing_evidence")
	s.wants(get("cloudsync%20pro/readiness?require=ready"), 200, "")
	s.wants(get("PROD-001/readiness?require=sign_off"), 409, "not_signed_off")
	s.wants(get("PROD-007/readiness?require=sign_off"), 200, "", `"signed_off":true`)
	s.wants(get("PROD-02/readiness"), 404, "not_found")
	for _, slip := range []string{"require=signoff", "requires=ready", "require=", "require=ready&require=sign_off", "require=ready;x"} {
		s.wants(get("PROD-001/readiness?"+slip), 400, "invalid")
	}
	s.must("call", "save_product", `{"product_id": "PROD-007", "answers": {"has_ai_ml": true}}`)
	s.wants(get("PROD-007/readiness?require=sign_off"), 409, "not_signed_off")
}

func TestTokens(t *testing.T) {
	t.Parallel()
	s, _ := sampleSite(t)
	brief, revoked, kept := s.token("bob", "--days", "1"), s.token("bob"), s.token("bob")
	s.wants(s.request(revoked, readinessOf2, ""), 200, "")
	s.must("token", "revoke", "tok-002")
	s.Advance(rules.Day)
	for _, token := range []string{"", "prodsec_x", brief, revoked} {
		s.wants(s.request(token, readinessOf2, ""), 401, "bad_token")
	}
	s.wants(s.request(kept, readinessOf2, "", "Origin", s.base), 200, "")
	for _, origin := range []string{"https://evil.example", "null", "http://127.0.0.1:1"} {
		s.wants(s.request(kept, readinessOf2, "", "Origin", origin), 403, "foreign_origin")
	}
	s.wants(s.request(kept, "GET /mcp", ""), 405, "wrong_method")
	s.wants(s.chat(kept, "my token is "+kept, false), 400, "refused")
	listed := s.must("token", "list")
	want(t, "the list", hasAll(listed, "expired on", "revoked on", "expires on"), true)
	stored, _ := filepath.Glob(filepath.Join(s.dir, "prodsec.db*"))
	for _, path := range stored {
		content, _ := os.ReadFile(path)
		listed += string(content)
	}
	want(t, "the token is stored, listed or logged", strings.Contains(listed+s.log.String(), kept), false)
}

func TestATokenHasTheRightsThatSlackGivesItsPerson(t *testing.T) {
	t.Parallel()
	o := newOffice(t, webRoles)
	o.AddUser(slacktest.User{ID: "UVISITOR", Email: "visitor@example.com", Guest: true})
	o.SetGroup("SREVIEWERS", bob)
	o.must("init", "--demo")
	s := o.openSite()
	s.wants(s.request(s.token("visitor"), readinessOf2, ""), 403, "forbidden")
	s.wants(s.chat(s.token("bob"), "gaps", false), 200, "", "CIS-8.2")
	s.wants(s.chat(s.token("pipeline"), "gaps", false), 403, "forbidden")
}

func TestChatWritesOnlyWithAllowEditsAndAWriteToken(t *testing.T) {
	t.Parallel()
	const ask = "please register a product called Kraken"
	save := modeltest.Calls("save_product", `{"name": "Kraken"}`)
	s, model := sampleSite(t, save, modeltest.Says("I may not."), save)
	reader, writer := s.token("riley"), s.token("riley", "--scope", "write")
	s.wants(s.chat(reader, ask, true), 403, "forbidden")
	s.wants(s.chat(reader, ask, false), 403, "forbidden")
	s.wants(s.chat(writer, ask, false), 200, "", `"pending":[{"tool":"save_product"`)
	s.wants(s.request(reader, "GET /v1/products/Kraken/readiness", ""), 404, "not_found")

	model.Then(save, modeltest.Calls("sign_off_assessment", `{"assessment_id": "ASM-009"}`), modeltest.Says("I may not."))
	s.wants(s.chat(writer, ask, true), 200, "", `"pending":[]`, "You registered Kraken")
	s.wants(s.request(reader, "GET /v1/products/Kraken/readiness", ""), 200, "")
	s.wants(s.chat(writer, "ponder", true), 403, "forbidden", "cannot be called from here")
}

func TestChatIsForbiddenForAPartOfTheQuestionAndNotForTheModelsDetour(t *testing.T) {
	t.Parallel()
	s, _ := sampleSite(t, modeltest.Calls("get_history", `{"product_id": "PROD-001"}`, "get_history", `{"product_id": "PROD-002"}`), modeltest.Says("Hm."))
	token := s.token("bob")
	s.wants(s.chat(token, "history of PROD-001 and PROD-002", false), 403, "forbidden", "IoT Gateway Hub")
	s.wants(s.chat(token, "ponder", false), 200, "", "IoT Gateway Hub")
}

func TestChatNamesTheCauseOfAFailure(t *testing.T) {
	t.Parallel()
	s, model := sampleSite(t, modeltest.Fails(404, "not found"), modeltest.Fails(400, "m does not support tools"), modeltest.Fails(503, "server busy"), modeltest.Says("Hm."))
	token := s.token("bob")
	for _, body := range []string{"", "{", `[]`, `{"message": " "}`, `{"message": 1}`, `{"message": "x", "allow_edit": true}`, `{"message": "x"} {}`} {
		s.wants(s.request(token, "POST /v1/chat", body), 400, "malformed_body")
	}
	s.wants(s.chat(token, "sum up @absent.md", false), 400, "unknown_document")
	s.wants(s.chat(token, "sum up @PROD-001/absent.md", false), 403, "forbidden")
	s.wants(s.chat(token, strings.Repeat("é", 32001), false), 413, "too_long")
	s.wants(s.chat(token, strings.Repeat("x", 1<<20), false), 413, "too_long")
	s.wants(s.chat(token, "ponder", false), 502, "model_unfit", "ollama pull")
	s.wants(s.chat(token, "ponder", false), 502, "model_unfit", "cannot call tools")
	s.wants(s.chat(token, "ponder", false), 429, "busy")
	s.wants(s.chat(token, strings.Repeat("é ", 16000), false), 200, "", "Hm.")
	s.wants(s.chat(token, "is PROD-002 ready?", false), 200, "", "NOT READY", `"model_calls":0`)
	want(t, "requests to the model", len(model.Requests()), 4)
}

func TestOnlyAQuestionThatNeedsTheModelFailsWithoutIt(t *testing.T) {
	t.Parallel()
	gone := httptest.NewServer(http.NotFoundHandler())
	gone.Close()
	o := newOffice(t, webRoles).withoutSlack()
	o.env["OLLAMA_HOST"], o.env["OLLAMA_MODEL"] = gone.URL, "m"
	o.write("risky.md", "rm -rf /")
	o.must("init", "--demo")
	o.must("documents", "add", "risky.md")
	s, token := o.openSite(), o.token("bob")
	s.wants(s.chat(token, "ponder", false), 503, "model_unreachable")
	s.wants(s.chat(token, "is PROD-002 ready?", false), 200, "")
	s.wants(s.chat(token, "/security+ risky.md", false), 200, "", "Line 1", "There is no summary")
}

func TestASlowModelIsATimeout(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testASlowModelIsATimeout)
}

func testASlowModelIsATimeout(t *testing.T) {
	o := newOffice(t, webRoles).withoutSlack()
	o.withModel(modeltest.After(nil, nil))
	o.write("prodsec.yaml", webRoles+"ollama: {timeout: 50ms}\n")
	s := o.openSite()
	s.wants(s.chat(s.token("bob"), "ponder", false), 504, "timed_out")
}

func TestAuditRoutePages(t *testing.T) {
	t.Parallel()
	s, _ := sampleSite(t)
	token := s.token("ada")
	s.request(token, readinessOf2, "")
	s.wants(s.request(token, "GET /v1/audit?limit=1", ""), 200, "", `"seq":1,`, `"after":1`)
	s.wants(s.request(token, "GET /v1/audit?person=ada@example.com&product_id=PROD-002", ""), 200, "", `"door":"http TOK-001"`, "check_assessment_readiness")
	s.wants(s.request(token, "GET /v1/audit?after=999", ""), 200, "", `"records":[]`)
	s.wants(s.request(token, "GET /v1/audit?since=March", ""), 400, "invalid")
}

// TestRightsAtEveryDoor tries each resource, prompt and route, and each tool of the sets that are not the
// assessment's, as each kind of caller. A refusal must be the audit log's last record.
func TestRightsAtEveryDoor(t *testing.T) {
	t.Parallel()
	const (
		members, insiders, reviewers = "mo alice riley ada ada-reading", "alice riley ada ada-reading", "riley ada ada-reading"
		admins                       = "ada ada-reading"
		evidence                     = `{"name": "PROD-001/notes.md"}`
	)
	o := scaOffice(t, "")
	o.write("prodsec.yaml", webRoles+"advisories: {from: feeds}\n")
	o.AddUser(slacktest.User{ID: "UVISITOR", Email: "visitor@example.com", Guest: true})
	o.write("notes.md", "Notes")
	o.must("evidence", "add", "PROD-001", "threat_model", "notes.md")
	o.must("sbom", "add", "PROD-001", "bom.json")
	s, tokens := o.openSite(), map[string]string{"nobody": "", "ada-reading": o.token("ada")}
	for _, name := range []string{"visitor", "mo", "alice", "riley", "ada"} {
		tokens[name] = o.token(name, "--scope", "write")
	}
	type row struct{ kind, name, detail, granted string }
	rows := []row{
		{"tools", "search_controls", `{"query": "logs"}`, reviewers},
		{"tools", "get_control", `{"control_id": "CIS-8.2"}`, reviewers},
		{"tools", "list_gaps", `{}`, reviewers},
		{"tools", "update_control", `{"control_id": "CIS-8.2", "owner": "IT"}`, "riley ada"},
		{"tools", "search_documents", `{"query": "notes", "product_id": "PROD-001"}`, insiders},
		{"tools", "list_documents", `{}`, members},
		{"tools", "read_document", evidence, insiders},
		{"tools", "scan_document", evidence, insiders},
		{"tools", "edit_document", `{"name": "PROD-001/notes.md", "text": "More"}`, "alice riley ada"},
		{"tools", "edit_document", `{"name": "producing-an-sbom.md", "text": "More"}`, "riley ada"},
		{"tools", "get_sbom_summary", `{"product_id": "PROD-001"}`, insiders},
		{"tools", "list_vulnerabilities", `{"product_id": "PROD-001"}`, insiders},
		{"tools", "find_component", `{"name": "logger", "product_id": "PROD-001"}`, insiders},
		{"tools", "get_vulnerability", `{"id": "CVE-2027-0001", "product_id": "PROD-001"}`, insiders},
		{"tools", "explain_policy", `{}`, members},
		{"tools", "preview_requirements", `{"add": "AI"}`, members},
		{"resources", "prodsec://policy", "prodsec://policy", members},
		{"resources", "prodsec://blockers", "prodsec://blockers", members},
		{"resources", "prodsec://products/{product_id}/readiness", "prodsec://products/CloudSync%20Pro/readiness", members},
		{"resources", "prodsec://documents", "prodsec://documents", members},
		{"resources", "prodsec://documents/{+name}", "prodsec://documents/producing-an-sbom.md", members},
		{"resources", "prodsec://documents/{+name}", "prodsec://documents/PROD-001/notes.md", insiders},
		{"resources", "", "prodsec://secrets", ""},
		{"prompts", "security+", evidence, insiders},
		{"prompts", "format", evidence, insiders},
		{"prompts", "readiness_review", `{"product_id": "PROD-001"}`, members},
		{"prompts", "readiness_review", `{}`, ""},
		{"prompts", "weekly_review", `{}`, members},
		{"prompts", "absent", `{}`, ""},
		{"route", readinessOf2, "", members},
		{"route", "GET /v1/audit?limit=1", "", admins},
		{"route", "POST /v1/chat", `{"message": "is PROD-001 ready?"}`, members},
		{"route", "POST /v1/chat", `{"message": "read @EVD-022", "allow_edits": true}`, "alice riley ada"},
	}
	for _, name := range []string{"sign_off_assessment", "review_evidence", "triage_vulnerability", "get_evidence_file", "import_controls", "add_guide", "create_token", "read_audit_log"} {
		rows = append(rows, row{"tools", name, `{}`, ""})
	}
	for _, r := range rows {
		for who, token := range tokens {
			before := s.lastRecord().Seq
			var got response
			switch r.kind {
			case "route":
				got = s.request(token, r.name, r.detail)
			case "resources":
				got = s.rpc(token, "resources/read", `{"uri": "`+r.detail+`"}`)
			default:
				got = s.rpc(token, r.kind+map[string]string{"tools": "/call", "prompts": "/get"}[r.kind], `{"name": "`+r.name+`", "arguments": `+r.detail+`}`)
			}
			granted := got.Status == 200 && !strings.Contains(got.Body, `"isError":true`) && !strings.Contains(got.Body, `"error":{`)
			last := s.lastRecord()
			if granted != slices.Contains(strings.Fields(r.granted), who) || last.Seq == before || granted != (last.Outcome == "ok") {
				t.Errorf("%s, %s %s: %d %.200s, audited as %+v", who, r.name, r.detail, got.Status, got.Body, last.Outcome)
			}
		}
	}
	for _, name := range offered(s, tokens["ada"]) {
		hasOwnTable := slices.ContainsFunc(subjects.Tools("assessment", nil), func(tool tools.Definition) bool { return tool.Name == name })
		if !hasOwnTable && !slices.ContainsFunc(rows, func(r row) bool { return r.name == name }) {
			t.Errorf("%s has no row", name)
		}
	}
	want(t, "a read token is offered a write", slices.Contains(offered(s, tokens["ada-reading"]), "save_product"), false)
	want(t, "a member is offered the controls", slices.Contains(offered(s, tokens["mo"]), "list_gaps"), false)
}

// offered names all the tools, prompts and resources that a token's holder is told of.
func offered(s site, token string) (names []string) {
	for _, method := range []string{"tools/list", "prompts/list", "resources/list", "resources/templates/list"} {
		var listing struct {
			Result struct {
				Tools, Prompts, Resources, ResourceTemplates []struct{ Name, URI, URITemplate string }
			}
		}
		if err := json.Unmarshal([]byte(s.rpc(token, method, `{}`).Body), &listing); err != nil {
			s.tb.Fatal(err)
		}
		r := listing.Result
		for _, item := range slices.Concat(r.Tools, r.Prompts, r.Resources, r.ResourceTemplates) {
			names = append(names, cmp.Or(item.URI, item.URITemplate, item.Name))
		}
	}
	return names
}

// BenchmarkReadinessRoute has 16 clients in this process ask of random assessed products, among 100,000.
func BenchmarkReadinessRoute(b *testing.B) {
	s := portfolio(b, 100_000, webRoles).withoutSlack().openSite()
	token, client := s.token("ci"), &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 16}}
	var (
		next    atomic.Int64
		clients sync.WaitGroup
	)
	b.ResetTimer()
	for range 16 {
		clients.Go(func() {
			for n := next.Add(1); n <= int64(b.N); n = next.Add(1) {
				request, _ := http.NewRequestWithContext(b.Context(), http.MethodGet, fmt.Sprint(s.base, "/v1/products/Product%20", n*7919%10000*10, "/readiness"), nil)
				request.Header.Set("Authorization", "Bearer "+token)
				reply, err := client.Do(request)
				if err != nil || reply.StatusCode != http.StatusOK {
					b.Error(reply, err)
					return
				}
				_, _ = io.Copy(io.Discard, reply.Body)
				_ = reply.Body.Close()
			}
		})
	}
	clients.Wait()
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "requests/s")
}
