package bot

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/slack-go/slack"
	"golang.org/x/time/rate"

	"prodsec/store"
)

// A userList is everyone in the workspace, as of one moment.
type userList struct {
	asOf time.Time
	// lifetime is one minute for each page of the list. That keeps a workspace of any size within Slack's rate limit.
	lifetime time.Duration
	guests   map[string]bool   // by id; false for everyone else who is listed
	members  map[string]string // the ids of full members, by id and by e-mail address
}

// everyone returns the workspace's users. Use [directory.changedSince] before you trust what it says of one.
func (d *directory) everyone(ctx context.Context) (*userList, error) {
	if err := d.changes.catchUp(ctx); err != nil {
		return nil, err
	}
	return d.userList.get(ctx)
}

// changedSince reports whether a user has changed since the list was read.
func (d *directory) changedSince(list *userList, userID string) bool {
	return d.changes.learnedAt(userID).After(list.asOf)
}

func (d *directory) listUsers(ctx context.Context) (*userList, error) {
	list := &userList{asOf: time.Now(), guests: map[string]bool{}, members: map[string]string{}}
	page := d.api.GetUsersPaginated(slack.GetUsersOptionLimit(500))
	turnPage := func() error {
		next, err := page.Next(ctx)
		if err != nil {
			return err
		}
		page = next
		return nil
	}

	for {
		err := whileRateLimited.do(ctx, turnPage)
		if page.Done(err) {
			return list, nil
		}
		if err != nil {
			return nil, fmt.Errorf("list users: %w", err)
		}

		list.lifetime += time.Minute
		for _, u := range page.Users {
			list.guests[u.ID] = d.isGuest(&u)
			if d.isMember(&u) {
				list.members[u.ID] = u.ID
				list.members[personOf(&u).ID()] = u.ID
			}
		}
	}
}

// listingTimeout limits the time for reading the list. Slack allows 20 pages a minute.
const listingTimeout = 30 * time.Minute

// errStillListing is returned while the list is being read. It postpones a job.
var errStillListing = fmt.Errorf("the workspace's users are still being listed: %w", store.RetryAfter(5*time.Second))

// A userListCache keeps the latest [userList], and reads only one at a time.
type userListCache struct {
	fetch func(context.Context) (*userList, error)
	// maxWait is how long callers wait for a listing, counted from its start.
	maxWait       time.Duration
	expiryLimiter *rate.Limiter

	mu      sync.Mutex
	list    *userList
	listing *listing // nil unless one is in progress
}

// A listing is one reading of the list.
type listing struct {
	began time.Time
	done  chan struct{} // closed once list and err are set
	list  *userList
	err   error
}

func newUserListCache(fetch func(context.Context) (*userList, error)) *userListCache {
	return &userListCache{
		fetch:         fetch,
		maxWait:       listingTimeout,
		expiryLimiter: rate.NewLimiter(rate.Every(10*time.Minute), 1),
	}
}

// get returns a list that is within its lifetime.
func (c *userListCache) get(ctx context.Context) (*userList, error) {
	list, pending := c.refresh(ctx)
	isUsable := list != nil && time.Since(list.asOf) < list.lifetime
	if isUsable || pending == nil {
		return list, nil
	}
	select {
	case <-pending.done:
		return pending.list, pending.err
	case <-time.After(c.maxWait - time.Since(pending.began)):
		return nil, errStillListing
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// refresh starts to read a new list in the background, if the current one is missing or past half of its lifetime.
// It returns the current list and the listing in progress. One of the two may be nil.
func (c *userListCache) refresh(ctx context.Context) (*userList, *listing) {
	c.mu.Lock()
	defer c.mu.Unlock()
	isDue := c.list == nil || time.Since(c.list.asOf) > c.list.lifetime/2
	if isDue && c.listing == nil {
		c.listing = &listing{began: time.Now(), done: make(chan struct{})}
		go c.load(context.WithoutCancel(ctx), c.listing)
	}
	return c.list, c.listing
}

func (c *userListCache) load(ctx context.Context, l *listing) {
	defer close(l.done)
	ctx, cancel := context.WithTimeout(ctx, listingTimeout)
	defer cancel()
	l.list, l.err = c.fetch(ctx)

	c.mu.Lock()
	defer c.mu.Unlock()
	c.listing = nil
	if l.err == nil {
		c.list = l.list
	}
}

// expire drops the list early, at most once in ten minutes. It reports whether it has done so.
func (c *userListCache) expire() bool {
	if allowed := c.expiryLimiter.Allow(); !allowed {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.list = nil
	return true
}
