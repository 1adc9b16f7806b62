// Package slacktest is a loopback Slack for tests: the Web API and Socket Mode,
// served on 127.0.0.1 to a bot in the same process or another. In a
// [testing/synctest] bubble, it is served in memory; see [nettest].
//
// A test describes a workspace, acts as the people in it and waits for what
// they would see:
//
//	s := slacktest.New(t)
//	s.AddUser(slacktest.User{ID: "UDANA"})
//	s.AddChannel(slacktest.Channel{ID: "CGENERAL", Name: "general"})
//	startBot(t, s.URL(), slacktest.BotToken, slacktest.AppToken)
//	s.Command("UDANA", "CGENERAL", "/readiness", "billing")
//	card := s.Next(func(m slacktest.Message) bool { return m.OnlyFor == "UDANA" })
//	s.Click("UDANA", card, "Show blockers")
//
// A request that breaks one of Slack's limits is a violation. So is one that
// Slack accepts but a careful bot never sends, such as a post that may unfurl.
// Violations fail the test when it ends, even if the bot swallowed the error.
//
// The limits follow Slack's documentation and public bug reports; they have not
// been compared with Slack itself. The server shares no code with slack-go, so
// that it cannot share a mistake with it.
package slacktest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"prodsec/tools/nettest"
)

// The credentials and identity of the one app that is installed.
const (
	BotToken  = "xoxb-slacktest"
	AppToken  = "xapp-slacktest"
	BotUserID = "U0BOT"
	BotID     = "B0BOT"
	TeamID    = "T0TEAM"

	appID = "A0APP"
)

// The bot of another app; see [FromBot].
const (
	OtherBotUserID = "U0OTHERBOT"
	otherBotID     = "B0OTHER"
)

// waitTimeout is how long a wait lasts before it fails the test.
const waitTimeout = 20 * time.Second

// A Server is one Slack workspace. It is safe for concurrent use.
type Server struct {
	tb      testing.TB
	http    *httptest.Server
	dumpDir string
	done    chan struct{}  // closed when the test ends
	serving sync.WaitGroup // WebSocket handlers, which http does not wait for

	// mu guards the fields below. Exported methods and the serve methods lock
	// it. The others need it to be locked, unless they lock it themselves.
	mu         sync.Mutex
	changed    chan struct{} // see wait; nil while nobody waits
	violations []string
	lastID     int
	lastTS     int64 // microseconds
	workspace
	access
	pane agentPane
	faults
	socketMode
	transcript
	screens
}

// New starts a server that lasts until the test ends. If the environment
// variable SLACKTEST_DUMP names a folder, each message and view that the bot
// shows is written there as a numbered JSON file.
func New(tb testing.TB) *Server {
	app, err := readManifest()
	if err != nil {
		tb.Fatalf("slacktest: %v", err)
	}

	s := &Server{
		tb:         tb,
		dumpDir:    os.Getenv("SLACKTEST_DUMP"),
		done:       make(chan struct{}),
		workspace:  newWorkspace(),
		access:     newAccess(app),
		faults:     newFaults(),
		socketMode: newSocketMode(),
		transcript: newTranscript(),
		screens:    newScreens(),
	}
	mux := http.NewServeMux()
	mux.HandleFunc("/api/{method}", s.serveAPI)
	mux.HandleFunc("GET /socket", s.serveSocket)
	mux.HandleFunc("POST /respond/{id}", s.serveResponse)
	mux.HandleFunc("GET /files/{id}/{name}", s.serveDownload)
	mux.HandleFunc("POST /upload/{id}", s.serveUpload)
	mux.HandleFunc("/", s.serveUnknown)
	s.http = nettest.NewServer(tb, mux)
	tb.Cleanup(s.close)
	return s
}

// URL returns the base address of the Web API, which ends in a slash.
func (s *Server) URL() string { return s.http.URL + "/api/" }

func (s *Server) close() {
	close(s.done)
	s.http.CloseClientConnections()
	s.http.Close()
	s.serving.Wait()

	s.mu.Lock()
	defer s.mu.Unlock()
	for _, v := range s.violations {
		s.tb.Errorf("slacktest: %s", v)
	}
}

// wait reports whether ready became true in time. It calls ready again after
// each notify. It does not hold the lock then, so ready may run a test's own code.
func (s *Server) wait(ready func() bool) bool {
	timeout := time.After(waitTimeout)
	for {
		s.mu.Lock()
		if s.changed == nil {
			s.changed = make(chan struct{})
		}
		changed := s.changed
		s.mu.Unlock()
		if ready() {
			return true
		}
		select {
		case <-changed:
		case <-timeout:
			return false
		}
	}
}

// failWait fails the test after a wait has timed out, and prints the state that may explain why.
func (s *Server) failWait(awaited string) {
	s.tb.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	var seen strings.Builder
	for _, p := range s.posts[max(0, len(s.posts)-30):] {
		fmt.Fprintf(&seen, "\n%v", p.Message)
	}

	for _, v := range s.visibleViews() {
		fmt.Fprintf(&seen, "\n%v", v)
	}
	s.tb.Fatalf("slacktest: waited %v for %s\nopen sockets: %d; calls: %v; latest messages and open views:%s",
		waitTimeout, awaited, len(s.sockets), s.calls, seen.String())
}

func (s *Server) locked(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

func (s *Server) notify() {
	if s.changed != nil {
		close(s.changed)
		s.changed = nil
	}
}

func (s *Server) violate(format string, args ...any) {
	s.violations = append(s.violations, fmt.Sprintf(format, args...))
}

func (s *Server) newID(prefix string) string {
	s.lastID++
	return fmt.Sprintf("%s%08d", prefix, s.lastID)
}

// newTS returns the time as a message timestamp, unique in the workspace.
func (s *Server) newTS() string {
	s.lastTS = max(s.lastTS+1, time.Now().UnixMicro())
	return fmt.Sprintf("%d.%06d", s.lastTS/1e6, s.lastTS%1e6)
}

// dumped numbers the files of all servers, which share one folder.
var dumped atomic.Int64

func (s *Server) dump(kind string, raw []byte) {
	if s.dumpDir == "" {
		return
	}

	test, _, _ := strings.Cut(s.tb.Name(), "/")
	number := dumped.Add(1)
	name := fmt.Sprintf("%04d-%s-%s.json", number, test, kind)
	if err := os.MkdirAll(s.dumpDir, 0o755); err != nil {
		s.violate("SLACKTEST_DUMP: %v", err)
		return
	}
	if err := os.WriteFile(filepath.Join(s.dumpDir, name), raw, 0o644); err != nil {
		s.violate("SLACKTEST_DUMP: %v", err)
	}
}
