package evidence_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"prodsec/cmd/bot/clitest"
	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/evidence"
	"prodsec/tools/review"
	"prodsec/tools/sca/scatest"
	. "prodsec/tools/toolstest"
)

const (
	firstModel = "# Assets\n\nDevice keys, and each home's readings.\n\n" +
		"# Trust boundaries\n\nOnly the broker is reachable from the internet.\n\n" +
		"# Threats\n\n| Threat | Mitigation |\n|---|---|\n| A stolen session is replayed | Sessions last 5 minutes |\n"
	secondModel = "# Assets\n\nDevice keys, and each home's readings.\n\n# Trust boundaries\n\nTODO\n\n" +
		"# Threats\n\n| Threat | Mitigation |\n|---|---|\n" +
		"| A stolen session is replayed | Sessions last 90 minutes |\n" +
		"\nEach reading is sent to a partner for billing.\n"
)

func sendFile(t *testing.T, f *Fixture, who tools.Caller, arguments, content string) evidence.Change {
	t.Helper()
	call := f.TryFile(who, "submit_evidence", `{"file_id": "FILE_ID", `+arguments+`}`, "hub.md", content)
	change, err := tools.Value[evidence.Change](call)
	if err != nil {
		t.Fatal(err)
	}
	return change
}

const hubModel = `"product_id": "PROD-002", "evidence_type": "threat_model"`

func accept(f *Fixture, id string) {
	f.Do(Reviewer, "review_evidence", `{"evidence_id": "`+id+`", "decision": "accept"}`)
}

func TestCheckCards(t *testing.T) {
	f := Sample(t)
	accept(f, sendFile(t, f, Bob, hubModel, firstModel).EvidenceID)
	f.Do(Bob, "save_product", `{"product_id": "PROD-002", "version": "9.0"}`)

	arguments := fmt.Sprintf(`{%s, "text": %q}`, hubModel, secondModel)
	id := f.GoldenCall(Bob, "submit_evidence", arguments, "not_found").Value.(evidence.Change).EvidenceID
	f.GoldenForm(Bob, tools.FormRequest{Form: "revision", Topic: id})
	f.GoldenCall(Reviewer, "check_evidence", evidenceRef(id))
	f.GoldenCall(Bob, "check_evidence", `{"product_id": "PROD-002"}`, "owner")
	f.GoldenCall(Reviewer, "get_assessment", `{"assessment_id": "PROD-002"}`, "checks")

	link := f.Do(Bob, "submit_evidence", `{`+hubModel+`, "url": "https://wiki.example.com/threats"}`).(evidence.Change)
	f.GoldenCall(Reviewer, "check_evidence", evidenceRef(link.EvidenceID), "link")
}

func TestAFileThatIsUnreadIsNotChecked(t *testing.T) {
	f := Sample(t)
	change := sendFile(t, f, Bob, hubModel, "\x89PNG\x00\x01 trust boundaries")
	Same(t, "not checked", len(change.Checks.NotChecked), 5)
	checked := f.Do(Bob, "check_evidence", evidenceRef(change.EvidenceID)).(evidence.Checked)
	Same(t, "as the submitter was told", checked.Summary(), *change.Checks)
}

func TestPassagesAreSafeAndRestricted(t *testing.T) {
	f := Sample(t)
	key := "ghp_" + "x7Kq2LmZ9pRt4VbN8cWy3HsD6fGj1AeU5oTi"
	accept(f, sendFile(t, f, Bob, hubModel, "# Assets\n\nThe old token "+key+" opens all.").EvidenceID)
	change := sendFile(t, f, Bob, hubModel, "# Assets\n\nA bro\u200bker signs in with "+key+" daily.")
	Same(t, "it still waits", change.Review, rules.ReviewPending)

	call, _ := f.Try(Reviewer, "check_evidence", evidenceRef(change.EvidenceID))
	clitest.WantText(t, "the result", string(call.JSON()), "A broker signs in", "The old token")
	clitest.WantNoText(t, "the result", string(call.JSON()), key[4:])
	Same(t, "it is private", call.Private(), true)

	public, _ := f.Try(Member, "get_assessment", `{"assessment_id": "PROD-002"}`)
	receipt, _ := json.Marshal(change.Receipt())
	clitest.WantNoText(t, "for others", string(public.JSON())+string(receipt), "broker", "old token")
	clitest.WantText(t, "the receipt", string(receipt), `"not_found":["Trust boundaries"`)
}

func TestARevisionReplacesOnlyItsSendersWaitingEvidence(t *testing.T) {
	f := Sample(t)
	first := sendFile(t, f, Bob, hubModel, secondModel).EvidenceID
	blockers := f.Readiness("PROD-002").Blockers
	replaces := func(id string) string { return `, "replaces": "` + id + `"` }

	f.Refused(tools.Forbidden, Reviewer, "submit_evidence", `{`+hubModel+replaces(first)+`, "text": "x"}`)
	const diagram = `{"product_id": "PROD-002", "evidence_type": "architecture_diagram", "text": "x"`
	f.Refused(tools.Invalid, Bob, "submit_evidence", diagram+replaces(first)+`}`)
	Same(t, "the same file", sendFile(t, f, Bob, hubModel+replaces(first), secondModel).Done, []string{})

	second := sendFile(t, f, Bob, hubModel+replaces(first), firstModel).EvidenceID
	waiting := builds{Fixture: f, t: t, product: "PROD-002"}.assessment().Unreviewed()
	Same(t, "what waits", tools.Convert(waiting, func(e rules.Evidence) string { return e.ID }), []string{second})
	Same(t, "the blockers", f.Readiness("PROD-002").Blockers, blockers)
	oldButton := `{"evidence_id": "` + first + `", "decision": "accept"}`
	refusal := f.Refused(tools.Conflict, Reviewer, "review_evidence", oldButton)
	clitest.WantText(t, "an old button", refusal.Message, second+" replaces it")

	accept(f, second)
	f.Refused(tools.Conflict, Bob, "submit_evidence", `{`+hubModel+replaces(second)+`, "text": "x"}`)
}

func sbomOf(name, version, purl string) string {
	const head = `{"metadata": {"component": {"name": %q, "version": %q}},`
	return fmt.Sprintf(head, name, version) + strings.TrimPrefix(scatest.SBOM(purl), "{")
}

// addProduct returns the arguments that submit an SBOM for a new product of Bob's.
func addProduct(f *Fixture, name, version string) string {
	f.Do(Bob, "save_product", fmt.Sprintf(`{"name": %q, "version": %q}`, name, version))
	return fmt.Sprintf(`"product_id": %q, "evidence_type": "sbom"`, name)
}

func TestAnSBOMsFit(t *testing.T) {
	f := Sample(t)
	shop := addProduct(f, "Shoe Shop", "2.1")
	subject, version := review.Misfit{OtherSubject: true}, review.Misfit{OtherVersion: true}
	for i, c := range []struct {
		name, version, scope string
		want                 review.Misfit
	}{
		{name: "shoe-shop", version: "v2.1.3-rc1"},
		{name: "shoeshop", version: "0.0.1-SNAPSHOT"},
		{name: "shoe-shop", version: "2027.01.04"},
		{name: "shoe-shop-frontend", version: "7.0.0"},
		{name: "backend", version: "7.0.0"},
		{name: "ghcr.io/acme/shoe-shop:latest", version: "sha256:1234567890ab"},
		{name: "ghcr.io/acme/api:main-4f2a9c1"},
		{name: "."},
		{name: "nginx:1.25", scope: "proxy"},
		{name: "shoe-shop", version: "1.9.0", want: version},
		{name: "ghcr.io/acme/shoe-shop:2.10.0", want: version},
		{name: "juice-bar", version: "2.1.0", want: subject},
		{name: "ledger-core", scope: "books", want: subject},
	} {
		content := sbomOf(c.name, c.version, fmt.Sprint("pkg:npm/app@1.0.", i))
		change := sendFile(t, f, Bob, fmt.Sprintf(`%s, "scope": %q`, shop, c.scope), content)
		Same(t, c.name+" "+c.version, change.Receipt().Misfit, c.want)
	}
}

func TestAnAcceptedSBOMSaysWhatFits(t *testing.T) {
	f := Sample(t)
	shop := addProduct(f, "Shoe Shop", "2.1")
	accept(f, sendFile(t, f, Bob, shop, sbomOf("falcon", "2.1.0", "pkg:npm/app@1.0.0")).EvidenceID)
	f.Do(Bob, "save_product", `{"product_id": "Shoe Shop", "version": "3.0"}`)

	stale := sendFile(t, f, Bob, shop, sbomOf("falcon", "2.1.0", "pkg:npm/app@1.1.0"))
	Same(t, "its code name fits, and its version does not", stale.Fit.Misfit, review.Misfit{OtherVersion: true})
	f.GoldenCall(Reviewer, "check_evidence", evidenceRef(stale.EvidenceID), "sbom")
}

func TestRealSBOMsFitTheirProducts(t *testing.T) {
	dir, _ := clitest.PublicData(t)
	f := Sample(t)
	for _, c := range []struct{ file, product, version string }{
		{"airflow-2.8.0.cdx.json", "Apache Airflow", "2.8.0"},
		{"cve-bin-tool-py3.7.spdx", "CVE Binary Tool", "3.2.2"},
		{"dropwizard-1.3.15.cdx.xml", "Dropwizard", "1.3"},
		{"flux-0.26.3.spdx", "Flux CD", "0.26.3"},
		{"juice-shop-nested.cdx.json", "OWASP Juice Shop", "14.1.1"},
		{"kubernetes-github-export.spdx.json", "Kubernetes", "1.30"},
		{"log4j-duplicates.cdx.json", "Logging Demo", "1.0"},
		{"opendistro-elasticsearch.spdx.json", "Open Distro", "1.13"},
		{"openfeature-java.cdx.xml", "OpenFeature Java SDK", "0.3.1"},
		{"proton-bridge-1.8.0.cdx.json", "Proton Mail Bridge", "1.8.0"},
		{"quarkus-3.2.11-redhat.spdx.json", "Quarkus", "3.2.11"},
		{"redhat-container.cdx.json", "OpenShift", "4.15"},
		{"sbomgr.cdx.json", "sbomgr", "0.1"},
		{"trivy-npm.cdx.json", "Trivy", "0.50"},
	} {
		content, err := os.ReadFile(filepath.Join(dir, "sboms", c.file))
		if err != nil {
			t.Fatal(err)
		}
		change := sendFile(t, f, Bob, addProduct(f, c.product, c.version), string(content))
		Same(t, c.file, change.Fit.Misfit, review.Misfit{})
	}
}
