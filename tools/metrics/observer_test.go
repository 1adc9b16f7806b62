package metrics_test

import (
	"maps"
	"math"
	"slices"
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools/findings"
	"prodsec/tools/metrics"
	. "prodsec/tools/toolstest"
)

// An observer counts a month the other way. It never looks back: it reads how things stand after each action, as the
// cards do, and notes what has changed.
type observer struct {
	team
	products map[string]rules.Product
	// assessments, grantedWaivers and fixedFindings are as they were last seen.
	assessments    map[string]*watchedAssessment
	grantedWaivers map[string]bool
	fixedFindings  map[findingInVersion]time.Time
	months         map[string]*productMonth
}

type findingInVersion struct {
	number  int
	version string
}

type watchedAssessment struct {
	rules.Assessment
	productID string
	waited    wait
}

// A wait has the time since an assessment opened, under "", and each party's share of it.
type wait map[rules.Party]time.Duration

// A productMonth is what has happened to one product in the month so far.
type productMonth struct {
	Opened, WaiversGranted, FindingsOpened int
	fixed                                  map[int]bool
	toReady, toSignOff                     map[string]wait
}

// counts are the figures that the observer can check. The waits are the median and the 90th percentile, in turn,
// of the whole, of the team's share and of security's.
type counts struct {
	Opened, SignedOff, WaiversGranted, WaiversInForce, Products, ProductsLive int
	FindingsOpened, FindingsFixed, FindingsOverdue, ReviewsOverdue            int
	ToReady, ToSignOff                                                        []float64
}

func countsOf(f metrics.Figures) counts {
	flatten := func(w metrics.Wait) []float64 {
		if w.Count == 0 {
			return nil
		}
		return []float64{*w.Median, *w.P90, *w.OnTeam.Median, *w.OnTeam.P90, *w.OnSecurity.Median, *w.OnSecurity.P90}
	}
	return counts{
		f.Opened, f.SignedOff, f.WaiversGranted, f.WaiversInForce, f.Products, f.ProductsLive,
		*f.FindingsOpened, *f.FindingsFixed, *f.FindingsOverdue, *f.ReviewsOverdue,
		flatten(f.DaysToReady), flatten(f.DaysToSignOff),
	}
}

func newObserver(t team) *observer {
	return &observer{
		team:           t,
		products:       map[string]rules.Product{},
		assessments:    map[string]*watchedAssessment{},
		grantedWaivers: map[string]bool{},
		fixedFindings:  map[findingInVersion]time.Time{},
		months:         map[string]*productMonth{},
	}
}

func (o *observer) month(productID string) *productMonth {
	if o.months[productID] == nil {
		o.months[productID] = &productMonth{
			fixed:     map[int]bool{},
			toReady:   map[string]wait{},
			toSignOff: map[string]wait{},
		}
	}
	return o.months[productID]
}

// pass moves the clock, and charges the time to whoever has the turn.
func (o *observer) pass(d time.Duration) {
	o.Advance(d)
	for _, a := range o.assessments {
		a.waited[""] += d
		if a.Clock.Turn != "" {
			a.waited[a.Clock.Turn] += d
		}
	}
}

func (o *observer) look(productIDs []string) {
	for _, id := range productIDs {
		o.products[id] = read(o.team, func(tx *store.Tx) (rules.Facts, error) { return tx.Product(id) }).Product
		for _, f := range read(o.team, func(tx *store.Tx) ([]rules.Facts, error) { return tx.AssessmentsOf(id) }) {
			o.lookAt(id, *f.Assessment)
		}
	}

	filter := store.TestFindingFilter{States: []rules.FindingState{rules.FindingFixed}}
	for _, f := range read(o.team, func(tx *store.Tx) ([]rules.TestFinding, error) { return tx.TestFindings(filter) }) {
		key := findingInVersion{f.Number, f.Version}
		if f.ChangedAt.Equal(o.Now()) && !f.ChangedAt.Equal(o.fixedFindings[key]) {
			o.month(f.ProductID).fixed[f.Number] = true
		}
		o.fixedFindings[key] = f.ChangedAt
	}
}

func (o *observer) lookAt(productID string, now rules.Assessment) {
	month := o.month(productID)
	if o.assessments[now.ID] == nil {
		o.assessments[now.ID] = &watchedAssessment{productID: productID, waited: wait{}}
		month.Opened++
	}
	was := o.assessments[now.ID]
	if was.ReadyAt.IsZero() && !now.ReadyAt.IsZero() {
		month.toReady[now.ID] = maps.Clone(was.waited)
	}
	if was.SignOff == nil && now.SignOff != nil && month.toSignOff[now.ID] == nil {
		month.toSignOff[now.ID] = maps.Clone(was.waited)
	}
	for _, w := range now.Waivers {
		if w.State == rules.WaiverGranted && !o.grantedWaivers[w.ID] {
			o.grantedWaivers[w.ID] = true
			month.WaiversGranted++
		}
	}
	was.Assessment = now
}

// closeMonth must be called at the month's last moment.
func (o *observer) closeMonth() map[string]counts {
	byLabel := map[string]counts{}
	for _, label := range []string{"", "Tier=1", "Tier=2"} {
		byLabel[label] = o.count(func(p rules.Product) bool { return label == "" || p.Labels.String() == label })
	}
	clear(o.months)
	return byLabel
}

func (o *observer) count(selects func(rules.Product) bool) counts {
	var (
		c                  counts
		toReady, toSignOff []wait
	)
	for id, p := range o.products {
		if !selects(p) {
			continue
		}
		month := o.month(id)
		c.Opened += month.Opened
		c.SignedOff += len(month.toSignOff)
		c.WaiversGranted += month.WaiversGranted
		c.FindingsOpened += month.FindingsOpened
		c.FindingsFixed += len(month.fixed)
		toReady = slices.AppendSeq(toReady, maps.Values(month.toReady))
		toSignOff = slices.AppendSeq(toSignOff, maps.Values(month.toSignOff))
		if !p.IsRetired() {
			o.addStanding(&c, id)
		}
	}
	for _, f := range o.Do(Reviewer, "list_findings", `{"overdue": true, "limit": 100}`).(findings.List).Findings {
		if selects(o.products[f.ProductID]) {
			c.FindingsOverdue++
		}
	}
	c.ToReady, c.ToSignOff = percentiles(toReady), percentiles(toSignOff)
	return c
}

// addStanding adds how a product stands now.
func (o *observer) addStanding(c *counts, productID string) {
	c.Products++
	hasLive := false
	for id, a := range o.assessments {
		if a.productID != productID {
			continue
		}
		hasLive = hasLive || a.IsLive()
		for _, w := range a.Waivers {
			if w.InForce(o.Now()) && (a.IsLive() || a.Status.Open()) {
				c.WaiversInForce++
			}
		}
		tasks := read(o.team, func(tx *store.Tx) ([]store.TaskTime, error) { return tx.OpenTaskTimes(id) })
		for _, task := range tasks {
			if task.IsOverdue(o.Now()) {
				c.ReviewsOverdue++
			}
		}
	}
	if hasLive {
		c.ProductsLive++
	}
}

func percentiles(waits []wait) []float64 {
	if len(waits) == 0 {
		return nil
	}
	var all []float64
	for _, party := range []rules.Party{"", rules.Team, rules.Security} {
		var times []time.Duration
		for _, w := range waits {
			times = append(times, w[party])
		}
		slices.Sort(times)
		n := len(times)
		median := (times[n/2] + times[n-1-n/2]) / 2
		p90 := times[int(math.Ceil(float64(9*n)/10))-1]
		all = append(all, math.Round(10*median.Hours()/24)/10, math.Round(10*p90.Hours()/24)/10)
	}
	return all
}
