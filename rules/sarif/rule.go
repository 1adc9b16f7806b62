package sarif

import (
	"cmp"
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

// A rule is what is held of a rule's entry until the run's tool is known.
type rule struct {
	id     string
	rating rating
	entry  ruleEntry
	// text is set once a result needs it.
	text *ruleText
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

	kept := &rule{id: string(entry.ID), rating: entry.rating(), entry: entry}
	kept.entry.Properties.Tags = nil
	// Only the start of a description is stored. The rest is held so that a secret at the cut is still recognised.
	kept.entry.Full.Text = text(strings.Clone(clip(string(entry.Full.Text), 2*maxMessage)))
	c.rules = append(c.rules, kept)
	r.rulesByID[kept.id] = kept

	size := len(entry.ID) + len(entry.Name) + len(entry.Short.Text) + len(kept.entry.Full.Text) + len(entry.HelpURI)
	return spend(&r.kept, size, maxKept, errTooMuchText)
}

// describe returns what may be stored of a rule.
func (r *runReader) describe(rule *rule, tool scanner) ruleText {
	if tool.describe == nil || rule == unknownRule {
		return ruleText{}
	}
	if rule.text == nil {
		own := tool.describe(&rule.entry)
		rule.text = &ruleText{title: r.cleaner.line(own.title, maxTitle), about: r.cleaner.line(own.about, maxMessage)}
	}
	return *rule.text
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
