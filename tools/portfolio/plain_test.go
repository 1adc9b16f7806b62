package portfolio_test

// This file says what the lists and the summary must give, by loading and evaluating everything.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/portfolio"
	"prodsec/tools/readiness"
)

// A version is evaluated.
type version struct {
	rules.Facts
	rules.Verdict
	// a is never nil.
	a      *rules.Assessment
	widest rules.Verdict
	// actionable is set only for an active assessment.
	actionable []rules.Blocker
}

// A world is every version, in the order of each list.
type world struct {
	now                                    time.Time
	policy                                 *rules.Policy
	products, assessments, active, earlier []version
}

func loadWorld(c *tools.Context) (*world, error) {
	c.NarrowTo(rules.FindingRule{Unrated: true})
	w := &world{now: c.Now, policy: c.Policy}
	lists := map[*[]version]store.List{
		&w.products:    store.ProductList(),
		&w.assessments: store.AssessmentList(),
		&w.active:      store.ActiveList(),
		&w.earlier:     store.EarlierSignOffList(),
	}
	for versions, list := range lists {
		err := c.LoadEach(list, func(f rules.Facts) {
			v := version{Facts: f, Verdict: c.Policy.Evaluate(f, c.Now), widest: c.Policy.EvaluateWidest(f, c.Now)}
			v.a = cmp.Or(f.Assessment, &rules.Assessment{})
			*versions = append(*versions, v)
		})
		if err != nil {
			return nil, err
		}
	}
	w.active = slices.DeleteFunc(w.active, func(v version) bool { return v.a.IsOver() })
	for i, v := range w.active {
		var err error
		w.active[i].actionable, err = readiness.WithPatchDue(c, v.Facts, readiness.Actionable(v.Facts, v.Verdict))
		if err != nil {
			return nil, err
		}
	}
	return w, nil
}

// A plainFilter is the arguments of a filter, and what they mean.
type plainFilter struct {
	arguments arguments
	decide    func(version) rules.Truth
}

func decided(name string, value any, holds func(version) bool) plainFilter {
	return plainFilter{arguments{name: value}, func(v version) rules.Truth { return rules.TruthOf(holds(v)) }}
}

// required is unknown if it holds only under the widest verdict.
func required(given arguments, holds func(rules.Verdict) bool) plainFilter {
	return plainFilter{given, func(v version) rules.Truth {
		return max(rules.TruthOf(holds(v.Verdict)), min(rules.Unknown, rules.TruthOf(holds(v.widest))))
	}}
}

// plainFilters has one of each kind of filter, for the caller.
func (s *simulation) plainFilters(w *world, caller tools.Caller) []plainFilter {
	var (
		stage   = pick(s.Rand, rules.Stages...)
		status  = pick(s.Rand, rules.StatusIntake, rules.StatusComplete, rules.StatusCancelled)
		day     = s.daysAhead()
		word    = pick(s.Rand, "api", "bob@", "prod-00", "service")
		service = pick(s.Rand, w.policy.Services()...)
		state   = pick(s.Rand, rules.ServiceNotStarted, rules.ServiceRunning, rules.ServiceComplete)
		kind    = pick(s.Rand, w.policy.EvidenceNames()...)
		field   = pick(s.Rand, w.policy.Fields()...)
		other   = pick(s.Rand, w.products...).Product
	)
	isOpen := func(v version) bool { return v.Assessment != nil && v.a.Status.Open() }
	filters := []plainFilter{
		decided("stage", stage, func(v version) bool { return rules.StageOf(v.Facts, v.Verdict) == stage }),
		decided("status", status, func(v version) bool { return v.a.Status == status }),
		decided("readiness", "READY", func(v version) bool { return v.Ready }),
		decided("blocked", true, func(v version) bool { return len(v.Blockers) > 0 }),
		decided("waived", true, func(v version) bool { return len(v.Waivers()) > 0 }),
		decided("signed_off", true, func(v version) bool { return v.a.SignOff != nil }),
		decided("owner", "me", func(v version) bool { return v.Product.OwnedBy(caller.Person) }),
		decided("due_after", day, func(v version) bool { return isOpen(v) && v.a.TargetDate > day }),
		decided("review_overdue", true, func(v version) bool {
			return !v.a.Clock.Due.IsZero() && !v.a.Clock.Due.After(w.now)
		}),
		decided("assignee", "me", func(v version) bool {
			return v.a.Assignee.Is(caller.Person) && (isOpen(v) || !v.a.Clock.Due.IsZero())
		}),
		decided("unanswered", true, func(v version) bool {
			asked, known := w.policy.Asked(v.Version.Answers)
			return len(known) < len(asked)
		}),
		{arguments{"answers": rules.Answers{field: rules.Yes}}, func(v version) rules.Truth {
			return map[rules.Answer]rules.Truth{rules.Yes: rules.True, rules.No: rules.False}[v.Version.Answers[field]]
		}},
		{arguments{"vulnerable": true}, func(v version) rules.Truth { return w.isVulnerable(v, caller) }},
		decided("waiting_on", "security", func(v version) bool {
			return slices.ContainsFunc(v.Blockers, func(b rules.Blocker) bool { return b.WaitingOn == rules.Security })
		}),
		required(arguments{"service": service, "service_status": state}, func(v rules.Verdict) bool {
			return slices.ContainsFunc(v.Services, func(c rules.ServiceCheck) bool {
				return c.Name == service && c.Waiver == nil && c.Record.Status == state
			})
		}),
		required(arguments{"missing_evidence": kind}, func(v rules.Verdict) bool {
			return slices.ContainsFunc(v.Evidence, func(c rules.EvidenceCheck) bool {
				return c.Name == kind && !c.State.Met() && c.State != rules.EvidenceAwaiting
			})
		}),
		decided("query", word, func(v version) bool {
			text := fmt.Sprintln(v.Product.ID, v.Product.Name, v.Product.Type, v.Product.Owners)
			return strings.Contains(strings.ToLower(text), word)
		}),
	}
	if other.Environment != "" {
		key := rules.NameKey(other.Environment)
		isHosted := func(v version) bool { return rules.NameKey(v.Product.Environment) == key }
		filters = append(filters, decided("environment", other.Environment, isHosted))
	}
	if len(other.Labels) > 0 {
		isLabelled := func(v version) bool { return v.Product.Labels.HasAll(other.Labels) }
		filters = append(filters, decided("label", other.Labels.String(), isLabelled))
	}
	return filters
}

// isVulnerable tells an outsider only of findings that block.
func (w *world) isVulnerable(v version, caller tools.Caller) rules.Truth {
	if len(w.policy.Blocking(v.Facts, w.now)) > 0 {
		return rules.True
	}
	if caller.Role < tools.Reviewer && !v.Product.OwnedBy(caller.Person) || v.a.Status == rules.StatusCancelled {
		return rules.Unknown
	}
	isOpen := func(f rules.Finding) bool { return !v.Triages.On(f).Clears(w.now) }
	if slices.ContainsFunc(rules.Findings(v.a.Scans), isOpen) {
		return rules.True
	}
	strictest := rules.FindingRule{RequireScan: true, RequireCoverage: true}
	for _, scan := range v.a.Scans {
		if _, fallsShort := strictest.Shortfall(&scan); fallsShort || v.Coverage != nil && v.Coverage.Unread > 0 {
			return rules.Unknown
		}
	}
	return min(rules.Unknown, rules.TruthOf(len(v.a.Scans) == 0))
}

// keep returns the versions that meet the filter, and counts the undecided.
func (f plainFilter) keep(all []version) (kept []version, undecided int) {
	for _, v := range all {
		switch f.decide(v) {
		case rules.True:
			kept = append(kept, v)
		case rules.Unknown:
			undecided++
		}
	}
	return kept, undecided
}

// blockersOf names the versions' blockers, oldest first.
func blockersOf(versions []version) []string {
	var names []string
	for _, v := range versions {
		for _, b := range v.actionable {
			names = append(names, nameBlocker(v.a.ID, b))
		}
	}
	slices.Sort(names)
	return names
}

func nameBlocker(assessmentID string, b rules.Blocker) string {
	return fmt.Sprint(b.Since.UnixMilli(), " ", assessmentID, " ", b.About)
}

// groupsOf gives a version's groups in words that do not depend on who else is in them.
func (w *world) groupsOf(v version, groupBy string) []string {
	var groups []string
	switch groupBy {
	case portfolio.ByOwner:
		groups = tools.Convert(v.Product.Owners, rules.Person.ID)
		if len(groups) == 0 {
			groups = []string{""}
		}
	case portfolio.ByService:
		groups = tools.Convert(slices.DeleteFunc(slices.Clone(v.Services), rules.ServiceCheck.Met),
			func(c rules.ServiceCheck) string { return c.Name })
	case portfolio.ByMissingEvidence:
		isMet := func(c rules.EvidenceCheck) bool { return c.State.Met() }
		groups = tools.Convert(slices.DeleteFunc(slices.Clone(v.Evidence), isMet),
			func(c rules.EvidenceCheck) string { return c.Name })
	default:
		state := string(v.a.Status)
		if v.Assessment != nil && v.a.Status.Open() {
			state = fmt.Sprint(v.Ready, v.Ready && len(v.Outstanding()) == 0)
		}
		groups = []string{state}
	}
	return groups
}

// summarize returns the groups, without their names.
func (w *world) summarize(groupBy string) []portfolio.Group {
	current, earlier := map[string][]version{}, map[string][]version{}
	for _, v := range w.products {
		for _, key := range w.groupsOf(v, groupBy) {
			current[key] = append(current[key], v)
		}
	}
	for _, v := range w.earlier {
		if groupBy == portfolio.ByState || groupBy == portfolio.ByOwner {
			for _, key := range w.groupsOf(v, groupBy) {
				current[key] = tools.OrEmpty(current[key])
				earlier[key] = append(earlier[key], v)
			}
		}
	}
	var groups []portfolio.Group
	for key := range current {
		groups = append(groups, w.count(current[key], earlier[key]))
	}
	return groups
}

// count counts each product by its first version.
func (w *world) count(current, earlier []version) portfolio.Group {
	var (
		g                  portfolio.Group
		ages, timesToReady []time.Duration
	)
	counted, signed, movedOn := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for i, v := range slices.Concat(current, earlier) {
		id := v.Product.ID
		if !counted[id] && v.Ready {
			g.Ready++
		}
		counted[id] = true
		if v.Assessment == nil {
			continue
		}
		g.Blockers += len(readiness.Actionable(v.Facts, v.Verdict))
		if v.a.Status == rules.StatusComplete {
			signed[id] = true
		}
		if i >= len(current) {
			movedOn[id] = true
		}
		if v.a.Status.Open() {
			ages = append(ages, w.now.Sub(v.a.OpenedAt))
		}
		if !v.a.ReadyAt.IsZero() {
			timesToReady = append(timesToReady, v.a.ReadyAt.Sub(v.a.OpenedAt))
		}
	}
	g.Products, g.SignedOff, g.MovedOn = len(counted), len(signed), len(movedOn)
	if len(ages) > 0 {
		g.MedianAgeDays, g.OldestDays = portfolio.InDays(portfolio.Median(ages)), portfolio.InDays(slices.Max(ages))
	}
	if len(timesToReady) > 0 {
		g.MedianDaysToReady = portfolio.InDays(portfolio.Median(timesToReady))
	}
	return g
}
