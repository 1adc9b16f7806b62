package product

import (
	"net/url"
	"strings"

	"prodsec/rules"
	"prodsec/tools"
)

const maxURL = 2000

// Details are the fields of a product that no verdict depends on. An empty one
// is left as it is, and "none" clears any but the name.
type Details struct {
	Name          string `json:"name,omitempty" max:"1000"`
	Type          string `json:"type,omitempty" max:"1000" jsonschema:"Such as SaaS Application"`
	Environment   string `json:"environment,omitempty" max:"1000" jsonschema:"Such as AWS"`
	Channel       string `json:"channel,omitempty" jsonschema:"The team's Slack channel, by id or #name"`
	RepositoryURL string `json:"repository_url,omitempty" max:"2000"`
	TestURL       string `json:"test_url,omitempty" max:"2000"`
}

// A detail is one of the [Details] that can be cleared.
type detail struct {
	argument string
	// label names it in the history.
	label  string
	given  string
	stored *string
	parse  func(argument, text string) (string, error)
}

// setDetails returns what it has changed.
func (e *productEdit) setDetails(d Details) (detailsChanged, error) {
	var changed detailsChanged
	p := &e.Product
	oldName := p.Name
	if err := e.setName(d.Name); err != nil {
		return detailsChanged{}, err
	}
	if p.Name != oldName {
		changed.OldName = oldName
		changed.NewName = p.Name
	}

	details := []detail{
		{"type", "type", d.Type, &p.Type, parseLine},
		{"environment", "environment", d.Environment, &p.Environment, parseLine},
		{"channel", "channel", d.Channel, &p.Channel, parseChannel},
		{"repository_url", "repository", d.RepositoryURL, &p.RepositoryURL, parseAddress},
		{"test_url", "test URL", d.TestURL, &p.TestURL, parseAddress},
	}
	for _, field := range details {
		value, err := field.newValue()
		if err != nil {
			return detailsChanged{}, err
		}
		if value != *field.stored {
			*field.stored = value
			changed.Fields = append(changed.Fields, field.label)
		}
	}
	return changed, nil
}

func (d detail) newValue() (string, error) {
	switch text := strings.TrimSpace(d.given); text {
	case "":
		return *d.stored, nil
	case "none":
		return "", nil
	default:
		return d.parse(d.argument, text)
	}
}

func parseLine(argument, text string) (string, error) {
	if strings.ContainsAny(text, "\r\n\t") {
		return "", tools.BadArgument(argument, "%s must be one line.", argument)
	}
	if err := tools.CheckText(argument, text, tools.MaxName); err != nil {
		return "", err
	}
	return text, nil
}

func parseChannel(argument, text string) (string, error) {
	channel, err := rules.ParseChannel(text)
	if err != nil {
		return "", tools.BadArgument(argument, "%v.", err)
	}
	return channel, nil
}

// parseAddress accepts any one line, since teams keep host names and git remotes as well as URLs.
// It refuses a URL that has a password.
func parseAddress(argument, text string) (string, error) {
	if strings.ContainsAny(text, "\r\n") {
		return "", tools.BadArgument(argument, "%s must be one line.", argument)
	}
	if hasPassword(text) {
		return "", tools.BadArgument(argument, "%s holds a password. Take it out, and change it.", argument)
	}
	if err := tools.CheckText(argument, text, maxURL); err != nil {
		return "", err
	}
	return text, nil
}

func hasPassword(address string) bool {
	u, err := url.Parse(address)
	if err != nil {
		return false
	}
	_, ok := u.User.Password()
	return ok
}
