package bot

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/slack-go/slack"

	"prodsec/config"
	"prodsec/rules"
	"prodsec/tools"
)

// groupGrace is how old the list of a user group's members may be and still count as fresh. Slack allows 20 such calls
// a minute, and a reviewer can click faster than that. If an event is late, a role lasts this much longer.
const groupGrace = 10 * time.Second

// identify returns ctx with the Slack user as its caller. The caller is an outsider unless Slack says that they are a
// full member. With an error, the context is still usable, and grants nothing new.
func (d *directory) identify(ctx context.Context, userID string, want freshness) (context.Context, error) {
	caller := unidentified(userID)
	caller.Reach = tools.Read | tools.Write | tools.Direct

	lookups := d.changes.catchingUpOnce(ctx)
	user, err := d.user(lookups, userID, want)
	if code := errorCode(err); code == "user_not_found" || code == "user_not_visible" {
		return tools.WithCaller(ctx, caller), nil
	}
	if err != nil {
		return ctx, fmt.Errorf("look up user %s: %w", userID, err)
	}
	caller.Person = personOf(user)

	role, err := d.roleOf(lookups, user, want)
	if err != nil {
		return tools.WithCaller(ctx, caller), err
	}
	caller.Role = role
	return tools.WithCaller(ctx, caller), nil
}

// unidentified returns a caller who has not been looked up. They can call nothing, but a refusal is audited under them.
func unidentified(userID string) tools.Caller {
	return tools.Caller{Person: rules.Person{SlackID: userID}, Door: "slack"}
}

// Identify tells another door which role someone has in the workspace. If Slack does not know them, as with a
// pipeline's own address, they have the role that the settings give them by name.
func (b *Bot) Identify(ctx context.Context, who rules.Person) (rules.Person, tools.Role, error) {
	d := b.directory
	user, err := d.users.getOrFetch("token:"+who.ID(), anyTime, func() (*slack.User, error) { return d.find(ctx, who) })
	if err != nil {
		return who, tools.Outsider, fmt.Errorf("look up a token's person: %w", err)
	}
	if user == nil {
		return who, tools.RoleByName(d.roles, who), nil
	}
	role, err := d.roleOf(d.changes.catchingUpOnce(ctx), user, cached)
	if err != nil {
		return who, tools.Outsider, err
	}
	return personOf(user), role, nil
}

func (d *directory) roleOf(ctx context.Context, u *slack.User, want freshness) (tools.Role, error) {
	if !d.isMember(u) {
		return tools.Outsider, nil
	}
	if d.usesWorkspaceAdmins() && (u.IsAdmin || u.IsOwner) {
		return tools.Admin, nil
	}
	inGroup := func(group string) (bool, error) { return d.isInGroup(ctx, u.ID, group, want) }
	return tools.RoleOf(d.roles, personOf(u), inGroup)
}

// usesWorkspaceAdmins reports whether the settings give nobody a role. The workspace's admins are then ours.
func (d *directory) usesWorkspaceAdmins() bool {
	return d.roles.Admins.Empty() && d.roles.Reviewers.Empty()
}

// isInGroup confirms only a yes with a fresh list, because Slack allows few such calls.
func (d *directory) isInGroup(ctx context.Context, userID, group string, want freshness) (bool, error) {
	members, err := d.groupMembers(ctx, group, cached)
	if err != nil {
		return false, err
	}
	if want == fresh && slices.Contains(members, userID) {
		members, err = d.groupMembers(ctx, group, fresh)
		if err != nil {
			return false, err
		}
	}
	return slices.Contains(members, userID), nil
}

// groupMembers treats a group that Slack refuses to show as empty. So one wrong id in the settings affects only the
// members of that group.
func (d *directory) groupMembers(ctx context.Context, group string, want freshness) ([]string, error) {
	after := d.changes.lastChange(ctx, group)
	if oldest := time.Now().Add(-groupGrace); want == fresh && oldest.After(after) {
		after = oldest
	}
	return d.groups.getOrFetch(group, after, func() ([]string, error) {
		members, err := d.api.GetUserGroupMembersContext(ctx, group)
		if slackRefused(err) {
			d.log.Error("cannot read a user group named in roles", "group", group, "error", err)
			return nil, nil
		}
		return members, err
	})
}

// reviewers returns the people to tell about work for security, on products that have the given owners.
// If every reviewer is one of those owners, it adds the admins.
func (d *directory) reviewers(ctx context.Context, owners []rules.Person) ([]rules.Person, error) {
	reviewers, err := d.holders(ctx, d.roles.Reviewers)
	if err != nil {
		return nil, err
	}
	for _, reviewer := range reviewers {
		if reviewer.SlackID != "" { // an owner may be known only by e-mail address
			reviewer, _, err = d.person(ctx, reviewer.SlackID)
			if err != nil {
				return nil, err
			}
		}
		if !slices.ContainsFunc(owners, reviewer.Is) {
			return reviewers, nil
		}
	}

	admins, err := d.admins(ctx)
	if err != nil {
		return nil, err
	}
	return append(reviewers, admins...), nil
}

func (d *directory) admins(ctx context.Context) ([]rules.Person, error) {
	if !d.usesWorkspaceAdmins() {
		return d.holders(ctx, d.roles.Admins)
	}
	users, err := d.api.GetUsersContext(ctx)
	if err != nil {
		return nil, fmt.Errorf("list users: %w", err)
	}
	var admins []rules.Person
	for _, u := range users {
		if u.IsAdmin || u.IsOwner {
			admins = append(admins, rules.Person{SlackID: u.ID})
		}
	}
	return admins, nil
}

// holders returns everyone who has a role, by name or through a user group.
func (d *directory) holders(ctx context.Context, role config.Holders) ([]rules.Person, error) {
	people := slices.Clone(role.People)
	for _, group := range role.Groups {
		members, err := d.groupMembers(ctx, group, cached)
		if err != nil {
			return nil, err
		}
		for _, id := range members {
			people = append(people, rules.Person{SlackID: id})
		}
	}
	return people, nil
}
