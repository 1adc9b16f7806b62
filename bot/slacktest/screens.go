package slacktest

import (
	"maps"
	"slices"
	"time"
)

const triggerLife = 3 * time.Second

// screens is what each user has open.
type screens struct {
	modals   map[string][]*View // by user, the top one last
	homes    map[string]*View   // by user
	triggers map[string]*trigger
}

func newScreens() screens {
	return screens{modals: map[string][]*View{}, homes: map[string]*View{}, triggers: map[string]*trigger{}}
}

// A trigger is permission to show one user one modal.
type trigger struct {
	user   string
	issued time.Time
	used   bool
}

func (s *Server) newTrigger(user string) string {
	id := s.newID("trigger-")
	s.triggers[id] = &trigger{user: user, issued: time.Now()}
	return id
}

// useTrigger uses up the trigger of a call that shows a modal, and returns its user.
func (s *Server) useTrigger(via string, args object) (string, error) {
	if err := s.validateView(via, "modal", args.child("view")); err != nil {
		return "", err
	}

	t := s.triggers[args.str("trigger_id")]
	switch {
	case t == nil:
		return "", refuse("invalid_trigger_id")
	case t.used:
		return "", refuse("exchanged_trigger_id")
	case time.Since(t.issued) > triggerLife:
		return "", refuse("expired_trigger_id")
	}
	t.used = true
	return t.user, nil
}

// validateView checks a view that should be of the given type.
func (s *Server) validateView(via, kind string, body object) error {
	r := checkView(body)
	if r.surface != kind {
		r.add(r.invalid, "view is not of type %s", kind)
	}
	if err := s.record(via, r); err != nil {
		return err
	}

	for _, input := range body.inputs() {
		if input.child("element").str("type") == "file_input" {
			return s.requireScope("files:read")
		}
	}
	return nil
}

func (s *Server) topModal(user string) *View {
	stack := s.modals[user]
	if len(stack) == 0 {
		return nil
	}
	return stack[len(stack)-1]
}

func (s *Server) visibleViews() []*View {
	views := slices.Collect(maps.Values(s.homes))
	for _, stack := range s.modals {
		views = append(views, stack...)
	}
	return views
}

func (s *Server) newView(user string) *View {
	id := s.newID("V")
	return &View{ID: id, user: user, rootID: id}
}

// draw gives v a new body, which has been checked.
func (s *Server) draw(v *View, body object) {
	v.Title = body.caption("title")
	v.Raw = encode(body)
	v.hash = s.newTS()
	v.externalID = body.str("external_id")

	s.dump(body.str("type"), v.Raw)
	s.notify()
}

// push puts a modal on top of those that the user has open, if any.
func (s *Server) push(user string, body object) (object, error) {
	if len(s.modals[user]) == maxModals {
		s.violate("a stack holds only %d modals", maxModals)
		return nil, refuse("push_limit_reached")
	}

	v := s.newView(user)
	if below := s.topModal(user); below != nil {
		v.rootID = below.rootID
		v.previousID = below.ID
	}

	s.modals[user] = append(s.modals[user], v)
	s.draw(v, body)
	return object{"view": v.wire()}, nil
}

func (s *Server) viewsOpen(args object) (object, error) {
	user, err := s.useTrigger("views.open", args)
	if err != nil {
		return nil, err
	}
	delete(s.modals, user)
	return s.push(user, args.child("view"))
}

func (s *Server) viewsPush(args object) (object, error) {
	user, err := s.useTrigger("views.push", args)
	if err != nil {
		return nil, err
	}
	if s.topModal(user) == nil {
		return nil, refuse("not_found")
	}
	return s.push(user, args.child("view"))
}

func (s *Server) viewsUpdate(args object) (object, error) {
	for _, v := range s.visibleViews() {
		hasExternalID := v.externalID != "" && v.externalID == args.str("external_id")
		if v.ID == args.str("view_id") || hasExternalID {
			return s.redraw("views.update", document(v.Raw).str("type"), v, args)
		}
	}
	return nil, refuse("not_found")
}

func (s *Server) viewsPublish(args object) (object, error) {
	user := args.str("user_id")
	if user == "" {
		return nil, refuse("invalid_arguments")
	}

	home := s.homes[user]
	if home == nil {
		home = s.newView(user)
	}

	reply, err := s.redraw("views.publish", "home", home, args)
	if err != nil {
		return nil, err
	}
	s.homes[user] = home
	return reply, nil
}

func (s *Server) redraw(via, kind string, v *View, args object) (object, error) {
	if err := s.validateView(via, kind, args.child("view")); err != nil {
		return nil, err
	}
	if hash := args.str("hash"); hash != "" && hash != v.hash {
		return nil, refuse("hash_conflict")
	}
	s.draw(v, args.child("view"))
	return object{"view": v.wire()}, nil
}
