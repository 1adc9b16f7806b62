package queue

import (
	"context"
	"slices"

	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/task"
)

// productsPerCall keeps the transaction of one call short.
const productsPerCall = 100

// ClockCheck is the arguments of time_tasks.
type ClockCheck struct {
	ProductIDs []string `json:"product_ids"`
}

var timeTasks = tools.Define(tools.Tool[ClockCheck, struct{}]{
	Name:        "time_tasks",
	Description: "Record which of security's tasks in these products have begun or ended.",
	Class:       tools.Direct,
	Needs:       tools.Admin,
	Changes:     true,
	Run:         timeProducts,
	AfterWrite:  task.Record,
})

func timeProducts(c *tools.Context, in ClockCheck) (struct{}, error) {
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

	slices.Sort(stale)
	asSystem := tools.WithCaller(ctx, tools.System("watch"))
	for ids := range slices.Chunk(slices.Compact(stale), productsPerCall) {
		call := gate.Call(asSystem, card.NewRequest(timeTasks.Name, ClockCheck{ProductIDs: ids}))
		if _, err := tools.Value[struct{}](call); err != nil {
			return err
		}
	}
	return nil
}

// productsToTime lists the ids of the products whose record is out of date.
func productsToTime(c *tools.Context) ([]string, error) {
	stale, err := c.ProductsLeftRunning()
	if err != nil {
		return nil, err
	}
	recorded, err := c.AllOpenTaskTimes()
	if err != nil {
		return nil, err
	}
	active, err := c.Active()
	if err != nil {
		return nil, err
	}
	for _, f := range active {
		tasks, err := task.List(c, f)
		if err != nil {
			return nil, err
		}
		if !task.TimingOf(c, f, tasks, recorded[f.Assessment.ID]).IsRecorded(f.Assessment) {
			stale = append(stale, f.Product.ID)
		}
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
