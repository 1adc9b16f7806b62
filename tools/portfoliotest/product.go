package portfoliotest

import (
	"fmt"
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/edit"
)

const year = 365 * rules.Day

func (g *generator) addProducts(c *tools.Context, count int) error {
	for range count {
		if err := g.addProduct(c); err != nil {
			return fmt.Errorf("product %d: %w", len(g.products)+1, err)
		}
	}
	return nil
}

func (g *generator) addProduct(c *tools.Context) error {
	isAssessed := g.chance(10) || len(g.products) == 0
	c.Now = g.now.Add(-year - g.upTo(2*year))
	if !isAssessed && g.chance(25) {
		c.Now = g.now.Add(-rules.Day - g.upTo(year))
	}
	f := g.newProduct(isAssessed)
	f.Product.CreatedAt = c.Now
	f.Version.CreatedAt = c.Now
	if err := c.SaveProduct(f.Product, f.Version, nil); err != nil {
		return err
	}
	if err := c.SaveLabels(f.Product, nil); err != nil {
		return err
	}

	s := &story{generator: g, Edit: edit.New(c, f), c: c, owner: Alice}
	if len(f.Product.Owners) > 0 {
		s.owner = f.Product.Owners[0]
	}
	if err := s.record(s.owner, edit.Registered{Title: tools.ProductVersionOf(f).Title()}); err != nil {
		return err
	}
	tell := s.leaveUnassessed
	if isAssessed {
		tell = s.assessVersions
	}
	if err := tell(); err != nil {
		return err
	}

	made := Product{Product: s.Product, HasTestFindings: len(s.Tests) > 0}
	if a := s.Assessment; a != nil {
		made.AssessmentID = a.ID
		made.Status = a.Status
		made.HasSBOM = slices.ContainsFunc(a.Evidence, rules.Evidence.IsWatched)
		made.ShipsCommonFlaw = made.HasSBOM && s.shipsCommonFlaw
	}
	g.products = append(g.products, made)
	return nil
}

// productID returns the id of the product at an index.
func productID(index int) string { return fmt.Sprintf("PROD-%03d", index+1) }

func (g *generator) newProduct(isAssessed bool) rules.Facts {
	p := rules.Product{
		ID:            productID(len(g.products)),
		Name:          g.newName(),
		Version:       fmt.Sprintf("%d.%d", 1+g.skewed(20), g.skewed(12)),
		Type:          commonOf(g, types),
		Environment:   commonOf(g, environments),
		Owners:        g.newOwners(),
		Labels:        g.newLabels(),
		KeepsVersions: g.chance(15),
	}
	if g.chance(70) {
		p.RepositoryURL = "https://git.example.com/" + slug(p.Name)
	}
	if g.chance(20) {
		p.TestURL = "https://" + slug(p.Name) + ".staging.example.com"
	}
	if g.chance(30) {
		p.Channel = "#team-" + commonOf(g, g.brands)
	}
	return rules.Facts{Product: p, Version: rules.Version{Name: p.Version, Answers: g.newAnswers(isAssessed)}}
}

func (g *generator) newOwners() []rules.Person {
	if index := len(g.products); index < 50 && index%10 == 0 {
		return []rules.Person{Alice}
	}
	if g.chance(3) {
		return nil
	}
	owners := []rules.Person{anyOf(g, g.people)}
	if g.chance(25) {
		owners[0] = commonOf(g, g.people)
	}
	for g.chance(20) {
		if other := anyOf(g, g.people); !slices.Contains(owners, other) {
			owners = append(owners, other)
		}
	}
	return owners
}

func (g *generator) newLabels() rules.Labels {
	var labels rules.Labels
	if g.chance(10) {
		value := commonOf(g, []string{"Internal", "Confidential", "Public", "Regulated"})
		labels = append(labels, rules.Label{Name: "Data", Value: value})
	}
	if g.chance(30) {
		labels = append(labels, rules.Label{Name: "Tier", Value: fmt.Sprint(3 - g.skewed(3))})
	}
	if g.chance(40) {
		labels = append(labels, rules.Label{Name: "Unit", Value: commonOf(g, topics[:30])})
	}
	return labels
}

// newAnswers answers all of the questions, some of them, or none.
func (g *generator) newAnswers(isAssessed bool) rules.Answers {
	answered := anyOf(g, []int{100, 100, 100, 70, 0})
	if isAssessed && g.chance(75) {
		answered = 100
	}
	answers := rules.Answers{}
	for _, field := range g.Policy.Fields() {
		yes := 45
		if strings.Contains(field, "firmware") || strings.Contains(field, "ai_ml") {
			yes = 12
		}
		if g.chance(answered) {
			answers[field] = rules.YesNo(g.chance(yes))
		}
	}
	return answers
}

// leaveUnassessed retires a few products, and has someone ask to own a few others.
func (s *story) leaveUnassessed() error {
	s.c.Now = s.c.Now.Add(s.upTo(s.now.Sub(s.c.Now)))
	switch n := s.IntN(1000); {
	case n < 15:
		s.Product.RetiredAt = s.c.Now
		return s.c.RetireProduct(s.Product.ID, "")
	case n < 18:
		asked := rules.Act{By: anyOf(s.generator, s.people), At: s.now.Add(-s.upTo(60 * rules.Day))}
		if s.Product.OwnedBy(asked.By) {
			return nil
		}
		return s.c.AddOwnerRequest(&store.OwnerRequest{ProductID: s.Product.ID, Asked: asked})
	}
	return nil
}
