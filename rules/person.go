package rules

import (
	"cmp"
	"fmt"
	"strings"

	"prodsec/rules/lazyregexp"
)

// A Person is known by any of a Slack id, an e-mail address and an account on
// the bot's host. Name is for display and never identifies anyone.
type Person struct {
	Name    string `json:"name,omitempty"`
	Email   string `json:"email,omitempty"`
	SlackID string `json:"slack_id,omitempty"`
	Account string `json:"account,omitempty"`
}

var (
	slackUserID  = lazyregexp.New(`^[UW][A-Z0-9_]{2,30}$`)
	emailAddress = lazyregexp.New(`^[^\s@<>,;:"()]{1,64}@[^\s@<>,;:"()]{1,190}\.[\pL\pN-]{2,63}$`)
)

// ParsePerson reads an e-mail address or a Slack user id, alone or as
// "Name <address or id>", or both as "Name <address id>".
func ParsePerson(text string) (Person, error) {
	var p Person
	id := strings.TrimSpace(text)
	open := strings.LastIndex(id, "<")
	bracketed := open >= 0 && strings.HasSuffix(id, ">")
	if bracketed {
		p.Name = strings.TrimSpace(id[:open])
		id = strings.TrimSpace(id[open+1 : len(id)-1])
	}

	first, second, both := strings.Cut(id, " ")
	switch {
	case emailAddress.MatchString(id):
		p.Email = strings.ToLower(id)
	case slackUserID.MatchString(id):
		p.SlackID = id
	case both && bracketed && emailAddress.MatchString(first) && slackUserID.MatchString(second):
		p.Email = strings.ToLower(first)
		p.SlackID = second
	default:
		return Person{}, fmt.Errorf("%q is neither an e-mail address nor a Slack user id", text)
	}
	return p, nil
}

// Is reports whether p and q share an identifier.
func (p Person) Is(q Person) bool {
	return p.Email != "" && p.Email == q.Email ||
		p.SlackID != "" && p.SlackID == q.SlackID ||
		p.Account != "" && p.Account == q.Account
}

// IsZero reports whether p is nobody.
func (p Person) IsZero() bool { return p == Person{} }

// ID is the most readable identifier that p has.
func (p Person) ID() string { return cmp.Or(p.Email, p.SlackID, p.Account) }

// Label is what to call p in a sentence.
func (p Person) Label() string { return cmp.Or(p.Name, p.ID()) }

// String returns the form that [ParsePerson] reads.
func (p Person) String() string {
	if p.Name == "" {
		return p.ID()
	}
	return p.Name + " <" + p.ID() + ">"
}

// InFull is [Person.String] with both the address and the Slack id.
func (p Person) InFull() string {
	ids := strings.TrimSpace(p.Email + " " + p.SlackID)
	return strings.TrimSpace(p.Name + " <" + ids + ">")
}
