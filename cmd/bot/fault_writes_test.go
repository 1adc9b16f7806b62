package main

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	. "prodsec/cmd/bot/clitest"
	"prodsec/rules/sarif/sariftest"
	"prodsec/tools"
	"prodsec/tools/sca/scatest"
)

// The sizes of the long writes. Each round adds its number to them, so that a count names the round that left it.
const (
	importedRows     = 300
	syncedAdvisories = 1000
	sbomComponents   = 2000
	reportedResults  = 500
	// vulnerableComponents are in every SBOM, and have an advisory in every feed.
	vulnerableComponents = 20
)

// uploadsProduct is the first product after the sample's.
const uploadsProduct = "PROD-011"

// newLongWrites does each long write once, whole, and returns them.
func (r *faultRun) newLongWrites() []*longWrite {
	r.TB.Helper()
	r.Call("save_product", `{"name": "Uploads", "version": "1.0", "answers": {"has_web_interface": true}}`)
	r.MustRun("advisories", "sync", "--from", r.writeFeeds(round{}))
	r.MustRun("import", r.writeProducts(round{}))
	r.WriteFile("first.json", roundSBOM(round{}))
	r.MustRun("sbom", "add", uploadsProduct, "first.json")
	token := r.NewPipelineToken(uploadsProduct)

	r.replicaKiller = newKiller()
	writes := []*longWrite{r.newImport(), r.newSync(), r.newSBOMUpload(token), r.newResultsUpload(token)}
	for _, w := range writes {
		w.stateBefore = w.state()
		w.auditedRuns = r.countAuditedRuns(w)
	}
	return writes
}

// newImport adds products. They are counted by their rows, their owner and their label.
func (r *faultRun) newImport() *longWrite {
	const counts = "%d products, %d owned, %d labelled"
	w := &longWrite{name: "an import", tool: "import_products", killer: newKiller()}
	w.start = func(round round) func() bool {
		return r.startCommand(w.killer, r.Now(), "import", r.writeProducts(round))
	}
	w.state = func() string {
		return fmt.Sprintf(counts,
			r.total("list_products", `{"type": "Imported"}`),
			r.total("list_products", `{"owner": "importer@example.com"}`),
			r.total("list_products", `{"label": "Source=sheet"}`),
		)
	}
	w.stateAfter = func(round round) string {
		var before int
		if _, err := fmt.Sscan(w.stateBefore, &before); err != nil {
			r.TB.Fatal(err)
		}
		after := before + importedRows + round.number
		return fmt.Sprintf(counts, after, after, after)
	}
	return w
}

func (r *faultRun) writeProducts(round round) (name string) {
	var csv strings.Builder
	csv.WriteString("Product name,Version,Type,Owner,label:Source\n")
	for i := range importedRows + round.number {
		fmt.Fprintf(&csv, "Batch %d item %d,1.0,Imported,importer@example.com,sheet\n", round.number, i)
	}
	r.WriteFile("products.csv", csv.String())
	return "products.csv"
}

// newSync replaces the advisories. A scan of a file that has every package shows which of them are in force.
func (r *faultRun) newSync() *longWrite {
	r.WriteFile("every.json", scatest.SBOM(purls("retired", syncedAdvisories+*faultKills)...))
	w := &longWrite{name: "a sync", tool: "finish_sync", killer: newKiller()}
	w.start = func(round round) func() bool {
		// With its clock put back, a sync does not wait for the lease of the one that was killed before it.
		now := r.Now().Add(-2 * time.Minute * time.Duration(round.number))
		return r.startCommand(w.killer, now, "advisories", "sync", "--from", r.writeFeeds(round))
	}
	w.state = func() string {
		_, scan, _ := r.Run("sbom", "scan", "--json", "every.json") // it exits 1 for a finding
		return fmt.Sprint(Decode[sbomSummary](r.TB, scan).Counts.Open, " advisories")
	}
	w.stateAfter = func(round round) string { return fmt.Sprint(syncedAdvisories+round.number, " advisories") }
	return w
}

func (r *faultRun) writeFeeds(round round) (dir string) {
	var records []string
	for i := range vulnerableComponents {
		cve := fmt.Sprint("CVE-2025-", i)
		records = append(records, scatest.Advisory(cve, fmt.Sprint("used-", i), "2.0.0", scatest.High))
	}
	for i := range syncedAdvisories + round.number {
		cve := fmt.Sprintf("CVE-2026-%d%05d", round.number, i)
		records = append(records, scatest.Advisory(cve, fmt.Sprint("retired-", i), "2.0.0", scatest.High))
	}
	return scatest.Feeds(r.TB, nil, records...)
}

type sbomSummary struct {
	Components int
	Counts     struct{ Open int }
}

// newSBOMUpload replaces a product's SBOM. Its matches must be whole too, whatever has become of a sync.
func (r *faultRun) newSBOMUpload(token string) *longWrite {
	const counts = "%d components, %d vulnerabilities"
	w := &longWrite{name: "an SBOM", tool: "submit_evidence", product: uploadsProduct, killer: r.replicaKiller}
	w.start = func(round round) func() bool {
		return r.startUpload(round, token, "evidence?type=sbom", roundSBOM(round))
	}
	w.state = func() string {
		summary := Decode[sbomSummary](r.TB, r.Call("get_sbom_summary", `{"product_id": "Uploads"}`))
		return fmt.Sprintf(counts, summary.Components, summary.Counts.Open)
	}
	w.stateAfter = func(round round) string {
		return fmt.Sprintf(counts, sbomComponents+round.number, vulnerableComponents)
	}
	return w
}

func roundSBOM(round round) string {
	return scatest.SBOM(purls("used", sbomComponents+round.number)...)
}

func purls(prefix string, n int) []string {
	all := make([]string, n)
	for i := range all {
		all[i] = fmt.Sprintf("pkg:npm/%s-%d@1.0.0", prefix, i)
	}
	return all
}

// newResultsUpload sends a scanner's report that fixes every open finding, and opens others.
func (r *faultRun) newResultsUpload(token string) *longWrite {
	w := &longWrite{name: "a report", tool: "add_results", product: uploadsProduct, killer: r.replicaKiller}
	w.start = func(round round) func() bool {
		results := sariftest.Many(reportedResults + round.number)
		for i := range results {
			results[i].Rule = fmt.Sprint("rule-of-round-", round.number)
		}
		return r.startUpload(round, token, "results?service=SAST", sariftest.Report(results...))
	}
	w.state = func() string { return fmt.Sprint(r.total("list_findings", `{"product_id": "Uploads"}`), " open") }
	w.stateAfter = func(round round) string { return fmt.Sprint(reportedResults+round.number, " open") }
	return w
}

func (r *faultRun) total(tool, arguments string) int {
	r.TB.Helper()
	return Decode[tools.Paged](r.TB, r.Call(tool, arguments)).Total
}

// startCommand starts a command, and kills it when k says.
func (r *faultRun) startCommand(k *killer, now time.Time, args ...string) (succeeded func() bool) {
	p := r.StartAt(now, "prodsec", args...)
	time.AfterFunc(r.delay(k), p.Kill)
	return func() bool { return p.Wait() == nil }
}

// startUpload sends a file to the replica that the round will kill.
func (r *faultRun) startUpload(round round, token, route, content string) (succeeded func() bool) {
	url := r.URLOf(r.replicas[round.victim]) + "/v1/products/" + uploadsProduct + "/" + route
	request, err := http.NewRequestWithContext(r.TB.Context(), http.MethodPost, url, strings.NewReader(content))
	if err != nil {
		r.TB.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+token)
	request.Close = true

	accepted := make(chan bool, 1)
	go func() {
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			accepted <- false
			return
		}
		_ = response.Body.Close()
		accepted <- response.StatusCode == http.StatusOK
	}()
	return func() bool { return <-accepted }
}
