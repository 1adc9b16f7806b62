package agent

import "fmt"

// A Cause is why a question went unanswered.
type Cause string

// The causes.
const (
	TooLong          Cause = "too_long"
	Refused          Cause = "refused"
	ModelOff         Cause = "model_off"
	ModelUnreachable Cause = "model_unreachable"
	// ModelUnfit means that the model is missing, cannot call tools, or is not local.
	ModelUnfit Cause = "model_unfit"
	Busy       Cause = "busy"
	TimedOut   Cause = "timed_out"
	// Failed is the model's doing, and Broken is ours.
	Failed Cause = "failed"
	Broken Cause = "unavailable"
)

// Trouble is why a question went unanswered, in words fit for the asker.
type Trouble struct {
	Cause   Cause  `json:"cause"`
	Message string `json:"message"`
}

func troublef(cause Cause, format string, args ...any) *Trouble {
	return &Trouble{Cause: cause, Message: fmt.Sprintf(format, args...)}
}

func (t *Trouble) Error() string { return t.Message }
