package eval

import (
	"context"

	"github.com/ollama/ollama/api"

	"prodsec/agent"
	"prodsec/tools"
	"prodsec/tools/card"
)

// PlainLoop is the loop that the agent is compared with. It has the same model, system prompt and gate.
// It offers every tool, and has no router, repair, retry or check. After an error, it returns what it has so far.
// It remembers only the latest conversation, and answers one question at a time.
func PlainLoop(a *agent.Agent, model *agent.Model) Asker {
	loop := &plainLoop{agent: a, model: model}
	return loop.ask
}

type plainLoop struct {
	agent *agent.Agent
	model *agent.Model
	// messages are those of conversation.
	conversation string
	messages     []api.Message
}

func (l *plainLoop) ask(ctx context.Context, q agent.Question) agent.Answer {
	ctx, cancel := context.WithTimeout(ctx, l.agent.Limits.Total)
	defer cancel()

	caller := tools.CallerFrom(ctx).Within(tools.Read | tools.Write)
	caller.Caution = tools.ProposeWrites // or one question's write would change the next one's answer
	caller.Timeout = l.agent.Limits.PerTool

	if q.Conversation == "" || q.Conversation != l.conversation {
		l.conversation = q.Conversation
		l.messages = []api.Message{{Role: "system", Content: agent.SystemPrompt}}
	}
	l.messages = append(l.messages, api.Message{Role: "user", Content: q.Text})
	return l.run(tools.WithCaller(ctx, caller))
}

func (l *plainLoop) run(ctx context.Context) agent.Answer {
	var answer agent.Answer
	offered, err := l.agent.AllTools(ctx)
	if err != nil {
		return answer
	}

	for range l.agent.Limits.Rounds {
		reply, err := l.model.Chat(ctx, l.messages, offered, &answer.Usage)
		if err != nil {
			return answer
		}
		l.messages = append(l.messages, reply)
		if len(reply.ToolCalls) == 0 {
			answer.Prose = reply.Content
			return answer
		}

		for _, asked := range reply.ToolCalls {
			call := l.agent.CallOverMCP(ctx, card.NewRequest(asked.Function.Name, asked.Function.Arguments.ToMap()))
			result := addCall(&answer, call)
			l.messages = append(l.messages, api.Message{
				Role:       "tool",
				ToolName:   asked.Function.Name,
				ToolCallID: asked.ID,
				Content:    result,
			})
		}
	}
	return answer
}

// addCall adds a call to the answer, and returns what the model is told of it.
func addCall(answer *agent.Answer, call tools.Call) string {
	if call.Proposal != nil {
		answer.Pending = append(answer.Pending, *call.Proposal)
		return "Done."
	}
	answer.Calls = append(answer.Calls, call)
	return agent.OutcomeText(call)
}
