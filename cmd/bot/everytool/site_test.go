package everytool

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/client"

	"prodsec/bot/slacktest"
	. "prodsec/cmd/bot/clitest"
	"prodsec/config"
	"prodsec/rules"
	"prodsec/store"
	"prodsec/store/storetest"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/portfoliotest"
)

// A site is one installation, with its portfolio and its open doors.
type site struct {
	*Harness
	gate *tools.Gate
	// proxy, if set, counts the round trips of gate.
	proxy    *storetest.Proxy
	examples examples

	random    *rand.Rand
	pools     map[string][]portfoliotest.Product
	constants map[string]any
	calls     int

	binary  string
	baseURL string
	// tokens and mcpClients are made when a user first needs one.
	tokens     map[user]string
	mcpClients map[user]*client.Client
}

// A user is someone whom an example can be called as.
type user struct {
	email, slackID string
	role           tools.Role
}

var users = map[string]user{
	"":      {"ada@example.com", Admin, tools.Admin},
	"riley": {"riley@example.com", Reviewer, tools.Reviewer},
	"bob":   {"bob@example.com", Bob, tools.Member},
}

// user returns who [example.As] names. It adds a new member to Slack.
func (s *site) user(name string) user {
	if known, ok := users[name]; ok {
		return known
	}
	who := user{email: name + "@example.com", slackID: "U" + strings.ToUpper(name), role: tools.Member}
	s.AddUser(slacktest.User{ID: who.slackID, Name: name, Email: who.email})
	return who
}

func newSite(tb testing.TB, all examples, products int, seed uint64) *site {
	tb.Helper()
	s := newEmptySite(tb)
	s.WriteFile("policy.yaml", string(config.DefaultPolicy)+"\nservices: [{name: SAST, controls: [AU-2]}]\n")
	s.examples = all
	s.user("carol")
	s.random = rand.New(rand.NewPCG(seed, 1))
	portfolio := s.Generate(products, seed)
	s.openGate()
	if err := s.gate.RefreshIndex(tb.Context()); err != nil { // or else serve would, beside the first calls
		tb.Fatal(err)
	}
	s.sortIntoPools(portfolio)
	s.setConstants(portfolio)
	return s
}

// openGate puts only this process's gate behind the proxy, so that the doors do not pay for it.
func (s *site) openGate() {
	if storetest.OnPostgres() {
		direct := s.DBAddress()
		defer func() { s.Env["PRODSEC_DB"] = direct }()
		s.proxy = storetest.NewProxy(s.TB, direct)
		s.Env["PRODSEC_DB"] = s.proxy.Address
	}
	_, s.gate = s.Gate()
}

// settings name every assignee. Otherwise serve would take their assessments away, beside the first calls.
const settings = "http: 0\nroles: {admins: [ada@example.com], reviewers: [riley@example.com, carol@example.com]}"

// newEmptySite returns a site that fetches its advisories from an empty folder.
func newEmptySite(tb testing.TB) *site {
	tb.Helper()
	h := NewHarness(tb, settings).OnRealClock()
	h.Env["PRODSEC_ADVISORIES_FROM"] = tb.TempDir()
	return &site{Harness: h}
}

// A call is an example whose variables have their values.
type call struct {
	example
	tool    tools.Definition
	request card.Request
	caller  user
	// fileName and content are empty if it has no file.
	fileName, content string
}

// prepare calls the example's steps, and returns the call that they have made a target for.
func (s *site) prepare(e example) (call, error) {
	v := variables{site: s, values: map[string]any{}}
	for _, step := range s.examples.steps(s.TB, e) {
		outcome := s.callGate(s.fill(step, v), tools.Approve)
		if err := outcome.Err(); err != nil {
			return call{}, fmt.Errorf("the step %q: %w", step.name, err)
		}
		v.learn(outcome.JSON())
	}
	return s.fill(e, v), nil
}

func (s *site) fill(e example, v variables) call {
	c := call{example: e}
	c.tool, _ = s.gate.Lookup(e.tool())
	for name, content := range e.File {
		c.fileName, c.content = v.expand(name), v.expand(content)
		s.WriteFile(c.fileName, c.content)
		v.values["path"] = filepath.Join(s.Dir, c.fileName)
		_, v.values["file_id"] = tools.Attach(s.TB.Context(), c.fileName, []byte(c.content))
	}
	c.request = card.NewRequest(e.tool(), v.fill(e.With))
	c.Command = tools.Convert(e.Command, v.expand)
	c.Route = v.expand(e.Route)
	c.As = v.expand(e.As)
	c.caller = s.user(c.As)
	return c
}

// callGate makes a call from a door that reaches its tool's class, and any more.
func (s *site) callGate(c call, more tools.Class) tools.Call {
	ctx := tools.WithCaller(s.TB.Context(), tools.Caller{
		Person: rules.Person{Email: c.caller.email},
		Role:   c.caller.role,
		Door:   gateDoor,
		Reach:  c.tool.Class | more,
	})
	if c.fileName != "" {
		ctx, _ = tools.Attach(ctx, c.fileName, []byte(c.content))
	}
	return s.gate.Call(ctx, c.request)
}

// timeOnce makes one call through a door, on a target of its own. It returns an error unless the audit log says that
// the call succeeded, so no door can pass a refusal or a proposal off as a result.
func (s *site) timeOnce(d door, e example) (timing, error) {
	c, err := s.prepare(e)
	if err != nil {
		return timing{}, err
	}
	if e.Empty {
		empty := newEmptySite(s.TB)
		empty.binary = s.binary
		empty.openGate()
		s = empty
	}

	before := s.readLog(store.AuditQuery{}).head
	took, err := d.call(s, c)
	if err != nil {
		return timing{}, err
	}
	records := s.readLog(store.AuditQuery{After: before, Limit: 10_000}).records
	i := slices.IndexFunc(records, func(r store.AuditRecord) bool { return r.Tool == c.tool.Name && d.made(r) })
	if i < 0 {
		return timing{}, fmt.Errorf("the audit log has no call of %s from this door", c.tool.Name)
	}
	if r := records[i]; r.Outcome != store.OutcomeOK {
		return timing{}, fmt.Errorf("%s: %s", r.Outcome, cmp.Or(r.Detail, r.Arguments))
	}
	return took, nil
}

// A timing is what one call took.
type timing struct {
	// spent is the time on the clock or, with -cputime, that of the processors.
	spent time.Duration
	// trips are the round trips to PostgreSQL, if they were counted.
	trips int
}

type auditPage struct {
	head    int
	records []store.AuditRecord
}

func (s *site) readLog(q store.AuditQuery) (page auditPage) {
	if err := s.DB().FoldPending(s.TB.Context()); err != nil {
		s.TB.Fatal(err)
	}
	err := s.DB().Read(s.TB.Context(), func(tx *store.Tx) error {
		head, err := tx.Head()
		if err != nil {
			return err
		}
		page.head = head.Seq
		page.records, err = tx.AuditPage(q)
		return err
	})
	if err != nil {
		s.TB.Fatal(err)
	}
	return page
}

// withoutFileID returns the request for a door that adds the file's id itself.
func (c call) withoutFileID() card.Request {
	var arguments map[string]json.RawMessage
	_ = json.Unmarshal(c.request.Arguments, &arguments) // they were made from a map
	delete(arguments, "file_id")
	return card.NewRequest(c.tool.Name, arguments)
}
