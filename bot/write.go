package bot

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"prodsec/tools"
	"prodsec/tools/card"
)

// write makes a write job's call for the caller in ctx. A refusal comes back in the call. An error means that the job
// should be tried again.
func (b *Bot) write(ctx context.Context, w writeJob) (tools.Call, error) {
	if w.hasLargeFile() {
		if err := b.largeFileSlot.Acquire(ctx, 1); err != nil {
			return tools.Call{}, err
		}
		defer b.largeFileSlot.Release(1)
	}

	call, err := b.fillAndCall(ctx, w)
	if refusal, ok := errors.AsType[*tools.Refusal](err); ok { // the door refused it, so the gate has not audited it
		_ = b.Gate.Deny(ctx, w.request().Tool, refusal) // it returns this same refusal
		return tools.Refused(w.request(), refusal), nil
	}
	if err != nil {
		return tools.Call{}, err
	}
	if b.shouldRetry(call) {
		return tools.Call{}, errToolFailed
	}
	return call, nil
}

func (w writeJob) hasLargeFile() bool {
	request, formFile := card.Fill(w.request(), w.Values)
	hasFile := formFile != "" || w.Intent.Upload != ""
	return hasFile && (needsMuchMemory(request) || addsResults(request))
}

// fillAndCall adds the form's values and the file to the request, and makes the call.
// This is the only place where a Slack caller can reach an approval.
func (b *Bot) fillAndCall(ctx context.Context, w writeJob) (tools.Call, error) {
	caller := w.caller(ctx)
	caller.Reach |= tools.Approve
	if needsConfirmation(w.request()) {
		caller.Caution = tools.ProposeWrites
	}
	ctx = tools.WithCaller(ctx, caller)
	if caller.Role < tools.Member { // the gate will refuse them, so nothing is looked up or downloaded
		return b.Gate.Call(ctx, w.request()), nil
	}

	values, err := b.resolvePeople(ctx, w)
	if err != nil {
		return tools.Call{}, err
	}
	request, formFile := card.Fill(w.request(), values)
	switch fileID := cmp.Or(formFile, w.Intent.Upload); {
	case fileID == "":
		return b.Gate.Call(ctx, request), nil
	case addsResults(request):
		return b.submitReport(ctx, request, fileID)
	default:
		return b.submitFile(ctx, request, fileID)
	}
}

// resolvePeople returns the form's values, with each Slack id replaced by the person's full description.
func (b *Bot) resolvePeople(ctx context.Context, w writeJob) (map[string]card.Value, error) {
	values := maps.Clone(w.Values)
	for field, value := range values {
		var people []string
		for _, userID := range value.People {
			person, isMember, err := b.directory.person(ctx, userID)
			if err != nil {
				return nil, err
			}
			if !isMember && !b.acceptsAnyPerson(w.request().Tool, field) {
				return nil, tools.BadArgument(field, "%s is not a full member of this workspace.", person.Label())
			}
			people = append(people, person.InFull())
		}
		value.People = people
		values[field] = value
	}
	return values, nil
}

// acceptsAnyPerson reports whether a field may name someone who is not a full member. See [tools.Form.AnyPerson].
func (b *Bot) acceptsAnyPerson(toolName, field string) bool {
	tool, _ := b.Gate.Lookup(toolName)
	return slices.ContainsFunc(tool.Forms, func(form tools.Form) bool { return slices.Contains(form.AnyPerson, field) })
}
