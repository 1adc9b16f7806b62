package tools

import (
	"strings"

	"prodsec/rules"
)

const pipelineAccount = "pipeline:"

// PipelinePerson is how a product's pipeline appears in the record. All of a product's tokens have the same account.
func PipelinePerson(name, productID string) rules.Person {
	return rules.Person{Name: name + " (pipeline)", Account: pipelineAccount + productID}
}

// IsHuman reports whether an actor in the record is neither a pipeline nor prodsec itself.
func IsHuman(actor rules.Person) bool {
	return !strings.HasPrefix(actor.Account, pipelineAccount) && actor != System("").Person
}

// PipelineCaller returns the caller that a product's token stands for. It has no role, so it may call only the tools
// that are [Tool.OpenToPipelines], and only about that product.
func PipelineCaller(who rules.Person, productID, door string) Caller {
	return Caller{Person: who, Pipeline: productID, Door: door, Reach: Read | Write | Direct}
}

// IsTrusted reports whether the caller's uploads to product take effect with no review. They do for the product's
// pipeline, and for a reviewer who may approve for it, in their own name and not through a model.
// It is false if the database cannot tell.
func (c *Context) IsTrusted(product rules.Product) bool {
	caller := c.Caller
	if caller.Pipeline != "" {
		return caller.Pipeline == product.ID
	}

	isThroughModel := caller.Reach&^(Read|Write) == 0
	if caller.Role < Reviewer || caller.Operator != "" || isThroughModel {
		return false
	}
	if c.AllowSelfApproval {
		return true
	}
	if product.OwnedBy(caller.Person) {
		return false
	}

	current, err := c.Product(product.ID)
	if err != nil {
		return false
	}
	if current.Assessment == nil {
		return true
	}
	hasStake, err := c.HasStake(caller.Person, current)
	return err == nil && !hasStake
}

// authorizePipeline returns the tool if a pipeline may use it.
func authorizePipeline(c Caller, tool Definition) (Definition, error) {
	if !c.MayUse(tool) {
		return Definition{}, PipelineRefusal(c)
	}
	return tool, nil
}

// PipelineRefusal is what a pipeline is told of all that it may not do. It never says whether the thing exists.
func PipelineRefusal(c Caller) *Refusal {
	return Refuse(Forbidden, "This token may only upload to %s, and read its gate.", c.Pipeline)
}
