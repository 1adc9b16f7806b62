// Package bot is the Slack door: it receives, identifies, hands to the agent, and delivers.
//
// A command that only reads is answered in its acknowledgement. Anything else is
// on disk before it is acknowledged, and is answered by a job. Replies go through
// an outbox, which alone decides who may read them and posts each at most once.
package bot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/slack-go/slack"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"prodsec/agent"
	"prodsec/config"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/queue"
)

// Scopes are the bot scopes that the code uses, and so the app manifest's.
var Scopes = []string{
	"app_mentions:read", "assistant:write", "channels:history", "channels:read", "chat:write", "commands", "files:read",
	"files:write", "groups:history", "groups:read", "im:history", "im:read", "im:write", "mpim:read", "reactions:write",
	"usergroups:read", "users:read", "users:read.email",
}

// essentialScopes are those without which nobody could be answered at all.
var essentialScopes = []string{"chat:write", "users:read"}

const apiTimeout = 15 * time.Second

// Deps are what a [Bot] is made from.
type Deps struct {
	Config config.Config
	DB     *store.DB
	Gate   *tools.Gate
	Agent  *agent.Agent
	Log    *slog.Logger
	// Transport carries every request to Slack. The socket uses its dialer and proxy.
	Transport *http.Transport
}

// A Bot serves one Slack workspace.
type Bot struct {
	Deps
	api       *slack.Client
	files     *slack.Client // the same, with time for a large file
	layout    card.Layout
	self      *slack.AuthTestResponse
	directory *directory
	outbox    *outbox
	answered  *memo[bool]          // commands and clicks, by trigger id
	lacking   *memo[bool]          // the agent pane's methods that this workspace has refused
	relayed   *memo[*rate.Limiter] // by person: how many more messages apps may send for them
	connected atomic.Bool
	commands  *tools.UserLimiter
	scanning  *semaphore.Weighted // lets one SBOM or VEX file into memory at a time
	waiting   sync.Map            // of forms that are still open: errand id to chan outcome
}

const botTokenHint = "it is the xoxb- token on the app's OAuth & Permissions page"

// New checks the bot token and its scopes. While Slack cannot be reached, it tries for a minute.
func New(ctx context.Context, deps Deps) (*Bot, error) {
	if deps.Config.Slack.BotToken == "" {
		return nil, errors.New("SLACK_BOT_TOKEN is not set; " + botTokenHint)
	}
	b := unauthenticated(deps)
	if err := b.authenticate(ctx); err != nil {
		return nil, err
	}
	b.directory.self, b.outbox.self = b.self, b.self
	return b, nil
}

func unauthenticated(deps Deps) *Bot {
	settings := deps.Config.Slack
	raw := rawClient{
		http:   &http.Client{Timeout: apiTimeout, Transport: newThrottle(deps.Transport)},
		apiURL: strings.TrimSuffix(cmp.Or(settings.APIURL, slack.APIURL), "/") + "/",
		token:  settings.BotToken,
	}
	patient := &http.Client{Timeout: 2 * time.Minute, Transport: deps.Transport}
	b := &Bot{
		Deps: deps, layout: card.Layout{Zone: deps.Config.Zone}, answered: newMemo[bool](10 * time.Minute), lacking: newMemo[bool](time.Hour),
		relayed:  newMemo[*rate.Limiter](time.Hour),
		scanning: semaphore.NewWeighted(1),
		commands: &tools.UserLimiter{Most: maxInFlight, Each: maxInFlight / 2, AtOnce: 8},
		files:    slack.New(raw.token, slack.OptionHTTPClient(patient), slack.OptionAPIURL(raw.apiURL)),
		api:      slack.New(raw.token, slack.OptionHTTPClient(raw.http), slack.OptionAPIURL(raw.apiURL), slack.OptionAppLevelToken(settings.AppToken)),
	}
	b.directory = newDirectory(b.api, deps)
	b.outbox = &outbox{db: b.DB, api: b.api, raw: raw, directory: b.directory, log: b.Log}
	return b
}

func (b *Bot) authenticate(ctx context.Context) (err error) {
	for wait := time.Second; ; wait *= 2 {
		if b.self, err = b.api.AuthTestContext(ctx); err == nil {
			return b.checkScopes()
		}
		if refused(err) {
			return fmt.Errorf("SLACK_BOT_TOKEN was refused (%w); %s", err, botTokenHint)
		}
		b.Log.Warn("cannot reach Slack", "error", err)
		if wait > 32*time.Second || tools.Sleep(ctx, wait) != nil {
			return fmt.Errorf("reach Slack: %w", err)
		}
	}
}

const scopesHint = "update the app from deploy/slack-manifest.yaml, which also has the events that it needs, and reinstall it"

// missingScopes finds none if Slack has not said which there are.
func (b *Bot) missingScopes() []string {
	header := b.self.Header.Get("X-OAuth-Scopes")
	granted := strings.Split(strings.ReplaceAll(header, " ", ""), ",")
	return slices.DeleteFunc(slices.Clone(Scopes), func(scope string) bool { return header == "" || slices.Contains(granted, scope) })
}

func (b *Bot) checkScopes() error {
	missing := b.missingScopes()
	if len(missing) == 0 {
		return nil
	}
	err := fmt.Errorf("SLACK_BOT_TOKEN lacks the scopes %s; %s", strings.Join(missing, ", "), scopesHint)
	if slices.ContainsFunc(essentialScopes, func(scope string) bool { return slices.Contains(missing, scope) }) {
		return err
	}
	b.Log.Error("some features will not work", "error", err)
	return nil
}

// Run serves until ctx ends, or until Slack refuses the app token for good.
func (b *Bot) Run(ctx context.Context) error {
	if b.Config.Slack.AppToken == "" {
		return errors.New("SLACK_APP_TOKEN is not set; " + appTokenHint)
	}
	b.directory.userList.patience = 5 * time.Second // a large workspace takes minutes, and posts must go on
	group, ctx := errgroup.WithContext(ctx)
	// Posting stops last, so that what the other workers finish meanwhile is still said.
	posting, stopPosting := context.WithCancel(context.WithoutCancel(ctx))
	var poster sync.WaitGroup
	defer poster.Wait()
	defer stopPosting()
	poster.Go(func() {
		store.Worker[post]{Queue: posts, Concurrency: 4, MaxTries: 14, Handle: b.outbox.deliver, GaveUp: b.abandonPost, Flush: true}.Run(posting, b.DB, b.Log)
	})
	for _, work := range []func(context.Context, *store.DB, *slog.Logger){
		// There are more of these than may wait for the model, so a plain question never does.
		store.Worker[question]{Queue: questions, Concurrency: 16, MaxTries: 5, Handle: b.answer, GaveUp: b.abandonQuestion}.Run,
		store.Worker[errand]{Queue: errands, Concurrency: 4, MaxTries: 5, Handle: b.runErrand, GaveUp: b.abandonErrand}.Run,
		store.Worker[slowCommand]{Queue: slowCommands, Concurrency: 2, MaxTries: 5, Handle: b.resumeCommand, GaveUp: b.abandonCommand}.Run,
		store.Worker[queue.NewsQuery]{Queue: batches, Concurrency: 1, MaxTries: 14, Handle: b.addressBatch}.Run,
		store.Worker[letter]{Queue: letters, Concurrency: 1, MaxTries: 14, Handle: b.writeLetter}.Run,
		store.Worker[[]store.StoppedDigest]{Queue: stopReports, Concurrency: 1, MaxTries: 14, Handle: b.reportStops}.Run,
		store.Worker[struct{}]{Queue: ownerReports, Concurrency: 1, MaxTries: 14, Handle: b.reportOwners}.Run,
		func(ctx context.Context, _ *store.DB, _ *slog.Logger) { b.gatherNews(ctx) },
	} {
		group.Go(func() error {
			work(ctx, b.DB, b.Log)
			return nil
		})
	}
	group.Go(func() error { return b.listen(ctx) })
	return group.Wait()
}
