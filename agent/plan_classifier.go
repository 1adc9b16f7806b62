package agent

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"
)

// A classifier is multinomial logistic regression over named features. It is
// small enough to train from its examples when it is first needed.
type classifier struct {
	labels  []string
	weights map[string][]float64 // by feature, one for each label
	seen    map[string][]int     // likewise: how many examples have it
}

type example struct {
	label    string
	features []string
}

const (
	epochs       = 8
	learningRate = 0.2
)

// trained holds a func() *classifier for each set of examples that this process has seen.
var trained sync.Map

// trainOnce calls learn at most once for each digest. The classifier is shared, and never changed.
func trainOnce(digest string, learn func() *classifier) *classifier {
	once, _ := trained.LoadOrStore(digest, sync.OnceValue(learn))
	return once.(func() *classifier)()
}

// train is deterministic, so the same question always gets the same answer.
func train(examples []example) *classifier {
	c := &classifier{weights: map[string][]float64{}, seen: map[string][]int{}}
	for _, e := range examples {
		if !slices.Contains(c.labels, e.label) {
			c.labels = append(c.labels, e.label)
		}
	}
	rows := make([][][]float64, len(examples))
	for i, e := range examples {
		for _, feature := range e.features {
			if c.weights[feature] == nil {
				c.weights[feature] = make([]float64, len(c.labels))
				c.seen[feature] = make([]int, len(c.labels))
			}
			c.seen[feature][slices.Index(c.labels, e.label)]++
		}
		rows[i] = c.rows(e.features)
	}
	random := rand.New(rand.NewPCG(1, 1))
	for epoch := range epochs {
		rate := learningRate / float64(1+epoch)
		for _, i := range random.Perm(len(examples)) {
			errors := c.softmax(rows[i])
			errors[slices.Index(c.labels, examples[i].label)]--
			for _, row := range rows[i] {
				for label, e := range errors {
					row[label] -= rate * e
				}
			}
		}
	}
	return c
}

// classify gives each label's probability.
func (c *classifier) classify(features []string) map[string]float64 {
	odds := map[string]float64{}
	for i, p := range c.softmax(c.rows(features)) {
		odds[c.labels[i]] = p
	}
	return odds
}

func (c *classifier) has(feature string) bool { return c.weights[feature] != nil }

// isOf reports whether some example with one of the labels has the feature.
func (c *classifier) isOf(feature string, labels ...string) bool {
	for i, n := range c.seen[feature] {
		if n > 0 && slices.Contains(labels, c.labels[i]) {
			return true
		}
	}
	return false
}

func (c *classifier) rows(features []string) (rows [][]float64) {
	for _, feature := range features {
		if row := c.weights[feature]; row != nil {
			rows = append(rows, row)
		}
	}
	return rows
}

func (c *classifier) softmax(rows [][]float64) []float64 {
	scores := make([]float64, len(c.labels))
	for _, row := range rows {
		for label, weight := range row {
			scores[label] += weight
		}
	}
	top, total := slices.Max(scores), 0.0
	for label := range scores {
		scores[label] = math.Exp(scores[label] - top)
		total += scores[label]
	}
	for label := range scores {
		scores[label] /= total
	}
	return scores
}
