package sbom

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"prodsec/rules"
)

type csafVulnerability struct {
	CVE string `json:"cve"`
	IDs []struct {
		Text string `json:"text"`
	} `json:"ids"`
	Status struct {
		NotAffected   []string `json:"known_not_affected"`
		Fixed         []string `json:"fixed"`
		FirstFixed    []string `json:"first_fixed"`
		Recommended   []string `json:"recommended"`
		Affected      []string `json:"known_affected"`
		FirstAffected []string `json:"first_affected"`
		LastAffected  []string `json:"last_affected"`
		Investigated  []string `json:"under_investigation"`
	} `json:"product_status"`
	Flags   []csafRemark `json:"flags"`
	Threats []csafRemark `json:"threats"`
}

// A csafRemark is a flag or a threat. One that names no product and no group is about them all.
type csafRemark struct {
	Label    string   `json:"label"`
	Category string   `json:"category"`
	Details  string   `json:"details"`
	Products []string `json:"product_ids"`
	Groups   []string `json:"group_ids"`
}

// csafSeverities are what distributions write as a threat's impact. They do not explain why a product is not affected.
var csafSeverities = []string{
	"none",
	"low",
	"moderate",
	"medium",
	"important",
	"high",
	"critical",
	"not set",
	"unknown",
}

// reason returns what the remark says of why a product is not affected.
func (r csafRemark) reason() string {
	details := printable(r.Details)
	if r.Category != "impact" || slices.Contains(csafSeverities, strings.ToLower(details)) {
		details = ""
	}
	return cmp.Or(printable(r.Label), details)
}

// reasons maps each product to its first reason. The key "" has the first reason that is about all products.
func (t *csafProducts) reasons(remarks []csafRemark) (map[string]string, error) {
	reasons := map[string]string{}
	for _, r := range remarks {
		reason := r.reason()
		for _, products := range t.productLists(r) {
			if err := t.steps.spend(len(products)); err != nil {
				return nil, err
			}
			for _, id := range products {
				reasons[id] = cmp.Or(reasons[id], reason)
			}
		}
	}
	return reasons, nil
}

// productLists returns the products that a remark names directly, and those of each of its groups.
func (t *csafProducts) productLists(r csafRemark) [][]string {
	if len(r.Products) == 0 && len(r.Groups) == 0 {
		return [][]string{{""}}
	}
	lists := [][]string{r.Products}
	for _, group := range r.Groups {
		lists = append(lists, t.groups[group])
	}
	return lists
}

// readCSAF reads the document twice, since its product tree may come after its vulnerabilities.
func (l *statementList) readCSAF(raw *rawDocument) error {
	var head struct {
		Document struct {
			Tracking struct {
				Released string `json:"current_release_date"`
			} `json:"tracking"`
		} `json:"document"`
		Tree csafTree `json:"product_tree"`
	}
	if err := raw.decode(&head); err != nil {
		return err
	}
	products := head.Tree.products()
	date := firstDate(head.Document.Tracking.Released)

	var body struct {
		Vulnerabilities stream[csafVulnerability] `json:"vulnerabilities"`
	}
	body.Vulnerabilities = newStream(raw, func(v csafVulnerability) error { return l.addCSAF(v, products, date) })
	return raw.decode(&body)
}

// A csafStatus is one list of a vulnerability's product_status.
type csafStatus struct {
	name     string
	outcome  rules.Outcome
	products []string
}

func (v csafVulnerability) statuses() []csafStatus {
	fixed := slices.Concat(v.Status.Fixed, v.Status.FirstFixed, v.Status.Recommended)
	affected := slices.Concat(v.Status.Affected, v.Status.FirstAffected, v.Status.LastAffected)
	return []csafStatus{
		{"known_not_affected", rules.NotAffected, v.Status.NotAffected},
		{"fixed", rules.Fixed, fixed},
		{"known_affected", rules.Affected, affected},
		{"under_investigation", rules.Affected, v.Status.Investigated},
	}
}

func (v csafVulnerability) ids() []string {
	ids := nonEmpty(v.CVE)
	for _, id := range v.IDs {
		ids = appendNew(ids, id.Text)
	}
	return ids
}

// A csafContext is what all the statements about one vulnerability are made from.
type csafContext struct {
	products *csafProducts
	ids      []string
	date     time.Time
	// flags and threats are the results of [csafProducts.reasons].
	flags, threats map[string]string
}

func (c *csafContext) statement(productID string, status csafStatus) Statement {
	s, byDistro := c.products.statementOn(productID, status.outcome)
	s.IDs = c.ids
	s.Outcome = status.outcome
	s.Reason = status.name
	s.Date = c.date
	if status.outcome != rules.NotAffected {
		return s
	}

	flag := cmp.Or(c.flags[productID], c.flags[""])
	threat := cmp.Or(c.threats[productID], c.threats[""])
	reason := joinReasons(flag, threat)
	s.Reason = cmp.Or(reason, status.name)
	// The format requires a reason, but SUSE gives none for its own packages.
	if reason == "" && !byDistro {
		s.Outcome = rules.Affected
	}
	return s
}

func (l *statementList) addCSAF(v csafVulnerability, products *csafProducts, date time.Time) error {
	flags, err := products.reasons(v.Flags)
	if err != nil {
		return err
	}
	threats, err := products.reasons(v.Threats)
	if err != nil {
		return err
	}

	c := csafContext{products: products, ids: v.ids(), date: date, flags: flags, threats: threats}
	for _, status := range v.statuses() {
		if err := l.addCSAFStatus(&c, status); err != nil {
			return err
		}
	}
	return nil
}

// addCSAFStatus skips duplicates. A distribution lists each package once for every architecture and repository.
func (l *statementList) addCSAFStatus(c *csafContext, status csafStatus) error {
	type statementKey struct {
		names   string
		outcome rules.Outcome
	}
	seen := map[statementKey]bool{}

	for _, id := range status.products {
		s := c.statement(id, status)
		names := slices.Concat(s.Product, s.Versions, []string{""}, s.Parts)
		key := statementKey{names: strings.Join(names, "\x00"), outcome: s.Outcome}
		if err := c.products.steps.spend(1 + len(key.names)/maxText); err != nil {
			return err
		}

		namesNothing := len(s.Product) == 0 && len(s.Parts) == 0
		if namesNothing || seen[key] {
			continue
		}
		seen[key] = true
		if err := l.add(s); err != nil {
			return err
		}
	}
	return nil
}
