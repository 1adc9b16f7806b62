package tools

import (
	"time"

	"prodsec/config"
	"prodsec/rules"
	"prodsec/store"
)

// Settings are what tools need to know besides the data.
type Settings struct {
	Policy *rules.Policy
	// Zone is the time zone of a date that has no time.
	Zone              *time.Location
	AllowSelfApproval bool
	// Digests are those that the settings give to channels.
	Digests []config.Digest
	// Directory is for [Settings.LookUp].
	Directory Directory
	// Release is the program's version. An index that another has built is not used, since its evaluator may differ.
	Release string

	attachment *attachment // the file that came with one call
}

// A Context is what a tool works with while it runs: its transaction, the settings and the caller.
type Context struct {
	*store.Tx
	Settings
	Caller Caller

	class     Class
	audience  Audience
	productID string // for the audit record
	detail    string // for the audit record
	// changed has the id of the product of each event that the call has recorded.
	changed []string

	// needsInService is set for a write, and for its form. It makes them refuse a retired product.
	needsInService bool
	isLogBehind    bool

	indexes    map[string]*loadedPart // see [Context.PreloadIndexes]
	staleIndex signal                 // the gate's
}

// Access is what a tool wants to do with one product.
type Access int

// The kinds of access.
const (
	// View is open to every member.
	View Access = iota
	// Contribute is open to the product's owners, to its pipeline and to reviewers.
	Contribute
)

// Authorize refuses unless the caller has this access to p. It also names p in the audit record.
func (c *Context) Authorize(access Access, p rules.Product) error {
	c.Concerns(p)
	if c.Caller.Pipeline != "" {
		if c.Caller.Pipeline != p.ID {
			return PipelineRefusal(c.Caller)
		}
		return c.checkInService(p)
	}
	if access == Contribute && !c.IsInsider(p) {
		return Refuse(Forbidden, "Only an owner of %s or a reviewer may do that.", p.Name)
	}
	return c.checkInService(p)
}

// Concerns names p in the audit record.
func (c *Context) Concerns(p rules.Product) { c.productID = p.ID }

// IsInsider reports whether the caller owns p or is a reviewer.
func (c *Context) IsInsider(p rules.Product) bool {
	return c.Caller.Role >= Reviewer || p.OwnedBy(c.Caller.Person)
}

// PartyIn returns the party for which an insider of p speaks. A reviewer who owns p speaks for its team.
func (c *Context) PartyIn(p rules.Product) rules.Party {
	if p.OwnedBy(c.Caller.Person) {
		return rules.Team
	}
	return rules.Security
}

// AuthorizeApproval refuses a reviewer who has a stake in f's assessment, unless the settings allow self-approval.
func (c *Context) AuthorizeApproval(f rules.Facts) error {
	c.Concerns(f.Product)
	hasStake, err := c.HasStake(c.Caller.Person, f)
	if err != nil {
		return err
	}
	if hasStake && !c.AllowSelfApproval {
		const format = "You have owned %s during this assessment, so another reviewer must decide."
		return Refuse(Forbidden, format, f.Product.Name)
	}
	return c.checkInService(f.Product)
}

// MayApprove reports whether the caller may give approvals in f's assessment. It is false if f has none.
func (c *Context) MayApprove(f rules.Facts) (bool, error) {
	if c.Caller.Role < Reviewer || f.Assessment == nil {
		return false, nil
	}
	hasStake, err := c.HasStake(c.Caller.Person, f)
	if err != nil {
		return false, err
	}
	return !hasStake || c.AllowSelfApproval, nil
}

// OffLimits returns the ids of the assessments in which [Context.MayApprove] is false for a reviewer.
func (c *Context) OffLimits() (map[string]bool, error) {
	if c.AllowSelfApproval {
		return nil, nil
	}
	ids, err := c.AssessmentsOwnedDuring(c.Caller.Person)
	if err != nil {
		return nil, err
	}
	return SetOf(ids), nil
}

// HasStake reports whether who has owned the product at any time since f's assessment opened.
func (c *Context) HasStake(who rules.Person, f rules.Facts) (bool, error) {
	return c.OwnedSince(f.Product.ID, who, f.Assessment.OpenedAt)
}

// Restrict keeps this call's result for the caller alone. Only a tool whose audience is [Members] needs it.
func (c *Context) Restrict() { c.audience = Asker }

// Reveal reports whether the caller may see p's private data. If so, the result goes to the caller alone.
func (c *Context) Reveal(p rules.Product) bool {
	if !c.IsInsider(p) {
		return false
	}
	c.Restrict()
	return true
}

// Act returns the caller acting now, for the given reason.
func (c *Context) Act(reason string) rules.Act {
	return rules.Act{By: c.Caller.Person, At: c.Now, Reason: reason}
}

// Note adds to the audit record something that the arguments do not show.
func (c *Context) Note(detail string) { c.detail = detail }

// IsLogBehind tells a tool that [Tool.ReadsAuditLog] whether the records of the last reads are not in the log yet.
// They are on disk, and follow when the long write that is under way has ended.
func (c *Context) IsLogBehind() bool { return c.isLogBehind }
