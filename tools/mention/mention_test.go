package mention_test

import (
	"encoding/json"
	"strings"
	"testing"

	"prodsec/rules/spell"
	"prodsec/tools"
	"prodsec/tools/evidence"
	"prodsec/tools/mention"
	. "prodsec/tools/toolstest"
)

// find returns each mention as "words: kind", with its id, its products and whether it is a guess.
func find(t *testing.T, f *Fixture, sentence string) string {
	t.Helper()
	query := mention.Query{Words: spell.Words(sentence), Common: []string{"the", "ready", "status", "search"}}
	arguments, err := json.Marshal(query)
	if err != nil {
		t.Fatal(err)
	}

	var found []string
	for _, m := range f.Do(Member, "find_mentions", string(arguments)).(mention.Mentions).Mentions {
		text := strings.Join(query.Words[m.From:m.To], " ") + ": " + string(m.Kind)
		if m.Ref != "" {
			text += " " + m.Ref
		}
		for _, p := range m.Products {
			text += " (" + p.ProductName + ")"
		}
		if m.Guessed {
			text += "?"
		}
		found = append(found, text)
	}
	return strings.Join(found, "; ")
}

func TestFind(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	f.Do(Admin, "save_product", `{"name": "Search"}`)
	f.Do(Admin, "save_product", `{"name": "Partner Hub"}`)
	for sentence, want := range map[string]string{
		"is PROD-002 ready":       "prod 002: product PROD-002 (IoT Gateway Hub)",
		"asm1 or product 99":      "asm1: product ASM-001 (CloudSync Pro); product 99: product PROD-099",
		"cloud sync pro":          "cloud sync pro: product (CloudSync Pro)",
		"ledgercore":              "ledgercore: product (Ledger Core)",
		"the gatewya":             "gatewya: product (IoT Gateway Hub)?",
		"partner":                 "partner: product (Partner Portal) (Partner Hub)?",
		"status of status beacon": "status beacon: product (Status Beacon)",
		"pen test and sboms":      "pen test: service; sboms: evidence",
		"is search ready":         "search: product (Search)",
		"is search in payflow":    "payflow: product (PayFlow Checkout)?",
		"search what is planned":  "",
	} {
		Same(t, sentence, find(t, f, sentence), want)
	}
}

func TestOverlap(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		text, name string
		want       int
	}{
		{"gateway.2.json", "Gateway", 1},
		{"gateway+sbom.json", "IoT Gateway", 1},
		{"https://wiki.example.com/gateway#threats", "Gateway", 1},
		{"for 'status beacon'", "Status Beacon", 2},
		{"gateway-4.json", "Gateway 4.2", 2},
		{"ARCH_diagram.png", "Architecture diagram", 2},
		{"arc.png", "Architecture diagram", 0},
		{"gateways", "Gateway", 0},
	} {
		Same(t, c.text, mention.Overlap(mention.WordsIn(c.text), c.name), c.want)
	}
}

func TestAFileWithAVersionInItsNamePointsToItsProduct(t *testing.T) {
	t.Parallel()
	f := Empty(t)
	f.Do(Alice, "save_product", `{"name": "Atlas"}`)
	f.Do(Alice, "save_product", `{"name": "Gateway"}`)
	for _, caller := range []tools.Caller{Alice, Reviewer} {
		guesses := f.Do(caller, "place_evidence", `{"clues": "gateway.2.json"}`).(evidence.Placements).Guesses
		if len(guesses) == 0 || guesses[0].ProductName != "Gateway" {
			t.Errorf("%s: got %+v", caller.Email, guesses)
		}
	}
}
