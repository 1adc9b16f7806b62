package httpapi

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"prodsec/tools"
)

const (
	// uploadMemory is how many bytes of uploads are taken in at once. Those that would exceed it wait.
	uploadMemory = 320 << 20
	// uploadWait is how long an upload waits for that room, and uploadTimeout how long its body may then take.
	uploadWait    = 2 * time.Minute
	uploadTimeout = 5 * time.Minute
)

// admitUpload refuses a token that may only read, and a body of over limit bytes.
// It then waits until there is room for the body. Call release once that is no longer in memory.
func (s *Server) admitUpload(w http.ResponseWriter, r *http.Request, limit int) (release func(), err error) {
	if !mayWrite(r.Context()) {
		const message = "An upload needs a token with the scope write."
		return nil, newError(http.StatusForbidden, string(tools.Forbidden), message)
	}
	if r.ContentLength > int64(limit) {
		discardBody(r)
		return nil, tooLarge(int64(limit))
	}
	size := int64(maxBodySize(r, limit))
	r.Body = http.MaxBytesReader(w, r.Body, int64(limit))

	if err := extendDeadlines(w); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(r.Context(), uploadWait)
	defer cancel()
	if err := s.uploading.Acquire(ctx, size); err != nil {
		return nil, newError(
			http.StatusTooManyRequests,
			"busy",
			"Too many uploads are under way. Try again in a moment.",
		)
	}
	return func() { s.uploading.Release(size) }, nil
}

func mayWrite(ctx context.Context) bool { return tools.CallerFrom(ctx).Reach&tools.Write != 0 }

// extendDeadlines replaces the server's own timeouts, which are for small requests.
func extendDeadlines(w http.ResponseWriter) error {
	connection := http.NewResponseController(w)
	deadline := time.Now().Add(uploadWait + uploadTimeout)
	if err := connection.SetReadDeadline(deadline); err != nil {
		return err
	}
	return connection.SetWriteDeadline(deadline.Add(uploadTimeout))
}

// maxBodySize is the most bytes that a body can have once it has been admitted with this limit.
func maxBodySize(r *http.Request, limit int) int {
	if r.ContentLength < 0 {
		return limit
	}
	return int(r.ContentLength)
}

// readBody reads a body that [Server.admitUpload] has admitted with this limit.
func readBody(r *http.Request, limit int) ([]byte, error) {
	content, err := tools.ReadFile(r.Body, maxBodySize(r, limit))
	if err != nil {
		return nil, bodyError(err, "The body did not arrive whole.")
	}
	return content, nil
}

// discardBody reads the rest of a body that is refused, because a client that is still sending may never see the
// refusal. It leaves a client alone that waits to be asked for its body.
func discardBody(r *http.Request) {
	if r.Header.Get("Expect") == "" {
		_, _ = io.CopyN(io.Discard, r.Body, uploadMemory) // the refusal is sent in any case
	}
}

// bodyError refuses a body that could not be read, with the message unless it was too large.
func bodyError(err error, message string) *apiError {
	if exceeded, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return tooLarge(exceeded.Limit)
	}
	return newError(http.StatusBadRequest, "malformed_body", message)
}

func tooLarge(limit int64) *apiError {
	message := fmt.Sprintf("The body is over the limit of %d MB. Nothing was changed.", limit>>20)
	return newError(http.StatusRequestEntityTooLarge, "too_large", message)
}
