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

// setDetails returns a phrase for each field that it changes. The phrases reach
// the history and notifications, so they leave out the test URL itself.
func (e *productEdit) setDetails(d Details) (changed detailsChanged, err error) {
	if _, err := parseLine("name", d.Name); err != nil {
		return detailsChanged{}, err
	}
	if name := tools.OneLine(d.Name); name != "" && name != e.Product.Name {
		changed.OldName = e.Product.Name
		changed.NewName = name
		if err := e.rename(name); err != nil {
			return detailsChanged{}, err
		}
	}
	if e.Product.Name == "" {
		return detailsChanged{}, tools.BadArgument("name", "A new product needs a name.")
	}
	for _, field := range []struct {
		argument, label, given string
		stored                 *string
		parse                  func(argument, text string) (string, error)
	}{
		{"type", "type", d.Type, &e.Product.Type, parseLine},
		{"environment", "environment", d.Environment, &e.Product.Environment, parseLine},
		{"channel", "channel", d.Channel, &e.Product.Channel, parseChannel},
		{"repository_url", "repository", d.RepositoryURL, &e.Product.RepositoryURL, parseAddress},
		{"test_url", "test URL", d.TestURL, &e.Product.TestURL, parseAddress},
	} {
		value := strings.TrimSpace(field.given)
		switch value {
		case "":
			continue
		case "none":
			value = ""
		default:
			if value, err = field.parse(field.argument, value); err != nil {
				return detailsChanged{}, err
			}
		}
		if value != *field.stored {
			*field.stored = value
			changed.Fields = append(changed.Fields, field.label)
		}
	}
	return changed, nil
}

func parseLine(argument, text string) (string, error) {
	if strings.ContainsAny(text, "\r\n\t") {
		return "", tools.BadArgument(argument, "%s must be one line.", argument)
	}
	return text, tools.CheckText(argument, text, tools.MaxName)
}

func parseChannel(argument, text string) (string, error) {
	channel, err := rules.ParseChannel(text)
	if err != nil {
		return "", tools.BadArgument(argument, "%v.", err)
	}
	return channel, nil
}

// parseAddress takes any one line, since teams keep host names and git remotes
// as well as URLs, but not one that carries a password.
func parseAddress(argument, text string) (string, error) {
	if strings.ContainsAny(text, "\r\n") {
		return "", tools.BadArgument(argument, "%s must be one line.", argument)
	}
	if u, err := url.Parse(text); err == nil {
		if _, hasPassword := u.User.Password(); hasPassword {
			return "", tools.BadArgument(argument, "%s holds a password. Take it out, and change it.", argument)
		}
	}
	return text, tools.CheckText(argument, text, maxURL)
}
