package portfolio

// This file has the part of the index that the lists' filters test.

import (
	"slices"
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/store/codec"
	"prodsec/tools"
	"prodsec/tools/readiness"
)

// standings has an entry for each assessment, and for each current version that has none.
var standings = tools.NewIndex("standings", standingsOf, codeStanding)

// A standing is what the filters need to know about one version.
type standing struct {
	// order sorts the products.
	order     string
	isCurrent bool
	stage     rules.Stage
	isReady   bool
	isWaived  bool
	// waitingOn has each party for which a blocker waits.
	waitingOn []rules.Party
	// hasFindingsBlocker is public. isVulnerable is only for insiders.
	hasFindingsBlocker bool
	isVulnerable       rules.Truth

	// These lists stay packed until a filter needs them.
	replies            string
	services, evidence packedRequirements

	// assessment is zero if there is none.
	assessment assessmentStanding
}

// An assessmentStanding is the part of a [standing] that only a version with an assessment has.
type assessmentStanding struct {
	id          string
	number      int
	status      rules.Status
	isSignedOff bool
	targetDate  string
	assignee    rules.Person
	reviewDue   time.Time

	// The rest is for the list of blockers. blockers are packed, in the order of [actionable].
	blockers   string
	mayBePatch bool
	channel    string
}

func (a *assessmentStanding) isOpen() bool { return a.id != "" && a.status.Open() }

func standingsOf(c *tools.Context, versions []tools.IndexedVersion) ([]standing, error) {
	hasLiveVersion := slices.ContainsFunc(versions, func(v tools.IndexedVersion) bool { return v.Assessment.IsLive() })
	all := make([]standing, len(versions))
	for i, v := range versions {
		all[i] = standingOf(c, v)
		a := &all[i].assessment
		if !v.Active || v.Assessment.IsOver() { // only a question is left of one that is over
			continue
		}

		a.mayBePatch = hasLiveVersion && a.isOpen()
		a.channel = v.Product.Channel
		blockers, err := actionable(c, &product{Facts: v.Facts, verdict: v.Verdict}, a.mayBePatch)
		if err != nil {
			return nil, err
		}
		a.blockers = codec.Pack(blockers, codeBlocker)
	}
	return all, nil
}

func standingOf(c *tools.Context, v tools.IndexedVersion) standing {
	p := &product{Facts: v.Facts, verdict: v.Verdict}
	widest := p.verdict
	if len(p.verdict.Unanswered) > 0 {
		widest = c.Policy.EvaluateWidest(p.Facts, c.Now)
	}
	s := standing{
		order:        store.ProductOrder(p.Product.ID),
		isCurrent:    v.Current,
		stage:        rules.StageOf(p.Facts, p.verdict),
		isReady:      p.verdict.Ready,
		isWaived:     len(p.verdict.Waivers()) > 0,
		isVulnerable: isVulnerable(p, c.Now),
		replies:      codec.Pack(c.Policy.Replies(p.Version.Answers), codeReply),
		services:     serviceKind.pack(c.Policy, p, widest),
		evidence:     evidenceKind.pack(c.Policy, p, widest),
	}
	_, s.hasFindingsBlocker = findingsBlocker(p)
	for _, b := range p.verdict.Blockers {
		if !slices.Contains(s.waitingOn, b.WaitingOn) {
			s.waitingOn = append(s.waitingOn, b.WaitingOn)
		}
	}

	if a := p.Assessment; a != nil {
		s.assessment = assessmentStanding{
			id:          a.ID,
			number:      v.Number,
			status:      a.Status,
			isSignedOff: a.SignOff != nil,
			targetDate:  a.TargetDate,
			assignee:    a.Assignee,
			reviewDue:   a.Clock.Due,
		}
	}
	return s
}

// actionable returns the blockers that someone must act on. Only an open assessment of a product with a live version
// may be a patch release, and only for that one is the database asked.
func actionable(c *tools.Context, p *product, mayBePatch bool) ([]rules.Blocker, error) {
	blockers := readiness.Actionable(p.Facts, p.verdict)
	if !mayBePatch {
		return blockers, nil
	}
	return readiness.WithPatchDue(c, p.Facts, blockers)
}

var (
	allStages = append(slices.Clone(rules.Stages), rules.StageRetired)
	truths    = []rules.Truth{rules.False, rules.Unknown, rules.True}
	parties   = []rules.Party{rules.Team, rules.Security}
	yesOrNo   = []rules.Answer{rules.Yes, rules.No}
)

func codeStanding(c *codec.Coder, s *standing) {
	c.String(&s.order)
	c.Bool(&s.isCurrent)
	codec.Choice(c, &s.stage, allStages)
	c.Bool(&s.isReady)
	c.Bool(&s.isWaived)
	codec.List(c, &s.waitingOn, codeParty)
	c.Bool(&s.hasFindingsBlocker)
	codec.Choice(c, &s.isVulnerable, truths)
	c.String(&s.replies)
	c.String(&s.services.required)
	c.String(&s.services.widest)
	c.String(&s.evidence.required)
	c.String(&s.evidence.widest)
	codeAssessment(c, &s.assessment)
}

func codeAssessment(c *codec.Coder, a *assessmentStanding) {
	c.String(&a.id)
	if a.id == "" {
		*a = assessmentStanding{}
		return
	}
	c.Int(&a.number)
	codec.Text(c, &a.status)
	c.Bool(&a.isSignedOff)
	c.String(&a.targetDate)
	tools.CodePerson(c, &a.assignee)
	c.Time(&a.reviewDue)
	c.String(&a.blockers)
	c.Bool(&a.mayBePatch)
	c.String(&a.channel)
}

func codeParty(c *codec.Coder, p *rules.Party) { codec.Word(c, p, parties) }

func codeReply(c *codec.Coder, r *rules.Reply) {
	codec.Word(c, &r.Answer, yesOrNo)
	codec.Choice(c, &r.Asked, truths)
}

// codeBlocker leaves out the text and the rules.
func codeBlocker(c *codec.Coder, b *rules.Blocker) {
	codec.Text(c, &b.Kind)
	c.String(&b.About)
	codeParty(c, &b.WaitingOn)
	c.Time(&b.Since)
}
