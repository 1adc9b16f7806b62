package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/sethvargo/go-retry"
	"golang.org/x/sync/errgroup"

	"prodsec/bot"
	"prodsec/bot/httpapi"
	"prodsec/cmd/bot/subjects"
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
)

// maxDatabaseTries is how many times serve tries to reach the database when it starts, once a second.
const maxDatabaseTries = 60

type serveCommand struct{}

func (serveCommand) Help() string {
	return "Slack needs SLACK_BOT_TOKEN and SLACK_APP_TOKEN, and HTTP needs PRODSEC_HTTP, " +
		"in .env or the environment. Stops cleanly on Ctrl-C or SIGTERM."
}

// Run waits up to a minute for a database that cannot be reached when it starts.
func (serveCommand) Run(ctx context.Context, env Environment) error {
	backoff := retry.WithMaxRetries(maxDatabaseTries-1, retry.NewConstant(time.Second))
	isWaiting := false
	err := retry.Do(ctx, backoff, func(ctx context.Context) error {
		err := withApp(ctx, env, options{needsAgent: true}, serve)
		if !store.IsUnavailable(err) {
			isWaiting = false
			return err
		}
		if !isWaiting {
			env.statusf("Waiting for the database.")
			isWaiting = true
		}
		return retry.RetryableError(err)
	})
	if isWaiting && ctx.Err() != nil {
		return nil // it was stopped while it waited
	}
	return err
}

// serve runs the doors and the background work, until ctx ends or a door fails.
func serve(ctx context.Context, a *app) error {
	// Nothing that comes from outside may ever run as the local operator.
	ctx = tools.WithCaller(ctx, tools.Caller{})

	doors, err := a.openDoors(ctx)
	if err != nil {
		return err
	}
	stop := a.attachServers(ctx)
	defer stop()

	group, ctx := errgroup.WithContext(ctx)
	for _, door := range doors {
		group.Go(func() error { return door(ctx) })
	}
	for _, loop := range a.backgroundLoops() {
		group.Go(func() error {
			loop(ctx)
			return nil
		})
	}
	return group.Wait()
}

// A door serves requests until its context ends.
type door func(context.Context) error

// openDoors prepares Slack and HTTP, whichever are configured.
func (a *app) openDoors(ctx context.Context) ([]door, error) {
	var doors []door
	if a.config.UsesSlack() {
		slack, err := a.newBot(ctx)
		if err != nil {
			return nil, err
		}
		a.slack = slack
		doors = append(doors, slack.Run)
	}

	if a.config.HTTP != "" {
		listener, err := a.env.Network.Listen(ctx, "tcp", a.config.HTTP)
		if err != nil {
			return nil, fmt.Errorf("PRODSEC_HTTP: %w", err)
		}
		server := a.newHTTPServer()
		doors = append(doors, func(ctx context.Context) error { return server.Serve(ctx, listener) })
	}
	return doors, nil
}

// backgroundLoops returns the work that serve does besides answering requests. Each runs until its context ends.
func (a *app) backgroundLoops() []func(context.Context) {
	loops := []func(context.Context){
		a.logShutdown, a.keepAdvisoriesCurrent, a.watchPolicy, a.pruneDatabase, a.watchFiles, a.runChecks,
		a.gate.KeepIndexFresh,
	}
	if a.slack == nil {
		return loops
	}
	if len(a.config.Digests) == 0 {
		a.log.Warn("no channel gets the portfolio's digest; name one under digests in prodsec.yaml")
	}
	return append(loops, a.publishDigests)
}

func (a *app) logShutdown(ctx context.Context) {
	<-ctx.Done()
	a.log.Info("stopping, once the work in hand is done")
}

func (a *app) runChecks(ctx context.Context) {
	a.gate.RunChecks(ctx, subjects.Checks(a.slack != nil))
}

func (a *app) pruneDatabase(ctx context.Context) {
	a.db.PruneHourly(ctx, a.log)
}

func (a *app) newBot(ctx context.Context) (*bot.Bot, error) {
	return bot.New(ctx, bot.Deps{
		Config:    a.config,
		DB:        a.db,
		Gate:      a.gate,
		Agent:     a.agent,
		Log:       a.log,
		Transport: a.env.Network.Transport,
	})
}

func (a *app) newHTTPServer() *httpapi.Server {
	return httpapi.New(httpapi.Deps{
		DB:       a.db,
		Gate:     a.gate,
		MCP:      a.mcp,
		Agent:    a.agent,
		Layout:   a.layout,
		Log:      a.log,
		Identify: a.identify,
		Ready:    a.checkReady,
		Metrics:  a.metricsHandler(),
	})
}

// identify asks Slack who a token's person is. Without Slack, the settings alone give the role.
func (a *app) identify(ctx context.Context, person rules.Person) (rules.Person, tools.Role, error) {
	if a.slack != nil {
		return a.slack.Identify(ctx, person)
	}
	return person, tools.RoleByName(a.config.Roles, person), nil
}

// lookUp implements [tools.Directory]. A command asks Slack only about someone whom the settings do not name.
func (a *app) lookUp(ctx context.Context, person rules.Person) (rules.Person, tools.Role, error) {
	if a.slack != nil {
		return a.slack.LookUp(ctx, person)
	}
	role := tools.RoleByName(a.config.Roles, person)
	if role >= tools.Reviewer || !a.config.UsesSlack() {
		return person, role, nil
	}
	slack, err := a.newBot(ctx)
	if err != nil {
		return person, tools.Outsider, err
	}
	return slack.LookUp(ctx, person)
}

// checkReady does not return the database's own error, because anyone may read the answer.
func (a *app) checkReady(ctx context.Context) error {
	if a.slack != nil && !a.slack.Connected() {
		return errors.New("there is no connection to Slack")
	}
	if err := a.db.Ping(ctx); err != nil {
		return errors.New("the database does not answer")
	}
	return nil
}
