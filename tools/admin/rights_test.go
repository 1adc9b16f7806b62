package admin_test

import (
	"testing"

	"prodsec/tools/admin"
	. "prodsec/tools/toolstest"
)

func TestRights(t *testing.T) {
	CheckRights(t, admin.Tools(nil), map[string]Rights{
		"load_sample":  {Granted: Admins, NoSample: true},
		"get_status":   {Granted: Admins},
		"list_tokens":  {Granted: Admins},
		"create_token": {Arguments: `{"person": "bob@example.com"}`, Granted: Admins},
		"revoke_token": {
			Arguments: `{"token_id": "TOK-001"}`,
			Granted:   Admins,
			Prepare: func(f *Fixture) {
				f.Do(Admin, "create_token", `{"person": "bob@example.com"}`)
			},
		},
	})
}
