package cli

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"prodsec/tools"
	"prodsec/tools/readiness"
)

// While a server matches SBOMs with the advisories, the gate is asked again for up to five minutes.
const (
	gateInterval = 5 * time.Second
	maxGateTries = 60
)

type gateCommand struct {
	Product string  `arg:"" help:"The product's id or name."`
	Version *string `placeholder:"V" help:"The version that is being released. By default, the current one."`
	serverFlag
	commonFlags
}

func (c gateCommand) Run(ctx context.Context, env Environment) error {
	query := readiness.GateQuery{Product: c.Product, Require: readiness.RequireSignOff}
	if c.Version != nil {
		if *c.Version == "" { // as from a variable that is not set
			return errors.New("--version is empty; name the version, or leave the flag out for the current one")
		}
		query.Version = *c.Version
	}
	if c.Server != nil {
		return c.askServer(ctx, env, query)
	}

	opts := c.options()
	opts.requireDatabase = true
	return withApp(ctx, env, opts, func(ctx context.Context, a *app) error {
		if err := a.matchWaitingSBOMs(ctx); err != nil {
			return err
		}
		gate, err := query.Decide(a.gate.Call(ctx, query.Request()))
		if err != nil {
			return err
		}
		return c.print(env, gate)
	})
}

func (c gateCommand) askServer(ctx context.Context, env Environment, query readiness.GateQuery) error {
	server, err := c.remote(env, c.asFlag)
	if err != nil {
		return err
	}
	for tries := 1; ; tries++ {
		gate, err := server.gate(ctx, query)
		if err != nil {
			return err
		}
		if gate.Cause != readiness.CauseMatching || tries == maxGateTries {
			return c.print(env, gate)
		}

		if tries == 1 {
			env.statusf("%s Waiting for that.", gate.Message)
		}
		if err := tools.Sleep(ctx, gateInterval); err != nil {
			return err
		}
	}
}

func (c gateCommand) print(env Environment, gate readiness.Gate) error {
	if err := c.printer(env).Print(gate, readiness.GateCard(gate)); err != nil {
		return err
	}
	if gate.Cause != "" {
		return errNegative
	}
	return nil
}

func (r remote) gate(ctx context.Context, query readiness.GateQuery) (readiness.Gate, error) {
	reply, err := r.send(ctx, remoteRequest{
		method:     http.MethodGet,
		product:    query.Product,
		route:      "readiness",
		parameters: map[string]string{"require": query.Require, "version": query.Version},
	})
	if err != nil {
		return readiness.Gate{}, err
	}

	var gate readiness.Gate
	if reply.status == http.StatusConflict {
		err := json.Unmarshal(reply.body, &gate)
		if err == nil && gate.Cause != "" {
			return gate, nil
		}
	}
	if err := reply.decode(&gate); err != nil {
		return readiness.Gate{}, err
	}
	if !gate.SignedOff {
		return readiness.Gate{}, errors.New("the server's answer has no sign-off in it; check --server")
	}
	return gate, nil
}
