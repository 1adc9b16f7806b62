// Package bot is the Slack door. It receives a request, identifies the person, hands the request to the gate or the
// agent, and delivers the reply.
//
// A command that only reads is answered in its acknowledgement. Any other request is stored before it is
// acknowledged, and a job answers it. Replies go through the outbox, which decides who may read each one and posts it
// at most once.
//
// To follow a request, start at socket.go. It leads to events.go, commands.go and clicks.go. The jobs are listed in
// workers.go.
package bot

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/slack-go/slack"
	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"prodsec/agent"
	"prodsec/config"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

const (
	apiTimeout  = 15 * time.Second
	fileTimeout = 2 * time.Minute
)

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
	layout card.Layout

	api     *slack.Client
	fileAPI *slack.Client // like api, with a longer timeout
	raw     rawClient
	self    *slack.AuthTestResponse

	directory *directory
	outbox    *outbox
	connected atomic.Bool
	waiters   formWaiters

	checkingOwners sync.Mutex

	handled        ttlSet                   // the ids of commands and clicks, so that a second delivery is ignored
	unsupported    ttlSet                   // the agent pane's features that this workspace has refused
	relayLimiters  *ttlCache[*rate.Limiter] // by user id: how many more messages apps may send for that person
	commandLimiter *tools.UserLimiter
	largeFileSlot  *semaphore.Weighted // lets one SBOM or VEX file into memory at a time
}

// New checks the bot token and its scopes. If Slack cannot be reached, it tries again for about a minute.
func New(ctx context.Context, deps Deps) (*Bot, error) {
	if deps.Config.Slack.BotToken == "" {
		return nil, errors.New("SLACK_BOT_TOKEN is not set; " + botTokenHint)
	}
	b := unauthenticated(deps)
	if err := b.authenticate(ctx); err != nil {
		return nil, err
	}
	if err := b.checkScopes(); err != nil {
		return nil, err
	}
	return b, nil
}

// unauthenticated returns a bot that does not yet know who it is. See [Bot.setIdentity].
func unauthenticated(deps Deps) *Bot {
	settings := deps.Config.Slack
	apiURL := strings.TrimSuffix(cmp.Or(settings.APIURL, slack.APIURL), "/") + "/"
	apiClient := &http.Client{Timeout: apiTimeout, Transport: newThrottle(deps.Transport)}
	fileClient := &http.Client{Timeout: fileTimeout, Transport: deps.Transport}

	api := slack.New(
		settings.BotToken,
		slack.OptionHTTPClient(apiClient),
		slack.OptionAPIURL(apiURL),
		slack.OptionAppLevelToken(settings.AppToken),
	)
	raw := rawClient{http: apiClient, apiURL: apiURL, token: settings.BotToken}
	directory := newDirectory(api, deps)

	return &Bot{
		Deps:           deps,
		layout:         card.Layout{Zone: deps.Config.Zone},
		api:            api,
		fileAPI:        slack.New(settings.BotToken, slack.OptionHTTPClient(fileClient), slack.OptionAPIURL(apiURL)),
		raw:            raw,
		directory:      directory,
		outbox:         &outbox{db: deps.DB, api: api, raw: raw, directory: directory, log: deps.Log},
		handled:        newTTLSet(10 * time.Minute),
		unsupported:    newTTLSet(time.Hour),
		relayLimiters:  newTTLCache[*rate.Limiter](time.Hour),
		commandLimiter: &tools.UserLimiter{MaxTotal: maxInFlight, MaxPerUser: maxInFlight / 2, MaxRunningPerUser: 8},
		largeFileSlot:  semaphore.NewWeighted(1),
	}
}

func (b *Bot) setIdentity(self *slack.AuthTestResponse) {
	b.self = self
	b.directory.self = self
	b.outbox.self = self
}
