//go:build !linux

package storetest

import "time"

// An alarm waits for short times.
type alarm struct{}

func newAlarm() (*alarm, error) { return &alarm{}, nil }

func (*alarm) waitUntil(due time.Time) { time.Sleep(time.Until(due)) }

func (*alarm) close() {}
