package assessment

import (
	"prodsec/rules"
	"prodsec/tools"
)

// A Product is what is on file about one product.
type Product struct {
	tools.Subject
	Type          string `json:"type"`
	Environment   string `json:"environment"`
	Channel       string `json:"channel"`
	RepositoryURL string `json:"repository_url"`
	// TestURL is given only to owners and reviewers.
	TestURL string `json:"test_url,omitempty"`
	// Answers has each of Questions, which are those that are asked of it, with null for unknown.
	Answers   rules.Answers    `json:"answers"`
	Questions []rules.Question `json:"questions"`
}

var getProduct = tools.New(tools.Spec{
	Name:        GetProduct,
	Cues:        productCues,
	Class:       tools.Read,
	Description: "A product's version, type, environment, owners, channel and answers to the intake questions.",
}, func(c *tools.Call, in tools.ProductRef) (Product, error) {
	f, err := in.Load(c, tools.View)
	if err != nil {
		return Product{}, err
	}
	return productOf(c, f), nil
})

func productOf(c *tools.Call, f rules.Facts) Product {
	p := f.Product
	out := Product{
		Subject: tools.SubjectOf(f), Type: p.Type, Environment: p.Environment, Channel: p.Channel, RepositoryURL: p.RepositoryURL,
	}
	if p.TestURL != "" && c.Reveal(p) {
		out.TestURL = p.TestURL
	}
	out.Questions, out.Answers = c.Policy.Asked(f.Version.Answers)
	for _, q := range out.Questions {
		if _, known := out.Answers[q.Field]; !known {
			out.Answers[q.Field] = ""
		}
	}
	return out
}

// A Summary is one line of a list of products or assessments.
type Summary struct {
	tools.Subject
	Verdict string `json:"readiness"`
	// Waivers counts those that the verdict rests on.
	Waivers  int  `json:"waiver_count,omitempty"`
	Blockers int  `json:"blocker_count"`
	Progress *int `json:"progress,omitempty"`
}

func summaries(c *tools.Call, all []rules.Facts) []Summary {
	return tools.Convert(all, func(f rules.Facts) Summary { return summaryOf(f, c.Policy.Evaluate(f, c.Now)) })
}

func summaryOf(f rules.Facts, v rules.Verdict) Summary {
	return Summary{Subject: tools.SubjectOf(f), Verdict: verdictWord(v), Waivers: len(v.Waivers()), Blockers: len(v.Blockers), Progress: progressOf(v)}
}

// ProductQuery is the arguments of list_products.
type ProductQuery struct {
	Query string `json:"query,omitempty" jsonschema:"Part of an id, name, type or owner"`
	tools.Paging
}

// A ProductList is a page of products, by id.
type ProductList struct {
	tools.Paged
	Query    string    `json:"query,omitempty"`
	Products []Summary `json:"products"`
}

var listProducts = tools.New(tools.Spec{
	Name:        ListProducts,
	Cues:        productListCues,
	Class:       tools.Read,
	Description: "The registered products, with the id, owners and readiness of each.",
}, func(c *tools.Call, in ProductQuery) (ProductList, error) {
	all, total, err := c.Products(in.Query, in.Page())
	return ProductList{Paged: tools.Paged{Total: total, Offset: in.Offset}, Query: in.Query, Products: summaries(c, all)}, err
})
