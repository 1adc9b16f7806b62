package agent

import (
	"context"

	"prodsec/tools"
)

// HasModel reports whether the model is turned on.
func (a *Agent) HasModel() bool { return a.model != nil }

// DoTask has the model, which must be on, do one task on a text, with no tools. The caller must check the reply.
// It returns false if the model has failed, which it logs.
func (a *Agent) DoTask(ctx context.Context, task, text string) (reply string, ok bool) {
	t := &turn{agent: a, asker: tools.CallerFrom(ctx), mayWait: true}
	reply, failure := t.generate(ctx, task, text, replyTokens)
	return reply, failure == nil
}
