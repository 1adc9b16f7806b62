package mention_test

import (
	"testing"

	"prodsec/rules/spell"
	"prodsec/tools"
	"prodsec/tools/evidence"
	"prodsec/tools/mention"
	. "prodsec/tools/toolstest"
)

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
		Same(t, c.text, mention.Overlap(spell.LooseWords(c.text), c.name), c.want)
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
