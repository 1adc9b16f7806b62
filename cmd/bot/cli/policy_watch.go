package cli

import (
	"context"
	"fmt"
	"time"

	"prodsec/config"
	"prodsec/rules"
	"prodsec/tools/policy"
)

// policyPollInterval is how often serve reads the policy's files.
const policyPollInterval = 500 * time.Millisecond

// A policyWatcher puts a changed policy in force while serve runs.
type policyWatcher struct {
	app    *app
	config config.Config // a copy, because FindPolicy changes it

	// previous is the digest or the error that the last poll gave.
	previous string
	// reported is set once the admins know that the policy is broken, until it loads again.
	reported bool
}

// watchPolicy runs until ctx ends.
func (a *app) watchPolicy(ctx context.Context) {
	watcher := policyWatcher{app: a, config: a.config}
	ticker := time.NewTicker(policyPollInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
		if err := watcher.poll(ctx); err != nil && ctx.Err() == nil {
			a.log.Error("cannot deal with a change of policy", "error", err)
		}
	}
}

// poll acts only when two polls in a row agree, because a half-written file may load and require less.
func (w *policyWatcher) poll(ctx context.Context) error {
	w.config.FindPolicy(w.app.env.Dir)
	next, loadErr := w.config.Policy()
	var current string
	if loadErr != nil {
		current = loadErr.Error()
	} else {
		current = next.Digest
	}

	if current != w.previous {
		w.previous = current
		return nil
	}
	if loadErr != nil {
		return w.reportBroken(ctx, loadErr)
	}
	w.reported = false
	return w.adopt(ctx, next)
}

func (w *policyWatcher) adopt(ctx context.Context, next *rules.Policy) error {
	a := w.app
	inForce := a.gate.Policy().Digest
	if next.Digest == inForce {
		return nil
	}
	a.log.Info("the policy has changed", "from", inForce, "to", next.Digest)
	a.gate.SetPolicy(next)
	return a.adoptPolicy(ctx)
}

func (w *policyWatcher) reportBroken(ctx context.Context, loadErr error) error {
	if w.reported {
		return nil
	}

	const message = "the changed policy does not load, so the last good one stays in force"
	a := w.app
	inForce := a.gate.Policy().Digest
	a.log.Error(message, "policy", inForce, "faults", loadErr)
	if a.slack != nil {
		// Every replica builds the same id, so the message is sent once.
		id := fmt.Sprint(inForce, loadErr, a.db.Now().Format(time.DateOnly))
		if err := a.slack.TellAdmins(ctx, id, policy.BrokenCard(inForce, loadErr)); err != nil {
			return err
		}
	}
	w.reported = true
	return nil
}
