package rules

import "slices"

// A Stage is how far a version has come, from its intake to its sign-off.
// It follows from the verdict, and is never stored.
type Stage string

// The stages of a version.
const (
	// StageIntake is NOT READY, and not signed off.
	StageIntake Stage = "intake"
	// StageReady is READY, with no testing begun.
	StageReady Stage = "ready"
	// StageTesting is READY, with testing begun and more than the signature left.
	StageTesting Stage = "testing"
	// StageSignOffDue has nothing left but the signature.
	StageSignOffDue Stage = "sign_off_due"
	// StageSignedOff is signed off, and still meets every requirement or has ended.
	StageSignedOff Stage = "signed_off"
	// StageAtRisk is live, but something blocks now or a requirement is no longer met.
	StageAtRisk Stage = "at_risk"
	// StageRetired is that of every version of a retired product. It is not among [Stages].
	StageRetired Stage = "retired"
)

// Stages lists the stages in the order in which a version passes them.
var Stages = []Stage{StageIntake, StageReady, StageTesting, StageSignOffDue, StageSignedOff, StageAtRisk}

var stageWords = map[Stage]string{
	StageIntake:     "in intake",
	StageReady:      "waiting for testing",
	StageTesting:    "in testing",
	StageSignOffDue: "waiting for sign-off",
	StageSignedOff:  "signed off",
	StageAtRisk:     "signed off but at risk",
	StageRetired:    "retired",
}

// Words names the stage so that it can follow "is" or "3 products", as in "waiting for sign-off".
func (s Stage) Words() string { return stageWords[s] }

// IsSignedOff reports whether a version at this stage has a sign-off, whether or not that still holds.
func (s Stage) IsSignedOff() bool { return s == StageSignedOff || s == StageAtRisk }

// StageOf returns the stage of f's version. v is the verdict on f.
func StageOf(f Facts, v Verdict) Stage {
	a := f.Assessment
	isOpen := a != nil && a.Status.Open()
	isSigned := a != nil && a.SignOff != nil
	switch {
	case f.Product.IsRetired():
		return StageRetired
	case a.IsEnded(), isSigned && len(v.Outstanding()) == 0:
		return StageSignedOff
	case isSigned:
		return StageAtRisk
	case !v.Ready:
		return StageIntake
	case !isOpen:
		return StageReady
	case len(v.Outstanding()) == 0:
		return StageSignOffDue
	case slices.ContainsFunc(a.Services, Service.hasBegun):
		return StageTesting
	default:
		return StageReady
	}
}

func (s Service) hasBegun() bool {
	return !s.IsCarried() && (s.Status != ServiceNotStarted || !s.FailedAt.IsZero())
}
