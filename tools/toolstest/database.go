package toolstest

import (
	"context"
	"time"

	"prodsec/store"
	"prodsec/store/storetest"
)

// Migrated gives out databases that have the current schema and no data.
var Migrated = &storetest.Template{Migrate: migrate}

func migrate(address string) error {
	db, err := store.Open(context.Background(), address, time.Now)
	if err != nil {
		return err
	}
	return db.Close()
}
