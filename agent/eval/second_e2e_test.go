package eval_test

import (
	"cmp"
	"context"
	"encoding/json"
	"flag"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	. "prodsec/cmd/bot/clitest"
	"prodsec/config"
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/sca/scatest"
)

var saveTo = flag.String("save", "", "write the second portfolio, dated from today, to this new SQLite file")

// An episode is a line of testdata/second.jsonl: what happened to one product on one day, in the order of the fields.
type episode struct {
	DaysAgo int `json:"days_ago"`
	// Product is empty in the episode that registers it.
	Product string `json:"product"`

	// Save holds details for save_product. Yes and Unanswered name questions, without "has_". The others get a no.
	Save       card.Args `json:"save"`
	Owners     []string  `json:"owners"`
	Yes        []string  `json:"yes"`
	Unanswered []string  `json:"unanswered"`
	// DueIn is the target date, in days from today.
	DueIn int `json:"due_in"`

	// Accepted, Rejected and Pending name types of evidence. Ships lists the npm packages of the SBOM.
	Accepted []string `json:"accepted"`
	Rejected []string `json:"rejected"`
	Pending  []string `json:"pending"`
	Ships    []string `json:"ships"`

	Waived          []string          `json:"waived"`
	WaiverRequested []string          `json:"waiver_requested"`
	Services        map[string]string `json:"services"`
	// Status is the assessment's.
	Status  string `json:"status"`
	SignOff bool   `json:"sign_off"`
}

// loadSecondPortfolio fills an empty harness with products that share no name with the sample's.
// It adds the sample's controls and guides, and two advisories.
func loadSecondPortfolio(h *Harness) {
	h.TB.Helper()
	h.MustRun("advisories", "sync", "--from", scatest.Feeds(h.TB, nil, LoggerFlaw, ParserFlaw))
	_, gate := h.Gate()
	b := builder{Harness: h, gate: gate}
	b.addControlsAndGuides()

	lines := json.NewDecoder(strings.NewReader(ReadFile(h.TB, "testdata/second.jsonl")))
	lines.DisallowUnknownFields()
	for lines.More() {
		var e episode
		if err := lines.Decode(&e); err != nil {
			h.TB.Fatal(err)
		}
		ago := time.Duration(e.DaysAgo) * rules.Day
		h.Advance(-ago)
		b.play(e)
		h.Advance(ago)
	}
}

// A builder makes the calls that people would make.
type builder struct {
	*Harness
	gate *tools.Gate
}

// as returns a context for the admin with this name. Two are needed, because nobody may approve their own request.
func (b builder) as(name string) context.Context {
	person := rules.Person{Name: name, Email: emailOf(name)}
	const reach = tools.Read | tools.Write | tools.Approve | tools.Direct | tools.Local
	return tools.WithCaller(b.TB.Context(), tools.Caller{Person: person, Role: tools.Admin, Door: "test", Reach: reach})
}

func (b builder) team() context.Context     { return b.as("Jonas Weber") }
func (b builder) reviewer() context.Context { return b.as("Riley Okafor") }

func emailOf(name string) string {
	return strings.ToLower(strings.ReplaceAll(name, " ", ".")) + "@example.com"
}

// do makes a call that must succeed, and returns the texts in its result.
func (b builder) do(ctx context.Context, request card.Request) map[string]string {
	b.TB.Helper()
	call := b.gate.Call(ctx, request)
	if call.Refusal != nil {
		b.TB.Fatalf("%s %s: %v", request.Tool, request.Arguments, call.Refusal)
	}
	return card.Request{Arguments: call.JSON()}.Strings()
}

func (b builder) addControlsAndGuides() {
	err := b.DB().Write(b.TB.Context(), func(tx *store.Tx) error {
		for _, control := range config.SampleControls() {
			if err := tx.SaveControls(control); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		b.TB.Fatal(err)
	}
	for name, text := range config.SampleGuides {
		ctx, fileID := tools.Attach(b.reviewer(), name, text)
		b.do(ctx, card.NewRequest("add_guide", card.Args{"file_id": fileID}))
	}
}

func (b builder) play(e episode) {
	if e.Save != nil {
		b.save(e)
	}
	product := cmp.Or(e.Product, e.Save["name"])

	for _, kind := range e.Accepted {
		b.review(b.submit(product, kind, e.Ships), "accept", "")
	}
	for _, kind := range e.Rejected {
		b.review(b.submit(product, kind, e.Ships), "reject", "It describes the last version")
	}
	for _, kind := range e.Pending {
		b.submit(product, kind, e.Ships)
	}

	for _, requirement := range e.Waived {
		grant := card.Args{"waiver_id": b.requestWaiver(product, requirement), "decision": "grant"}
		b.do(b.reviewer(), card.NewRequest("decide_waiver", grant))
	}
	for _, requirement := range e.WaiverRequested {
		b.requestWaiver(product, requirement)
	}

	for _, service := range slices.Sorted(maps.Keys(e.Services)) {
		b.setService(product, service, e.Services[service])
	}
	if e.Status != "" {
		arguments := card.Args{"assessment_id": product, "status": e.Status, "reason": "As agreed with the team"}
		b.do(b.reviewer(), card.NewRequest("update_assessment_status", arguments))
	}
	if e.SignOff {
		b.do(b.reviewer(), card.NewRequest("sign_off_assessment", card.Args{"assessment_id": product}))
	}
}

func (b builder) save(e episode) {
	request := card.NewRequest("save_product", e.Save)
	if e.Product != "" {
		request = request.With("product_id", e.Product)
	}
	if e.Owners != nil {
		withAddress := func(name string) string { return name + " <" + emailOf(name) + ">" }
		request = request.With("owners", tools.Convert(e.Owners, withAddress))
	}
	if e.Yes != nil {
		request = request.With("answers", b.answers(e))
	}
	if e.DueIn != 0 {
		request = request.With("target_date", b.DaysAhead(e.DaysAgo+e.DueIn))
	}
	operator, _ := b.Gate() // anyone else would become the owner of a product that has none
	b.do(operator, request)
}

func (b builder) answers(e episode) rules.Answers {
	answers := rules.Answers{}
	for _, field := range b.gate.Policy().Fields() {
		short := strings.TrimPrefix(field, "has_")
		if !slices.Contains(e.Unanswered, short) {
			answers[field] = rules.YesNo(slices.Contains(e.Yes, short))
		}
	}
	return answers
}

// submit returns the id of the evidence.
func (b builder) submit(product, kind string, packages []string) string {
	ctx := b.team()
	arguments := card.Args{"product_id": product, "evidence_type": kind}
	if kind == rules.SBOMType {
		purls := tools.Convert(packages, func(name string) string { return "pkg:npm/" + name })
		ctx, arguments["file_id"] = tools.Attach(ctx, "bom.json", []byte(scatest.SBOM(purls...)))
	} else {
		arguments["url"] = "https://vault.example.com/" + rules.NameKey(product) + "/" + kind
	}
	return b.do(ctx, card.NewRequest("submit_evidence", arguments))["evidence_id"]
}

func (b builder) review(evidenceID, decision, reason string) {
	arguments := card.Args{"evidence_id": evidenceID, "decision": decision, "reason": reason}
	b.do(b.reviewer(), card.NewRequest("review_evidence", arguments))
}

// requestWaiver returns the id of the waiver.
func (b builder) requestWaiver(product, requirement string) string {
	request := card.NewRequest("request_waiver", card.Args{
		"product_id":  product,
		"requirement": requirement,
		"reason":      "It is planned for next quarter",
		"expires":     b.DaysAhead(120),
	})
	return b.do(b.team(), request)["waiver_id"]
}

func (b builder) setService(product, service, status string) {
	reasons := map[string]string{"blocked": "The test unit has not arrived", "failed": "A session outlives its logout"}
	arguments := card.Args{"product_id": product, "service": service, "status": status, "reason": reasons[status]}
	b.do(b.reviewer(), card.NewRequest("update_service_status", arguments))
}

func TestSecondPortfolioHasEveryStage(t *testing.T) {
	t.Parallel()
	h := NewHarness(t, "")
	if *saveTo != "" {
		h.OnRealClock()
	}
	loadSecondPortfolio(h)

	type report struct {
		Stage rules.Stage `json:"stage"`
	}
	for stage, products := range map[rules.Stage][]string{
		rules.StageIntake:     {"PROD-002", "PROD-005", "PROD-006", "PROD-008", "PROD-010", "PROD-013"},
		rules.StageReady:      {"PROD-009", "PROD-015"},
		rules.StageTesting:    {"PROD-001", "PROD-004", "PROD-007", "PROD-011"},
		rules.StageSignOffDue: {"PROD-003"},
		rules.StageSignedOff:  {"PROD-012"},
		rules.StageAtRisk:     {"PROD-014"},
	} {
		for _, id := range products {
			result := h.Call("check_assessment_readiness", `{"product_id": "`+id+`"}`)
			Want(t, "the stage of "+id, Decode[report](t, result).Stage, stage)
		}
	}

	WantText(t, "with no owner", h.Call("list_products", `{"owner": "none"}`), "Data Lake", `"total": 1,`)

	if *saveTo != "" {
		h.MustRun("backup", *saveTo)
	}
}
