package cli

import (
	"context"

	"prodsec/config"
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools/intake"
)

// loadPolicy returns the configured policy.
// If that is broken and the command can work without it, it returns the built-in policy as a fallback.
func loadPolicy(cfg config.Config, opts options) (_ *rules.Policy, isFallback bool, _ error) {
	configured, err := cfg.Policy()
	if err == nil {
		return configured, false, nil
	}
	if !opts.noPolicyChange {
		return nil, false, err
	}

	builtIn, err := config.Default().Policy()
	if err != nil {
		return nil, false, err
	}
	return builtIn, true, nil
}

// adoptPolicy records that the gate's policy is now in force, and has stored evidence read for its signals.
func (a *app) adoptPolicy(ctx context.Context) error {
	if err := a.recordPolicy(ctx); err != nil {
		return err
	}
	return intake.FollowSignals(ctx, a.db, a.gate)
}

// recordPolicy does nothing if the database already says that the gate's policy is in force.
func (a *app) recordPolicy(ctx context.Context) error {
	last, err := store.ReadValue(ctx, a.db, lastPolicyDigest)
	if err != nil {
		return err
	}
	if last == a.gate.Policy().Digest {
		return nil
	}

	return a.gate.CallAsSystem(ctx, "policy", "adopt_policy", noArguments)
}

// useLastPolicy gives the gate the policy that was last in force. It does nothing if there is none.
func (a *app) useLastPolicy(ctx context.Context) error {
	return a.db.Read(ctx, func(tx *store.Tx) error {
		digest, err := lastPolicyDigest(tx)
		if err != nil {
			return err
		}
		if digest == "" {
			return nil
		}

		last, err := tx.KeptPolicy(digest)
		if err != nil {
			return err
		}
		a.gate.SetPolicy(last)
		return nil
	})
}

// lastPolicyDigest returns "" if no policy has been in force yet.
func lastPolicyDigest(tx *store.Tx) (string, error) {
	terms, err := tx.Adoptions(1)
	if err != nil {
		return "", err
	}
	if len(terms) == 0 {
		return "", nil
	}
	return terms[0].Digest, nil
}
