package scatest

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"prodsec/tools/nettest"
)

// A Mirror serves a folder of feeds on the loopback, with ETags, and counts what it is asked for.
type Mirror struct {
	URL string
	Dir string

	mu       sync.Mutex
	handlers map[string]http.HandlerFunc
	asked    map[string]int
	sent     map[string]int
}

// NewMirror serves dir until the test ends.
func NewMirror(tb testing.TB, dir string) *Mirror {
	tb.Helper()
	m := &Mirror{
		Dir:      dir,
		handlers: map[string]http.HandlerFunc{},
		asked:    map[string]int{},
		sent:     map[string]int{},
	}
	m.URL = nettest.NewServer(tb, m).URL
	return m
}

func (m *Mirror) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name := strings.TrimPrefix(r.URL.Path, "/")
	m.mu.Lock()
	m.asked[name]++
	handler := m.handlers[name]
	m.mu.Unlock()

	if handler == nil {
		handler = m.ServeFile
	}
	handler(w, r)
}

// ServeFile answers as the mirror does for a file that has no handler of its own.
func (m *Mirror) ServeFile(w http.ResponseWriter, r *http.Request) {
	name := strings.TrimPrefix(r.URL.Path, "/")
	content, err := fs.ReadFile(os.DirFS(m.Dir), name)
	if err != nil {
		http.NotFound(w, r)
		return
	}

	tag := fmt.Sprintf(`"%x"`, sha256.Sum256(content))
	w.Header().Set("ETag", tag)
	if r.Header.Get("If-None-Match") == tag {
		w.WriteHeader(http.StatusNotModified)
		return
	}

	m.mu.Lock()
	m.sent[name]++
	m.mu.Unlock()
	_, _ = w.Write(content) // the client sees if that fails
}

// Handle sets the handler for one file. A nil handler restores the default.
func (m *Mirror) Handle(name string, handler http.HandlerFunc) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.handlers[name] = handler
}

// Refuse answers 403 for one file.
func (m *Mirror) Refuse(name string) {
	m.Handle(name, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) })
}

// Asked counts the requests for a file.
func (m *Mirror) Asked(name string) int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.asked[name]
}

// Sent counts the downloads of a file.
func (m *Mirror) Sent(name string) int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.sent[name]
}

// Requests names every file that has been asked for, sorted.
func (m *Mirror) Requests() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return strings.Join(slices.Sorted(maps.Keys(m.asked)), " ")
}
