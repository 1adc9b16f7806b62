package httpapi_test

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"prodsec/bot/slacktest"
	. "prodsec/cmd/bot/clitest"
	"prodsec/cmd/bot/subjects"
	"prodsec/store"
)

// Sets of token holders, separated by spaces. Alice owns PROD-001, and ada-reading is an admin's read-only token.
const (
	adminTokens    = "ada ada-reading"
	reviewerTokens = "riley " + adminTokens
	insiderTokens  = "alice " + reviewerTokens
	memberTokens   = "mo " + insiderTokens
	noTokens       = ""
)

// An attempt is a request that some token holders are granted. Everyone else must be refused.
type attempt struct {
	// name is a tool, a prompt, a resource's URI or a route.
	name string
	// body is the arguments of a tool or a prompt, or the body for a route.
	body    string
	granted string
}

const notesArguments = `{"name": "PROD-001/notes.md"}`

// A new tool needs no row here. Its rights are tested in its subject's rights_test.go.
var toolAttempts = []attempt{
	{"search_controls", `{"query": "logs"}`, reviewerTokens},
	{"get_control", `{"control_id": "CIS-8.2"}`, reviewerTokens},
	{"list_gaps", `{}`, reviewerTokens},
	{"update_control", `{"control_id": "CIS-8.2", "owner": "IT"}`, "riley ada"},
	{"search_documents", `{"query": "notes", "product_id": "PROD-001"}`, insiderTokens},
	{"list_documents", `{}`, memberTokens},
	{"read_document", notesArguments, insiderTokens},
	{"scan_document", notesArguments, insiderTokens},
	{"edit_document", `{"name": "PROD-001/notes.md", "text": "More"}`, "alice riley ada"},
	{"edit_document", `{"name": "producing-an-sbom.md", "text": "More"}`, "riley ada"},
	{"get_sbom_summary", `{"product_id": "PROD-001"}`, insiderTokens},
	{"list_vulnerabilities", `{"product_id": "PROD-001"}`, insiderTokens},
	{"find_component", `{"name": "logger", "product_id": "PROD-001"}`, insiderTokens},
	{"get_vulnerability", `{"id": "CVE-2027-0001", "product_id": "PROD-001"}`, insiderTokens},
	{"explain_policy", `{}`, memberTokens},
	{"preview_requirements", `{"add": "AI"}`, memberTokens},

	// No token reaches an approval, or a direct or local tool.
	{"sign_off_assessment", `{}`, noTokens},
	{"review_evidence", `{}`, noTokens},
	{"triage_vulnerability", `{}`, noTokens},
	{"get_evidence_file", `{}`, noTokens},
	{"import_controls", `{}`, noTokens},
	{"add_guide", `{}`, noTokens},
	{"create_token", `{}`, noTokens},
	{"read_audit_log", `{}`, noTokens},
}

var resourceAttempts = []attempt{
	{"prodsec://policy", "", memberTokens},
	{"prodsec://blockers", "", memberTokens},
	{"prodsec://products/CloudSync%20Pro/readiness", "", memberTokens},
	{"prodsec://documents", "", memberTokens},
	{"prodsec://documents/producing-an-sbom.md", "", memberTokens},
	{"prodsec://documents/PROD-001/notes.md", "", insiderTokens},
	{"prodsec://secrets", "", noTokens},
}

var promptAttempts = []attempt{
	{"security+", notesArguments, insiderTokens},
	{"format", notesArguments, insiderTokens},
	{"readiness_review", `{"product_id": "PROD-001"}`, memberTokens},
	{"readiness_review", `{}`, noTokens},
	{"weekly_review", `{}`, memberTokens},
	{"absent", `{}`, noTokens},
}

var routeAttempts = []attempt{
	{hubReadinessRoute, "", memberTokens},
	{"GET /v1/audit?limit=1", "", adminTokens},
	{"POST /v1/chat", `{"message": "is PROD-001 ready?"}`, memberTokens},
	{"POST /v1/chat", `{"message": "read @EVD-022", "allow_edits": true}`, "alice riley ada"},
}

// TestRightsAtEveryDoor tries tools, resources, prompts and routes with each kind of token.
func TestRightsAtEveryDoor(t *testing.T) {
	t.Parallel()
	h := NewSampleWithAdvisories(t, "")
	h.WriteFile("prodsec.yaml", HTTPSettings+"advisories: {from: feeds}\n")
	h.AddUser(slacktest.User{ID: "UVISITOR", Email: "visitor@example.com", Guest: true})
	h.WriteFile("notes.md", "Notes")
	h.MustRun("evidence", "add", "PROD-001", "threat_model", "notes.md")
	h.MustRun("sbom", "add", "PROD-001", "bom.json")
	api := h.ServeAPI()

	tokens := map[string]string{"nobody": "", "ada-reading": h.NewToken("ada")}
	for _, name := range []string{"visitor", "mo", "alice", "riley", "ada"} {
		tokens[name] = h.NewToken(name, "--scope", "write")
	}

	checkAttempts(h, tokens, toolAttempts, api.CallMCP)
	checkAttempts(h, tokens, resourceAttempts, func(token, uri, _ string) Response {
		return api.RPC(token, "resources/read", fmt.Sprintf(`{"uri": %q}`, uri))
	})
	checkAttempts(h, tokens, promptAttempts, func(token, name, arguments string) Response {
		return api.RPC(token, "prompts/get", fmt.Sprintf(`{"name": %q, "arguments": %s}`, name, arguments))
	})
	checkAttempts(h, tokens, routeAttempts, func(token, route, body string) Response {
		return api.Request(token, route, body)
	})

	declared := declaredNames()
	for _, name := range offeredNames(api, tokens["ada"]) {
		if !slices.Contains(declared, name) {
			t.Errorf("%s belongs to no subject's tool, so no table of rights covers it", name)
		}
	}
	if slices.Contains(offeredNames(api, tokens["ada-reading"]), "save_product") {
		t.Error("a read token is offered a write")
	}
	if slices.Contains(offeredNames(api, tokens["mo"]), "list_gaps") {
		t.Error("a member is offered the controls")
	}
}

// checkAttempts makes each attempt with each token. Granted or refused, it must be the audit log's last record.
func checkAttempts(h *Harness, tokens map[string]string, all []attempt, send func(token, name, body string) Response) {
	h.TB.Helper()
	for _, a := range all {
		for who, token := range tokens {
			before := lastAuditRecord(h)
			got := send(token, a.name, a.body)
			last := lastAuditRecord(h)

			isMCPError := strings.Contains(got.Body, `"isError":true`) || strings.Contains(got.Body, `"error":{`)
			granted := got.Status == http.StatusOK && !isMCPError
			if granted != slices.Contains(strings.Fields(a.granted), who) {
				h.TB.Errorf("%s, %s %s: got %d %.200s", who, a.name, a.body, got.Status, got.Body)
			}
			if last.Seq == before.Seq || granted != (last.Outcome == store.OutcomeOK) {
				h.TB.Errorf("%s, %s %s: the last record is %+v", who, a.name, a.body, last)
			}
		}
	}
}

func lastAuditRecord(h *Harness) store.AuditRecord {
	h.TB.Helper()
	if err := h.DB().FoldPending(h.TB.Context()); err != nil {
		h.TB.Fatal(err)
	}
	var page []store.AuditRecord
	err := h.DB().Read(h.TB.Context(), func(tx *store.Tx) error {
		head, err := tx.Head()
		if err != nil {
			return err
		}
		page, err = tx.AuditPage(store.AuditQuery{After: head.Seq - 1, Limit: 1})
		return err
	})
	if err != nil {
		h.TB.Fatal(err)
	}
	return page[0]
}

// declaredNames returns the names of the subjects' tools, and of the resources and prompts that those declare.
func declaredNames() []string {
	var names []string
	for _, tool := range subjects.Tools("", nil) {
		names = append(names, tool.Name, tool.Resource)
		for _, prompt := range tool.Prompts {
			names = append(names, prompt.Name)
		}
	}
	return names
}

// offeredNames returns the names of the tools, prompts and resources that a token's holder is told of.
func offeredNames(api API, token string) []string {
	api.TB.Helper()
	type listing struct {
		Result struct {
			Tools, Prompts, Resources, ResourceTemplates []struct{ Name, URI, URITemplate string }
		}
	}
	var names []string
	for _, method := range []string{"tools/list", "prompts/list", "resources/list", "resources/templates/list"} {
		r := Decode[listing](api.TB, api.RPC(token, method, `{}`).Body).Result
		for _, item := range slices.Concat(r.Tools, r.Prompts, r.Resources, r.ResourceTemplates) {
			names = append(names, cmp.Or(item.URI, item.URITemplate, item.Name))
		}
	}
	return names
}
