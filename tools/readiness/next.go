package readiness

import (
	"slices"
	"strings"
	"unicode"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
)

// maxNamed is how many pieces of evidence, or tests, the next step names. It counts any more.
const maxNamed = 2

// nextStep says in one sentence what happens next to f's version, and who must do it.
func nextStep(c *tools.Context, f rules.Facts, v rules.Verdict, stage rules.Stage) string {
	version := tools.ProductVersionOf(f)
	team := teamName(f.Product.Owners)
	blockers := v.Blockers
	if !TakesChanges(version) {
		needsNoAction := func(b rules.Blocker) bool { return !isSignedOff(f) || !NeedsAction(f, b) }
		blockers = slices.DeleteFunc(slices.Clone(blockers), needsNoAction)
	}

	switch {
	case len(blockers) > 0:
		return clearBlockers(c, f, blockers, team)
	case version.Ended, isLeftBehind(version) && stage != rules.StageAtRisk:
		return "Nobody needs to act on this version."
	case stage == rules.StageAtRisk:
		return "Security must decide whether to revoke the sign-off."
	case stage == rules.StageSignedOff:
		return "Nobody needs to act until the next version."
	case stage == rules.StageSignOffDue:
		return "A reviewer must sign it off."
	case !hasOpenAssessment(version):
		return team + " must set a target date, which opens the assessment."
	case stage == rules.StageReady:
		return "Security must start " + nameTests(unmetServices(v)) + "."
	default:
		return "Security must finish " + nameTests(unmetServices(v)) + "."
	}
}

// teamName names whoever acts for a product's team. It can begin a sentence.
func teamName(owners []rules.Person) string {
	switch len(owners) {
	case 0:
		return "The team"
	case 1:
		return card.People(owners)
	case 2:
		return card.People(owners[:1]) + " or " + card.People(owners[1:])
	default:
		return card.People(owners[:1]) + " or another owner"
	}
}

func unmetServices(v rules.Verdict) []string {
	var names []string
	for _, s := range v.Services {
		if !s.Met() {
			names = append(names, s.Name)
		}
	}
	return names
}

// A task is one kind of thing that clears blockers.
type task int

// The tasks, in the order in which a sentence gives them.
const (
	nameOwner task = iota
	answerQuestions
	checkAnswers
	submitEvidence
	submitScannable
	fixFindings
	fixTestFindings
	fixServices
	retestFindings
	reviewEvidence
	getSBOMAssessed
	decideWaivers
	continueServices
	reviewSignOff
	taskCount
)

// clearBlockers says what each side must do about the blockers, the team first.
func clearBlockers(c *tools.Context, f rules.Facts, blockers []rules.Blocker, team string) string {
	forTeam := describeTasks(c, f, blockers, rules.Team)
	forSecurity := describeTasks(c, f, blockers, rules.Security)
	switch {
	case forSecurity == "":
		return team + " must " + forTeam + "."
	case forTeam == "":
		return "Security must " + forSecurity + "."
	default:
		return team + " must " + forTeam + "; security must " + forSecurity + "."
	}
}

// describeTasks words what one side must do, so that it can follow "must". It returns "" if that is nothing.
func describeTasks(c *tools.Context, f rules.Facts, blockers []rules.Blocker, party rules.Party) string {
	var titles [taskCount][]string
	for _, b := range blockers {
		if b.WaitingOn == party {
			t := taskOf(c, f, b)
			titles[t] = append(titles[t], c.Policy.Title(b.About))
		}
	}

	var phrases []string
	for t := range taskCount {
		if len(titles[t]) > 0 {
			phrases = append(phrases, t.describe(titles[t]))
		}
	}
	return strings.Join(phrases, ", and ")
}

func taskOf(c *tools.Context, f rules.Facts, b rules.Blocker) task {
	isForTeam := b.WaitingOn == rules.Team
	isPending := func(w rules.Waiver) bool { return w.Requirement == b.About && w.Pending(c.Now) }
	switch {
	case b.Kind == rules.BlockUnanswered:
		return answerQuestions
	case b.Kind == rules.BlockContradiction:
		return checkAnswers
	case b.Kind == rules.BlockNoOwner:
		return nameOwner
	case b.Kind == rules.BlockFindings:
		return fixFindings
	case b.Kind == rules.BlockRetest:
		return retestFindings
	case b.IsTestFindings():
		return fixTestFindings
	case b.Kind == rules.BlockWaiverLapsed:
		return reviewSignOff
	case b.Kind == rules.BlockEvidenceAwaiting:
		return reviewEvidence
	case isForTeam && b.Kind == rules.BlockNotScanned:
		return submitScannable
	case isForTeam && b.IsEvidence():
		return submitEvidence
	case isForTeam:
		return fixServices
	case slices.ContainsFunc(f.Assessment.Waivers, isPending): // only an assessment can wait on security
		return decideWaivers
	case b.Kind == rules.BlockNotScanned:
		return getSBOMAssessed
	default:
		return continueServices
	}
}

// describe words the task for the requirements with these titles.
func (t task) describe(titles []string) string {
	switch t {
	case nameOwner:
		return "name an owner"
	case answerQuestions:
		return "answer " + card.Count(len(titles), "question")
	case checkAnswers:
		return "check " + card.Count(len(titles), "contradicted answer")
	case submitEvidence:
		return "submit " + NameEvidence(titles...)
	case submitScannable:
		return "submit an SBOM that can be scanned"
	case fixFindings:
		return "fix the blocking vulnerabilities"
	case fixTestFindings:
		return "fix what testing found"
	case retestFindings:
		return "retest what is reported as fixed"
	case fixServices:
		return "fix what stops " + nameTests(titles)
	case reviewEvidence:
		return "review " + NameEvidence(titles...)
	case getSBOMAssessed:
		return "get the SBOM assessed"
	case decideWaivers:
		return "decide on " + card.Count(len(titles), "waiver")
	case continueServices:
		return "continue " + nameTests(titles)
	default:
		return "decide whether to revoke the sign-off"
	}
}

func nameTests(names []string) string {
	if len(names) > maxNamed {
		return card.Count(len(names), "test")
	}
	return strings.Join(names, " and ")
}

// NameEvidence names the evidence with these titles within a sentence, or counts it if there is much.
func NameEvidence(titles ...string) string {
	if len(titles) > maxNamed {
		return card.Count(len(titles), "piece") + " of evidence"
	}
	return "the " + strings.Join(tools.Convert(titles, inSentence), " and the ")
}

// inSentence turns "Threat model" into "threat model". A title with more capitals, such as "SBOM", stays as it is.
func inSentence(title string) string {
	if strings.LastIndexFunc(title, unicode.IsUpper) > 0 {
		return title
	}
	return strings.ToLower(title)
}
