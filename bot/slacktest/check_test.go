package slacktest_test

import (
	"strings"
	"testing"

	"prodsec/bot/slacktest"
)

func TestChecks(t *testing.T) {
	text := func(n int) string { return `{"type":"plain_text","text":"` + strings.Repeat("é", n) + `"}` }
	section := func(n int) string { return `{"type":"section","text":` + text(n) + `}` }
	times := func(n int, item string) string { return strings.TrimSuffix(strings.Repeat(item+",", n), ",") }
	message := func(blocks string) string { return `{"blocks":[` + blocks + `]}` }
	actions := func(elements string) string { return message(`{"type":"actions","elements":[` + elements + `]}`) }
	modal := func(title int, blocks string) string {
		return `{"type":"modal","title":` + text(title) + `,"blocks":[` + blocks + `]}`
	}
	const divider = `{"type":"divider"}`
	const mrkdwnHeader = `{"type":"header","text":{"type":"mrkdwn","text":"x","verbatim":true}}`
	button := `{"type":"button","action_id":"a","text":` + text(1) + `}`
	input := `{"type":"input","label":` + text(1) + `,"element":{"type":"datepicker"}}`
	option := `{"value":"v","text":` + text(1) + `}`

	for _, tt := range []struct {
		check     func([]byte) error
		doc, want string
	}{
		{slacktest.CheckMessage, message(section(3000) + "," + times(49, divider)), ""},
		{slacktest.CheckMessage, message(times(5, section(2600))), ""},
		{slacktest.CheckMessage, `{"text":"x","metadata":{"event_type":"a_b","event_payload":{"type":"mrkdwn"}}}`, ""},
		{slacktest.CheckMessage, `{`, "decode"},
		{slacktest.CheckMessage, `{}`, "neither text nor blocks"},
		{slacktest.CheckMessage, message(section(3001)), "/blocks/0/text/text is 3001, over 3000"},
		{slacktest.CheckMessage, message(section(0)), "is empty"},
		{slacktest.CheckMessage, message(times(51, divider)), "51, over 50"},
		{slacktest.CheckMessage, message(times(5, section(2601))), "13005, over 13000"},
		{slacktest.CheckMessage, message(`null`), "unknown type"},
		{slacktest.CheckMessage, message(`{"type":"section","fields":[` + text(2001) + `]}`), "over 2000"},
		{slacktest.CheckMessage, message(`{"type":"context","elements":[{"type":"mrkdwn","text":"x"}]}`), "verbatim"},
		{slacktest.CheckMessage, message(mrkdwnHeader), "not plain_text"},
		{slacktest.CheckMessage, message(times(2, `{"type":"divider","block_id":"a"}`)), "repeats block_id"},
		{slacktest.CheckMessage, actions(times(2, button)), "repeats action_id"},
		{slacktest.CheckMessage, actions(`{"type":"button","text":` + text(76) + `}`), "76, over 75"},
		{slacktest.CheckMessage, actions(`{"type":"overflow","options":[` + times(6, option) + `]}`), "6, over 5"},
		{slacktest.CheckMessage, `{"text":"x","metadata":{"event_type":"a.b"}}`, "event_type"},
		{slacktest.CheckView, modal(24, times(100, divider)), ""},
		{slacktest.CheckView, modal(25, divider), "/title is 25"},
		{slacktest.CheckView, modal(1, times(101, divider)), "101, over 100"},
		{slacktest.CheckView, modal(1, times(50, section(3000))), "over 250000"},
		{slacktest.CheckView, modal(1, `{"type":"markdown","text":"x"}`), "only in a message"},
		{slacktest.CheckView, modal(1, input), "no submit"},
		{slacktest.CheckView, `{"type":"home","blocks":null}`, "/blocks is missing"},
	} {
		err := tt.check([]byte(tt.doc))
		if tt.want == "" && err != nil {
			t.Errorf("check(%.120s) = %v, want no error", tt.doc, err)
		}
		if tt.want != "" && (err == nil || !strings.Contains(err.Error(), tt.want)) {
			t.Errorf("check(%.120s) = %v, want %q", tt.doc, err, tt.want)
		}
	}
}
