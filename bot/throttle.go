package bot

import (
	"net/http"
	"strings"
	"time"

	"golang.org/x/time/rate"
)

// A throttle limits how often the socket reconnects. The library does not pause when a socket opens and closes at once.
type throttle struct {
	next    http.RoundTripper
	limiter *rate.Limiter
}

func newThrottle(next http.RoundTripper) throttle {
	return throttle{next: next, limiter: rate.NewLimiter(rate.Every(2*time.Second), 5)}
}

func (t throttle) RoundTrip(r *http.Request) (*http.Response, error) {
	if strings.HasSuffix(r.URL.Path, "apps.connections.open") {
		if err := t.limiter.Wait(r.Context()); err != nil {
			return nil, err
		}
	}
	return t.next.RoundTrip(r)
}
