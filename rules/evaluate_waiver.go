package rules

// blockUnlessWaived returns the waiver that excuses an unmet requirement. If there is none, it records b and
// returns nil. A lapsed or pending waiver changes what b says, and a zero b is not recorded.
func (e *evaluation) blockUnlessWaived(required Requirement, title string, b Blocker) *Waiver {
	var waivers latestWaivers
	if !required.Unwaivable {
		waivers = e.waivers(required.Name)
	}
	if waivers.inForce != nil {
		return waivers.inForce
	}

	pending, lapsed := waivers.pending, waivers.lapsed
	signOff := e.assessment.SignOff
	switch {
	case lapsed != nil && signOff != nil && lapsed.ExpiresAt.After(signOff.Signed.At):
		b = Blocker{
			Kind:      BlockWaiverLapsed,
			Text:      title + ": the waiver behind the sign-off has lapsed",
			WaitingOn: Security,
			Since:     lapsed.ExpiresAt,
		}
	case b.Kind == "":
		return nil
	case pending != nil && b.WaitingOn == Team && e.assessment.Status.Open():
		b.Text += "; a waiver awaits a decision"
		b.WaitingOn = Security
		b.Since = pending.Requested.At
	case lapsed != nil && lapsed.ExpiresAt.After(b.Since):
		b.Text += "; its waiver has lapsed"
		b.Since = lapsed.ExpiresAt
	}

	b.About = required.Name
	b.Rules = required.Rules
	e.verdict.Blockers = append(e.verdict.Blockers, b)
	return nil
}

// latestWaivers holds, for each state, one requirement's waiver that ends last. Any of them may be nil.
type latestWaivers struct{ inForce, pending, lapsed *Waiver }

func (e *evaluation) waivers(requirement string) latestWaivers {
	var found latestWaivers
	for i := range e.assessment.Waivers {
		w := &e.assessment.Waivers[i]
		if w.Requirement != requirement {
			continue
		}
		switch {
		case w.InForce(e.now):
			found.inForce = laterWaiver(found.inForce, w)
		case w.Pending(e.now):
			found.pending = laterWaiver(found.pending, w)
		case w.State == WaiverGranted:
			found.lapsed = laterWaiver(found.lapsed, w)
		}
	}
	return found
}

// laterWaiver returns the waiver that ends later. Only a may be nil.
func laterWaiver(a, b *Waiver) *Waiver {
	if a != nil && a.ExpiresAt.After(b.ExpiresAt) {
		return a
	}
	return b
}
