package edit

import (
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools/patch"
)

// CompleteScanned completes a scanner's service if it has run for this version, in every scope that the last sign-off
// had. It reports whether it did. A block or a failure that a reviewer has recorded stays, until a reviewer lifts it.
func (e *Edit) CompleteScanned(name, reason string) (bool, error) {
	if !e.isOpen() {
		return false, nil
	}
	service := e.Assessment.Service(name)
	isHeld := service.Status == rules.ServiceBlocked || !service.FailedAt.IsZero()
	if isHeld || service.Status == rules.ServiceComplete {
		return false, nil
	}
	wasScanned, err := e.Context.WasScanned(e.Facts, name)
	if err != nil || !wasScanned {
		return false, err
	}
	unscanned, err := patch.UnscannedOf(e.Context, e.Facts)
	if err != nil || len(unscanned[name]) > 0 {
		return false, err
	}

	service.Update(rules.ServiceComplete, "", e.Context.Act(reason))
	if err := e.MarkService(service); err != nil {
		return false, err
	}
	return true, nil
}

// keepSkippedScopes passes on to later versions the scopes that a sign-off goes without.
func (e *Edit) keepSkippedScopes() error {
	unscanned, err := patch.UnscannedOf(e.Context, e.Facts)
	if err != nil {
		return err
	}
	for service, scopes := range unscanned {
		for _, scope := range scopes {
			skipped := store.ScanScope{Service: service, Scope: scope}
			if err := e.Context.AddScanScope(e.Facts, skipped, store.ScopeSkipped); err != nil {
				return err
			}
		}
	}
	return nil
}
