package portfoliotest

import (
	"fmt"
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/rules/sbom"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/scan"
)

// About a third of the SBOMs ship the npm package CommonPackage, at a version that has the critical CommonFlaw.
const (
	CommonPackage = "logger"
	CommonFlaw    = "CVE-2026-10000"
	// FlawedVersion is a version that has it.
	FlawedVersion = "2.14.1"
)

const (
	packageCount = 4000
	ecosystem    = "npm"
)

// newPackages invents the names of packages, commonest first.
func (g *generator) newPackages(n int) []string {
	names := g.newWords(n)
	for i := range names {
		names[i] += anyOf(g, []string{"-js", "-utils", "-core", "-parser", "-stream", "-cli", "-types"})
	}
	return names
}

// addAdvisories puts in force a feed in which one package in eight has a flaw, and the two feeds of ratings.
func (g *generator) addAdvisories(c *tools.Context) error {
	sync, err := c.BeginSync([]string{ecosystem, sbom.KEV, sbom.EPSS})
	if err != nil {
		return err
	}
	advisories := g.newAdvisories()
	for _, feed := range []struct {
		name    string
		records []sbom.Advisory
	}{{ecosystem, advisories}, {sbom.KEV, advisories[:3]}, {sbom.EPSS, advisories}} {
		if err := g.addFeed(c, sync, feed.name, feed.records); err != nil {
			return err
		}
	}
	return c.EndSync(sync)
}

func (g *generator) newAdvisories() []sbom.Advisory {
	var all []sbom.Advisory
	add := func(name, fixed string, severity rules.Severity) {
		number := 10000 + len(all)
		all = append(all, sbom.Advisory{
			IDs:       []string{fmt.Sprint("GHSA-test-0000-", number), fmt.Sprint("CVE-2026-", number)},
			Summary:   anyOf(g, flaws) + " in " + name,
			Severity:  severity,
			Ecosystem: ecosystem,
			Name:      name,
			Ranges:    [][]sbom.Event{{{Introduced: "0"}, {Fixed: fixed}}},
		})
	}
	add(CommonPackage, "2.17.1", rules.Critical)
	severities := []rules.Severity{rules.Medium, rules.High, rules.Low, rules.Medium, rules.High, rules.Critical}
	for range packageCount / 8 {
		add(anyOf(g, g.packages), fmt.Sprintf("%d.%d.0", 1+g.IntN(4), g.IntN(9)), commonOf(g, severities))
	}
	return all
}

func (g *generator) addFeed(c *tools.Context, sync int, name string, records []sbom.Advisory) error {
	load, err := c.BeginLoad(sync)
	if err != nil {
		return err
	}
	feed := store.Feed{
		Name: name, Records: len(records), Newest: g.now, SyncedAt: g.now, Format: sbom.AdvisoryFormat, Load: load,
	}
	for _, a := range records {
		if feed.IsOSV() {
			feed.Ecosystems = []string{name}
			err = c.AddAdvisories(load, a)
		} else {
			err = c.AddRatings(load, sbom.Rating{CVE: a.IDs[1], Value: float64(1+g.skewed(999)) / 1000})
		}
		if err != nil {
			return err
		}
	}
	if err := c.SaveLoad(store.Load{Feed: feed}); err != nil {
		return err
	}
	return c.PutInForce(feed)
}

// newSBOM returns a CycloneDX file. Most have dozens of components, and a few have a thousand.
func (s *story) newSBOM() string {
	var components []string
	add := func(name, version string) {
		const format = `{"type": "library", "name": %q, "version": %q, "purl": "pkg:npm/%[1]s@%[2]s"}`
		components = append(components, fmt.Sprintf(format, name, version))
	}
	s.shipsCommonFlaw = s.chance(33)
	if s.shipsCommonFlaw {
		add(CommonPackage, FlawedVersion)
	} else if s.chance(30) {
		add(CommonPackage, "2.17.1")
	}
	if s.chance(5) {
		add("openai", "4.0.0") // it contradicts most products' answers
	}
	listed := map[string]bool{}
	for range 20 + s.skewed(1+s.skewed(8000)) {
		if name := commonOf(s.generator, s.packages); !listed[name] {
			listed[name] = true
			add(name, fmt.Sprintf("%d.%d.%d", 1+s.skewed(6), s.skewed(9), s.skewed(4)))
		}
	}
	const format = `{"bomFormat": "CycloneDX", "specVersion": "1.6", "metadata": {"component": {"name": %q}},
		"components": [%s]}`
	return fmt.Sprintf(format, slug(s.Product.Name), strings.Join(components, ",\n"))
}

func (s *story) addSBOM(item *rules.Evidence) error {
	content := []byte(s.newSBOM())
	document, err := sbom.Read(content)
	if err != nil {
		return err
	}
	item.Scope = rules.Fold(document.Subject.Scope())
	item.File, err = s.c.KeepFile("bom.cdx.json", content)
	if err != nil {
		return err
	}
	return scan.Reading{SBOM: &document}.Keep(s.c.Tx, item.File.ID)
}

// settleSBOM clears the way to a sign-off. It waives an SBOM that is a link, and triages the findings of a file.
func (s *story) settleSBOM() error {
	i := slices.IndexFunc(s.Assessment.Evidence, func(e rules.Evidence) bool { return e.Type == rules.SBOMType })
	if i < 0 {
		return nil
	}
	item := s.Assessment.Evidence[i]
	if item.File.ID == "" {
		return s.addWaiver(rules.SBOMType, rules.WaiverGranted)
	}

	file, err := s.c.SBOMFile(item.File.ID)
	if err != nil {
		return err
	}
	findings, err := s.c.Findings(file.Inventory)
	if err != nil {
		return err
	}
	for _, f := range findings {
		if f.Severity != rules.Critical && s.chance(90) {
			continue
		}
		triage := rules.Triage{Package: f.Package, IDs: f.IDs, Outcome: rules.NotAffected, Decided: s.act(s.reviewer)}
		triage.Decided.Reason = "The flawed function is never called"
		if err := s.c.AddTriage(s.Product.ID, triage); err != nil {
			return err
		}
	}
	return s.ReloadScans(item)
}

// addResponse has the reviewers follow [CommonFlaw], and tell the owners of half of the products that ship it.
func (g *generator) addResponse(c *tools.Context) error {
	c.Now = g.now.Add(-3 * rules.Day)
	if err := c.OpenResponse(CommonFlaw); err != nil {
		return err
	}
	round, err := c.NewRound()
	if err != nil {
		return err
	}
	for _, p := range g.products {
		if !p.ShipsCommonFlaw || g.chance(50) {
			continue
		}
		request := store.FixRequest{
			ProductID:    p.ID,
			AssessmentID: p.AssessmentID,
			Round:        round,
			Due:          g.now.Add(14 * rules.Day),
			Told:         rules.Act{By: Reviewers[0], At: c.Now},
		}
		if err := c.AddFixRequest(CommonFlaw, request); err != nil {
			return err
		}
	}
	return nil
}
