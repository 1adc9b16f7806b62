package response_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"prodsec/rules"
	"prodsec/rules/openvex"
	"prodsec/tools"
	"prodsec/tools/card/cardtest"
	"prodsec/tools/sca/scatest"
	. "prodsec/tools/toolstest"
)

const ofAtlas = `{"product_id": "Atlas"}`

func (f fixture) export(arguments string) (openvex.Document, string) {
	f.t.Helper()
	file := f.Do(Alice, "export_vex", arguments).(tools.Download)
	var d openvex.Document
	if err := json.Unmarshal(file.Content, &d); err != nil {
		f.t.Fatal(err)
	}
	return d, string(file.Content)
}

// checkVEX compares the statements with a text such as "fixed [pkg:generic/atlas@1]".
func (f fixture) checkVEX(when, arguments, want string) {
	f.t.Helper()
	d, _ := f.export(arguments)
	got := tools.Convert(d.Statements, func(s openvex.Statement) string {
		return fmt.Sprint(s.Status, " ", tools.Convert(s.Products, func(p openvex.Component) string { return p.ID }))
	})
	Same(f.t, when, strings.Join(got, ", "), want)
}

func sbomOf(subject string, purls ...string) string {
	return `{"metadata": {"component": ` + subject + `}, ` + strings.TrimPrefix(scatest.SBOM(purls...), "{")
}

func vexOf(product, status string) string {
	const format = `{"@context": "https://openvex.dev/ns/v0.2.0", "statements": [{"vulnerability": {"name": %q},
		"products": [{"@id": %q}], "status": %q, "justification": "vulnerable_code_not_present"}]}`
	return fmt.Sprintf(format, cve, product, status)
}

func TestVEXNamesTheSubjectAndKeepsReasonsPrivate(t *testing.T) {
	t.Parallel()
	f := start(t)
	f.sync(flaw)
	f.register("Atlas", "alice")
	const subject = `{"type": "application", "name": "atlas", "version": "1.0.0", "purl": "pkg:npm/atlas@1.0.0"}`
	f.submitFile("Atlas", "sbom", "", sbomOf(subject, oldLogger+"?package-id=1", "pkg:npm/router@1.0.0"))
	f.Refused(tools.Conflict, Alice, "export_vex", ofAtlas)

	f.triage("Atlas", "not_affected", "")
	_, text := f.export(ofAtlas)
	cardtest.GoldenText(t, "export_vex", text)
	Same(t, "has the reason", strings.Contains(text, "kraken"), false)
	d, _ := f.export(`{"product_id": "Atlas", "reasons": true}`)
	Same(t, "on request", d.Statements[0].Impact, "Ask the kraken")
	f.checkVEX("by package", `{"product_id": "Atlas", "by_package": true}`, "not_affected ["+oldLogger+"]")
}

func TestVEXPublishesOnlyDecisionsThatHold(t *testing.T) {
	t.Parallel()
	f := start(t)
	f.sync(flaw)
	f.register("Atlas", "alice")
	f.accept(f.submit("Atlas", "", oldLogger))

	vex := f.submitFile("Atlas", "vex", "", vexOf("Atlas", "not_affected"))
	f.Refused(tools.Conflict, Alice, "export_vex", ofAtlas)
	f.accept(vex)
	before, _ := f.export(ofAtlas)
	Same(t, "justification", before.Statements[0].Justification, "vulnerable_code_not_present")

	f.triage("Atlas", "accepted", "2027-01-10")
	f.checkVEX("an accepted risk", ofAtlas, "affected [pkg:generic/atlas@1]")
	after, _ := f.export(ofAtlas)
	Same(t, "the same document, in a later version", after.ID == before.ID && after.Version > before.Version, true)
	f.Advance(8 * rules.Day)
	f.checkVEX("once that has expired", ofAtlas, "under_investigation [pkg:generic/atlas@1]")

	f.triage("Atlas", "fixed", "")
	f.beginAtlas2()
	f.Refused(tools.Conflict, Alice, "export_vex", ofAtlas)
	f.checkVEX("an earlier version", `{"product_id": "Atlas", "version": "1"}`, "fixed [pkg:generic/atlas@1]")
}

func TestVEXOfOneScopeSaysNothingOfAnother(t *testing.T) {
	t.Parallel()
	f := start(t)
	f.sync(flaw)
	f.register("Atlas", "alice")
	for _, part := range []string{"api", "web"} {
		f.accept(f.submitFile("Atlas", "sbom", "", sbomOf(`{"name": "`+part+`", "version": "1"}`, oldLogger)))
	}
	f.accept(f.submitFile("Atlas", "vex", "", vexOf("api", "not_affected")))
	f.checkVEX("one scope", ofAtlas, "not_affected [pkg:generic/api@1]")
	f.Refused(tools.Conflict, Alice, "export_vex", `{"product_id": "Atlas", "by_package": true}`)

	// A scanner could not tell this SBOM from the one that was decided.
	f.submitFile("Atlas", "sbom", "worker", sbomOf(`{"name": "api", "version": "1"}`, oldLogger, parser))
	f.Refused(tools.Conflict, Alice, "export_vex", ofAtlas)
}
