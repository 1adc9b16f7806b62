package sarif

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

const (
	maxRule  = 300
	maxTitle = 150
	// maxExtensions is more than the packs that CodeQL lists.
	maxExtensions = 10_000

	unnamedRule = "unnamed"
)

// A rule is what is kept of a rule's entry.
type rule struct {
	id, title      string
	rating         rating
	messages       named[textEntry]
	isAboutSecrets bool
}

// A component is the scanner itself, or one of its extensions.
type component struct {
	name  text
	rules []*rule
}

func (r *runReader) readToolMember(name string) error {
	switch name {
	case "driver":
		return r.readComponent(&r.driver)
	case "extensions":
		return eachItem(r.decoder, func() error {
			if len(r.extensions) == maxExtensions {
				return errTooManyRules
			}
			r.extensions = append(r.extensions, component{})
			return r.readComponent(&r.extensions[len(r.extensions)-1])
		})
	default:
		return r.decoder.SkipValue()
	}
}

func (r *runReader) readComponent(c *component) error {
	return eachMember(r.decoder, func(name string) error {
		switch name {
		case "name":
			return json.UnmarshalDecode(r.decoder, &c.name)
		case "rules":
			return eachItem(r.decoder, func() error { return r.readRule(c) })
		default:
			return r.decoder.SkipValue()
		}
	})
}

func (r *runReader) readRule(c *component) error {
	if err := spend(&r.ruleCount, 1, MaxResults, errTooManyRules); err != nil {
		return err
	}
	var entry ruleEntry
	if err := json.UnmarshalDecode(r.decoder, &entry); err != nil {
		return err
	}

	kept := &rule{
		id:             string(entry.ID),
		title:          r.cleaner.prose(entry.title(), maxTitle),
		rating:         entry.rating(),
		messages:       entry.MessageStrings,
		isAboutSecrets: entry.isAboutSecrets(),
	}
	c.rules = append(c.rules, kept)
	r.rulesByID[kept.id] = kept

	size := len(kept.id) + len(kept.title)
	for _, message := range kept.messages {
		size += len(message.name) + len(message.value.Text)
	}
	return spend(&r.kept, size, maxKept, errTooMuchText)
}

// title passes over Semgrep's short description, which only repeats the id.
func (e *ruleEntry) title() string {
	if strings.HasPrefix(string(e.Short.Text), "Semgrep Finding:") {
		return string(cmp.Or(e.Full.Text, e.Short.Text))
	}
	return string(cmp.Or(e.Short.Text, e.Full.Text))
}

func (e *ruleEntry) isAboutSecrets() bool {
	return namesSecret(string(e.Name)) ||
		tellsOfSecret(string(e.Short.Text)) ||
		slices.ContainsFunc(e.Properties.Tags, isSecretTag)
}

var unknownRule = new(rule)

// findRule uses a result's index unless its id names another rule. An id may add a part to its rule's, after a slash.
func (r *runReader) findRule(id string, p pending) *rule {
	c := r.driver
	if i, ok := p.componentIndex.index(len(r.extensions)); ok {
		c = r.extensions[i]
	}
	i, hasIndex := p.ruleIndex.index(len(c.rules))
	if hasIndex && (id == "" || strings.HasPrefix(id+"/", c.rules[i].id+"/")) {
		return c.rules[i]
	}
	return cmp.Or(r.rulesByID[id], unknownRule)
}
