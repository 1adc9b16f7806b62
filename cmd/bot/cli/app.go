package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/user"
	"time"

	"github.com/mark3labs/mcp-go/server"

	"prodsec/agent"
	"prodsec/bot"
	"prodsec/bot/terminal"
	"prodsec/cmd/bot/subjects"
	"prodsec/config"
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/admin"
	"prodsec/tools/attached"
	"prodsec/tools/card"
)

// An app is the parts that every command shares.
type app struct {
	World
	config config.Config
	log    *slog.Logger
	db     *store.DB
	gate   *tools.Gate
	server *server.MCPServer
	model  *agent.Model // nil when it is off
	agent  *agent.Agent

	started  time.Time
	slack    *bot.Bot // nil unless it is being served
	attached *attached.Servers
}

// acting is the flag of every command that is run for someone.
type acting struct {
	As string `placeholder:"PERSON" help:"Act with the rights of this e-mail address or Slack user id. Never for an approval."`

	// With fresh, a new database is no surprise. With mustExist, none is made.
	fresh, mustExist bool
	// onlyLooking marks a command that does not put the configured policy in force, and so can do without it.
	onlyLooking bool
	// gateOnly marks a command that must start quickly, and needs neither the MCP server nor the agent.
	gateOnly bool
	server   string // the one tool set to load, if not all
}

// printing is the flags of a command that prints a result.
type printing struct {
	acting
	JSON bool `name:"json" help:"Print the result as JSON."`
}

// call is the whole of a command that makes one call and prints its result.
func (p printing) call(ctx context.Context, w World, tool string, arguments any) error {
	return p.with(ctx, w, func(ctx context.Context, a *app) error {
		return a.show(a.gate.Call(ctx, card.NewRequest(tool, arguments)), p.JSON)
	})
}

// with runs fn on the configured database, for the local operator or the person that they name.
func (a acting) with(ctx context.Context, w World, fn func(context.Context, *app) error) error {
	c, err := config.Load(w.Dir, w.Getenv)
	if err != nil {
		return err
	}
	return a.withConfig(ctx, w, c, fn)
}

func (a acting) withConfig(ctx context.Context, w World, c config.Config, fn func(context.Context, *app) error) (err error) {
	caller, err := a.caller(c.Roles)
	if err != nil {
		return err
	}
	inForce, policyFault := c.Policy()
	if policyFault != nil && !a.onlyLooking {
		return policyFault
	} else if policyFault != nil {
		if inForce, err = config.Default().Policy(); err != nil {
			return err
		}
	}
	parts := &app{World: w, config: c, log: newLog(w.Stderr, c), started: w.Now()}
	if c.Ollama.Model != "" {
		if parts.model, err = agent.NewModel(c.Ollama.Host, c.Ollama.Model, parts.log); err != nil {
			return err
		}
		parts.model.SetDial(w.Network.Transport.DialContext)
		if c.Ollama.KeepAlive != nil {
			parts.model.KeepAlive = *c.Ollama.KeepAlive
		}
	}
	if a.mustExist {
		if err := checkExists(ctx, w, c.Database); err != nil {
			return err
		}
	}
	if isAbsent(c.Database) && !a.fresh {
		w.sayf("There is no database at %s, so a new, empty one is being made.", c.Database)
	}
	if parts.db, err = store.Open(ctx, c.Database, w.Now); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, parts.db.Close()) }()

	settings := tools.Settings{Policy: inForce, Zone: c.Zone, AllowSelfApproval: c.AllowSelfApproval}
	parts.gate = tools.NewGate(parts.db, settings, parts.log, subjects.Tools(a.server, parts.process))
	if !a.onlyLooking {
		err = parts.adoptPolicy(ctx)
	} else if policyFault != nil {
		err = parts.useLastPolicy(ctx)
	}
	if err != nil {
		return err
	}
	if ctx = tools.WithCaller(ctx, caller); a.gateOnly {
		return fn(ctx, parts)
	}
	return parts.withAgent(ctx, fn)
}

func (a *app) withAgent(ctx context.Context, fn func(context.Context, *app) error) (err error) {
	a.server = tools.NewServer(a.gate, a.Version)
	if a.agent, err = agent.New(ctx, agent.Deps{Server: a.server, Gate: a.gate, DB: a.db, Model: a.model, Log: a.log}); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, a.agent.Close()) }()
	if timeout := a.config.Ollama.Timeout; timeout > 0 {
		a.agent.Limits.PerModelCall, a.agent.Limits.Total = timeout, timeout*5/2
	}
	return fn(ctx, a)
}

// caller makes the local operator an admin: whoever can run prodsec here can also open its database.
func (a acting) caller(roles config.Roles) (tools.Caller, error) {
	account := fmt.Sprint("uid ", os.Getuid())
	if current, err := user.Current(); err == nil {
		account = cmp.Or(current.Username, account)
	}
	caller := tools.Caller{
		Person: rules.Person{Account: account}, Role: tools.Admin,
		Door: "cli", Reach: tools.Read | tools.Write | tools.Direct | tools.Local,
	}
	if a.As == "" {
		return caller, nil
	}
	person, err := rules.ParsePerson(a.As)
	if err != nil {
		return caller, fmt.Errorf("--as: %w", err)
	}
	caller.Person, caller.Operator = person, account
	caller.Role = tools.RoleByName(roles, person)
	return caller, nil
}

// attach starts the attached servers, for a command that may use them.
func (a *app) attach(ctx context.Context) (stop func()) {
	a.attached = attached.Start(ctx, a.gate, a.config.Servers, a.log)
	return a.attached.Stop
}

func (a *app) process() admin.Process {
	p := admin.Process{Version: a.Version, StartedAt: a.started, Database: "SQLite", Model: a.config.Ollama.Model, Servers: a.attached.Connected()}
	if config.IsPostgres(a.config.Database) {
		p.Database = "PostgreSQL"
	}
	p.SlackConnected = a.slack != nil && a.slack.Connected()
	return p
}

func (a *app) layout() card.Layout { return card.Layout{Zone: a.config.Zone} }

func (a *app) terminal(asJSON bool) terminal.Terminal {
	return terminal.Terminal{Agent: a.agent, Gate: a.gate, Layout: a.layout(), Out: a.Stdout, Err: a.Stderr, JSON: asJSON}
}

// show prints a call's result, or returns its refusal.
func (a *app) show(call tools.Call, asJSON bool) error {
	if call.Refusal != nil {
		return call.Refusal
	}
	return a.terminal(asJSON).Print(call.JSON(), call.Card(a.layout()))
}
