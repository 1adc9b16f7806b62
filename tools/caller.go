package tools

import (
	"context"
	"time"

	"prodsec/config"
	"prodsec/rules"
)

// A Role is what a person may do across all products. Each role includes the ones before it.
type Role int

// The roles. Owner is not a role, because it is held for one product at a time.
const (
	// Outsider is a guest, a bot, someone from another organisation, or nobody.
	Outsider Role = iota
	Member
	Reviewer
	Admin
)

var roleNames = [...]string{Outsider: "outsider", Member: "member", Reviewer: "reviewer", Admin: "admin"}

func (r Role) String() string { return roleNames[r] }

// RoleOf returns a member's role under the settings. inGroup reports whether they are in a Slack user group.
func RoleOf(roles config.Roles, who rules.Person, inGroup func(id string) (bool, error)) (Role, error) {
	isAdmin, err := holdsRole(roles.Admins, who, inGroup)
	if err != nil {
		return Outsider, err
	}
	if isAdmin {
		return Admin, nil
	}
	isReviewer, err := holdsRole(roles.Reviewers, who, inGroup)
	if err != nil {
		return Outsider, err
	}
	if isReviewer {
		return Reviewer, nil
	}
	return Member, nil
}

func holdsRole(holders config.Holders, who rules.Person, inGroup func(id string) (bool, error)) (bool, error) {
	if holders.Names(who) {
		return true, nil
	}
	for _, group := range holders.Groups {
		isIn, err := inGroup(group)
		if err != nil {
			return false, err
		}
		if isIn {
			return true, nil
		}
	}
	return false, nil
}

// RoleByName is [RoleOf] for a program that cannot ask Slack about user groups.
func RoleByName(roles config.Roles, who rules.Person) Role {
	inNoGroup := func(string) (bool, error) { return false, nil }
	role, _ := RoleOf(roles, who, inNoGroup) // only inGroup can fail
	return role
}

// A Caller is who a call is made for, and through which door. The zero Caller may do nothing.
type Caller struct {
	rules.Person
	Role Role
	// Pipeline is the id of the one product that the caller's token is for. It is empty for a person.
	Pipeline string
	// Operator is the OS account that is acting with Person's rights, if there is one.
	Operator string
	// Door names the door, for the audit log.
	Door string
	// Reach holds the classes of tool that may be called through this door.
	Reach Class
	// IdempotencyKey, if set, lets only the first write with that key take effect. A repeat gets the first result.
	IdempotencyKey string
	// Caution says which calls are only proposed.
	Caution Caution
	// Timeout limits each call. Zero means no limit, which an import needs.
	Timeout time.Duration

	confirms string // the id of the proposal that the call confirms
}

// System returns the caller for what the bot does by itself, such as a scheduled digest.
func System(door string) Caller {
	return Caller{Person: rules.Person{Account: "prodsec"}, Role: Admin, Door: door, Reach: Read | Direct}
}

// Within returns c with its reach narrowed to classes.
func (c Caller) Within(classes Class) Caller {
	c.Reach &= classes
	return c
}

// MayUse reports whether the caller has the role and the door for a tool. It says nothing of rights over a product.
func (c Caller) MayUse(tool Definition) bool {
	if c.Pipeline != "" {
		return c.Reach&tool.Class != 0 && tool.OpenToPipelines
	}
	return c.Reach&tool.Class != 0 && c.Role >= tool.lowestRole()
}

type callerKey struct{}

// WithCaller says who the calls made under ctx are for.
// Identity travels in the context and never in arguments, so that a model cannot choose it.
func WithCaller(ctx context.Context, c Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, c)
}

// CallerFrom returns the caller that [WithCaller] set, or the zero Caller.
func CallerFrom(ctx context.Context) Caller {
	c, _ := ctx.Value(callerKey{}).(Caller)
	return c
}

// Narrow returns a context whose caller can reach only the given classes.
func Narrow(ctx context.Context, classes Class) context.Context {
	return WithCaller(ctx, CallerFrom(ctx).Within(classes))
}

// CallTimeout limits a call that a person makes with a click, or confirms.
const CallTimeout = 30 * time.Second

// WithCallTimeout returns a context whose caller gets [CallTimeout] for each call.
func WithCallTimeout(ctx context.Context) context.Context {
	caller := CallerFrom(ctx)
	caller.Timeout = CallTimeout
	return WithCaller(ctx, caller)
}
