package slacktest

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// A View is a modal or a Home tab, as it stood at one moment.
type View struct {
	ID    string
	Title string          // empty for a Home tab
	Raw   json.RawMessage // the view as the bot sent it

	user       string
	hash       string
	externalID string
	rootID     string
	previousID string
}

// Content returns what a reader sees: the title, a line for each block, and the
// labels of a modal's own buttons. Entities are decoded and markup is kept.
func (v View) Content() string {
	doc := document(v.Raw)
	buttons := []string{doc.caption("close"), doc.caption("submit")}
	lines := slices.Concat([]string{v.Title}, blockLines(doc), buttons)
	lines = slices.DeleteFunc(lines, func(line string) bool { return line == "" })
	return strings.Join(lines, "\n")
}

// String describes the view for a test's failure output.
func (v View) String() string { return fmt.Sprintf("[view %s of %s]\n%s", v.ID, v.user, v.Content()) }

func (v View) wire() object {
	view := document(v.Raw)
	view["id"] = v.ID
	view["hash"] = v.hash
	view["root_view_id"] = v.rootID
	view["team_id"] = TeamID
	view["app_id"] = appID
	view["bot_id"] = BotID
	view.setIf("previous_view_id", v.previousID)
	return view
}

// WaitModal waits until the modal on top of the user's stack contains the text.
func (s *Server) WaitModal(user, containing string) View {
	s.tb.Helper()
	return s.waitView("a modal", user, containing, func() *View { return s.topModal(user) })
}

// WaitHome waits until the user's Home tab contains the text.
func (s *Server) WaitHome(user, containing string) View {
	s.tb.Helper()
	return s.waitView("a Home tab", user, containing, func() *View { return s.homes[user] })
}

// Modals returns the user's open modals, the top one last.
func (s *Server) Modals(user string) []View {
	s.mu.Lock()
	defer s.mu.Unlock()
	var views []View
	for _, v := range s.modals[user] {
		views = append(views, *v)
	}
	return views
}

func (s *Server) waitView(what, user, containing string, shown func() *View) View {
	s.tb.Helper()
	var view View
	found := s.wait(func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		v := shown()
		if v == nil {
			return false
		}
		view = *v
		return strings.Contains(view.Content(), containing)
	})
	if !found {
		s.failWait(fmt.Sprintf("%s of %s containing %q", what, user, containing))
	}
	return view
}
