package service_test

import (
	"testing"

	"prodsec/tools/service"
	. "prodsec/tools/toolstest"
)

func TestRights(t *testing.T) {
	CheckRights(t, service.Tools(), map[string]Rights{
		"update_service_status": {
			Arguments: `{"product_id": "PROD-003", "service": "DAST", "status": "running"}`,
			Granted:   Reviewers,
		},
		"hand_back_service": {
			Arguments: `{"product_id": "PROD-003", "service": "DAST", "reason": "x"}`,
			Granted:   Insiders,
			Prepare: func(f *Fixture) {
				f.Do(
					Admin,
					"update_service_status",
					`{"product_id": "PROD-003", "service": "DAST", "status": "failed"}`,
				)
			},
		},
	})
}
