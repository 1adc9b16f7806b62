package record

import (
	"errors"
	"slices"

	"prodsec/rules/redact"
	"prodsec/store"
	"prodsec/tools"
)

// checkNoStake refuses a text that identifies someone who must not approve a product's work.
func checkNoStake(c *tools.Context, text redact.Text) error {
	hasStake, err := c.IdentifiesStakeholder(text)
	if err != nil {
		return err
	}
	if hasStake {
		const message = "That is how someone is known who is a product's present owner, " +
			"or who has owned one or requested a waiver in an open assessment. " +
			"Without it they could approve their own work. " +
			"Hand their products over, and close those assessments, first."
		return tools.Refuse(tools.Conflict, message)
	}
	return nil
}

// checkIdentifiers refuses a text that is in a product's name or in a policy.
// It returns the other tables in which the text identifies something, and so will stay.
func checkIdentifiers(c *tools.Context, text redact.Text) ([]string, error) {
	tables, err := c.Identifiers(text)
	if err != nil {
		return nil, err
	}
	if slices.Contains(tables, "products") {
		const message = "That is in a product's name or id. Rename the product first, or give a longer text."
		return nil, tools.Refuse(tools.Conflict, message)
	}
	if slices.Contains(tables, "policies") {
		const message = "That is in a policy that has been in force, which sign-offs are replayed from. " +
			"Give a longer text."
		return nil, tools.Refuse(tools.Conflict, message)
	}
	return tables, nil
}

// redactRows erases the text from every table, and counts the rows. A redaction gives new seals to what it changes,
// so it refuses if that would hide tampering. It also refuses if a sign-off would no longer replay.
func redactRows(c *tools.Context, text redact.Text) (map[string]int, error) {
	seals, err := c.Seals()
	if err != nil {
		return nil, err
	}
	ids, err := c.SignOffIDs("")
	if err != nil {
		return nil, err
	}
	if err := checkAsSealed(c, ids, seals); err != nil {
		return nil, err
	}

	rows, err := c.Redact(text)
	if tampered, ok := errors.AsType[store.TamperedError](err); ok {
		const format = "%s, and a redaction would hide that. Run prodsec audit verify."
		return nil, tools.Refuse(tools.Conflict, format, tampered)
	}
	if err != nil {
		return nil, err
	}

	if err := checkChangedReplay(c, ids, seals); err != nil {
		return nil, err
	}
	return rows, nil
}

// checkAsSealed refuses if one of the sign-offs does not match its seal.
func checkAsSealed(c *tools.Context, ids []string, seals map[store.Seal]string) error {
	return eachSignOff(c.Tx, ids, func(frozen store.FrozenSignOff) error {
		if !frozen.IsAsSealed(seals) {
			const format = "%s has been tampered with, and a redaction would hide that. Run prodsec audit verify."
			return tools.Refuse(tools.Conflict, format, frozen.ID)
		}
		return nil
	})
}

// checkChangedReplay refuses if a sign-off that has changed since oldSeals no longer replays.
func checkChangedReplay(c *tools.Context, ids []string, oldSeals map[store.Seal]string) error {
	policies := policyCache{}
	return eachSignOff(c.Tx, ids, func(frozen store.FrozenSignOff) error {
		if frozen.IsAsSealed(oldSeals) {
			return nil
		}
		if err := replay(frozen, policies); err != nil {
			const format = "Without that text, %s would no longer replay. Give a longer one."
			return tools.Refuse(tools.Conflict, format, frozen.ID)
		}
		return nil
	})
}
