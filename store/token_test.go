package store

import (
	"errors"
	"sync"
	"testing"
	"time"
)

func TestLookupsThatShareAReadGetTheirOwnTokenAndSeeItRevoked(t *testing.T) {
	t.Parallel()
	f := open(t)
	var running sync.WaitGroup
	for range 16 {
		running.Go(func() {
			for range 5 {
				if err := addAndRevokeToken(t, f); err != nil {
					t.Error(err)
				}
				if _, err := f.TokenWith(t.Context(), "prodsec_unknown"); !errors.Is(err, ErrNotFound) {
					t.Errorf("an unknown secret: %v", err)
				}
			}
		})
	}
	running.Wait()
}

// addAndRevokeToken checks a lookup after each step.
func addAndRevokeToken(t *testing.T, f *fixture) error {
	t.Helper()
	token := Token{Scope: ReadScope, CreatedAt: f.Now(), ExpiresAt: f.Now().Add(time.Hour)}
	var secret string
	add := func(tx *Tx) (err error) {
		secret, err = tx.AddToken(&token)
		return err
	}
	revoke := func(tx *Tx) (err error) {
		token, err = tx.RevokeToken(token.ID)
		return err
	}
	for _, step := range []func(*Tx) error{add, revoke} {
		if err := f.Write(t.Context(), step); err != nil {
			return err
		}
		found, err := f.TokenWith(t.Context(), secret)
		if err != nil {
			return err
		}
		if found.ID != token.ID || !found.RevokedAt.Equal(token.RevokedAt) {
			t.Errorf("got %v, want %v", found, token)
		}
	}
	return nil
}
