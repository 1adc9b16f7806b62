package eval

import (
	"context"

	"github.com/ollama/ollama/api"

	"prodsec/agent"
	"prodsec/tools"
	"prodsec/tools/card"
)

// PlainLoop is the loop that the agent is compared with. It has the same model, system prompt and gate.
// It offers every tool, and has no planner, repair, retry or check. After an error, it returns what it has so far.
func PlainLoop(a *agent.Agent, model *agent.Model) Asker {
	return func(ctx context.Context, question string) agent.Answer {
		ctx, cancel := context.WithTimeout(ctx, a.Limits.Total)
		defer cancel()

		caller := tools.CallerFrom(ctx).Within(tools.Read | tools.Write)
		caller.Caution = tools.ProposeWrites // or one question's write would change the next one's answer
		caller.Timeout = a.Limits.PerTool
		return runPlainLoop(tools.WithCaller(ctx, caller), a, model, question)
	}
}

func runPlainLoop(ctx context.Context, a *agent.Agent, model *agent.Model, question string) agent.Answer {
	var answer agent.Answer
	offered, err := a.AllTools(ctx)
	if err != nil {
		return answer
	}

	messages := []api.Message{{Role: "system", Content: agent.SystemPrompt}, {Role: "user", Content: question}}
	for range a.Limits.Rounds {
		reply, err := model.Chat(ctx, messages, offered, &answer.Usage)
		if err != nil {
			return answer
		}
		if len(reply.ToolCalls) == 0 {
			answer.Prose = reply.Content
			return answer
		}

		messages = append(messages, reply)
		for _, asked := range reply.ToolCalls {
			call := a.CallOverMCP(ctx, card.NewRequest(asked.Function.Name, asked.Function.Arguments.ToMap()))
			result := addCall(&answer, call)
			messages = append(messages, api.Message{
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
