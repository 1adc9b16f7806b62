package cli

import (
	"context"
	"errors"
	"log/slog"

	"prodsec/agent"
	"prodsec/config"
	"prodsec/tools"
)

// newModel returns a client for the configured model. It does not connect yet.
func newModel(env Environment, cfg config.Config, log *slog.Logger) (*agent.Model, error) {
	model, err := agent.NewModel(cfg.Ollama.Host, cfg.Ollama.Model, log)
	if err != nil {
		return nil, err
	}
	model.SetDial(env.Network.Transport.DialContext)
	if cfg.Ollama.KeepAlive != nil {
		model.KeepAlive = *cfg.Ollama.KeepAlive
	}
	return model, nil
}

// withAgent starts the MCP server and the agent, calls run, and closes the agent.
func (a *app) withAgent(ctx context.Context, run appFunc) (err error) {
	a.mcp = tools.NewServer(a.gate, a.env.Version)
	a.agent, err = agent.New(ctx, agent.Deps{Server: a.mcp, Gate: a.gate, DB: a.db, Model: a.model, Log: a.log})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, a.agent.Close()) }()

	if timeout := a.config.Ollama.Timeout; timeout > 0 {
		a.agent.Limits.PerModelCall = timeout
		a.agent.Limits.Total = timeout * 5 / 2
	}
	return run(ctx, a)
}
