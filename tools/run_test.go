package tools_test

import (
	"sync"
	"testing"

	"prodsec/tools"
	. "prodsec/tools/toolstest"
)

func TestACommandAnswersWhileSlowReadsAreHeldOpen(t *testing.T) {
	const slowReads = 12 // more than there are connections
	tried := make(chan struct{}, 2*slowReads)
	release := make(chan struct{})
	readMuch := func(c *tools.Context) error {
		for range 2500 {
			if _, err := c.Head(); err != nil {
				return err
			}
		}
		return nil
	}
	slow := tools.Define(tools.Tool[struct{}, struct{}]{
		Name:  "slow",
		Class: tools.Direct,
		Run: func(c *tools.Context, _ struct{}) (struct{}, error) {
			err := readMuch(c)
			tried <- struct{}{}
			if err == nil {
				<-release
			}
			return struct{}{}, err
		},
	})
	f := Sample(t)
	f.Configure(f.Settings, slow)
	before := len(f.Audit())

	var running sync.WaitGroup
	for range slowReads {
		running.Go(func() {
			if _, refusal := f.Try(Member, "slow", `{}`); refusal != nil {
				t.Error(refusal)
			}
		})
	}
	for range slowReads {
		<-tried
	}
	f.Readiness("PROD-002")
	close(release)
	running.Wait()

	Same(t, "one record for each call", len(f.Audit())-before, slowReads+1)
}
