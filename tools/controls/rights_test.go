package controls_test

import (
	"testing"

	"prodsec/tools/controls"
	. "prodsec/tools/toolstest"
)

func TestRights(t *testing.T) {
	CheckRights(t, controls.Tools(), map[string]Rights{
		"search_controls": {Arguments: `{"query": "logging"}`, Granted: Reviewers + AndModel},
		"get_control":     {Arguments: `{"control_id": "AU-2"}`, Granted: Reviewers + AndModel},
		"list_controls":   {Arguments: `{"family": "AU"}`, Granted: Reviewers + AndModel},
		"list_gaps":       {Granted: Reviewers + AndModel},
		"update_control":  {Arguments: `{"control_id": "AU-2", "owner": "IT"}`, Granted: Reviewers},
		"import_controls": {Arguments: importArguments(t, "id,title\nA-1,Doors\n"), Granted: Admins},
	})
}
