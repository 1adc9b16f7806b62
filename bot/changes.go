package bot

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"github.com/slack-go/slack"

	"prodsec/store"
)

// A changeLog knows when a user, a user group or a channel last changed, so that no older value is taken from a cache.
// Slack tells only one replica of a change, so changes are shared through the database.
type changeLog struct {
	db *store.DB // nil for doctor, which runs too briefly to need it

	mu       sync.Mutex
	lastRead int64                // the number of the last change that was read from the database
	learned  map[string]time.Time // by the fingerprint of an id
}

// record notes a change. In this process it takes effect before it is stored.
func (l *changeLog) record(ctx context.Context, id string) error {
	key := fingerprint(id)
	l.mu.Lock()
	l.learned[key] = time.Now()
	l.mu.Unlock()
	return l.db.Write(ctx, func(tx *store.Tx) error { return tx.NoteSlackChange(key) })
}

// catchUp reads the changes that other replicas have recorded.
func (l *changeLog) catchUp(ctx context.Context) error {
	if once, isShared := ctx.Value(catchUpKey{}).(func() error); isShared {
		return once()
	}
	return l.readChanges(ctx)
}

type catchUpKey struct{}

// catchingUpOnce returns a context in which lookups share one [changeLog.catchUp]. It is for one brief step.
func (l *changeLog) catchingUpOnce(ctx context.Context) context.Context {
	return context.WithValue(ctx, catchUpKey{}, sync.OnceValue(func() error { return l.catchUp(ctx) }))
}

func (l *changeLog) readChanges(ctx context.Context) error {
	if l.db == nil {
		return nil
	}
	l.mu.Lock()
	after := l.lastRead
	l.mu.Unlock()

	var keys []string
	var last int64
	err := l.db.Read(ctx, func(tx *store.Tx) error {
		var err error
		keys, last, err = tx.SlackChanges(after)
		return err
	})
	if err != nil {
		return err
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	if last > l.lastRead {
		l.lastRead = last
		for _, key := range keys {
			l.learned[key] = time.Now()
		}
	}
	return nil
}

// learnedAt returns when this process last learned of a change to id. It does not call [changeLog.catchUp].
func (l *changeLog) learnedAt(id string) time.Time {
	key := fingerprint(id)
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.learned[key]
}

// lastChange is [changeLog.learnedAt] after catching up. If that fails, anything may have changed, so it returns now.
func (l *changeLog) lastChange(ctx context.Context, id string) time.Time {
	if err := l.catchUp(ctx); err != nil {
		return time.Now()
	}
	return l.learnedAt(id)
}

type joinEvent struct {
	Channel string `json:"channel"`
}

func (b *Bot) onChannelJoined(ctx context.Context, e joinEvent) error {
	return b.directory.changes.record(ctx, e.Channel)
}

// A groupEvent has the group's id in one of its two fields, depending on the type of event.
type groupEvent struct {
	ID    string `json:"subteam_id"`
	Group struct {
		ID string `json:"id"`
	} `json:"subteam"`
}

func (b *Bot) onGroupChanged(ctx context.Context, e groupEvent) error {
	id := cmp.Or(e.ID, e.Group.ID)
	roles := b.Config.Roles
	givesRole := slices.Contains(roles.Admins.Groups, id) || slices.Contains(roles.Reviewers.Groups, id)
	if !givesRole {
		return nil
	}
	return b.directory.changes.record(ctx, id)
}

type userEvent struct {
	User json.RawMessage `json:"user"`
}

// onUserChanged tells other replicas only about someone who is not a full member, because Slack also sends this event
// whenever anyone changes their status.
func (b *Bot) onUserChanged(ctx context.Context, e userEvent) error {
	var user slack.User
	if err := json.Unmarshal(e.User, &user); err != nil {
		return b.directory.changes.record(ctx, user.ID) // the id is decoded even if another field has a wrong type
	}
	if !b.directory.isMember(&user) {
		return b.directory.changes.record(ctx, user.ID)
	}
	b.directory.users.remove(user.ID)
	return b.markOwnerKnown(ctx, personOf(&user))
}
