package sca_test

import (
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

const oldLogger, newLogger, parser = "pkg:npm/logger@2.14.1", "pkg:npm/logger@2.17.1", "pkg:npm/parser@1.0.0"

type fixture struct {
	*Fixture
	t testing.TB
}

func start(t testing.TB) fixture {
	f := fixture{Sample(t), t}
	f.Configure(f.Settings)
	return f
}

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

func (f fixture) sync(exploited []string, records ...string) sca.Synced {
	f.t.Helper()
	done, err := f.syncer(scatest.Feeds(f.t, exploited, records...)).Sync(f.As(Admin))
	if err != nil {
		f.t.Fatal(err)
	}
	return done
}

func (f fixture) trySubmit(product, kind, content string) (evidence.Change, error) {
	ctx, id := tools.Attach(f.As(Admin), "file.json", []byte(content))
	return tools.Value[evidence.Change](
		f.Gate.Call(
			ctx,
			card.NewRequest(
				"submit_evidence",
				evidence.Request{ProductRef: tools.ProductRef{ProductID: product}, Type: kind, FileID: id},
			),
		),
	)
}

// submit returns the evidence's id.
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
	return f.Do(Reviewer, "review_evidence", `{"evidence_id": "`+id+`", "decision": "`+decision+`", "reason": "x"}`).(edit.Change)
}

func (f fixture) list(product string) sca.List {
	f.t.Helper()
	return f.Do(Reviewer, "list_vulnerabilities", `{"product_id": "`+product+`"}`).(sca.List)
}

// blocks checks what a member is told of a product's findings.
func (f fixture) blocks(when, product, want string) {
	f.t.Helper()
	f.blocksBy(when, product, want, rules.BlockFindings)
}

func (f fixture) blocksBy(when, product, want string, kinds ...rules.BlockerKind) {
	f.t.Helper()
	var got []string
	for _, b := range f.Readiness(product).BlockerDetails {
		if slices.Contains(kinds, b.Kind) {
			got = append(got, b.Text)
		}
	}
	if text := strings.Join(got, "; "); (text == "") != (want == "") || !strings.Contains(text, want) {
		f.t.Errorf("%s: got %q, want %q", when, text, want)
	}
}

// alerts lists what syncs have added to a product's history, newest first.
func (f fixture) alerts(id string) (summaries []string) {
	for _, e := range f.Do(Admin, "get_history", `{"product_id": "`+id+`"}`).(product.History).Events {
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
