package tools

// This file keeps the index of standings up to date. Only speed depends on that.

import (
	"context"
	"errors"
	"hash/crc32"
	"maps"
	"slices"
	"time"

	"prodsec/store"
	"prodsec/store/codec"
)

const (
	// indexPages is how many pages each part is spread over. Changing it changes [IndexFormat].
	indexPages = 256
	// productsPerRefresh keeps each write short.
	productsPerRefresh = 4000
	// indexPoll is how often to look for what time, or another process, has made stale.
	indexPoll = 30 * time.Second
	// minRefreshPause gathers a burst of writes into one refresh.
	minRefreshPause = 200 * time.Millisecond
)

// A signal stays raised until it is received. A nil one does nothing.
type signal chan struct{}

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// KeepIndexFresh refreshes the index now, after each write and from time to time, until ctx ends. It logs its failures.
func (g *Gate) KeepIndexFresh(ctx context.Context) {
	poll := time.NewTicker(indexPoll)
	defer poll.Stop()
	for {
		began := time.Now()
		g.refreshOrLog(ctx)
		if err := Sleep(ctx, max(minRefreshPause, time.Since(began))); err != nil {
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-poll.C:
		case <-g.staleIndex:
		}
	}
}

// LeaveIndexFresh refreshes the index if a call has written, or has found it stale. It is for a command that is about
// to exit, since serve may not be running. It logs its failure.
func (g *Gate) LeaveIndexFresh(ctx context.Context) {
	select {
	case <-g.staleIndex:
		g.refreshOrLog(ctx)
	default:
	}
}

func (g *Gate) refreshOrLog(ctx context.Context) {
	if err := g.RefreshIndex(ctx); err != nil && ctx.Err() == nil {
		g.log.Error("cannot refresh the index of standings", "error", err)
	}
}

// RefreshIndex builds and stores the entries of the stale products. It holds the write lock only to save them.
func (g *Gate) RefreshIndex(ctx context.Context) error {
	settings := g.currentSettings()
	basis := indexBasis(settings.Policy)
	listStale := func(tx *store.Tx) ([]string, error) { return tx.StaleProducts(basis) }

	stale, err := store.ReadValue(ctx, g.db, listStale)
	if errors.Is(err, store.ErrNotFound) {
		if err := g.db.Write(ctx, func(tx *store.Tx) error { return tx.BeginStandings(basis) }); err != nil {
			return err
		}
		stale, err = store.ReadValue(ctx, g.db, listStale)
	}
	for err == nil {
		err = g.refreshProducts(ctx, settings, stale)
		if !errors.Is(err, store.ErrOvertaken) {
			break
		}
		stale, err = store.ReadValue(ctx, g.db, listStale) // another process has done some of the work
	}
	if errors.Is(err, store.ErrNotFound) { // another process has begun the index again, for its own policy
		return nil
	}
	return err
}

func pageOf(productID string) int { return int(crc32.ChecksumIEEE([]byte(productID)) % indexPages) }

// refreshProducts goes page by page, so that few pages are written twice.
func (g *Gate) refreshProducts(ctx context.Context, settings Settings, productIDs []string) error {
	byPage := make([][]string, indexPages)
	for _, id := range productIDs {
		page := pageOf(id)
		byPage[page] = append(byPage[page], id)
	}
	for batch := range slices.Chunk(slices.Concat(byPage...), productsPerRefresh) {
		slices.Sort(batch)
		refresh, err := store.ReadValue(ctx, g.db, func(tx *store.Tx) (*store.Refresh, error) {
			c := &Context{Tx: tx, Settings: settings}
			return c.planRefresh(batch)
		})
		if err != nil {
			return err
		}
		if err := g.db.Write(ctx, func(tx *store.Tx) error { return tx.SaveRefresh(refresh) }); err != nil {
			return err
		}
	}
	return nil
}

// planRefresh builds the pages that the products are on, with their new entries in place of the old.
func (c *Context) planRefresh(productIDs []string) (*store.Refresh, error) {
	pages := map[int][]codec.Coder{} // by number, with one for each part
	for _, id := range productIDs {
		if number := pageOf(id); pages[number] == nil {
			pages[number] = make([]codec.Coder, len(indexParts))
		}
	}
	refresh, err := c.BeginRefresh(indexBasis(c.Policy), productIDs, slices.Collect(maps.Keys(pages)))
	if err != nil {
		return nil, err
	}
	err = c.buildEntries(indexParts, productIDs, func(p builtProduct) {
		for i, packed := range p.packed {
			addToPage(&pages[pageOf(p.id)][i], p.id, packed)
		}
		if p.valid != (store.Validity{}) {
			refresh.Validities[p.id] = p.valid
		}
	})
	if err != nil {
		return nil, err
	}

	replaced := SetOf(productIDs)
	for number, parts := range pages {
		for i := range parts {
			id := store.PageID{Part: indexParts[i].partName(), Number: number}
			refresh.Pages[id], err = mergePage(&parts[i], refresh.Pages[id], replaced)
			if err != nil {
				return nil, err
			}
		}
	}
	return refresh, nil
}

// mergePage adds to page what is kept of the old one, and returns the whole.
func mergePage(page *codec.Coder, old string, replaced map[string]bool) (string, error) {
	err := eachOnPage(old, replaced, func(productID, packed string) error {
		addToPage(page, productID, packed)
		return nil
	})
	if err != nil {
		return "", err
	}
	return page.Take(), nil
}
