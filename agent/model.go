package agent

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/ollama/ollama/api"

	"prodsec/tools"
)

const (
	// defaultKeepAlive lasts overnight. With Ollama's five minutes, most questions would wait for the model to load.
	defaultKeepAlive = 24 * time.Hour
	// maxWaiting bounds the questions that hold or wait for the model. Ollama itself would queue them without limit.
	maxWaiting = 12
	// maxWaitingPerUser bounds those of one person. People take turns.
	maxWaitingPerUser = 8
)

// A Model is a model on an Ollama server. It answers one question at a time.
type Model struct {
	// Observe, if it is set before the first question, gets the cost and the error of each call.
	Observe func(tokens int, took time.Duration, err error)
	// KeepAlive is how long Ollama keeps the model loaded after a call. A negative value means forever.
	// It may be changed before the first question.
	KeepAlive time.Duration

	name       string
	host       *url.URL
	http       *http.Client
	log        *slog.Logger
	knownLocal atomic.Bool
	limiter    *tools.UserLimiter
	semaphore  chan struct{} // held by the question that has the model
}

// NewModel names a model. It does not contact the server.
// host takes the forms of OLLAMA_HOST, and an empty host means Ollama's default.
func NewModel(host, name string, log *slog.Logger) (*Model, error) {
	address, err := parseHost(cmp.Or(host, "127.0.0.1"))
	if err != nil {
		return nil, err
	}
	return &Model{
		KeepAlive: defaultKeepAlive,
		name:      strings.TrimSuffix(name, ":local"),
		host:      address,
		http:      &http.Client{Transport: &http.Transport{}}, // no proxy, because it would see every prompt
		log:       log,
		limiter:   &tools.UserLimiter{MaxTotal: maxWaiting, MaxPerUser: maxWaitingPerUser, MaxRunningPerUser: 1},
		semaphore: make(chan struct{}, 1),
	}, nil
}

// SetDial replaces the function that connects to the server. It may be called before the first question.
func (m *Model) SetDial(dial func(ctx context.Context, network, address string) (net.Conn, error)) {
	m.http.Transport = &http.Transport{DialContext: dial}
}

var errBadHost = errors.New("OLLAMA_HOST must be a host, a host and port, or an http or https URL")

func parseHost(host string) (*url.URL, error) {
	hasScheme := strings.Contains(host, "://")
	if !hasScheme {
		host = "http://" + host
	}
	address, err := url.Parse(host)
	if err != nil {
		return nil, errBadHost
	}
	isHTTP := address.Scheme == "http" || address.Scheme == "https"
	if !isHTTP || address.Host == "" {
		return nil, errBadHost
	}

	if !hasScheme && address.Port() == "" {
		address.Host = net.JoinHostPort(address.Hostname(), "11434")
	}
	return address, nil
}

// acquire waits for the model, for the caller in ctx, and returns the function that frees it.
func (m *Model) acquire(ctx context.Context) (release func(), err error) {
	leaveQueue, err := m.limiter.Take(ctx, tools.CallerFrom(ctx).ID())
	if errors.Is(err, tools.ErrBusy) {
		return nil, failuref(Busy, "The model is busy with other questions. Please ask again in a minute.")
	}
	if err != nil {
		return nil, err
	}

	select {
	case m.semaphore <- struct{}{}:
		return func() {
			<-m.semaphore
			leaveQueue()
		}, nil
	case <-ctx.Done():
		leaveQueue()
		return nil, ctx.Err()
	}
}

// Check confirms that the model exists, is local and can call tools. It does not run the model.
func (m *Model) Check(ctx context.Context) *Failure {
	if err := m.requireLocal(ctx); err != nil {
		return m.explain(err)
	}
	shown, err := m.show(ctx)
	if err != nil {
		return m.explain(err)
	}
	if !slices.Contains(shown.Capabilities, "tools") {
		return m.cannotCallTools()
	}
	return nil
}

// requireLocal refuses a model that would send prompts to Ollama's cloud.
func (m *Model) requireLocal(ctx context.Context) error {
	if m.knownLocal.Load() {
		return nil
	}
	notLocal := failuref(ModelUnfit, "The model %s runs in Ollama's cloud, and prodsec uses only local models.", m.name)

	name := strings.ToLower(m.name)
	server := strings.ToLower(m.host.Hostname())
	hasCloudName := strings.HasSuffix(name, ":cloud") || strings.HasSuffix(name, "-cloud")
	if hasCloudName || strings.HasSuffix("."+server, ".ollama.com") {
		return notLocal
	}

	shown, err := m.show(ctx)
	if _, ok := errors.AsType[api.StatusError](err); ok {
		return nil // the chat will get the same error, and localName keeps it local
	}
	if err != nil {
		return err
	}
	if shown.RemoteHost != "" {
		return notLocal
	}

	if !isThisMachine(server) {
		m.log.Warn("questions and tool results go to a model on another host", "host", m.host.Host)
	}
	m.knownLocal.Store(true)
	return nil
}

func isThisMachine(hostname string) bool {
	ip := net.ParseIP(hostname)
	return hostname == "localhost" || ip.IsLoopback() || ip.IsUnspecified()
}

func (m *Model) show(ctx context.Context) (*api.ShowResponse, error) {
	return api.NewClient(m.host, m.http).Show(ctx, &api.ShowRequest{Model: m.localName()})
}

// localName is the model's name with the suffix that forbids Ollama to forward a request.
func (m *Model) localName() string { return m.name + ":local" }
