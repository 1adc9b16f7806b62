package agent

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/ollama/ollama/api"
)

// A Cause says why a question was not answered.
type Cause string

// The causes.
const (
	TooLong          Cause = "too_long"
	Refused          Cause = "refused"
	ModelOff         Cause = "model_off"
	ModelUnreachable Cause = "model_unreachable"
	// ModelUnfit is for a model that is missing, cannot call tools, or is not local.
	ModelUnfit Cause = "model_unfit"
	Busy       Cause = "busy"
	TimedOut   Cause = "timed_out"
	// Failed is for a model that gave no usable answer.
	Failed Cause = "failed"
	// Broken is for a fault in prodsec itself.
	Broken Cause = "unavailable"
)

// Failure is an error that says why a question was not answered. Its message can be shown to the asker.
type Failure struct {
	Cause   Cause  `json:"cause"`
	Message string `json:"message"`
	// Problem and Fix are the two parts of a message that says what an admin can do. Otherwise Fix is empty.
	Problem string `json:"-"`
	Fix     string `json:"-"`
}

func failuref(cause Cause, format string, args ...any) *Failure {
	message := fmt.Sprintf(format, args...)
	return &Failure{Cause: cause, Message: message, Problem: message}
}

// withFix adds what an admin can do.
func (t *Failure) withFix(fix string) *Failure {
	t.Fix = fix
	t.Message += " An admin can " + fix
	return t
}

func (t *Failure) Error() string { return t.Message }

// explain words a failure of the model for the asker. The server's address goes only to the log.
func (m *Model) explain(err error) *Failure {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure
	}
	status, _ := errors.AsType[api.StatusError](err)
	_, unreachable := errors.AsType[*url.Error](err)

	switch {
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		return failuref(TimedOut, "The model took too long to answer.")
	case unreachable:
		failure := failuref(ModelUnreachable, "Ollama, which runs the model, cannot be reached.")
		return failure.withFix("start it, or check OLLAMA_HOST.")
	case status.StatusCode == http.StatusNotFound:
		failure := failuref(ModelUnfit, "Ollama does not have the model %s.", m.name)
		return failure.withFix("get it with: ollama pull " + m.name)
	case strings.Contains(status.ErrorMessage, "does not support tools"):
		return m.cannotCallTools()
	case status.StatusCode == http.StatusServiceUnavailable:
		return failuref(Busy, "Ollama is busy. Please ask again in a minute.")
	case strings.Contains(status.ErrorMessage, "context"):
		return failuref(TooLong, "That needs more than the model can hold at once. Please ask about less.")
	default:
		return failuref(Failed, "The model gave no usable answer.")
	}
}

func (m *Model) cannotCallTools() *Failure {
	failure := failuref(ModelUnfit, "The model %s cannot call tools.", m.name)
	return failure.withFix("set OLLAMA_MODEL to one that can.")
}
