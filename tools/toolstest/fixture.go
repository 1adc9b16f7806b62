// Package toolstest gives tests the real gate, on a real database, with a clock that they move.
package toolstest

import (
	"context"
	"encoding/json"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"prodsec/cmd/bot/subjects"

	"prodsec/config"
	"prodsec/rules"
	"prodsec/rules/rulestest"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/admin"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
	"prodsec/tools/waiver"
)

// Start is where every [Clock] begins: a Monday, at 08:00 UTC.
var Start = time.Date(2027, 1, 4, 8, 0, 0, 0, time.UTC)

// A Clock stands still until it is moved. The zero Clock reads [Start].
type Clock struct{ offset atomic.Int64 }

// Now reads the clock.
func (c *Clock) Now() time.Time { return Start.Add(time.Duration(c.offset.Load())) }

// Advance moves the clock by d, which may be negative.
func (c *Clock) Advance(d time.Duration) { c.offset.Add(int64(d)) }

// Person is a caller with the address name@example.com, from a door that reaches every tool.
func Person(name string, role tools.Role) tools.Caller {
	return tools.Caller{
		Person: rules.Person{Email: name + "@example.com"}, Role: role, Door: "test",
		Reach: tools.Read | tools.Write | tools.Approve | tools.Direct | tools.Local,
	}
}

// Pipeline is the caller that a product's token stands for.
func Pipeline(productID string) tools.Caller {
	return tools.PipelineCaller(tools.PipelinePerson("ci", productID), productID, "test")
}

// Callers of each kind. Alice owns the sample's PROD-001, and Bob PROD-002.
var (
	Guest    = Person("guest", tools.Outsider)
	Member   = Person("member", tools.Member)
	Alice    = Person("alice", tools.Member)
	Bob      = Person("bob", tools.Member)
	Reviewer = Person("riley", tools.Reviewer)
	// SecondReviewer is for what reviewers hand to each other.
	SecondReviewer = Person("carol", tools.Reviewer)
	Admin          = Person("admin", tools.Admin)
)

// lookUp is a directory in which anyone but the reviewers and the admin above is a member.
func lookUp(_ context.Context, who rules.Person) (rules.Person, tools.Role, error) {
	for _, known := range []tools.Caller{Reviewer, SecondReviewer, Admin} {
		if known.Is(who) {
			return who, known.Role, nil
		}
	}
	return who, tools.Member, nil
}

// A Fixture is a gate and what is behind it.
type Fixture struct {
	Clock
	DB       *store.DB
	Gate     *tools.Gate
	Settings tools.Settings
	// Group, if set before [Fixture.Configure], leaves out the subjects of other groups.
	Group string

	tb      testing.TB
	address string // of DB
}

// Empty returns a fixture with the default policy and no data.
func Empty(tb testing.TB) *Fixture {
	tb.Helper()
	f := &Fixture{tb: tb}
	f.open(Migrated.Address(tb))
	f.Configure(tools.Settings{Policy: Policy(tb, string(config.DefaultPolicy)), Zone: time.UTC})
	return f
}

// open makes the database at address the fixture's, until the test ends.
func (f *Fixture) open(address string) {
	f.tb.Helper()
	db, err := store.Open(f.tb.Context(), address, f.Now)
	if err != nil {
		f.tb.Fatal(err)
	}
	f.tb.Cleanup(func() {
		if err := db.Close(); err != nil {
			f.tb.Error(err)
		}
	})
	f.DB, f.address = db, address
}

// Sample returns a fixture with the sample data.
func Sample(tb testing.TB) *Fixture {
	tb.Helper()
	f := Empty(tb)
	f.Do(Admin, "load_sample", `{}`)
	return f
}

// Policy parses a policy that must be valid.
func Policy(tb testing.TB, text string) *rules.Policy {
	tb.Helper()
	policy, err := rulestest.ParsePolicy("policy.yaml", []byte(text))
	if err != nil {
		tb.Fatal(err)
	}
	return policy
}

// Configure replaces the gate with one that has other settings, and any more tools.
func (f *Fixture) Configure(s tools.Settings, more ...tools.Definition) {
	process := func() admin.Process { return admin.Process{Version: "test", StartedAt: Start, Database: "SQLite"} }
	if s.Directory == nil {
		s.Directory = lookUp
	}
	f.Settings = s
	f.Gate = tools.NewGate(f.DB, s, f.Log(), subjects.Tools(f.Group, process), more)
}

// Log writes to the test's output.
func (f *Fixture) Log() *slog.Logger { return slog.New(slog.NewTextHandler(f.tb.Output(), nil)) }

// As is a context for calls by who.
func (f *Fixture) As(who tools.Caller) context.Context { return tools.WithCaller(f.tb.Context(), who) }

// Try makes a call that may be refused, but must not fail.
func (f *Fixture) Try(who tools.Caller, tool, arguments string) (tools.Call, *tools.Refusal) {
	f.tb.Helper()
	call := f.call(f.As(who), tool, arguments)
	return call, call.Refusal
}

// TryFile is [Fixture.Try] for a call that comes with a file. The file's id takes the place of FILE_ID in arguments.
func (f *Fixture) TryFile(who tools.Caller, tool, arguments, name, content string) tools.Call {
	f.tb.Helper()
	ctx, id := tools.Attach(f.As(who), name, []byte(content))
	return f.call(ctx, tool, strings.ReplaceAll(arguments, "FILE_ID", id))
}

func (f *Fixture) call(ctx context.Context, tool, arguments string) tools.Call {
	f.tb.Helper()
	call := f.Gate.Call(ctx, card.Request{Tool: tool, Arguments: json.RawMessage(arguments)})
	if call.Refusal != nil && call.Refusal.Code == tools.Unavailable {
		f.tb.Fatalf("%s %s failed", tool, arguments)
	}
	return call
}

// Do makes a call that must succeed, and returns its result.
func (f *Fixture) Do(who tools.Caller, tool, arguments string) any {
	f.tb.Helper()
	result, refusal := f.Try(who, tool, arguments)
	if refusal != nil {
		f.tb.Fatalf("%s %s: %v", tool, arguments, refusal)
	}
	return result.Value
}

// Refused makes a call that must be refused with code.
func (f *Fixture) Refused(code tools.Code, who tools.Caller, tool, arguments string) tools.Refusal {
	f.tb.Helper()
	_, refusal := f.Try(who, tool, arguments)
	if refusal == nil || refusal.Code != code {
		f.tb.Fatalf("%s %s: got refusal %+v, want %s", tool, arguments, refusal, code)
	}
	return *refusal
}

// Readiness is a member's view of a product.
func (f *Fixture) Readiness(product string) readiness.Report {
	f.tb.Helper()
	return f.Do(Member, "check_assessment_readiness", `{"product_id": "`+product+`"}`).(readiness.Report)
}

// Audit returns the audit log.
func (f *Fixture) Audit() (records []store.AuditRecord) {
	f.tb.Helper()
	if err := f.DB.FoldPending(f.tb.Context()); err != nil {
		f.tb.Fatal(err)
	}
	err := f.DB.Read(f.tb.Context(), func(tx *store.Tx) error {
		return tx.AuditLog(func(r store.AuditRecord) { records = append(records, r) })
	})
	if err != nil {
		f.tb.Fatal(err)
	}
	return records
}

// Same fails the test unless got equals want.
func Same[T any](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		tb.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// RequestWaiver requests a waiver, and returns the arguments with which decide_waiver grants it.
func (f *Fixture) RequestWaiver(who tools.Caller, product, requirement, expires string) (grant string) {
	f.tb.Helper()
	request := card.NewRequest("request_waiver", card.Args{
		"product_id":  product,
		"requirement": requirement,
		"reason":      "later",
		"expires":     expires,
	})
	change := f.Do(who, request.Tool, string(request.Arguments)).(waiver.Change)
	return `{"decision": "grant", "waiver_id": "` + change.WaiverID + `"}`
}

// LetNoComponentsStand dismisses the contradiction of a product that has sent an SBOM, and has answered that it uses no
// third-party components.
func (f *Fixture) LetNoComponentsStand(product string) {
	f.tb.Helper()
	f.Do(Reviewer, "dismiss_contradiction",
		`{"product_id": "`+product+`", "field": "has_third_party_components", "reason": "They are our own"}`)
}
