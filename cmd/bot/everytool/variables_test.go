package everytool

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"

	"prodsec/config"
	"prodsec/rules"
	"prodsec/rules/sarif/sariftest"
	"prodsec/store"
	"prodsec/tools/portfoliotest"
	"prodsec/tools/sca/scatest"
)

// variables hold the values of one call and of its steps. [site.draw] gives each its first value.
//
// Each step's result adds more: its top-level ids and numbers, such as $product_id, and the newest id of each kind
// that is anywhere in it, such as $EVD.
type variables struct {
	site   *site
	values map[string]any
}

// draw returns a value for a variable, or nil if there is no such variable. A product is picked at random.
func (s *site) draw(name string) any {
	if pool, ok := s.pools[name]; ok {
		return pool[s.random.IntN(len(pool))].ID
	}
	if value, ok := s.constants[name]; ok {
		return value
	}
	switch name {
	case "n": // differs in each call
		s.calls++
		return s.calls
	case "name":
		return s.pools["open"][s.random.IntN(len(s.pools["open"]))].Name
	case "word":
		words := strings.Fields(s.draw("name").(string))
		return words[s.random.IntN(len(words))]
	case "sbom":
		return s.newSBOM()
	case "round":
		return s.lastRound()
	}
	return nil
}

// sortIntoPools finds the products that each variable may stand for.
func (s *site) sortIntoPools(portfolio portfoliotest.Portfolio) {
	s.pools = map[string][]portfoliotest.Product{}
	for _, p := range portfolio.Products {
		for name, isIn := range map[string]bool{
			"unassessed":         p.AssessmentID == "" && !p.IsRetired(),
			"assessed":           p.AssessmentID != "",
			"open":               p.AssessmentID != "" && p.Status.Open(),
			"signed":             p.AssessmentID != "" && p.Status == rules.StatusComplete,
			"with_sbom":          p.HasSBOM,
			"with_test_findings": p.HasTestFindings,
		} {
			if isIn {
				s.pools[name] = append(s.pools[name], p)
			}
		}
	}
}

func (s *site) setConstants(portfolio portfoliotest.Portfolio) {
	source, err := config.OpenPolicy(s.Dir, "extended")
	if err != nil {
		s.TB.Fatal(err)
	}
	next, err := source.Load()
	if err != nil {
		s.TB.Fatal(err)
	}
	s.constants = map[string]any{
		"today":        s.DaysAhead(0),
		"next_week":    s.DaysAhead(7),
		"next_month":   s.DaysAhead(30),
		"last_quarter": s.DaysAhead(-91),
		"generated_at": portfolio.At.Format(time.RFC3339Nano),
		"batch":        portfoliotest.TeamsBatch,
		"package":      portfoliotest.CommonPackage,
		"flaw":         portfoliotest.CommonFlaw,
		"policy":       s.gate.Policy().Digest,
		"next_policy":  string(next.Frozen()),
		"sarif":        sariftest.Report(sariftest.Many(200)...),
		"clean_sarif":  sariftest.Report(),
	}
}

// newSBOM returns one of 200 components that no product has sent, with the portfolio's common flaw.
func (s *site) newSBOM() string {
	purls := []string{"pkg:npm/" + portfoliotest.CommonPackage + "@" + portfoliotest.FlawedVersion}
	for range 199 {
		purls = append(purls, fmt.Sprintf("pkg:npm/part-%d@1.%d.0", s.random.IntN(5000), s.random.IntN(9)))
	}
	return scatest.SBOM(purls...)
}

// lastRound returns the number of the last requests to fix the common flaw. Only their messages have it.
func (s *site) lastRound() (round int) {
	err := s.DB().Read(s.TB.Context(), func(tx *store.Tx) error {
		requests, err := tx.FixRequests(portfoliotest.CommonFlaw)
		for _, r := range requests {
			round = max(round, r.Round)
		}
		return err
	})
	if err != nil {
		s.TB.Fatal(err)
	}
	return round
}

func (v variables) get(name string) any {
	if _, ok := v.values[name]; !ok {
		v.values[name] = v.site.draw(name)
	}
	if v.values[name] == nil {
		v.site.TB.Fatalf("$%s has no value", name)
	}
	return v.values[name]
}

func (v variables) expand(text string) string {
	return os.Expand(text, func(name string) string { return fmt.Sprint(v.get(name)) })
}

var wholeVariable = regexp.MustCompile(`^\$\w+$`)

// fill expands each text in a value. A text that is only a variable takes that variable's type.
func (v variables) fill(value any) any {
	switch value := value.(type) {
	case string:
		if wholeVariable.MatchString(value) {
			return v.get(value[1:])
		}
		return v.expand(value)
	case []any:
		filled := make([]any, len(value))
		for i, item := range value {
			filled[i] = v.fill(item)
		}
		return filled
	case map[string]any:
		filled := map[string]any{}
		for key, item := range value {
			filled[key] = v.fill(item)
		}
		return filled
	}
	return value
}

var anyID = regexp.MustCompile(`\b([A-Z]{3})-(\d+)\b`)

// learn takes variables from a step's result.
func (v variables) learn(result json.RawMessage) {
	var fields map[string]any
	_ = json.Unmarshal(result, &fields) // not every result is an object
	for name, value := range fields {
		if _, isNumber := value.(float64); isNumber || strings.HasSuffix(name, "_id") {
			v.values[name] = value
		}
	}

	newest := map[string]string{}
	for _, parts := range anyID.FindAllStringSubmatch(string(result), -1) {
		id, kind := parts[0], parts[1]
		if last := newest[kind]; len(id) > len(last) || len(id) == len(last) && id > last {
			newest[kind] = id
			v.values[kind] = id
		}
	}
}
