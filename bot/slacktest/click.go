package slacktest

import (
	"slices"
	"strings"
)

// A Surface is a [Message] or a [View]. A click uses the copy that the test
// holds, so it can press a button that has since been taken away.
type Surface interface {
	Content() string
	document() object
	// describe says in a block_actions payload where the click was.
	describe(s *Server, user string, payload object)
}

// Click presses the first button, or picks the first option of an overflow or
// static_select menu, with exactly this label. It agrees to any confirm dialog,
// and fails the test if there is no such control.
func (s *Server) Click(user string, on Surface, label string) *Envelope {
	s.tb.Helper()
	return s.ClickNear(user, on, "", label)
}

// ClickNear is Click for the first such control in or after the first block
// whose text contains near.
func (s *Server) ClickNear(user string, on Surface, near, label string) *Envelope {
	s.tb.Helper()
	blocks := on.document().list("blocks")
	first := slices.IndexFunc(blocks, func(b object) bool { return strings.Contains(blockText(b), near) })
	if first < 0 && near != "" {
		s.tb.Fatalf("slacktest: no block contains %q in:\n%s", near, on.Content())
	}

	action := findAction(blocks[max(first, 0):], label)
	if action == nil {
		s.tb.Fatalf("slacktest: no control labelled %q from %q on in:\n%s", label, near, on.Content())
	}

	s.WaitConnected()
	s.mu.Lock()
	defer s.mu.Unlock()
	action["action_ts"] = s.newTS()
	payload := s.interaction("block_actions", user)
	payload["actions"] = []object{action}
	on.describe(s, user, payload)
	e := s.newEnvelope(interactive, encode(payload))
	s.deliver(e)
	return e
}

// findAction returns what Slack reports when the control is used, or nil.
func findAction(blocks []object, label string) object {
	for _, block := range blocks {
		if block.str("type") == "input" && !block.flag("dispatch_action") {
			continue
		}
		var action object
		block.walk(func(n node) bool {
			if action == nil && clickable(n.object) {
				action = actionFor(n.object, label)
			}
			return action == nil
		})
		if action != nil {
			action["block_id"] = block["block_id"]
			return action
		}
	}
	return nil
}

// actionFor returns the action for a control's button or option with this label, or nil.
func actionFor(control object, label string) object {
	action := object{"type": control["type"], "action_id": control["action_id"]}
	if option := control.option(label); option != nil {
		action["selected_option"] = option
		return action
	}
	if control.str("type") != "button" || control.caption("text") != label {
		return nil
	}
	action["text"] = control["text"]
	action.setIf("value", control.str("value"))
	return action
}

// interaction starts a payload with what clicks and submissions share.
func (s *Server) interaction(kind, user string) object {
	name := s.users[user].Name
	return object{
		"type":       kind,
		"api_app_id": appID,
		"team":       object{"id": TeamID},
		"trigger_id": s.newTrigger(user),
		"user":       object{"id": user, "username": name, "name": name, "team_id": s.teamOf(user)},
	}
}

func (m Message) document() object { return document(m.Raw) }

func (m Message) describe(s *Server, user string, payload object) {
	container := object{
		"type":         "message",
		"channel_id":   m.Channel,
		"message_ts":   m.TS,
		"is_ephemeral": m.OnlyFor != "",
	}
	container.setIf("thread_ts", m.ThreadTS)
	clicked := s.byTS[m.TS]
	payload["container"] = container
	payload["channel"] = object{"id": m.Channel, "name": s.conversations[m.Channel].label()}
	payload["response_url"] = s.responseURL(&responder{user: user, channel: m.Channel, clicked: clicked})
	// Slack keeps no copy of an ephemeral message, so it cannot send one back.
	if m.OnlyFor == "" && clicked != nil {
		seen := *clicked
		seen.Message = m
		payload["message"] = seen.wire()
	}
}

func (v View) document() object { return document(v.Raw) }

func (v View) describe(_ *Server, _ string, payload object) {
	view := v.wire()
	view["state"] = state(view, initialAnswer)
	payload["container"] = object{"type": "view", "view_id": v.ID}
	payload["view"] = view
}
