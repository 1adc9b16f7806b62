package sca

import (
	"errors"

	"prodsec/store"
	"prodsec/tools"
)

type beginRequest struct {
	// From is for the audit record.
	From  string   `json:"from,omitempty" max:"5000"`
	Feeds []string `json:"feeds"`
}

type beginResult struct {
	// Sync is the number of the new sync.
	Sync int `json:"sync"`
}

// A [Syncer] calls begin_sync, finish_sync and rescan_sboms, so that the gate authorises and audits each sync.
var beginSync = tools.Define(tools.Tool[beginRequest, beginResult]{
	Name:        "begin_sync",
	Description: "Begin a sync of some feeds of advisories, unless another is working on one of them.",
	Class:       tools.Local,
	Needs:       tools.Admin,
	Changes:     true,
	Run:         begin,
})

func begin(c *tools.Context, in beginRequest) (beginResult, error) {
	syncID, err := c.BeginSync(in.Feeds)
	if errors.Is(err, store.ErrFeedLeased) {
		return beginResult{}, tools.Refuse(tools.Conflict, "Another sync is under way.")
	}
	if err != nil {
		return beginResult{}, err
	}
	return beginResult{Sync: syncID}, nil
}
