package eval

import (
	"context"

	"github.com/ollama/ollama/api"

	"prodsec/agent"
	"prodsec/tools"
	"prodsec/tools/card"
)

// PlainLoop is the loop that the agent is compared with: the same model, system
// prompt and gate, but every tool on offer, and no planner, repair, retry or check.
func PlainLoop(a *agent.Agent, model *agent.Model) Asker {
	return func(ctx context.Context, question string) (answer agent.Answer) {
		ctx, cancel := context.WithTimeout(ctx, a.Limits.Total)
		defer cancel()
		caller := tools.CallerFrom(ctx).Within(tools.Read | tools.Write)
		caller.Caution = tools.ProposeWrites // or one question's write would change the next one's answer
		caller.Timeout = a.Limits.PerTool
		ctx = tools.WithCaller(ctx, caller)
		offered, err := a.AllTools(ctx)
		messages := []api.Message{{Role: "system", Content: agent.SystemPrompt}, {Role: "user", Content: question}}
		for round := 0; err == nil && round < a.Limits.Rounds; round++ {
			var reply api.Message
			if reply, err = model.Chat(ctx, messages, offered, &answer.Usage); err == nil && len(reply.ToolCalls) == 0 {
				answer.Prose = reply.Content
				return answer
			}
			messages = append(messages, reply)
			for _, asked := range reply.ToolCalls {
				result := record(&answer, a.CallOverMCP(ctx, card.NewRequest(asked.Function.Name, asked.Function.Arguments.ToMap())))
				messages = append(messages, api.Message{Role: "tool", ToolName: asked.Function.Name, ToolCallID: asked.ID, Content: result})
			}
		}
		return answer
	}
}

// record adds a call to the answer, and returns what the model is told of it.
func record(answer *agent.Answer, call tools.Call) string {
	if call.Proposal != nil {
		answer.Pending = append(answer.Pending, *call.Proposal)
		return "Done."
	}
	answer.Calls = append(answer.Calls, call)
	if call.Refusal != nil {
		return "Error: " + call.Refusal.Error()
	}
	return string(call.JSON())
}
