package roster

import (
	"slices"
	"strings"

	"prodsec/tools/sheet"
)

// The fields that code refers to by name.
const (
	fieldID         = "product_id"
	fieldName       = "product_name"
	fieldVersion    = "version"
	fieldOwners     = "owners"
	fieldOwnerEmail = "owner_email"
	fieldOwnerName  = "owner_name"
)

// exportFields lists the fields of an export in order, up to the questions.
var exportFields = []string{
	fieldID, fieldName, fieldVersion, "product_type", "environment",
	fieldOwners, "slack_channel", "repository_url", "test_url",
}

// text returns the row's plain-text field of that name, or nil if there is none.
func (r *Row) text(field string) *string {
	switch field {
	case fieldID:
		return &r.ID
	case fieldName:
		return &r.Name
	case fieldVersion:
		return &r.Version
	case "product_type":
		return &r.Type
	case "environment":
		return &r.Environment
	case "slack_channel":
		return &r.Channel
	case "repository_url":
		return &r.RepositoryURL
	case "test_url":
		return &r.TestURL
	}
	return nil
}

// aliases are the usual headers for a field, besides its name. Case, spacing
// and punctuation do not count, and a question may have "has" before any of
// them. Headers that could mean something else, such as URL, are left to --map.
var aliases = map[string][]string{
	fieldID:        {"id", "prod id", "application id", "app id"},
	fieldName:      {"name", "product", "application", "application name", "app", "app name"},
	fieldVersion:   {"current version", "product version", "ver"},
	"product_type": {"type", "application type", "app type"},
	"environment":  {"env", "deployment environment", "deployment", "hosting"},
	fieldOwners:    {"owner", "product owner", "product owners"},
	fieldOwnerEmail: {
		"owner emails", "owners email", "owner email address", "product owner email",
		"email", "emails", "email address",
	},
	fieldOwnerName:   {"owner names", "product owner name"},
	"slack_channel":  {"channel", "slack", "slack channel id", "channel id"},
	"repository_url": {"repository", "repo", "repo url", "git repo", "source repository"},
	"test_url":       {"testing url", "test environment url", "staging url"},

	"has_web_interface":          {"web", "web ui", "web app"},
	"has_rest_api":               {"api"},
	"has_mobile_app":             {"mobile"},
	"has_embedded_firmware":      {"firmware"},
	"has_third_party_components": {"3rd party components", "third party", "3rd party"},
	"has_ai_ml":                  {"ai", "ml/ai"},
	"has_internet_connectivity":  {"internet", "internet connected"},
}

// fields describes the columns that a product list may have.
func fields(questions []string) []sheet.Field {
	var all []sheet.Field
	for _, name := range slices.Concat(exportFields, []string{fieldOwnerEmail, fieldOwnerName}) {
		isKey := name == fieldName || name == fieldID
		all = append(all, sheet.Field{Name: name, Aliases: aliases[name], Key: isKey})
	}

	for _, q := range questions {
		f := sheet.Field{Name: q}
		shortName := strings.TrimPrefix(q, "has_")
		for _, alias := range append([]string{shortName}, aliases[q]...) {
			f.Aliases = append(f.Aliases, alias, "has "+alias)
		}
		all = append(all, f)
	}
	return all
}

// keyHeaders holds the folded headers of an id or name column.
var keyHeaders = func() map[string]bool {
	set := map[string]bool{}
	for _, h := range slices.Concat([]string{fieldID, fieldName}, aliases[fieldID], aliases[fieldName]) {
		set[sheet.Fold(h)] = true
	}
	return set
}()
