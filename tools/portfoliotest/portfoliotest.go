// Package portfoliotest generates a varied portfolio of any size, for tests and benchmarks.
//
// Names are made of words, of which some are common. Most owners have a few products, and some have very many.
// About one product in ten has been assessed in the last year, and those are at every stage. Some have SBOMs, test
// findings, documents, waivers, comments and earlier live versions. The same seed gives the same portfolio.
package portfoliotest

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"math"
	"math/rand/v2"
	"time"

	"prodsec/cmd/bot/subjects"
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/admin"
	"prodsec/tools/card"
	"prodsec/tools/intake"
)

// People whom the other test packages know too.
var (
	// Alice owns a few products, of which the first is PROD-001.
	Alice = rules.Person{Name: "Alice Chen", Email: "alice@example.com"}
	// Bob owns more products than anyone else: about one in fifty.
	Bob = rules.Person{Name: "Bob Martinez", Email: "bob@example.com"}
	// Reviewers decide, and are the assignees. They own nothing.
	Reviewers = []rules.Person{
		{Name: "Riley Okafor", Email: "riley@example.com"},
		{Name: "Carol Diaz", Email: "carol@example.com"},
		{Name: "Ada Lovell", Email: "ada@example.com"},
	}
)

// Options say what to generate.
type Options struct {
	Products int
	Seed     uint64
	// Policy must have only yes-or-no questions.
	Policy *rules.Policy
	// Release is that of the program that will read the portfolio, so that it can use the index.
	Release string
}

// A Portfolio describes what was generated.
type Portfolio struct {
	// Products are in the order of their ids.
	Products []Product
	// At is when its history ends.
	At time.Time
}

// A Product is as it stood when it had been generated.
type Product struct {
	rules.Product
	// AssessmentID and Status are those of its newest assessment. They are empty if there is none.
	AssessmentID string
	Status       rules.Status
	// These are about that assessment's version.
	HasSBOM, ShipsCommonFlaw, HasTestFindings bool
}

// productsPerCall keeps each transaction small.
const productsPerCall = 2000

// Generate fills an empty database. The portfolio's history ends at the database's time.
func Generate(ctx context.Context, db *store.DB, o Options) (Portfolio, error) {
	g := newGenerator(o, db.Now())
	steps := []func(*tools.Context) error{g.addLibrary, g.addAdvisories, g.addAuditLog}
	for first := 0; first < o.Products; first += productsPerCall {
		count := min(productsPerCall, o.Products-first)
		steps = append(steps, func(c *tools.Context) error { return g.addProducts(c, count) })
	}
	steps = append(steps, g.addResponse)

	// Each step is a call, so that whatever follows a write follows these too.
	settings := tools.Settings{Policy: o.Policy, Zone: time.UTC, Release: o.Release}
	definitions := subjects.Tools("", func() admin.Process { return admin.Process{} })
	var failure error
	run := tools.Define(tools.Tool[step, struct{}]{
		Name:    "generate_portfolio",
		Class:   tools.Local,
		Changes: true,
		Run: func(c *tools.Context, in step) (struct{}, error) {
			failure = steps[in.Number](c)
			c.Now = g.now
			return struct{}{}, failure
		},
	})
	gate := tools.NewGate(db, settings, slog.Default(), definitions, []tools.Definition{run})
	ctx = tools.WithCaller(ctx, tools.Caller{Person: Reviewers[0], Role: tools.Admin, Door: "cli", Reach: tools.Local})
	for number := range steps {
		if err := gate.Call(ctx, card.NewRequest(run.Name, step{Number: number})).Err(); err != nil {
			return Portfolio{}, fmt.Errorf("generate a portfolio: %w", cmp.Or(failure, err))
		}
	}

	if err := intake.FollowSignals(ctx, db, gate); err != nil {
		return Portfolio{}, err
	}
	if err := db.Write(ctx, g.markAllTold); err != nil {
		return Portfolio{}, err
	}
	if err := gate.RefreshIndex(ctx); err != nil {
		return Portfolio{}, err
	}
	return Portfolio{Products: g.products, At: g.now}, nil
}

type step struct {
	Number int `json:"number"`
}

// TeamsBatch names the batch that has all of the news for owners.
const TeamsBatch = "sent-to-team"

// markAllTold leaves no news to send, as if the bot had been running all along.
func (g *generator) markAllTold(tx *store.Tx) error {
	tx.Now = g.now
	for party, batch := range map[rules.Party]string{rules.Team: TeamsBatch, rules.Security: "sent-to-security"} {
		if err := tx.NotifyOfLapses(party, 14*rules.Day); err != nil {
			return err
		}
		if err := tx.BatchNotices(party, batch); err != nil {
			return err
		}
	}
	_, err := tx.MarkOverdueTold()
	return err
}

// A generator holds what the steps share.
type generator struct {
	*rand.Rand
	Options
	now time.Time

	people   []rules.Person
	brands   []string
	packages []string
	taken    map[string]bool // the names of products
	products []Product
}

func newGenerator(o Options, now time.Time) *generator {
	g := &generator{Rand: rand.New(rand.NewPCG(o.Seed, 0)), Options: o, now: now, taken: map[string]bool{}}
	g.people = g.newPeople(o.Products/3 + 5)
	g.brands = g.newWords(o.Products/8 + 20)
	g.packages = g.newPackages(packageCount)
	return g
}

// chance reports true so many times in a hundred.
func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

// skewed returns a number below n. The chance of each falls as one over its size, like that of words in a language.
func (g *generator) skewed(n int) int {
	return min(int(math.Pow(float64(n+1), g.Float64()))-1, n-1)
}

// upTo returns a duration of at most d, in whole seconds.
func (g *generator) upTo(d time.Duration) time.Duration {
	return time.Duration(g.Float64() * float64(d)).Truncate(time.Second)
}

// anyOf picks each item equally often.
func anyOf[T any](g *generator, items []T) T { return items[g.IntN(len(items))] }

// commonOf picks the earlier items more often.
func commonOf[T any](g *generator, items []T) T { return items[g.skewed(len(items))] }
