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
	productsPerRefresh = 10_000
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
func (g *Gate) KeepIndexFresh(ctx context.Context) { g.keepRefreshing(ctx, g.RefreshIndex) }

// KeepOwnIndexFresh is [Gate.KeepIndexFresh] for a process that may run beside serve, with another policy or release.
// Once another process has begun the index again, it leaves it to that one. Otherwise they would rebuild it in turns.
func (g *Gate) KeepOwnIndexFresh(ctx context.Context) {
	g.logRefresh(ctx, g.RefreshIndex(ctx))
	g.keepRefreshing(ctx, func(ctx context.Context) error { return g.newRefresher(g.db.Write).refreshOwn(ctx) })
}

func (g *Gate) keepRefreshing(ctx context.Context, refresh func(context.Context) error) {
	poll := time.NewTicker(indexPoll)
	defer poll.Stop()
	for {
		began := time.Now()
		g.logRefresh(ctx, refresh(ctx))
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
// to exit, since serve may not be running. It gives up rather than wait for another write, and logs any other failure.
func (g *Gate) LeaveIndexFresh(ctx context.Context) {
	select {
	case <-g.staleIndex:
		g.logRefresh(ctx, g.newRefresher(g.db.WriteIfFree).refresh(ctx))
	default:
	}
}

func (g *Gate) logRefresh(ctx context.Context, err error) {
	if err != nil && !errors.Is(err, store.ErrNotFree) && ctx.Err() == nil {
		g.log.Error("cannot refresh the index of standings", "error", err)
	}
}

// RefreshIndex builds and stores the entries of the stale products. It holds the write lock only to save them.
func (g *Gate) RefreshIndex(ctx context.Context) error {
	return g.newRefresher(g.db.Write).refresh(ctx)
}

// A writeFunc runs a write transaction.
type writeFunc func(context.Context, func(*store.Tx) error) error

// A refresher brings the index up to date once, under the settings that were in force when it was made.
type refresher struct {
	db       *store.DB
	write    writeFunc
	settings Settings
}

func (g *Gate) newRefresher(write writeFunc) refresher {
	return refresher{db: g.db, write: write, settings: g.currentSettings()}
}

// refresh begins the index again if it has another basis.
func (r refresher) refresh(ctx context.Context) error {
	err := r.refreshStale(ctx)
	if !errors.Is(err, store.ErrOtherBasis) {
		return err
	}
	begin := func(tx *store.Tx) error { return tx.BeginStandings(r.settings.indexBasis()) }
	if err := r.write(ctx, begin); err != nil {
		return err
	}
	return r.refreshOwn(ctx)
}

// refreshOwn does nothing if the index has another basis.
func (r refresher) refreshOwn(ctx context.Context) error {
	err := r.refreshStale(ctx)
	if errors.Is(err, store.ErrOtherBasis) {
		return nil
	}
	return err
}

// refreshStale lists the stale products again whenever another process has done some of the work.
func (r refresher) refreshStale(ctx context.Context) error {
	listStale := func(tx *store.Tx) ([]string, error) { return tx.StaleProducts(r.settings.indexBasis()) }
	for {
		stale, err := store.ReadValue(ctx, r.db, listStale)
		if err != nil {
			return err
		}
		err = r.refreshProducts(ctx, stale)
		if !errors.Is(err, store.ErrOvertaken) {
			return err
		}
	}
}

// pageOf ignores the end of an id. So the products of a page lie in runs in the tables, and load faster.
func pageOf(productID string) int {
	start := productID[:max(0, len(productID)-2)]
	return int(crc32.ChecksumIEEE([]byte(start)) % indexPages)
}

// refreshProducts goes page by page, so that few pages are written twice.
func (r refresher) refreshProducts(ctx context.Context, productIDs []string) error {
	byPage := make([][]string, indexPages)
	for _, id := range productIDs {
		page := pageOf(id)
		byPage[page] = append(byPage[page], id)
	}
	for batch := range slices.Chunk(slices.Concat(byPage...), productsPerRefresh) {
		slices.Sort(batch)
		refresh, err := store.ReadValue(ctx, r.db, func(tx *store.Tx) (*store.Refresh, error) {
			c := &Context{Tx: tx, Settings: r.settings}
			return c.planRefresh(batch)
		})
		if err != nil {
			return err
		}
		if err := r.write(ctx, func(tx *store.Tx) error { return tx.SaveRefresh(refresh) }); err != nil {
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
	refresh, err := c.BeginRefresh(c.indexBasis(), productIDs, slices.Collect(maps.Keys(pages)))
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
