package queue

import (
	"context"
	"slices"

	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/task"
)

var timeTasks = tools.Define(tools.Tool[tools.Products, struct{}]{
	Name:        "time_tasks",
	Description: "Record which of security's tasks in these products have begun or ended.",
	Class:       tools.Direct,
	Needs:       tools.Admin,
	Changes:     true,
	Run:         timeProducts,
	AfterWrite:  task.Record,
})

func timeProducts(c *tools.Context, in tools.Products) (struct{}, error) {
	for _, id := range in.ProductIDs {
		if err := task.Record(c, id); err != nil {
			return struct{}{}, err
		}
	}
	return struct{}{}, nil
}

// CheckClocks records the tasks that have begun or ended with no write to their product, because time has passed or
// the policy has changed. It calls the gate only for those, so a quiet check leaves no audit record.
func CheckClocks(ctx context.Context, db *store.DB, gate *tools.Gate) error {
	stale, err := store.ReadValue(ctx, db, func(tx *store.Tx) ([]string, error) {
		return productsToTime(gate.Inspect(tx))
	})
	if err != nil {
		return err
	}
	return gate.CallForProducts(ctx, timeTasks.Name, stale)
}

// productsToTime lists the ids of the products whose record is out of date.
func productsToTime(c *tools.Context) ([]string, error) {
	stale, err := c.ProductsLeftRunning()
	if err != nil {
		return nil, err
	}
	err = agendas.Each(c, func(productID string, entries []indexedAgenda) {
		if slices.ContainsFunc(entries, func(a indexedAgenda) bool { return !a.Timing(c).IsRecorded }) {
			stale = append(stale, productID)
		}
	})
	if err != nil {
		return nil, err
	}
	return stale, nil
}

// StartClocks times the open tasks of a database that has just been upgraded. It does nothing for any other.
func StartClocks(ctx context.Context, db *store.DB, gate *tools.Gate) error {
	isUntimed, err := store.ReadValue(ctx, db, (*store.Tx).IsUntimed)
	if err != nil || !isUntimed {
		return err
	}
	if err := CheckClocks(ctx, db, gate); err != nil {
		return err
	}
	return db.Write(ctx, (*store.Tx).MarkTimed)
}
