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

// Trouble is an error that says why a question was not answered. Its message can be shown to the asker.
type Trouble struct {
	Cause   Cause  `json:"cause"`
	Message string `json:"message"`
	// Problem and Fix are the two parts of a message that says what an admin can do. Otherwise Fix is empty.
	Problem string `json:"-"`
	Fix     string `json:"-"`
}

func troublef(cause Cause, format string, args ...any) *Trouble {
	message := fmt.Sprintf(format, args...)
	return &Trouble{Cause: cause, Message: message, Problem: message}
}

// withFix adds what an admin can do.
func (t *Trouble) withFix(fix string) *Trouble {
	t.Fix = fix
	t.Message += " An admin can " + fix
	return t
}

func (t *Trouble) Error() string { return t.Message }

// explain words a failure of the model for the asker. The server's address goes only to the log.
func (m *Model) explain(err error) *Trouble {
	if trouble, ok := errors.AsType[*Trouble](err); ok {
		return trouble
	}
	status, _ := errors.AsType[api.StatusError](err)
	_, unreachable := errors.AsType[*url.Error](err)

	switch {
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		return troublef(TimedOut, "The model took too long to answer.")
	case unreachable:
		trouble := troublef(ModelUnreachable, "Ollama, which runs the model, cannot be reached.")
		return trouble.withFix("start it, or check OLLAMA_HOST.")
	case status.StatusCode == http.StatusNotFound:
		trouble := troublef(ModelUnfit, "Ollama does not have the model %s.", m.name)
		return trouble.withFix("get it with: ollama pull " + m.name)
	case strings.Contains(status.ErrorMessage, "does not support tools"):
		return m.cannotCallTools()
	case status.StatusCode == http.StatusServiceUnavailable:
		return troublef(Busy, "Ollama is busy. Please ask again in a minute.")
	case strings.Contains(status.ErrorMessage, "context"):
		return troublef(TooLong, "That needs more than the model can hold at once. Please ask about less.")
	default:
		return troublef(Failed, "The model gave no usable answer.")
	}
}

func (m *Model) cannotCallTools() *Trouble {
	trouble := troublef(ModelUnfit, "The model %s cannot call tools.", m.name)
	return trouble.withFix("set OLLAMA_MODEL to one that can.")
}
