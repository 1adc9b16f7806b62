package response

import (
	"slices"
	"time"

	"prodsec/rules"
	"prodsec/store"
)

// A State is where one product stands in a response.
type State string

// The states.
const (
	// Overdue is a product that was told, and is not known to be fixed by its date, whatever it has answered.
	Overdue    State = "overdue"
	Unanswered State = "unanswered"
	// NotTold has an affected live version. It has become affected since the others were told, or has no owner.
	NotTold  State = "not_told"
	Answered State = "answered"
	Unknown  State = "unknown"
	// NotLive is affected and has not been told, and none of its versions is signed off.
	NotLive  State = "not_live"
	Accepted State = "accepted"
	Fixed    State = "fixed"
	// Ended was told, and a reviewer has since ended all its live versions.
	Ended State = "ended"
	// Unaffected is counted, and not listed.
	Unaffected State = "unaffected"
)

// listedStates has the most pressing first.
var listedStates = []State{Overdue, Unanswered, NotTold, Answered, Unknown, NotLive, Accepted, Fixed, Ended}

// A Standing is one product in a response. It is only as good as the worst of its versions.
type Standing struct {
	ProductID   string         `json:"product_id"`
	ProductName string         `json:"product_name"`
	Owners      []rules.Person `json:"owners"`
	State       State          `json:"state"`
	// Versions are its live versions, oldest first. If it has none, they are the one that is being worked on, if any.
	Versions []Version `json:"versions"`
	// Request is nil if its owners have not been told.
	Request *store.FixRequest `json:"request,omitempty"`
}

func (s Standing) state(now time.Time) State {
	isAffected := s.has(Affected)
	isUnknown := s.has(Unassessed)
	wasTold := s.Request != nil

	switch {
	case wasTold && len(s.Versions) == 0:
		return Ended
	case wasTold && (isAffected || isUnknown) && !now.Before(s.Request.Due):
		return Overdue
	case wasTold && isAffected && s.Request.Answer == nil:
		return Unanswered
	case wasTold && isAffected:
		return Answered
	case isAffected && s.isLive():
		return NotTold
	case isAffected:
		return NotLive
	case isUnknown:
		return Unknown
	case s.has(RiskAccepted):
		return Accepted
	case wasTold:
		return Fixed
	default:
		return Unaffected
	}
}

func (s Standing) has(exposure Exposure) bool {
	_, found := s.newest(exposure)
	return found
}

// newest returns the last version that has the exposure.
func (s Standing) newest(exposure Exposure) (Version, bool) {
	for _, v := range slices.Backward(s.Versions) {
		if v.Exposure == exposure {
			return v, true
		}
	}
	return Version{}, false
}

func (s Standing) isLive() bool { return len(s.Versions) > 0 && s.Versions[0].Live }

// awaitsFix reports whether the product was told, and still has something to do.
func (s Standing) awaitsFix() bool { return s.Request != nil && (s.has(Affected) || s.has(Unassessed)) }

// compareStandings puts the more pressing state first, and within one state the products that are live.
func compareStandings(a, b Standing) int {
	order := slices.Index(listedStates, a.State) - slices.Index(listedStates, b.State)
	switch {
	case order != 0 || a.isLive() == b.isLive():
		return order
	case a.isLive():
		return -1
	default:
		return 1
	}
}
