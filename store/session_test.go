package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"prodsec/rules"
	"prodsec/store/storetest"
)

const addSchedule = `INSERT INTO schedules (name, last_slot) VALUES ($1, $2)`

func openBehindProxy(t *testing.T) (*fixture, *storetest.Proxy) {
	t.Helper()
	proxy := storetest.NewProxy(t, storetest.Address(t))
	return openAt(t, proxy.Address), proxy
}

func (f *fixture) schedules(t *testing.T) []string {
	t.Helper()
	return readColumn[string](t, f.DB, `SELECT name FROM schedules ORDER BY last_slot`)
}

func TestStatementsShareRoundTrips(t *testing.T) {
	f, proxy := openBehindProxy(t)
	proxy.WantAtMost(t, 2, "a write of 5,000 rows", func() {
		must(t, f.Write(t.Context(), func(tx *Tx) error {
			for n := range 5000 {
				must(t, tx.exec(addSchedule, fmt.Sprint("s", n), n))
			}
			return nil
		}))
	})
	proxy.WantAtMost(t, 1, "a read of one new query", func() {
		if got := len(f.schedules(t)); got != 5000 {
			t.Errorf("there are %d rows", got)
		}
	})
}

func TestTogetherTakesTheRoundTripsOfItsLongestStep(t *testing.T) {
	f, proxy := openBehindProxy(t)
	var sum int
	add := func(tx *Tx, numbers ...int) func() error {
		return func() error {
			for _, n := range numbers {
				got, err := queryValue[int](tx, `SELECT CAST($1 AS BIGINT)`, n)
				if err != nil {
					return err
				}
				sum += got
			}
			return nil
		}
	}
	proxy.WantAtMost(t, 3, "nested steps", func() {
		must(t, f.Read(t.Context(), func(tx *Tx) error {
			nested := func() error { return tx.Together(add(tx, 1, 2, 4), add(tx), add(tx, 8)) }
			return tx.Together(add(tx, 16), nested, add(tx, 32, 64))
		}))
	})
	if sum != 127 {
		t.Errorf("the sum is %d", sum)
	}
}

func TestGatherHoldsOnlySoManyStepsAtOnce(t *testing.T) {
	numbers := make([]int, maxSteps+10)
	for n := range numbers {
		numbers[n] = n
	}
	running, most := 0, 0
	got, err := ReadValue(t.Context(), open(t).DB, func(tx *Tx) ([]int, error) {
		return Gather(tx, numbers, func(n int) (int, error) {
			running++
			defer func() { running-- }()
			most = max(most, running)
			return queryValue[int](tx, `SELECT CAST($1 AS BIGINT)`, n)
		})
	})
	must(t, err)
	if !slices.Equal(got, numbers) || most > maxSteps {
		t.Errorf("got %d results, from %d steps at once", len(got), most)
	}
}

func TestTogetherKeepsEachStepsErrorApart(t *testing.T) {
	stop := errors.New("stop")
	must(t, open(t).Read(t.Context(), func(tx *Tx) error {
		var n, other int
		err := tx.Together(
			func() error { return tx.one(`SELECT 7`, nil, &other) },
			func() error { return tx.tryEach(`SELECT 1`, nil, list(&n), func() error { return stop }) })
		if !errors.Is(err, stop) || other != 7 {
			t.Errorf("got %v and %d", err, other)
		}
		return tx.one(`SELECT 1`, nil, &n)
	}))
}

func TestStepKeepsItsOwnChoiceOfFindings(t *testing.T) {
	must(t, open(t).Read(t.Context(), func(tx *Tx) error {
		tx.NarrowTo(rules.FindingRule{})
		outer := tx.findingFilter
		narrowTo := func(rule rules.FindingRule) func() error {
			return func() error {
				if tx.findingFilter != outer {
					t.Errorf("a step begins with %+v, want %+v", tx.findingFilter, outer)
				}
				tx.NarrowTo(rule)
				own := tx.findingFilter
				_, err := tx.Head()
				if tx.findingFilter != own {
					t.Errorf("a step goes on with %+v, want %+v", tx.findingFilter, own)
				}
				return err
			}
		}
		err := tx.Together(
			narrowTo(rules.FindingRule{Unrated: true}),
			narrowTo(rules.FindingRule{UnratedWithFix: true}))
		if tx.findingFilter != outer {
			t.Errorf("the steps leave %+v, want %+v", tx.findingFilter, outer)
		}
		return err
	}))
}

func TestPanicInAStepLeavesTheDatabaseUsable(t *testing.T) {
	f := open(t)
	var n int
	for name, step := range map[string]func(*Tx) error{
		"before a query": func(*Tx) error { panic("step") },
		"in a visit":     func(tx *Tx) error { return tx.each(`SELECT 1`, nil, list(&n), func() { panic("step") }) },
	} {
		func() {
			defer func() {
				if fault := recover(); fault != "step" {
					t.Errorf("%s: recovered %v", name, fault)
				}
			}()
			_ = f.Write(t.Context(), func(tx *Tx) error {
				must(t, tx.exec(addSchedule, name, 0))
				query := func() error { return tx.one(`SELECT 1`, nil, &n) }
				return tx.Together(query, func() error { return step(tx) })
			})
		}()
	}
	f.exec(t, addSchedule, "later", 1)
	if got := f.schedules(t); !slices.Equal(got, []string{"later"}) {
		t.Errorf("got %q", got)
	}
}

func TestArgumentsMayChangeOnceAStatementIsQueued(t *testing.T) {
	f := open(t)
	must(t, f.Write(t.Context(), func(tx *Tx) error {
		name, slot := []string{"a"}, 1
		must(t, tx.exec(addSchedule, asJSON(&name), &slot))
		name[0], slot = "b", 2
		return tx.exec(addSchedule, asJSON(&name), &slot)
	}))
	if got := f.schedules(t); !slices.Equal(got, []string{`["a"]`, `["b"]`}) {
		t.Errorf("got %q", got)
	}
}

func TestLateErrorFailsTheWholeTransaction(t *testing.T) {
	needPostgres(t)
	f := open(t)
	err := f.Write(t.Context(), func(tx *Tx) error {
		must(t, tx.exec(addSchedule, "twice", 1))
		must(t, tx.exec(`SAVEPOINT step`))
		must(t, tx.exec(addSchedule, "twice", 2))
		_, _ = tx.Head()
		_ = tx.exec(`ROLLBACK TO SAVEPOINT step`)
		return nil
	})
	if err == nil || !strings.Contains(err.Error(), "INSERT INTO schedules") {
		t.Errorf("got %v", err)
	}
	f.exec(t, addSchedule, "later", 1)
	if got := f.schedules(t); !slices.Equal(got, []string{"later"}) {
		t.Errorf("got %q", got)
	}
}

func TestEachReadHasItsOwnSnapshot(t *testing.T) {
	f := open(t)
	for n := range 3 {
		if got := len(f.schedules(t)); got != n {
			t.Errorf("got %d rows, want %d", got, n)
		}
		f.exec(t, addSchedule, fmt.Sprint(n), n)
	}
}

func TestConnectionsThatDiedWhileIdleAreReplaced(t *testing.T) {
	f, proxy := openBehindProxy(t)
	for n := range 3 {
		f.exec(t, addSchedule, fmt.Sprint(n), n)
		must(t, f.Audit(t.Context(), AuditRecord{Tool: "read"}))
		if got := len(f.schedules(t)); got != n+1 {
			t.Errorf("got %d rows, want %d", got, n+1)
		}
		proxy.Disconnect()
	}
	must(t, f.Audit(t.Context(), AuditRecord{Tool: "read"}))
	if head := checkChain(t, f.DB); head.Seq != 4 {
		t.Errorf("the log has %d records", head.Seq)
	}
}

func TestTransactionDoesNotGoOnOnAnotherConnection(t *testing.T) {
	f, proxy := openBehindProxy(t)
	for name, run := range map[string]func(context.Context, func(*Tx) error) error{"read": f.Read, "write": f.Write} {
		err := run(t.Context(), func(tx *Tx) error {
			_, err := tx.Head()
			must(t, err)
			proxy.Disconnect()
			_, err = tx.Head()
			return err
		})
		if err == nil {
			t.Errorf("the %s went on", name)
		}
	}
}

func TestCancelledQueryLeavesTheDatabaseUsable(t *testing.T) {
	needPostgres(t)
	f := open(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := f.Read(ctx, func(tx *Tx) error {
		// The first rows overflow the server's buffer, so they arrive while it sleeps.
		const query = `SELECT repeat('x', 9000), pg_sleep(CASE n WHEN 9 THEN 60 ELSE 0 END) IS NULL
			FROM generate_series(1, 9) n`
		return tx.each(query, nil, list(new(string), new(bool)), cancel)
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	f.schedules(t)
}

func TestListsHoldAnyText(t *testing.T) {
	f := open(t)
	names := []string{"", "NULL", `a"b`, `c\`, "{d,e}", " é "}
	for n, name := range append(names, "other") {
		f.exec(t, addSchedule, name, n)
	}
	must(t, f.Read(t.Context(), func(tx *Tx) error {
		query := `SELECT name FROM schedules WHERE ` + tx.isOneOf("name", "$1") + ` ORDER BY last_slot`
		for _, want := range [][]string{names, nil} {
			got, err := queryColumn[string](tx, query, tx.asList(want))
			if err != nil || !slices.Equal(got, want) {
				t.Errorf("%q: got %q, %v", want, got, err)
			}
		}
		return nil
	}))
}
