package cli

import (
	"context"
	"fmt"
	"time"

	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/policy"
)

// reloadEvery is how often serve reads the policy's files.
const reloadEvery = 500 * time.Millisecond

// adoptPolicy keeps the policy in force by its digest, if it is not the last that was.
func (a *app) adoptPolicy(ctx context.Context) error {
	var last []store.Term
	err := a.db.Read(ctx, func(tx *store.Tx) (err error) {
		last, err = tx.Terms(1)
		return err
	})
	if err != nil || len(last) > 0 && last[0].Digest == a.gate.Policy().Digest {
		return err
	}
	caller := tools.System("policy")
	caller.Reach |= tools.Local
	_, err = tools.Value[store.Term](a.gate.Call(tools.WithCaller(ctx, caller), card.NewRequest("adopt_policy", struct{}{})))
	return err
}

// watchPolicy takes up a changed policy until ctx ends. It acts only on what two readings
// in a row agree on, since a file that is half written may well load, and require less.
func (a *app) watchPolicy(ctx context.Context) {
	settings, ticker := a.config, time.NewTicker(reloadEvery)
	defer ticker.Stop()
	var (
		previous string
		told     bool
	)
	for {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
		settings.FindPolicy(a.Dir)
		next, fault := settings.Policy()
		reading := fmt.Sprint(fault)
		if fault == nil {
			reading = next.Digest
		}
		settled, inForce := reading == previous, a.gate.Policy().Digest
		previous = reading
		var err error
		switch {
		case !settled:
		case fault == nil:
			if told = false; next.Digest != inForce {
				a.log.Info("the policy has changed", "from", inForce, "to", next.Digest)
				a.gate.SetPolicy(next)
				err = a.adoptPolicy(ctx)
			}
		case !told:
			a.log.Error("the changed policy does not load, so the last good one stays in force", "policy", inForce, "faults", fault)
			if a.slack != nil { // every replica gives the message the same id
				err = a.slack.TellAdmins(ctx, fmt.Sprint(inForce, fault, a.db.Now().Format(time.DateOnly)), policy.BrokenCard(inForce, fault))
			}
			told = err == nil
		}
		if err != nil && ctx.Err() == nil {
			a.log.Error("cannot deal with a change of policy", "error", err)
		}
	}
}
