package tools

// An Easing is a write that takes away a blocker or a requirement because the caller says so.
// That is an approval, whatever the class of the tool.
type Easing struct {
	// What says what would go, in a sentence.
	What string
	// Where names the button or form with which a person does it in Slack.
	Where string
	// Field is the argument at fault, if one is.
	Field string
}

// Refusal refuses the easing, and says why.
func (e Easing) Refusal(why string) *Refusal {
	return &Refusal{Code: Forbidden, Field: e.Field, Message: e.What + " " + why}
}

const notInAnothersName = "An approval cannot be given in someone else's name."

// RequirePerson refuses a call that a model may have written.
// That is a call over MCP or HTTP, a proposal, or the confirmation of a proposal.
func (c *Context) RequirePerson(e Easing) error {
	// A Local tool is reached only by a command that someone has typed.
	if c.Caller.Reach&Approve != 0 || c.class == Local {
		return nil
	}
	how := "in Slack with " + e.Where + ", or with prodsec call."
	return e.Refusal("That is an approval, which a person gives: " + how)
}

// RequireOwnName refuses a call that is made with someone else's rights.
func (c *Context) RequireOwnName(e Easing) error {
	if c.Caller.Operator == "" {
		return nil
	}
	return e.Refusal(notInAnothersName)
}
