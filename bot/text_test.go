package bot

import "testing"

func TestAsTypedKeepsEveryAddressThatSomeoneGave(t *testing.T) {
	tests := []struct{ sent, want string }{
		{"<https://wiki.example.com/tm/Billing|Billing>", "https://wiki.example.com/tm/Billing"},
		{"<http://wiki.example.com/tm/Billing|tm/Billing>", "http://wiki.example.com/tm/Billing"},
		{"<https://wiki.example.com/tm|wiki.example.com/tm>", "https://wiki.example.com/tm"},
		{"<https://wiki.example.com|example.com>", "https://wiki.example.com"},
		{"<https://wiki.example.com/?a=1&amp;b=2|2>", "https://wiki.example.com/?a=1&b=2"},
		{"<https://wiki.example.com/tm|https://wiki.example.com/tm>", "https://wiki.example.com/tm"},
		{"<https://wiki.example.com/tm|>", "https://wiki.example.com/tm"},
		{"<@UBOT> who ships <http://socket.io|socket.io>?", "who ships socket.io?"},
		{"who ships <https://socket.io|socket.io>?", "who ships socket.io?"},
		{"who ships <http://golang.org/x/net|golang.org/x/net>?", "who ships golang.org/x/net?"},
		{"hand over to <mailto:pat@example.com|pat@example.com> today", "hand over to pat@example.com today"},
	}
	for _, test := range tests {
		if got := asTyped(test.sent, "UBOT"); got != test.want {
			t.Errorf("%s: got %q, want %q", test.sent, got, test.want)
		}
	}
}
