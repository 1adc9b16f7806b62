package cli

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/mark3labs/mcp-go/server"

	"prodsec/agent"
	"prodsec/bot"
	"prodsec/bot/terminal"
	"prodsec/cmd/bot/subjects"
	"prodsec/config"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/admin"
	"prodsec/tools/attached"
	"prodsec/tools/card"
	"prodsec/tools/queue"
)

// An app holds what a command needs to call tools and print their results.
type app struct {
	env       Environment
	config    config.Config
	log       *slog.Logger
	layout    card.Layout
	out       terminal.Printer
	startedAt time.Time

	db    *store.DB
	gate  *tools.Gate
	model *agent.Model // nil when the model is off

	mcp      *server.MCPServer // nil without options.needsAgent
	agent    *agent.Agent      // nil without options.needsAgent
	slack    *bot.Bot          // nil unless Slack is being served
	attached *attached.Servers // nil until attachServers is called
}

// options say how to set up the app for a command. The zero value suits most commands.
type options struct {
	// as is the person whose rights the command has. By default it has the local operator's.
	as   string
	json bool
	// group loads only one group of tools. See [subjects.Tools].
	group string
	// needsAgent also starts the MCP server and the agent.
	needsAgent bool
	// noPolicyChange does not put the configured policy in force. The command then works even if that policy is broken.
	noPolicyChange bool

	// By default, a missing database is created with a warning.
	// expectNewDatabase skips the warning, and requireDatabase fails instead.
	expectNewDatabase bool
	requireDatabase   bool
}

// An appFunc is the work of a command. Its context carries the caller.
type appFunc func(context.Context, *app) error

// withApp loads the settings, opens the database, calls run, and closes everything again.
func withApp(ctx context.Context, env Environment, opts options, run appFunc) error {
	cfg, err := env.loadConfig()
	if err != nil {
		return err
	}
	return withConfiguredApp(ctx, env, cfg, opts, run)
}

// withConfiguredApp is [withApp] with the settings given.
func withConfiguredApp(ctx context.Context, env Environment, cfg config.Config, opts options, run appFunc) (err error) {
	caller, err := newCaller(opts.as, cfg.Roles)
	if err != nil {
		return err
	}
	policy, isFallback, err := loadPolicy(cfg, opts)
	if err != nil {
		return err
	}
	a, err := newApp(env, cfg, opts)
	if err != nil {
		return err
	}

	a.db, err = openDatabase(ctx, env, cfg.Database, opts)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, a.db.Close()) }()

	settings := tools.Settings{Policy: policy, Zone: cfg.Zone, AllowSelfApproval: cfg.AllowSelfApproval}
	settings.Digests = cfg.Digests
	settings.Directory = a.lookUp
	settings.Release = env.Version
	a.gate = tools.NewGate(a.db, settings, a.log, subjects.Tools(opts.group, a.process))
	if isFallback {
		if err := a.useLastPolicy(ctx); err != nil {
			return err
		}
	}
	if !opts.noPolicyChange {
		defer a.gate.LeaveIndexFresh(ctx)
		if err := a.adoptPolicy(ctx); err != nil {
			return err
		}
		if err := queue.StartClocks(ctx, a.db, a.gate); err != nil {
			return err
		}
	}

	ctx = tools.WithCaller(ctx, caller)
	if opts.needsAgent {
		return a.withAgent(ctx, run)
	}
	return run(ctx, a)
}

// newApp returns an app that has no database and no gate yet.
func newApp(env Environment, cfg config.Config, opts options) (*app, error) {
	layout := card.Layout{Zone: cfg.Zone}
	a := &app{
		env:       env,
		config:    cfg,
		log:       newLog(env.Stderr, cfg),
		layout:    layout,
		out:       terminal.Printer{Layout: layout, Out: env.Stdout, Err: env.Stderr, JSON: opts.json},
		startedAt: env.Now(),
	}
	if cfg.Ollama.Model == "" {
		return a, nil
	}

	model, err := newModel(env, cfg, a.log)
	if err != nil {
		return nil, err
	}
	a.model = model
	return a, nil
}

// attachServers starts the attached servers, for a command that may use their tools.
func (a *app) attachServers(ctx context.Context) (stop func()) {
	a.attached = attached.Start(ctx, a.gate, a.config.Servers, a.log)
	return a.attached.Stop
}

// process describes this process, for the status card.
func (a *app) process() admin.Process {
	database := "SQLite"
	if config.IsPostgres(a.config.Database) {
		database = "PostgreSQL"
	}
	return admin.Process{
		Version:        a.env.Version,
		StartedAt:      a.startedAt,
		Database:       database,
		Model:          a.config.Ollama.Model,
		Servers:        a.attached.Connected(),
		SlackConnected: a.slack != nil && a.slack.Connected(),
	}
}

// call makes one call, for the caller in ctx.
func (a *app) call(ctx context.Context, tool string, arguments any) tools.Call {
	return a.gate.Call(ctx, card.NewRequest(tool, arguments))
}

// callFor makes one call. It returns the result as the type that the tool declares, or the refusal.
func callFor[Out any](ctx context.Context, a *app, tool string, arguments any) (Out, error) {
	return tools.Value[Out](a.call(ctx, tool, arguments))
}

// printCall makes one call, and prints its result or returns its refusal.
func (a *app) printCall(ctx context.Context, tool string, arguments any) error {
	return a.out.PrintCall(a.call(ctx, tool, arguments))
}

// noArguments is the arguments of a tool that takes none.
var noArguments = struct{}{}
