package httpapi

import (
	"maps"
	"slices"
)

// Routes lists the patterns that [New] serves.
func Routes() []string {
	return slices.Collect(maps.Keys(new(Server).routes()))
}
