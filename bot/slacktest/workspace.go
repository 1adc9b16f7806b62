package slacktest

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// A User is a person or a bot.
type User struct {
	ID            string
	Name          string // the ID if empty
	Email         string
	Admin         bool
	Guest         bool
	SingleChannel bool // of a guest
	Bot           bool
	Deleted       bool
	TeamID        string // set it for someone from another organisation
}

// A Channel is a public or private channel, or a group DM. Every full member of
// the workspace is in it. Others are in it after they [Server.Join].
type Channel struct {
	ID               string
	Name             string // without the #
	Private          bool
	GroupDM          bool
	OrgShared        bool // shared with another workspace of the same organisation
	ExtShared        bool // shared with another organisation
	PendingExtShared bool // about to be
	BotAbsent        bool // the bot has not been invited
}

type workspace struct {
	users         map[string]User
	groups        map[string][]string
	conversations map[string]conversation
	files         map[string]File
	uploads       map[string]*upload
}

func newWorkspace() workspace {
	return workspace{
		users:         map[string]User{BotUserID: {ID: BotUserID, Name: "bot", Bot: true, TeamID: TeamID}},
		groups:        map[string][]string{},
		conversations: map[string]conversation{},
		files:         map[string]File{},
		uploads:       map[string]*upload{},
	}
}

// AddUser adds a user, or replaces the one with the same ID. A user who was
// never added can still act, but the bot cannot look them up.
func (s *Server) AddUser(u User) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.addUser(u)
}

func (s *Server) addUser(u User) User {
	u.Name = cmp.Or(u.Name, u.ID)
	u.TeamID = cmp.Or(u.TeamID, TeamID)
	s.users[u.ID] = u
	return u
}

// AddChannel adds a channel, or replaces the one with the same ID and keeps
// its messages.
func (s *Server) AddChannel(c Channel) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.conversations[c.ID] = conversation{Channel: c}
}

// DM returns the id of the conversation between a user and the bot.
func (s *Server) DM(user string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.dm(user).ID
}

func (s *Server) dm(user string) conversation {
	c := conversation{
		Channel: Channel{ID: "D" + user, ExtShared: s.teamOf(user) != TeamID},
		dmUser:  user,
	}
	s.conversations[c.ID] = c
	return c
}

func (s *Server) teamOf(user string) string { return cmp.Or(s.users[user].TeamID, TeamID) }

// wireUser never sets is_stranger: Slack leaves it false for an outsider who
// shares a channel with the bot.
func (s *Server) wireUser(u User) object {
	profile := object{"real_name": u.Name, "display_name": u.Name}
	if u.Email != "" {
		if err := s.requireScope("users:read.email"); err == nil {
			profile["email"] = u.Email
		}
	}
	return object{
		"id":                  u.ID,
		"team_id":             u.TeamID,
		"name":                u.Name,
		"real_name":           u.Name,
		"profile":             profile,
		"is_admin":            u.Admin,
		"is_restricted":       u.Guest,
		"is_ultra_restricted": u.SingleChannel,
		"is_bot":              u.Bot,
		"deleted":             u.Deleted,
	}
}

// members returns the workspace's own users, in order of id.
func (s *Server) members() []User {
	users := slices.SortedFunc(maps.Values(s.users), func(a, b User) int { return cmp.Compare(a.ID, b.ID) })
	return slices.DeleteFunc(users, func(u User) bool { return u.TeamID != TeamID })
}

func (s *Server) usersInfo(args object) (object, error) {
	u, ok := s.users[args.str("user")]
	if !ok {
		return nil, refuse("user_not_found")
	}
	return object{"user": s.wireUser(u)}, nil
}

func (s *Server) usersList(args object) (object, error) {
	return page(args, "members", s.members(), s.wireUser)
}

func (s *Server) usersLookupByEmail(args object) (object, error) {
	for _, u := range s.members() {
		if u.Email != "" && !u.Deleted && strings.EqualFold(u.Email, args.str("email")) {
			return object{"user": s.wireUser(u)}, nil
		}
	}
	return nil, refuse("users_not_found")
}

func (s *Server) usergroupsUsersList(args object) (object, error) {
	members, ok := s.groups[args.str("usergroup")]
	if !ok {
		return nil, refuse("no_such_subteam")
	}
	return object{"users": members}, nil
}
