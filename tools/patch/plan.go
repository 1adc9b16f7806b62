package patch

import (
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

// A Plan is what a patch release of one version would rest on.
type Plan struct {
	Base *Base
	// Evidence is the base's accepted evidence that the version lacks, with the base's ids.
	Evidence []rules.Evidence
	// Offered is the base's accepted evidence that the team has offered again, and that awaits review.
	Offered []rules.Evidence
	// Tests are the records that the version lacks.
	Tests []rules.Service
	// After is the version with all of those, and Verdict is the verdict on that.
	After   rules.Facts
	Verdict rules.Verdict
	// Unscanned keeps a run from completing its service. A reviewer can still complete that.
	Unscanned Unscanned
	// Obstacles say why it cannot be a patch release. There are none if it can.
	Obstacles []string

	// before is the version's own assessment, or nil.
	before *rules.Assessment
}

// PlanFor plans a patch release of f's version, which is not signed off and need not be stored.
// It returns nil if the version has no [Base].
func PlanFor(c *tools.Context, f rules.Facts) (*Plan, error) {
	base, found, err := c.Predecessor(f)
	if err != nil || !found {
		return nil, err
	}
	p := &Plan{After: f, before: f.Assessment}
	var erased []string
	err = c.Together(
		store.Into(&p.Base, func() (*Base, error) { return loadBase(c, base.AssessmentID) }),
		store.Into(&erased, func() ([]string, error) { return c.ErasedIn(base.AssessmentID) }),
		store.Into(&p.After.Triages, func() (rules.Triages, error) { return c.Triages(f.Product.ID) }),
		store.Into(&p.Unscanned, func() (Unscanned, error) { return unscannedSince(c, f, base.Version) }))
	if err != nil {
		return nil, err
	}

	p.After.Assessment = copyToChange(c, f.Assessment)
	p.addEvidence(c, erased)
	p.addTests(c)
	p.Verdict = c.Policy.Evaluate(p.After, c.Now)
	p.Obstacles = slices.Concat(p.changedAnswers(c), p.unsettledInBase(), p.scopesLeftOut(), p.outstanding(c))
	return p, nil
}

// Due returns the plan if f's open assessment needs nothing but the approval of a patch release. Otherwise it is nil.
func Due(c *tools.Context, f rules.Facts) (*Plan, error) {
	if f.Assessment == nil || !f.Assessment.Status.Open() {
		return nil, nil
	}
	p, err := PlanFor(c, f)
	if err != nil || p == nil {
		return nil, err
	}
	if len(p.Obstacles) > 0 || !p.Base.Assessment.IsLive() {
		return nil, nil
	}
	if len(c.Policy.Evaluate(f, c.Now).Outstanding()) == 0 { // it can be signed off as it is
		return nil, nil
	}
	return p, nil
}

// copyToChange returns a copy of an open assessment, or else a new one.
func copyToChange(c *tools.Context, a *rules.Assessment) *rules.Assessment {
	if a == nil || !a.Status.Open() {
		return &rules.Assessment{Status: rules.StatusIntake, OpenedAt: c.Now}
	}
	copied := *a
	copied.Evidence = slices.Clone(a.Evidence)
	copied.Services = slices.Clone(a.Services)
	copied.Scans = slices.Clone(a.Scans)
	copied.Clues = slices.Clone(a.Clues)
	return &copied
}

// addEvidence takes the ids of the base's evidence that has been erased.
func (p *Plan) addEvidence(c *tools.Context, erased []string) {
	a := p.After.Assessment
	valid := validEvidence(c, p.Base.Facts, nil, erased)
	for _, offered := range a.Unreviewed() {
		if slices.ContainsFunc(valid, func(e rules.Evidence) bool { return e.ID == offered.CarriedFrom }) {
			p.Offered = append(p.Offered, offered)
			a.Evidence[slices.Index(a.Evidence, offered)].Review = rules.ReviewAccepted
		}
	}

	lacking := validEvidence(c, p.Base.Facts, a.Evidence, erased)
	a.Clues = append(a.Clues, p.Base.Assessment.CluesIn(lacking)...)
	for _, item := range lacking {
		p.Evidence = append(p.Evidence, item)
		item.CarriedFrom = item.ID
		a.Evidence = append(a.Evidence, item)
		if scan := p.Base.Assessment.ScanOf(item.ID); scan != nil {
			a.Scans = append(a.Scans, *scan)
		}
	}
}

func (p *Plan) addTests(c *tools.Context) {
	a := p.After.Assessment
	p.Tests = p.Base.TestsFor(c, p.After)

	// SCA has no scanner of its own to complete it: its run is the matching of the version's own SBOM.
	sca := a.Service(rules.SCAService)
	isUntouched := sca.Changed.At.IsZero() && !slices.ContainsFunc(p.Tests, isSCA)
	if isUntouched && hasOwnSBOM(a) && slices.Contains(c.Policy.Services(), rules.SCAService) {
		sca.Update(rules.ServiceComplete, "", c.Act("This version's SBOM was matched with the advisories"))
		p.Tests = append(p.Tests, sca)
	}
	a.Services = append(a.Services, p.Tests...)
}

func isSCA(s rules.Service) bool { return s.Name == rules.SCAService }

// hasOwnSBOM reports whether an SBOM that was sent for this very version is accepted, and was assessed.
func hasOwnSBOM(a *rules.Assessment) bool {
	return slices.ContainsFunc(a.Evidence, func(e rules.Evidence) bool {
		scan := a.ScanOf(e.ID)
		return e.Review == rules.ReviewAccepted && e.CarriedFrom == "" && scan != nil && scan.Assessed > 0
	})
}

// changedAnswers compares with the answers as they were signed, because the base's own may have been edited since.
func (p *Plan) changedAnswers(c *tools.Context) []string {
	signed, now := p.Base.Signed.Version.Answers, p.After.Version.Answers
	if signed.Digest() == now.Digest() {
		return nil
	}
	var fields []string
	for _, field := range c.Policy.Fields() {
		if signed[field] != now[field] {
			fields = append(fields, field)
		}
	}
	obstacle := "The answers are not those that were signed off"
	if len(fields) > 0 {
		obstacle += ": " + strings.Join(fields, ", ")
	}
	return []string{obstacle}
}

// unsettledInBase lists what would be carried although something newer casts doubt on it.
func (p *Plan) unsettledInBase() []string {
	var obstacles []string
	for _, newer := range p.Base.Assessment.Unreviewed() {
		isReplaced := func(e rules.Evidence) bool { return e.Type == rules.SBOMType && e.Scope == newer.Scope }
		if newer.Type == rules.SBOMType && slices.ContainsFunc(slices.Concat(p.Evidence, p.Offered), isReplaced) {
			obstacles = append(obstacles, "SBOM: a newer one for the last version, "+newer.ID+", awaits review")
		}
	}
	for _, s := range p.After.Assessment.Services {
		if s.IsCarried() && slices.Contains(p.Base.failedSince, s.Name) {
			obstacles = append(obstacles, s.Name+" has failed since the last sign-off")
		}
	}
	return obstacles
}

// scopesLeftOut lists the base's scopes that could not be carried, and were not sent again. Their findings would end
// with the base. It gives the evidence's id, as a blocker does, because a scope's name is restricted.
func (p *Plan) scopesLeftOut() []string {
	var obstacles []string
	for _, scope := range p.Base.Assessment.SBOMScopes() {
		hasFile := slices.ContainsFunc(scope.Evidence, func(e rules.Evidence) bool { return e.File.ID != "" })
		isInScope := func(e rules.Evidence) bool { return e.Type == rules.SBOMType && e.Scope == scope.Name }
		if hasFile && !slices.ContainsFunc(p.After.Assessment.Evidence, isInScope) {
			last := scope.Evidence[len(scope.Evidence)-1]
			obstacles = append(obstacles, "SBOM: the last version's "+last.ID+" cannot be carried; "+
				"send one for its scope, or have that scope retired")
		}
	}
	return obstacles
}

// outstanding lists what the evaluator lacks, and says why the base could not supply it.
func (p *Plan) outstanding(c *tools.Context) []string {
	lines := p.Verdict.Outstanding()
	explain := func(line, why string) {
		if i := slices.Index(lines, line); i >= 0 && why != "" {
			lines[i] += "; " + why
		}
	}
	for _, s := range p.Verdict.Services {
		if scopes := p.Unscanned[s.Name]; len(scopes) > 0 {
			explain(s.Unfinished(), "it has yet to run for "+card.Count(len(scopes), "scope")+" of the last sign-off")
		} else if s.Record.Status == rules.ServiceNotStarted {
			explain(s.Unfinished(), p.Base.whyNotCarried(c, s.Name, p.After))
		}
	}

	own := p.After
	own.Assessment = p.before
	for _, b := range p.Verdict.Blockers {
		isOwn := func(found rules.Contradiction) bool { return found.Field == b.About }
		if b.Kind == rules.BlockContradiction && !slices.ContainsFunc(c.Policy.OpenContradictions(own), isOwn) {
			explain(b.Text, "offer the last version's evidence to see why")
		}
	}

	inBase := c.Policy.Evaluate(p.Base.Facts, c.Now).Evidence
	for _, b := range p.Verdict.Blockers {
		i := slices.IndexFunc(inBase, func(e rules.EvidenceCheck) bool { return e.Name == b.About })
		if b.Kind == rules.BlockEvidenceMissing && i >= 0 {
			explain(b.Text, whyEvidenceIsNotCarried[inBase[i].State])
		}
	}
	return lines
}

var whyEvidenceIsNotCarried = map[rules.EvidenceState]string{
	rules.EvidenceExpired: "the last version's has expired",
	rules.EvidenceWaived:  "the last version had a waiver, and that is not carried",
}
