package comment

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

const evidencePrefix = "EVD-"

// newQuestion returns the first comment of a conversation about a part of f's product, as a person names that part.
func newQuestion(c *tools.Context, f rules.Facts, about string) (store.Comment, error) {
	about = tools.OneLine(about)
	f, about, err := locate(c, f, about)
	if err != nil {
		return store.Comment{}, err
	}
	question := store.Comment{About: about, Kind: store.CommentQuestion}
	if f.Assessment != nil && f.Assessment.Status != rules.StatusCancelled {
		question.AssessmentID = f.Assessment.ID
	}
	return question, nil
}

// locate returns the version that holds what is named, and the name as [store.Comment.About] has it.
func locate(c *tools.Context, f rules.Facts, typed string) (rules.Facts, string, error) {
	if number, isFinding := rules.ParseTestFindingID(typed); isFinding {
		return locateFinding(c, f, number, typed)
	}

	var (
		holder rules.Facts
		about  string
		err    error
	)
	switch id := strings.ToUpper(typed); {
	case typed == "" || id == strings.ToUpper(f.Product.ID) || rules.Fold(typed) == "assessment":
		return f, "", nil
	case tools.AssessmentID.MatchString(id):
		holder, err = c.Assessment(id)
	case strings.HasPrefix(id, evidencePrefix):
		about = id
		holder, err = c.AssessmentWithEvidence(id)
	default:
		return locateRequirement(c, f, typed)
	}
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return rules.Facts{}, "", err
	}
	if holder.Product.ID != f.Product.ID {
		return rules.Facts{}, "", notInProduct(f, typed)
	}
	return holder, about, nil
}

// locateFinding prefers f's own version to the newest other one that has the finding.
func locateFinding(c *tools.Context, f rules.Facts, number int, typed string) (rules.Facts, string, error) {
	copies, err := c.TestFindings(store.TestFindingFilter{Number: number})
	if err != nil {
		return rules.Facts{}, "", err
	}
	if len(copies) == 0 || copies[0].ProductID != f.Product.ID {
		return rules.Facts{}, "", notInProduct(f, typed)
	}
	others, err := c.VersionsInUse(f.Product.ID)
	if err != nil {
		return rules.Facts{}, "", err
	}
	for _, version := range slices.Concat([]rules.Facts{f}, others) {
		if slices.ContainsFunc(copies, func(t rules.TestFinding) bool { return t.Version == version.Version.Name }) {
			return version, copies[0].ID(), nil
		}
	}
	return f, copies[0].ID(), nil
}

func locateRequirement(c *tools.Context, f rules.Facts, typed string) (rules.Facts, string, error) {
	wanted := rules.Fold(card.Words(typed))
	for _, name := range slices.Concat(c.Policy.EvidenceNames(), c.Policy.Services()) {
		if wanted == rules.Fold(card.Words(name)) || wanted == rules.Fold(c.Policy.Title(name)) {
			return f, name, nil
		}
	}
	const format = "about cannot be “%s”. Give an id such as EVD-001 or FND-001, a type of evidence or a service."
	return rules.Facts{}, "", tools.BadArgument("about", format, typed)
}

func notInProduct(f rules.Facts, typed string) error {
	return tools.Refuse(tools.NotFound, "%s has no “%s”.", f.Product.Name, typed).On("about")
}

// topicOf names for people what a comment is about. It may quote a finding's title, so it is restricted.
func topicOf(c *tools.Context, comment store.Comment) (string, error) {
	if number, isFinding := rules.ParseTestFindingID(comment.About); isFinding {
		copies, err := c.TestFindings(store.TestFindingFilter{Number: number})
		if err != nil {
			return "", err
		}
		if len(copies) == 0 {
			return comment.About, nil
		}
		return card.Clip(copies[0].Title, 100) + " (" + comment.About + ")", nil
	}
	if strings.HasPrefix(comment.About, evidencePrefix) {
		return evidenceTopic(c, comment.About)
	}
	if comment.About != "" {
		return c.Policy.Title(comment.About), nil
	}
	return cmp.Or(comment.AssessmentID, "the product"), nil
}

func evidenceTopic(c *tools.Context, id string) (string, error) {
	f, err := c.AssessmentWithEvidence(id)
	if errors.Is(err, store.ErrNotFound) { // a pipeline's old uploads are pruned
		return id, nil
	}
	if err != nil {
		return "", err
	}
	i := slices.IndexFunc(f.Assessment.Evidence, func(e rules.Evidence) bool { return e.ID == id })
	if i < 0 {
		return id, nil
	}
	return c.Policy.Title(f.Assessment.Evidence[i].Type) + " (" + id + ")", nil
}
