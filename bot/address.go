package bot

import "cmp"

// An address says where a reply goes, and who may read it. It is stored, so its JSON must not change.
type address struct {
	// Channel is an id or a #name. If it and ResponseURL are empty, the reply is a direct message to Asker.
	Channel  string `json:"channel,omitempty"`
	ThreadTS string `json:"thread_ts,omitempty"`
	// NewThread means that the thread has no reply yet. An ephemeral message cannot start a thread.
	NewThread bool `json:"new_thread,omitempty"`
	// ResponseURL comes with a command or a click. It also works in a channel that the bot is not in.
	ResponseURL string `json:"response_url,omitempty"`
	// Replace puts the reply in place of the message that was clicked.
	Replace bool `json:"replace,omitempty"`
	// Asker is the id of the user whom the reply is for, if there is one.
	Asker string `json:"asker,omitempty"`
	// Direct means that Channel is the bot's direct conversation with Asker.
	Direct bool `json:"direct,omitempty"`
	// Private means that only Asker may read the reply.
	Private bool `json:"private,omitempty"`
	// Single limits the post to one message. It is for posts that nobody asked for.
	Single bool `json:"single,omitempty"`
}

func (a address) privately() address {
	a.Private = true
	return a
}

// conversation names where a follow-up question finds its context: the thread or, outside a thread, the asker's own
// messages in the channel.
func (a address) conversation() string {
	return "slack:" + a.Channel + ":" + cmp.Or(a.ThreadTS, a.Asker)
}

// isNewDirectMessage reports whether the address names only a person, whose conversation has to be opened first.
func (a address) isNewDirectMessage() bool { return a.Channel == "" && a.ResponseURL == "" }

// isForChannel reports whether everyone in a channel would read the reply.
func (a address) isForChannel() bool { return !a.Direct && !a.Private }

// canFallBackToDirect reports whether a direct message is another way to reach the asker.
func (a address) canFallBackToDirect() bool {
	return a.Asker != "" && !a.Direct && !a.isNewDirectMessage()
}

// isSearchable reports whether the bot can later find a message that it has sent to this address.
func (a address) isSearchable() bool {
	return a.Direct || (!a.Private && a.ResponseURL == "")
}

// usesResponseURL is false for a new private message in a thread. A reply to a response URL goes into a thread only if
// it is public.
func (a address) usesResponseURL() bool {
	isNewPrivateInThread := a.Private && a.ThreadTS != "" && !a.Replace
	return a.ResponseURL != "" && !isNewPrivateInThread
}
