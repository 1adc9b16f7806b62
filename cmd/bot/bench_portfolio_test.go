package main

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"prodsec/bot/blockkit"
	"prodsec/bot/digest"
	. "prodsec/cmd/bot/clitest"
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/queue"
)

// spreadsheet returns a CSV file of products named "Product 0", "Product 1" and so on.
func spreadsheet(products int) string {
	const header = "Product name,Version,Type,Environment,Owner,Repository," +
		"Web interface,REST API,Mobile app,Firmware,Third party,AI/ML,Internet\n"
	const row = "Product %d,%d.0,SaaS,AWS,owner%d@example.com,https://git.example.com/p%[1]d," +
		"yes,yes,no,no,yes,no,yes\n"

	var csv strings.Builder
	csv.WriteString(header)
	for i := range products {
		fmt.Fprintf(&csv, row, i, 1+i%9, i%500)
	}
	return csv.String()
}

// newPortfolio imports products, and gives every tenth an open assessment with three
// pieces of evidence, two services and three blockers.
func newPortfolio(b *testing.B, products int, settings string) *Harness {
	b.Helper()
	h := NewHarness(b, settings)
	h.WriteFile("products.csv", spreadsheet(products))
	h.MustRun("import", "products.csv")

	writeAndClose(h, func(tx *store.Tx) error {
		for i := 0; i < products; i += 10 {
			age := time.Duration(i%1009) * time.Hour
			if err := addAssessment(tx, fmt.Sprint("Product ", i), tx.Now.Add(-age)); err != nil {
				return err
			}
		}
		return nil
	})

	// That write did not pass the gate, so do what would have followed it.
	ctx, gate := h.Gate()
	if err := queue.CheckClocks(ctx, h.DB(), gate); err != nil {
		b.Fatal(err)
	}
	if err := gate.RefreshIndex(ctx); err != nil {
		b.Fatal(err)
	}
	return h
}

// writeAndClose writes to the database and closes it again, so that what is measured later finds no large journal.
func writeAndClose(h *Harness, write func(*store.Tx) error) {
	h.TB.Helper()
	db, err := store.Open(h.TB.Context(), h.DBAddress(), h.Now)
	if err != nil {
		h.TB.Fatal(err)
	}
	if err := db.Write(h.TB.Context(), write); err != nil {
		h.TB.Fatal(err)
	}
	if err := db.Close(); err != nil {
		h.TB.Fatal(err)
	}
}

func addAssessment(tx *store.Tx, product string, opened time.Time) error {
	f, err := tx.Product(product)
	if err != nil {
		return err
	}
	a := &rules.Assessment{Status: rules.StatusScoping, OpenedAt: opened}
	if err := tx.AddAssessment(f, a); err != nil {
		return err
	}

	act := rules.Act{By: f.Product.Owners[0], At: opened}
	for _, e := range []rules.Evidence{
		{Type: "architecture_diagram", Review: rules.ReviewAccepted},
		{Type: "sbom", Review: rules.ReviewAccepted},
		{Type: "threat_model", Review: rules.ReviewPending},
	} {
		e.URL = f.Product.RepositoryURL
		e.Submitted = act
		e.Reviewed = act
		e.DatedAt = opened
		if err := tx.AddEvidence(a.ID, &e); err != nil {
			return err
		}
	}
	for _, service := range []rules.Service{
		{Name: "SAST", Status: rules.ServiceComplete, Changed: act},
		{Name: "DAST", Status: rules.ServiceBlocked, Changed: act},
	} {
		if err := tx.SaveService(a.ID, service); err != nil {
			return err
		}
	}
	return nil
}

// BenchmarkDigest times a digest of 10,000 open assessments among 100,000
// products: loading, evaluating, comparing with the last, drawing and remembering.
func BenchmarkDigest(b *testing.B) {
	timeDigest(b, newPortfolio(b, 100_000, ""), "40,000 blockers in 10,000 assessments")
}

func timeDigest(b *testing.B, h *Harness, subtitle string) {
	b.Helper()
	ctx, gate := h.Gate()
	publisher := digest.Publisher{Gate: gate, DB: h.DB(), Layout: card.Layout{Zone: h.Config().Zone}}
	publisher.Post = func(ctx context.Context, issue digest.Message) error {
		if got := issue.Card.Subtitle.String(); got != subtitle {
			return fmt.Errorf("the subtitle is %q", got)
		}
		if _, err := json.Marshal(blockkit.Single(issue.Card)); err != nil {
			return err
		}
		return h.DB().Write(ctx, func(tx *store.Tx) error { return tx.SetBaseline(issue.Baseline) })
	}

	for b.Loop() {
		if _, err := publisher.Publish(ctx, "id", digest.Target{Channel: Security}); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkFilters times a page of each list among 100,000 products, of which 10,000 have an open assessment.
func BenchmarkFilters(b *testing.B) {
	ctx, gate := newPortfolio(b, 100_000, "").Gate()
	for _, tc := range []struct {
		name, tool, arguments string
		total                 int
	}{
		{"none", "list_products", `{}`, 100_000},
		{"environment", "list_products", `{"environment": "aws"}`, 100_000},
		{"status", "list_products", `{"status": "scoping"}`, 10_000},
		{"owner", "list_products", `{"owner": "owner10@example.com"}`, 200},
		{"owner and verdict", "list_products", `{"owner": "owner10@example.com", "waiting_on": "security"}`, 200},
		{"verdict", "list_products", `{"waiting_on": "security"}`, 10_000},
		{"assessments", "list_assessments", `{"status": "scoping"}`, 10_000},
		{"blockers", "list_blockers", `{}`, 40_000},
		{"owner's blockers", "list_blockers", `{"owner": "owner10@example.com"}`, 800},
	} {
		b.Run(tc.name, func(b *testing.B) {
			for b.Loop() {
				call := gate.Call(ctx, card.Request{Tool: tc.tool, Arguments: json.RawMessage(tc.arguments)})
				Want(b, "total", Decode[tools.Paged](b, string(call.JSON())).Total, tc.total)
			}
		})
	}
}

// BenchmarkImport times the whole command on 100,000 rows of 13 columns, into an empty database.
func BenchmarkImport(b *testing.B) {
	const rows = 100_000
	csv := spreadsheet(rows)
	for format, content := range map[string]string{"csv": csv, "xlsx": workbook(b, csv)} {
		b.Run(format, func(b *testing.B) {
			for b.Loop() {
				h := NewHarness(b, "")
				h.WriteFile("products."+format, content)
				report := h.MustRun("import", "products."+format, "--json")
				Want(b, "products created", Decode[tools.ImportReport](b, report).Created, rows)
			}
		})
	}
}

// BenchmarkImportWithLabels is [BenchmarkImport] with three labels for each product, and --skip-bad-rows.
func BenchmarkImportWithLabels(b *testing.B) {
	const rows = 100_000
	header, body, _ := strings.Cut(spreadsheet(rows), "\n")
	var csv strings.Builder
	csv.WriteString("label:Unit,label:Tier,label:Data," + header + "\n")
	for i, row := range strings.Split(strings.TrimSpace(body), "\n") {
		fmt.Fprintf(&csv, "Unit %d,%d,Internal,%s\n", i%40, 1+i%3, row)
	}
	for b.Loop() {
		h := NewHarness(b, "")
		h.WriteFile("products.csv", csv.String())
		report := h.MustRun("import", "products.csv", "--skip-bad-rows", "--json")
		Want(b, "products created", Decode[tools.ImportReport](b, report).Created, rows)
	}
}

// BenchmarkImportAtTheLimit runs the built binary on nearly the most rows that a file may have.
// First all are new, and then each changes a product's version, environment, owner and one answer.
func BenchmarkImportAtTheLimit(b *testing.B) {
	const rows = 249_000
	created := spreadsheet(rows)
	changed := strings.NewReplacer(".0,SaaS,AWS,owner", ".1,SaaS,GCP,heir", ",yes,yes,", ",yes,no,").Replace(created)
	binary := NewHarness(b, "").Build()

	var creating, changing cost
	for b.Loop() {
		h := NewHarness(b, "")
		h.WriteFile("products.csv", created)
		creating.add(b, h, binary, "import", "products.csv")
		h.WriteFile("products.csv", changed)
		changing.add(b, h, binary, "import", "products.csv")

		last, err := store.ReadValue(b.Context(), h.DB(), func(tx *store.Tx) (rules.Facts, error) {
			return tx.Product(fmt.Sprint("Product ", rows-1))
		})
		if err != nil {
			b.Fatal(err)
		}
		Want(b, "the last product's environment", last.Product.Environment, "GCP")
	}
	b.ReportMetric(creating.seconds/float64(b.N), "s-new")
	b.ReportMetric(creating.megabytes, "MB-peak-new")
	b.ReportMetric(changing.seconds/float64(b.N), "s-changed")
	b.ReportMetric(changing.megabytes, "MB-peak-changed")
	b.ReportMetric(0, "ns/op")
}

// workbook converts CSV to XLSX. It keeps its text in a shared table, as Excel does.
func workbook(b *testing.B, csv string) string {
	b.Helper()
	file := excelize.NewFile()
	for i, line := range strings.Split(strings.TrimSpace(csv), "\n") {
		cells := strings.Split(line, ",")
		if err := file.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &cells); err != nil {
			b.Fatal(err)
		}
	}
	content, err := file.WriteToBuffer()
	if err != nil {
		b.Fatal(err)
	}
	return content.String()
}
