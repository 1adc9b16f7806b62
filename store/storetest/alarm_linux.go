package storetest

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// An alarm waits for short times exactly. On Linux, Go's own timers wait in whole milliseconds when the process is
// idle, so they can be a millisecond late.
type alarm struct {
	fd   int
	file *os.File
}

func newAlarm() (*alarm, error) {
	fd, err := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	return &alarm{fd: fd, file: os.NewFile(uintptr(fd), "alarm")}, nil
}

func (a *alarm) waitUntil(due time.Time) {
	left := time.Until(due)
	if left <= 0 {
		return
	}
	if err := a.wait(left); err != nil {
		time.Sleep(time.Until(due))
	}
}

func (a *alarm) wait(d time.Duration) error {
	if err := unix.TimerfdSettime(a.fd, 0, &unix.ItimerSpec{Value: unix.NsecToTimespec(int64(d))}, nil); err != nil {
		return err
	}
	var rings [8]byte
	_, err := a.file.Read(rings[:])
	return err
}

func (a *alarm) close() { _ = a.file.Close() }
