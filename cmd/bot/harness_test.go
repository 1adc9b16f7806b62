package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"prodsec/bot/slacktest"
	"prodsec/cmd/bot/cli"
	"prodsec/cmd/bot/subjects"
	"prodsec/config"
	"prodsec/rules"
	"prodsec/store"
	"prodsec/store/storetest"
	"prodsec/tools"
	"prodsec/tools/admin"
	"prodsec/tools/nettest"
	"prodsec/tools/toolstest"
)

// The people and channels of every test's workspace.
const (
	ada, reviewer, alice, bob, member = "UADMIN", "URILEY", "UALICE", "UBOB", "UMEMBER"
	guest, outsider                   = "UGUEST", "UOUTSIDER"
	general, security, partners       = "CGENERAL", "CSECURITY", "CPARTNERS"

	roles = "roles: {admins: [UADMIN], reviewers: [SREVIEWERS]}\n"
)

// An office is the program in a folder of its own, beside a loopback Slack.
//
// A test that needs a poll, a backoff or a deadline to pass makes its office inside [synctest.Test].
type office struct {
	*slacktest.Server
	toolstest.Clock
	opened time.Time
	tb     testing.TB
	dir    string
	env    map[string]string
	log    syncBuffer
	db     *store.DB
	// transport carries the requests of the program and of the test.
	transport *http.Transport
}

// newOffice has the given settings, no data, and the model off.
func newOffice(tb testing.TB, settings string) *office {
	tb.Helper()
	o := &office{Server: slacktest.New(tb), opened: time.Now(), tb: tb, dir: tb.TempDir()}
	o.transport = nettest.NewTransport(tb)
	o.env = map[string]string{
		"SLACK_API_URL": o.URL(), "SLACK_BOT_TOKEN": slacktest.BotToken, "SLACK_APP_TOKEN": slacktest.AppToken, "OLLAMA_MODEL": "none",
	}
	if storetest.OnPostgres() {
		o.env["PRODSEC_DB"] = storetest.Address(tb)
	}
	for id, name := range map[string]string{ada: "Ada Admin", reviewer: "Riley Okafor", alice: "Alice Chen", bob: "Bob Martinez", member: "Mo Member"} {
		first, _, _ := strings.Cut(strings.ToLower(name), " ")
		o.AddUser(slacktest.User{ID: id, Name: name, Email: first + "@example.com"})
	}
	o.AddUser(slacktest.User{ID: guest, Guest: true})
	o.AddUser(slacktest.User{ID: outsider, TeamID: "TOTHER", Email: "alice@example.com"})
	o.SetGroup("SREVIEWERS", reviewer)
	o.AddChannel(slacktest.Channel{ID: general, Name: "general"})
	o.AddChannel(slacktest.Channel{ID: security, Name: "security", Private: true})
	o.AddChannel(slacktest.Channel{ID: partners, Name: "partners", ExtShared: true})
	o.write("prodsec.yaml", settings)
	return o
}

// Now keeps running between the test's moves of the clock, so that retries come due.
func (o *office) Now() time.Time { return o.Clock.Now().Add(time.Since(o.opened)) }

// Advance moves the date without running the timers in between. In a bubble, it first lets the bot
// finish its work, so that no job loses its lease to the jump.
func (o *office) Advance(d time.Duration) {
	nettest.Wait()
	o.Clock.Advance(d)
}

// sampleOffice is serving the sample data.
func sampleOffice(tb testing.TB, settings string) *office {
	tb.Helper()
	o := newOffice(tb, settings)
	o.must("init", "--demo")
	o.serve()
	return o
}

func (o *office) write(name, text string) {
	o.tb.Helper()
	if err := os.WriteFile(filepath.Join(o.dir, name), []byte(text), 0o600); err != nil {
		o.tb.Fatal(err)
	}
}

func (o *office) world(stdout, stderr io.Writer) cli.World {
	return cli.World{
		Dir:     o.dir,
		Getenv:  func(name string) string { return o.env[name] },
		Now:     o.Now,
		Stdin:   strings.NewReader(""),
		Stdout:  stdout,
		Stderr:  stderr,
		Network: cli.Network{Transport: o.transport, Listen: nettest.Listen},
	}
}

// run runs a command to its end.
func (o *office) run(args ...string) (status int, stdout, stderr string) {
	var out, log syncBuffer
	status = cli.Run(o.tb.Context(), o.world(&out, &log), args)
	return status, out.String(), log.String()
}

func (o *office) must(args ...string) string {
	o.tb.Helper()
	status, stdout, stderr := o.run(args...)
	if status != cli.ExitOK {
		o.tb.Fatalf("prodsec %s: status %d\n%s%s", strings.Join(args, " "), status, stdout, stderr)
	}
	return stdout
}

// serve starts the bot, and returns the function that stops it.
func (o *office) serve() (stop func()) {
	o.tb.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	status := make(chan int)
	go func() {
		status <- cli.Run(ctx, o.world(io.Discard, io.MultiWriter(&o.log, o.tb.Output())), []string{"serve"})
	}()
	stop = sync.OnceFunc(func() {
		cancel()
		if got := <-status; got != cli.ExitOK {
			o.tb.Errorf("serve ended with status %d", got)
		}
	})
	o.tb.Cleanup(stop)
	if o.env["SLACK_BOT_TOKEN"] != "" {
		o.WaitConnected()
	}
	return stop
}

// hears waits for a message, not heard before, that has all of the texts.
func (o *office) hears(texts ...string) slacktest.Message {
	o.tb.Helper()
	return o.Next(func(m slacktest.Message) bool { return hasAll(m.Content(), texts...) })
}

func hasAll(content string, texts ...string) bool {
	return !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(content, text) })
}

// settle waits until the bot has dealt with what it has been sent: it answers one
// more question, and that answer is left out of the messages returned.
func (o *office) settle() []slacktest.Message {
	o.tb.Helper()
	marker := o.Mention(ada, security, "help").TS
	o.Next(func(m slacktest.Message) bool { return m.ThreadTS == marker })
	nettest.Wait()
	return slices.DeleteFunc(o.Messages(), func(m slacktest.Message) bool { return m.ThreadTS == marker })
}

// posted counts the messages that have all of the texts, once the bot has settled.
func (o *office) posted(texts ...string) int {
	o.tb.Helper()
	return len(slices.DeleteFunc(o.settle(), func(m slacktest.Message) bool { return !hasAll(m.Content(), texts...) }))
}

type syncBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *syncBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}

func want[T comparable](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if got != want {
		tb.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// waitCalls waits until a Slack method has been called n times.
func (o *office) waitCalls(method string, n int) {
	o.tb.Helper()
	o.waitFor(fmt.Sprint(n, " calls of ", method), func() bool { return o.Calls(method) >= n })
}

func (o *office) waitFor(what string, done func() bool) {
	o.tb.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			o.tb.Fatal("waited in vain for", what)
		}
	}
}

// fill waits for a form and submits it, and returns the errors on its fields.
func (o *office) fill(user, containing string, values map[string]string) map[string]string {
	o.tb.Helper()
	return o.Submit(user, o.WaitModal(user, containing), values).Errors()
}

// submit is fill for a form that must be accepted.
func (o *office) submit(user, containing string, values map[string]string) {
	o.tb.Helper()
	if errs := o.fill(user, containing, values); errs != nil {
		o.tb.Fatalf("the form with %q was refused: %v", containing, errs)
	}
}

// tells lets the gathering time pass, and waits for a direct message that has all of the texts.
func (o *office) tells(user string, texts ...string) slacktest.Message {
	o.tb.Helper()
	o.Advance(time.Minute)
	return o.Next(func(m slacktest.Message) bool {
		return m.Channel == o.DM(user) && m.OnlyFor == "" && hasAll(m.Content(), texts...)
	})
}

func (o *office) daysAhead(days int) string { return o.Now().AddDate(0, 0, days).Format(time.DateOnly) }

// onlyOnSQLite is for a test that looks into the database's file.
func onlyOnSQLite(tb testing.TB) {
	tb.Helper()
	if storetest.OnPostgres() {
		tb.Skip("it needs SQLite's file")
	}
}

func (o *office) address() string {
	return cmp.Or(o.env["PRODSEC_DB"], filepath.Join(o.dir, "prodsec.db"))
}

// database opens the office's database beside the program, until the test ends.
func (o *office) database() *store.DB {
	o.tb.Helper()
	if o.db == nil {
		var err error
		if o.db, err = store.Open(o.tb.Context(), o.address(), o.Now); err != nil {
			o.tb.Fatal(err)
		}
		o.tb.Cleanup(func() { _ = o.db.Close() })
	}
	return o.db
}

func (o *office) lastRecord() store.AuditRecord {
	o.tb.Helper()
	var last []store.AuditRecord
	err := o.database().Read(o.tb.Context(), func(tx *store.Tx) error {
		head, err := tx.Head()
		if err == nil {
			last, err = tx.AuditPage(store.AuditQuery{After: head.Seq - 1, Limit: 1})
		}
		return err
	})
	if err != nil {
		o.tb.Fatal(err)
	}
	return last[0]
}

func (o *office) config() config.Config {
	o.tb.Helper()
	c, err := config.Load(o.dir, func(name string) string { return o.env[name] })
	if err != nil {
		o.tb.Fatal(err)
	}
	return c
}

func (o *office) logger() *slog.Logger { return slog.New(slog.NewTextHandler(o.tb.Output(), nil)) }

// withGate runs fn as the local operator, on a gate with every tool over the program's database.
func (o *office) withGate(ctx context.Context, fn func(context.Context, *tools.Gate) error) error {
	c := o.config()
	policy, err := c.Policy()
	if err != nil {
		return err
	}
	settings := tools.Settings{Policy: policy, Zone: c.Zone, AllowSelfApproval: c.AllowSelfApproval}
	all := subjects.Tools("", func() admin.Process { return admin.Process{} })
	operator := tools.Caller{
		Person: rules.Person{Account: "operator"}, Role: tools.Admin,
		Door: "cli", Reach: tools.Read | tools.Write | tools.Direct | tools.Local,
	}
	return fn(tools.WithCaller(ctx, operator), tools.NewGate(o.database(), settings, o.logger(), all))
}
