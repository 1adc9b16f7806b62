package record_test

import (
	"testing"

	"prodsec/tools/record"
	. "prodsec/tools/toolstest"
)

func TestRights(t *testing.T) {
	CheckRights(t, record.Tools(), map[string]Rights{
		"verify_audit_log":  {Granted: Admins},
		"read_audit_log":    {Granted: Admins},
		"export_assessment": {Arguments: `{"assessment_id": "PROD-003"}`, Granted: Reviewers},
		"redact":            {Arguments: `{"reason": "A name"}`, File: "Pat Private", Granted: Admins},
	})
}
