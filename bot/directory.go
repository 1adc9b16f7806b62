package bot

import (
	"cmp"
	"context"
	"log/slog"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"prodsec/config"
	"prodsec/rules"
	"prodsec/tools"
)

// slackbotID is Slack's own bot. Its profile does not say that it is a bot.
const slackbotID = "USLACKBOT"

// A directory knows who people are, and who can read a channel.
type directory struct {
	api           *slack.Client
	self          *slack.AuthTestResponse
	roles         config.Roles
	allowGuestsIn []string
	log           *slog.Logger

	changes  *changeLog
	userList *userListCache
	users    *ttlCache[*slack.User]
	groups   *ttlCache[[]string]
	members  *ttlCache[memberList]
	channels *ttlCache[map[string]string] // one entry, under the empty key: the ids by #name
}

func newDirectory(api *slack.Client, deps Deps) *directory {
	d := &directory{
		api:           api,
		roles:         deps.Config.Roles,
		allowGuestsIn: deps.Config.AllowGuestsIn,
		log:           deps.Log,
		changes:       &changeLog{db: deps.DB, learned: map[string]time.Time{}},
		users:         newTTLCache[*slack.User](time.Minute),
		groups:        newTTLCache[[]string](time.Minute),
		members:       newTTLCache[memberList](time.Minute),
		channels:      newTTLCache[map[string]string](time.Minute),
	}
	d.userList = newUserListCache(d.listUsers)
	return d
}

// A freshness says whether a lookup may use the cache.
type freshness int

const (
	// cached accepts an answer from the last minute, unless Slack has since told of a change.
	cached freshness = iota
	// fresh asks Slack again.
	fresh
)

func (d *directory) user(ctx context.Context, id string, want freshness) (*slack.User, error) {
	after := time.Now()
	if want == cached {
		after = d.changes.lastChange(ctx, id)
	}
	return d.users.getOrFetch(id, after, func() (*slack.User, error) { return d.api.GetUserInfoContext(ctx, id) })
}

// person describes the user with this id. If Slack does not know them, the description has only the id.
func (d *directory) person(ctx context.Context, userID string) (person rules.Person, isMember bool, err error) {
	user, err := d.user(ctx, userID, cached)
	if slackRefused(err) {
		return rules.Person{SlackID: userID}, false, nil
	}
	if err != nil {
		return rules.Person{}, false, err
	}
	return personOf(user), d.isMember(user), nil
}

// find looks someone up by their id, or else by their e-mail address. It returns nil if Slack does not know them.
func (d *directory) find(ctx context.Context, person rules.Person) (*slack.User, error) {
	var user *slack.User
	var err error
	if person.SlackID != "" {
		user, err = d.api.GetUserInfoContext(ctx, person.SlackID)
	} else {
		user, err = d.api.GetUserByEmailContext(ctx, person.Email)
	}
	if slackRefused(err) {
		return nil, nil
	}
	return user, err
}

// memberID returns someone's Slack id, or "" if they are not a full member.
func (d *directory) memberID(ctx context.Context, person rules.Person) (string, error) {
	user, err := d.find(ctx, person)
	if err != nil {
		return "", err
	}
	if user == nil || !d.isMember(user) {
		return "", nil
	}
	return user.ID, nil
}

// isMember reports whether u is a full member of our workspace or organisation.
func (d *directory) isMember(u *slack.User) bool {
	inWorkspace := u.TeamID == d.self.TeamID
	inOrganisation := d.self.EnterpriseID != "" && u.Enterprise.EnterpriseID == d.self.EnterpriseID
	isLimited := u.IsRestricted || u.IsUltraRestricted || u.IsStranger
	return isActivePerson(u) && (inWorkspace || inOrganisation) && !isLimited
}

// isGuest reports whether u is a person who can read messages, but is not a full member.
func (d *directory) isGuest(u *slack.User) bool { return isActivePerson(u) && !d.isMember(u) }

func isActivePerson(u *slack.User) bool { return !u.Deleted && !u.IsBot && u.ID != slackbotID }

func personOf(u *slack.User) rules.Person {
	name := cmp.Or(u.RealName, u.Profile.RealName, u.Name)
	name = strings.Join(strings.Fields(name), " ")
	name = strings.Map(keepAllowedRune, name)
	return rules.Person{SlackID: u.ID, Email: strings.ToLower(u.Profile.Email), Name: name}
}

// keepAllowedRune makes [strings.Map] remove the characters that the gate refuses in a text.
func keepAllowedRune(r rune) rune {
	if err := tools.CheckText("", string(r), 1); err != nil {
		return -1
	}
	return r
}
