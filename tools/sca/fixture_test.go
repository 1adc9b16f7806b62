package sca_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"prodsec/config"
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/edit"
	"prodsec/tools/evidence"
	"prodsec/tools/nettest"
	"prodsec/tools/product"
	"prodsec/tools/sca"
	"prodsec/tools/sca/scatest"
	. "prodsec/tools/toolstest"
)

// The advisories of most tests: one is critical, and two are high, of which one has an EPSS score.
var (
	critical = scatest.Advisory("CVE-2027-0001", "logger", "2.17.1", scatest.Critical)
	high     = scatest.Advisory("CVE-2027-0002", "parser", "3.0.0", scatest.High)
	likely   = scatest.Advisory("CVE-2027-0003", "parser", "3.0.0", scatest.High)
)

// The components of most tests. The critical advisory affects oldLogger, and the high ones affect parser.
const (
	oldLogger = "pkg:npm/logger@2.14.1"
	newLogger = "pkg:npm/logger@2.17.1"
	parser    = "pkg:npm/parser@1.0.0"
)

// oneBlocking is the blocker that members see for one finding.
const oneBlocking = "1 blocking vulnerability"

type fixture struct {
	*Fixture
	t testing.TB
}

// start returns the sample data, with no advisories.
func start(t testing.TB) fixture { return fixture{Sample(t), t} }

// synced returns the sample data, with the three usual advisories.
func synced(t testing.TB) fixture {
	f := start(t)
	f.sync(nil, critical, high, likely)
	return f
}

func (f fixture) withPolicy(findings string) {
	text, _, _ := strings.Cut(string(config.DefaultPolicy), "\nfindings:")
	f.Settings.Policy = Policy(f.t, text+"\nfindings: "+findings)
	f.Configure(f.Settings)
}

func (f fixture) syncer(from string) sca.Syncer {
	client := &http.Client{Transport: nettest.NewTransport(f.t)}
	return sca.Syncer{DB: f.DB, Gate: f.Gate, Advisories: config.Advisories{From: from}, Client: client}
}

// sync loads npm advisories, and a KEV list of the exploited CVEs.
func (f fixture) sync(exploited []string, records ...string) sca.Synced {
	f.t.Helper()
	return f.mustSync(f.syncer(scatest.Feeds(f.t, exploited, records...)))
}

func (f fixture) mustSync(s sca.Syncer) sca.Synced {
	f.t.Helper()
	done, err := s.Sync(f.As(Admin))
	if err != nil {
		f.t.Fatal(err)
	}
	return done
}

func (f fixture) trySubmit(product, kind, content string) (evidence.Change, error) {
	request := evidence.Request{ProductRef: tools.ProductRef{ProductID: product}, Type: kind}
	return f.trySubmitFile(request, "file.json", content)
}

// untrustedAdmin may upload to any product, but each upload waits for a review, as an owner's does.
func untrustedAdmin() tools.Caller {
	caller := Admin
	caller.Operator = "root"
	return caller
}

func (f fixture) trySubmitFile(request evidence.Request, name, content string) (evidence.Change, error) {
	ctx, fileID := tools.Attach(f.As(untrustedAdmin()), name, []byte(content))
	request.FileID = fileID
	return tools.Value[evidence.Change](f.Gate.Call(ctx, card.NewRequest("submit_evidence", request)))
}

// submit submits an SBOM of these package URLs, and returns the evidence's id.
func (f fixture) submit(product string, purls ...string) string {
	f.t.Helper()
	change, err := f.trySubmit(product, rules.SBOMType, scatest.SBOM(purls...))
	if err != nil {
		f.t.Fatal(err)
	}
	return change.EvidenceID
}

func (f fixture) review(id, decision string) edit.Change {
	f.t.Helper()
	arguments := fmt.Sprintf(`{"evidence_id": %q, "decision": %q, "reason": "x"}`, id, decision)
	return f.Do(Reviewer, "review_evidence", arguments).(edit.Change)
}

// accept accepts a piece of evidence, and returns its id.
func (f fixture) accept(id string) string {
	f.t.Helper()
	f.review(id, "accept")
	return id
}

func (f fixture) list(product string) sca.List {
	f.t.Helper()
	return f.Do(Reviewer, "list_vulnerabilities", `{"product_id": "`+product+`"}`).(sca.List)
}

// checkFindings checks a part of what a member is told of a product's findings. An empty want means nothing.
func (f fixture) checkFindings(when, product, want string) {
	f.t.Helper()
	f.checkBlockers(when, product, want, rules.BlockFindings)
}

func (f fixture) checkBlockers(when, product, want string, kinds ...rules.BlockerKind) {
	f.t.Helper()
	var got []string
	for _, b := range f.Readiness(product).BlockerDetails {
		if slices.Contains(kinds, b.Kind) {
			got = append(got, b.Text)
		}
	}

	text := strings.Join(got, "; ")
	isUnexpected := want == "" && text != ""
	if isUnexpected || !strings.Contains(text, want) {
		f.t.Errorf("%s: got %q, want %q", when, text, want)
	}
}

// alerts lists what syncs have added to a product's history, newest first.
func (f fixture) alerts(id string) []string {
	history := f.Do(Admin, "get_history", `{"product_id": "`+id+`"}`).(product.History)
	var summaries []string
	for _, e := range history.Events {
		if strings.HasPrefix(e.Summary, "found ") {
			summaries = append(summaries, e.Summary)
		}
	}
	return summaries
}

// read runs fn in a transaction that must succeed.
func (f fixture) read(fn func(*store.Tx) error) {
	f.t.Helper()
	if err := f.DB.Read(f.t.Context(), fn); err != nil {
		f.t.Fatal(err)
	}
}

func toJSON(t *testing.T, value any) string {
	t.Helper()
	encoded, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(encoded)
}

// excludeFirst marks the first component of an SBOM as not shipped.
func excludeFirst(sbom string) string {
	return strings.Replace(sbom, `"type": "library"`, `"type": "library", "scope": "excluded"`, 1)
}

// withoutSeverity makes an advisory's vector unreadable, so that it is unrated.
func withoutSeverity(advisory string) string { return strings.Replace(advisory, "CVSS:3.1", "?", 1) }

// manyPackages returns enough package URLs to fill one call of rescan_sboms.
func manyPackages() []string {
	purls := make([]string, 2000)
	for i := range purls {
		purls[i] = fmt.Sprint("pkg:npm/n", i, "@1.0.0")
	}
	return purls
}

// checkError checks that there is an error, and that its text has want in it.
func checkError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want one with %q", err, want)
	}
}
