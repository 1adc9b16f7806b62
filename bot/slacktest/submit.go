package slacktest

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// inputFields names, for each type of element, the field that holds its initial
// value and the one that reports its answer.
var inputFields = map[string]struct{ initial, answer string }{
	"plain_text_input":     {"initial_value", "value"},
	"url_text_input":       {"initial_value", "value"},
	"radio_buttons":        {"initial_option", "selected_option"},
	"static_select":        {"initial_option", "selected_option"},
	"datepicker":           {"initial_date", "selected_date"},
	"users_select":         {"initial_user", "selected_user"},
	"multi_users_select":   {"initial_users", "selected_users"},
	"conversations_select": {"initial_conversation", "selected_conversation"},
	"file_input":           {"", "files"},
}

// Submit fills in a modal and submits it. The keys of values are the labels of
// inputs. A value is the typed text, the label of an option, a date as
// 2006-01-02, a channel id, or user or file ids joined by commas; "" clears the
// input. Other inputs keep their initial value. What Slack would not let a
// person submit, such as an empty required input, fails the test.
//
// The ack closes, updates or covers the modal, or leaves it open with
// [Envelope.Errors].
func (s *Server) Submit(user string, v View, values map[string]string) *Envelope {
	s.tb.Helper()
	s.WaitConnected()
	s.mu.Lock()
	defer s.mu.Unlock()
	view := v.wire()
	if err := s.fill(view, values); err != nil {
		s.tb.Fatalf("slacktest: cannot submit: %v\nin:\n%s", err, v.Content())
	}

	payload := s.interaction("view_submission", user)
	payload["view"] = view
	e := s.newEnvelope(interactive, encode(payload))
	e.apply = func(e *Envelope, ack object) { e.fieldErrors = s.applySubmitAck(v, ack) }
	s.deliver(e)
	return e
}

// state reports the answer to each input of a view.
func state(view object, answer func(input object) any) object {
	values := object{}
	for _, input := range view.inputs() {
		element := input.child("element")
		reported := object{"type": element["type"]}
		if fields, ok := inputFields[element.str("type")]; ok {
			reported[fields.answer] = answer(input)
		}
		values[input.str("block_id")] = object{element.str("action_id"): reported}
	}
	return object{"values": values}
}

func initialAnswer(input object) any {
	element := input.child("element")
	fields := inputFields[element.str("type")]
	return element[fields.initial]
}

// fill sets the state of a view from what a person entered.
func (s *Server) fill(view object, values map[string]string) error {
	var errs []error
	if view["submit"] == nil {
		errs = append(errs, errors.New("there is no submit button"))
	}

	labels := map[string]bool{}
	view["state"] = state(view, func(input object) any {
		label := input.caption("label")
		labels[label] = true
		answer, err := s.answer(input, values)
		if err != nil {
			errs = append(errs, fmt.Errorf("%q: %w", label, err))
		}
		return answer
	})
	for label := range values {
		if !labels[label] {
			errs = append(errs, fmt.Errorf("no input of a supported type is labelled %q", label))
		}
	}
	return errors.Join(errs...)
}

// answer returns the value that was entered for an input, or else its initial value.
func (s *Server) answer(input object, values map[string]string) (any, error) {
	answer := initialAnswer(input)
	if value, ok := values[input.caption("label")]; ok {
		entered, err := s.enter(input.child("element"), value)
		if err != nil {
			return nil, err
		}
		answer = entered
	}

	if answer == nil && !input.flag("optional") {
		return nil, errors.New("an answer is required")
	}
	return answer, nil
}

// enter returns the answer that element reports for value, or nil for none.
func (s *Server) enter(element object, value string) (any, error) {
	if value == "" {
		return nil, nil
	}

	ids := strings.Split(strings.ReplaceAll(value, " ", ""), ",")
	switch element.str("type") {
	case "plain_text_input":
		length := size(value)
		minLength := size(element["min_length"])
		maxLength := size(element["max_length"])
		if length < minLength || (maxLength > 0 && length > maxLength) {
			const format = "%d characters do not fit min_length %d and max_length %d"
			return nil, fmt.Errorf(format, length, minLength, maxLength)
		}
	case "datepicker":
		if _, err := time.Parse(time.DateOnly, value); err != nil {
			return nil, err
		}
	case "radio_buttons", "static_select":
		if option := element.option(value); option != nil {
			return option, nil
		}
		return nil, fmt.Errorf("no option is labelled %q", value)
	case "multi_users_select":
		return ids, nil
	case "file_input":
		var files []object
		for _, id := range ids {
			f, ok := s.files[id]
			if !ok {
				return nil, fmt.Errorf("no file has id %q", id)
			}
			files = append(files, f.wire())
		}
		return files, nil
	}
	return value, nil
}

// applySubmitAck acts on the ack of a submission of v, and returns its field errors.
func (s *Server) applySubmitAck(v View, ack object) map[string]string {
	const via = "ack of view_submission"
	defer s.notify()
	stack := s.modals[v.user]
	at := slices.IndexFunc(stack, func(open *View) bool { return open.ID == v.ID })
	action := ack.str("response_action")
	switch action {
	case "errors":
		return s.errorsByLabel(v, ack.child("errors"))
	case "":
		if at >= 0 {
			s.modals[v.user] = stack[:at]
		}
	case "clear":
		delete(s.modals, v.user)
	case "update", "push":
		body := ack.child("view")
		if err := s.validateView(via, "modal", body); err != nil {
			return nil // an ack gets no reply
		}
		if at < 0 {
			return nil // the modal has been closed
		}
		if action == "update" {
			s.draw(stack[at], body)
		} else {
			_, _ = s.push(v.user, body) // a full stack is recorded, and an ack gets no reply
		}
	default:
		s.violate("%s: unknown response_action %q", via, action)
	}
	return nil
}

func (s *Server) errorsByLabel(v View, byBlock object) map[string]string {
	if len(byBlock) == 0 {
		s.violate("ack of view_submission: response_action is errors, but there are none")
		return nil
	}

	labels := map[string]string{}
	for _, input := range v.document().inputs() {
		labels[input.str("block_id")] = input.caption("label")
	}

	byLabel := map[string]string{}
	for id := range byBlock {
		if label, ok := labels[id]; ok {
			byLabel[label] = byBlock.str(id)
		} else {
			s.violate("ack of view_submission: errors names block %q, which is no input of %q", id, v.Title)
		}
	}
	return byLabel
}
